"""A `LaggedDataset` that computes Gram matrices without building a lag matrix.

Summed over all times, the product of two lags depends only on their difference, so one
cross-correlation gives every such sum. The times that are not rows (the edges and the gaps) are
then subtracted.
"""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..core.dataset import Array, Columns, Integers, LaggedDataset, Rows, Term, split_into_chunks
from .correlation import BATCH_SIZE, build_correlation_table
from .sampling import ResampledRows, fill_forward

#: With more correlations than this (many inputs and long lags), the rows are summed directly.
MAX_TABLE_SIZE = 8_000_000
MIN_CHUNK_SIZE = 256
#: More consecutive times than this are quicker to copy as slices than element by element.
MIN_SLICE_LENGTH = 200


class CachedGram(NamedTuple):
    """The Gram `matrix` of some columns on `rows`. `indices` locates each column, or is -1."""

    rows: Rows
    indices: Integers
    matrix: Array


class GramDataset(LaggedDataset):
    """The dataset that the library searches. Its results are those of `LaggedDataset`.

    No example reads a gap, so `values` repeats the previous value there in place of NaN. That makes
    sums over all times finite, and lets candidates be ranked without finding the rows of each.

    Parameters
    ----------
    values, terms, **options
        As in `LaggedDataset`. Every variable must be missing at the first and last `max_lag`
        times, and y for more than `max_lag` times before each segment.
    spans
        The start and stop time of each segment.
    non_target_times
        Times whose values lags may read, but which are no examples themselves.
    """

    def __init__(
        self,
        values: Array,
        terms: Sequence[Term],
        spans: Integers,
        non_target_times: Integers,
        **options: Any,
    ) -> None:
        super().__init__(values, terms, **options)
        if non_target_times.size:
            self.observed_rows = self.observed_rows.exclude(non_target_times)
        self.spans = spans
        first_observed = [start + self.missing[0, start:stop].argmin() for start, stop in spans]
        self.segment_starts = np.array(first_observed)
        self.max_lag = int(self.column_lags.max())
        #: Whether no lag of y itself is a candidate, as in a finite impulse response filter.
        self.is_fir = bool(self.column_variables[: len(terms)].all())
        #: For each column, its index in the flattened `values` at time 0.
        self.column_offsets = self.column_variables * self.time_count - self.column_lags
        for row, missing_times in zip(self.values[:-1], self.missing_times, strict=True):
            fill_forward(row, missing_times)
        self.values[:-1, spans[-1, 1] :] = 0.0

        # The Gram matrix of all the columns serves every ranking if there are no gaps, and the
        # last one of fewer columns serves its subsets.
        self._full_gram: CachedGram | None = None
        self._subset_gram: CachedGram | None = None

    @cached_property
    def warm_up_times(self) -> Integers:
        """The times at which some candidate reaches back past the start of a segment."""
        return self.spans[:, :1] + np.arange(self.max_lag)

    def resample(self, times: Integers) -> Self:
        """Return the same dataset with its targets at `times`, which may repeat."""
        resampled = copy(self)
        resampled.observed_rows = ResampledRows(self.observed_rows.mask, bootstrap_times=times)
        resampled._full_gram = None
        resampled._subset_gram = None
        return resampled

    def build_lag_matrix(self, columns: Columns | Integers, times: Integers) -> Array:
        """Return the lag matrix, in Fortran order."""
        offsets = self.column_offsets.take(columns)
        if len(times) > MIN_SLICE_LENGTH and (times[1:] - times[:-1] == 1).all():
            # These are NumPy's sliding windows, without its checks, which would double the time.
            shape = (self.values.size - len(times) + 1, len(times))
            windows = np.ndarray(shape, buffer=self.values, strides=(self.values.itemsize,) * 2)
            return windows[offsets + times[0]].T
        return self.values.take(offsets[:, None] + times).T

    def compute_gram_matrix(self, columns: Columns, rows: Rows) -> Array:
        """Return XᵀX, from the cache if a superset of `columns` was computed on the same `rows`."""
        column_array = np.array(columns)
        cached = self._find_cached_gram(column_array, rows)
        if cached is not None:
            indices = cached.indices[column_array]
            return cached.matrix.take(indices, 0).take(indices, 1)

        matrix, _ = self._compute_products(column_array, column_array, rows)
        indices = np.full(len(self.column_lags), -1)
        indices[column_array] = np.arange(len(columns))
        if len(columns) == len(indices):
            self._full_gram = CachedGram(rows, indices, matrix)
        else:
            self._subset_gram = CachedGram(rows, indices, matrix)
        return matrix

    def compute_cross_products(
        self, left: Integers, right: Integers, rows: Rows
    ) -> tuple[Array, Array]:
        """Return LᵀR and the diagonal of RᵀR on `rows`. The `right` columns include the `left`."""
        cached = self._find_cached_gram(right, rows)
        if cached is None:
            return self._compute_products(left, right, rows)
        right_indices = cached.indices[right]
        products = cached.matrix.take(cached.indices[left], 0).take(right_indices, 1)
        return products, cached.matrix.diagonal()[right_indices]

    def count_times_to_read(self, rows: Rows) -> int:
        """Return how many times a product on `rows` reads: the rows, or else all other times."""
        table_size = len(self.values) ** 2 * self.max_lag
        if table_size > MAX_TABLE_SIZE or isinstance(rows, ResampledRows):
            return rows.count
        return min(rows.count, self.time_count - rows.count)

    def _find_cached_gram(self, columns: Integers, rows: Rows) -> CachedGram | None:
        for cached in (self._full_gram, self._subset_gram):
            if cached and rows.equals(cached.rows) and cached.indices[columns].min() >= 0:
                return cached
        return None

    @cached_property
    def _correlation_table(self) -> Array:
        return build_correlation_table(self.values[:-1], self.max_lag)

    def _compute_products(self, left: Integers, right: Integers, rows: Rows) -> tuple[Array, Array]:
        if self.count_times_to_read(rows) == rows.count:
            return self._sum_products(left, right, rows.times)
        left_variables = self.column_variables[left, None]
        right_variables = self.column_variables[right]
        shifts = self.max_lag + self.column_lags[left, None] - self.column_lags[right]
        total_products = self._correlation_table[left_variables, right_variables, shifts]
        total_squares = self._correlation_table[right_variables, right_variables, self.max_lag]
        excluded_times = find_excluded_times(rows, self.max_lag)
        excluded_products, excluded_squares = self._sum_products(left, right, excluded_times)
        return total_products - excluded_products, total_squares - excluded_squares

    def _sum_products(
        self, left: Integers, right: Integers, times: Integers
    ) -> tuple[Array, Array]:
        products = np.zeros((len(left), len(right)))
        squares = np.zeros(len(right))
        for chunk in split_into_chunks(times, max(BATCH_SIZE // len(right), MIN_CHUNK_SIZE)):
            right_matrix = self.build_lag_matrix(right, chunk)
            left_matrix = right_matrix if left is right else self.build_lag_matrix(left, chunk)
            products += left_matrix.T @ right_matrix
            if left is not right:
                squares += np.vecdot(right_matrix.T, right_matrix.T)
        return products, products.diagonal() if left is right else squares


def find_excluded_times(rows: Rows, start: int) -> Integers:
    """Return the times from `start` on that are not in `rows`."""
    first_row = rows.mask.argmax()
    stop = first_row + rows.count
    if rows.mask[first_row:stop].all():  # One unbroken run, so only the edges are excluded.
        return np.concatenate([np.arange(start, first_row), np.arange(stop, len(rows.mask))])
    return start + np.flatnonzero(~rows.mask[start:])
