"""The δ-test: keep a lag if pairs of examples that are close in it have closer outputs."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Integers
from ..core.delta import (
    EDGES,
    compute_dependability_index,
    compute_noise_variance,
    compute_probabilities,
)
from .pairs import PairData

#: The lowest default threshold. It was calibrated by simulation, on maps and on white noise.
MIN_THRESHOLD = 0.05
GAUSSIAN_KURTOSIS = 3
#: One pass over the pairs fills at most this many histograms, of 250 kB and two lags each.
MAX_HISTOGRAM_COUNT = 32
#: Shifts are interleaved with this stride, so that each thread gets long and short diagonals.
SHIFT_STRIDE = 64


class DeltaResult(NamedTuple):
    """The kept `lags`, and the evidence for them.

    Attributes
    ----------
    indices
        The dependability index of each lag from 1, given the shorter lags that were kept.
    noise_variance
        The fraction of the variance that the kept lags leave unexplained.
    threshold
        The index that a lag had to exceed.
    counts
        The table of pair counts for no lags, and then that behind each of the `indices`.
    """

    lags: tuple[int, ...]
    indices: Array
    noise_variance: float
    threshold: float
    counts: Integers


def run_delta_test(pairs: PairData, max_lag: int, threshold: float | None) -> DeltaResult:
    """Take the lags 1 to `max_lag` in order, and keep each whose index exceeds `threshold`."""
    if threshold is None:
        threshold = choose_threshold(pairs)
    example_count = pairs.example_count
    kept_lags: tuple[int, ...] = ()
    tables = iterate_count_tables(pairs, kept_lags, max_lag)

    no_lag_counts = next(tables)
    no_lag_probabilities = compute_probabilities(no_lag_counts, example_count)
    probabilities = no_lag_probabilities
    all_counts = [no_lag_counts]
    indices = []
    for lag in range(1, max_lag + 1):
        counts = next(tables)
        with_lag = compute_probabilities(counts, example_count)
        index = compute_dependability_index(with_lag, probabilities, no_lag_probabilities)
        all_counts.append(counts)
        indices.append(index)
        if index > threshold:
            kept_lags = (*kept_lags, lag)
            probabilities = with_lag
            tables = iterate_count_tables(pairs, kept_lags, max_lag)

    noise_variance = compute_noise_variance(probabilities)
    return DeltaResult(
        kept_lags, np.array(indices), noise_variance, threshold, np.array(all_counts)
    )


def choose_threshold(pairs: PairData) -> float:
    """Return 1/√N, the scale of a useless lag's index, or `MIN_THRESHOLD` if that is higher.

    With heavy tails or rare events a few examples make the large distances, and the indices are as
    noisy as those of a shorter series. So N is divided by the kurtosis over the Gaussian one.
    """
    targets = pairs.values[pairs.is_usable]
    squares = (targets - targets.mean()) ** 2
    kurtosis = np.mean(squares**2) / np.mean(squares) ** 2
    inflation = max(1, kurtosis / GAUSSIAN_KURTOSIS)
    return float(max(MIN_THRESHOLD, np.sqrt(inflation / pairs.example_count)))


def iterate_count_tables(
    pairs: PairData, kept_lags: tuple[int, ...], max_lag: int
) -> Iterator[Integers]:
    """Yield the pair counts of `kept_lags` with each longer lag in turn.

    If no lag is kept yet, the counts of the empty set come first.

    One pass over the pairs serves many lags, but keeping one makes the later tables obsolete. So
    a pass covers more lags the further it starts from the last kept one.
    """
    last_kept_lag = max(kept_lags, default=0)
    first_lag = last_kept_lag + 1
    while first_lag <= max_lag:
        histogram_count = min(first_lag - last_kept_lag, MAX_HISTOGRAM_COUNT)
        last_lag = min(first_lag + 2 * histogram_count - 1, max_lag)
        tables = count_pairs(pairs, kept_lags, np.arange(first_lag, last_lag + 1))
        if first_lag == 1:
            # At δ = ∞ the inputs do not matter, so that column serves the empty set at every δ.
            yield np.repeat(tables[0][:, -1:], len(EDGES) + 1, axis=1)
        yield from tables
        first_lag = last_lag + 1


def count_pairs(pairs: PairData, kept_lags: tuple[int, ...], lags: Integers) -> list[Integers]:
    """Return the table of counts for `kept_lags` with each of `lags`, from one pass."""
    from ..models._pair_loops import compute_pair_histograms
    from ..models.jit import map_in_threads

    shifts = np.arange(1, len(pairs.values) - pairs.is_usable.argmax())
    shifts = shifts[np.argsort(shifts % SHIFT_STRIDE)]
    # A histogram serves two lags, so an odd number of lags is padded with a repetition.
    trial_lags = np.resize(lags, ((len(lags) + 1) // 2, 2))
    kept_array = np.array(kept_lags, dtype=int)
    count_shifts = partial(
        compute_pair_histograms, pairs.values, pairs.is_usable, EDGES, kept_array, trial_lags
    )
    histograms = np.sum(map_in_threads(count_shifts, shifts, pairs.example_count**2 // 2), axis=0)

    tables = []
    for histogram in histograms:
        for other_lag_axis in (2, 1):
            tables.append(histogram.sum(axis=other_lag_axis).cumsum(axis=0).cumsum(axis=1))
    return tables[: len(lags)]
