r"""The examples :math:`(\mathbf{x}_t, y_t)` that a series gives for any set of lags."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
#: A set of lags, as sorted indices into `LaggedDataset.terms`.
Columns = tuple[int, ...]

#: Errors below this fraction of the variance are rounding error: about 500 machine epsilons.
ERROR_TOLERANCE = 1e-13
#: A pass over a long series reads this many rows at a time, which bounds its memory.
CHUNK_SIZE = 4096


class Term(NamedTuple):
    """One lag of one variable. Variable 0 is y, and any others are its exogenous inputs.

    Terms sort in the papers' natural order: by lag, and then by variable.
    """

    lag: int
    variable_index: int = 0


@dataclass(frozen=True, eq=False)
class Rows:
    """A set of examples, each identified by the time t of its target.

    Attributes
    ----------
    mask
        For each time of the dataset, whether it is in the set.
    required_columns
        The columns that are known to be observed at all those times.
    """

    mask: Mask
    required_columns: Columns = ()

    @cached_property
    def times(self) -> Integers:
        """The time of each example."""
        return np.flatnonzero(self.mask)

    @cached_property
    def count(self) -> int:
        """The number of examples, N."""
        return int(np.count_nonzero(self.mask))

    def exclude(self, times: Integers | slice) -> Self:
        """Return the rows that are not at `times`."""
        mask = self.mask.copy()
        mask[times] = False
        return replace(self, mask=mask)

    def equals(self, other: "Rows") -> bool:
        """Return whether both sets hold the same times."""
        if self is other:
            return True
        return self.count == other.count and np.array_equal(self.mask, other.mask)


class LaggedDataset:
    """Standardised series, and the candidate lags from which examples are built on demand.

    Think of a table with a row for each time and a column for each of the `terms`. It is never
    stored: `build_lag_matrix` returns the part that a model needs. Two more columns follow the
    terms: `constant_column`, which is 1, and `target_column`, which is y itself.

    Parameters
    ----------
    values
        A row for each variable, y first, and a column for each time. NaN marks a missing value.
    terms
        The candidate lags, in natural order.
    names, means, scales
        For each variable, its name, and the mean and standard deviation that standardise it.
    horizon
        How many steps ahead y is predicted. The papers use 1.
    segment_starts
        The time of the first value of each segment, if `values` joins several recordings.
    error_tolerance
        The standardised mean squared error below which a fit is exact.
    """

    def __init__(
        self,
        values: Array,
        terms: Sequence[Term],
        *,
        names: Sequence[Hashable],
        means: Array,
        scales: Array,
        horizon: int = 1,
        segment_starts: ArrayLike = (0,),
        error_tolerance: float = ERROR_TOLERANCE,
    ) -> None:
        self.terms = terms
        self.names = names
        self.means = means
        self.scales = scales
        self.horizon = horizon
        self.segment_starts = np.asarray(segment_starts)
        self.error_tolerance = error_tolerance

        # The constant is one more variable, after those of the user.
        variable_count, self.time_count = values.shape
        self.values = np.ones((variable_count + 1, self.time_count))
        np.subtract(values, means[:, None], out=self.values[:-1])
        self.values[:-1] /= scales[:, None]
        self.missing = np.isnan(values)
        self.missing_times = [np.flatnonzero(row) for row in self.missing]
        self.observed_rows = Rows(~self.missing[0])

        self.candidate_columns: Columns = tuple(range(len(terms)))
        self.constant_column = len(terms)
        self.target_column = len(terms) + 1
        all_terms = [*terms, Term(0, variable_count), Term(0, 0)]
        self.column_lags = np.array([term.lag for term in all_terms])
        self.column_variables = np.array([term.variable_index for term in all_terms])

    @staticmethod
    def from_series(y: ArrayLike, max_lag: int) -> "LaggedDataset":
        """Return the dataset of one series, whose candidates are the lags 1 to `max_lag`."""
        values = np.array([y], dtype=float)
        terms = [Term(lag) for lag in range(1, max_lag + 1)]
        means = np.nanmean(values, axis=1)
        scales = np.nanstd(values, axis=1)
        return LaggedDataset(values, terms, names=["y"], means=means, scales=scales)

    def find_rows(self, columns: Columns, within: Rows | None = None) -> Rows:
        """Return the rows at which y and all `columns` are observed, `within` some others.

        With no missing values, a largest lag d leaves N = n - d of the n times.
        """
        within = within or self.observed_rows
        mask = within.mask.copy()
        for column in set(columns) - set(within.required_columns):
            lag, variable_index = self.terms[column]
            mask[:lag] = False
            # A missing value makes the row `lag` steps later unusable, if there is such a row.
            missing_times = self.missing_times[variable_index]
            mask[lag:][missing_times[: missing_times.searchsorted(self.time_count - lag)]] = False
        required_columns = tuple(sorted({*columns, *within.required_columns}))
        return replace(within, mask=mask, required_columns=required_columns)

    def build_lag_matrix(self, columns: Columns, times: Integers) -> Array:
        """Return the matrix X that has a row for each of `times` and the given `columns`."""
        lags = self.column_lags[list(columns)]
        variable_indices = self.column_variables[list(columns)]
        return self.values[variable_indices, times[:, None] - lags]

    def compute_gram_matrix(self, columns: Columns, rows: Rows) -> Array:
        """Return XᵀX, where X is the lag matrix of `columns` on `rows`.

        `select_lags` uses a subclass, `GramDataset`, that overrides this and `build_lag_matrix` to
        give the same results faster. You need not read it.
        """
        lag_matrix = self.build_lag_matrix(columns, rows.times)
        return lag_matrix.T @ lag_matrix

    def get_lags(self, columns: Columns, variable_index: int = 0) -> tuple[int, ...]:
        """Return the lags of one variable, by default y, that are among `columns`."""
        terms = [self.terms[column] for column in columns]
        return tuple(term.lag for term in terms if term.variable_index == variable_index)

    def get_label(self, column: int) -> str:
        """Return a name such as ``flow[t-12]``."""
        lag, variable_index = self.terms[column]
        name = self.names[variable_index]
        return f"{name}[t-{lag}]" if lag else f"{name}[t]"


def split_into_chunks(values: np.ndarray, size: int = CHUNK_SIZE) -> list[np.ndarray]:
    """Return consecutive slices of `values` that have at most `size` rows each."""
    return [values[start : start + size] for start in range(0, len(values), size)]
