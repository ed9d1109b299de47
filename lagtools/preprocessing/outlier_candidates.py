"""Outlier candidates: values that are far from the deterministic terms, or from both neighbours.

A run of them that varies, or that reaches the end of the series, is a level shift and no candidate.
"""

import numpy as np

from ..core.dataset import Array, Integers, Mask
from ..models.sampling import find_run_bounds
from ..timeseries import (
    SEPARATION_RATIO,
    compute_robust_threshold,
    flag_extreme_values,
    flag_separated_tail,
)
from .deterministic import DeterministicTerms

#: If this fraction of the values are equal, the others are events, and an outlier must be
#: `EVENT_SEPARATION_RATIO` times as far out as any of them.
#: Sensitivity: a series of skewed events loses 0.02 of them; with half the ratio, 0.18.
TIE_FRACTION = 1 / 3
EVENT_SEPARATION_RATIO = 10
#: Extreme values that are commoner than this are a state of the series, or a sentinel.
MAX_OUTLIER_FRACTION = 0.05
#: A large outlier distorts the fit, and so creates others. Each round therefore takes only those
#: whose size is this fraction of the largest.
#: Sensitivity: halving it changed no score.
RELATIVE_SIZE_THRESHOLD = 0.6
MAX_ROUND_COUNT = 20
#: This many consecutive extreme values on one side are a regime, unless they are constant.
MIN_RUN_LENGTH = 3
#: A model explains an extreme value if it leaves less than this fraction of its excess.
#: Sensitivity: halving or doubling it changed no score.
MAX_UNEXPLAINED_FRACTION = 0.25
#: A repeated extreme value is a sentinel if it is negative, or this many times as far out as any
#: ordinary value, as 999 is beside 100 ± 5. Zero is always plausible.
SENTINEL_RATIO = 10


def flag_outlier_candidates(terms: DeterministicTerms, values: Array, times: Integers) -> Mask:
    """Mark the outlier candidates of one variable. The `terms` are fitted at `times`."""
    times = times[~np.isnan(values[times])]
    observed_count = int(np.count_nonzero(~np.isnan(values)))
    max_count = max(MIN_RUN_LENGTH, int(MAX_OUTLIER_FRACTION * observed_count))
    if has_many_ties(values[times]):
        return flag_extreme_values(values, EVENT_SEPARATION_RATIO, max_count)

    # Sentinels may be common enough to distort the fit, so they are masked before it.
    is_sentinel = flag_unexplained_sentinels(terms, values, times)
    sides = np.zeros(len(values), np.int8)
    for _ in range(MAX_ROUND_COUNT):
        is_masked = is_sentinel | (sides != 0)
        statistics = terms.compute_statistics(values, times[~is_masked[times]])
        residuals = terms.remove(terms.fit(statistics, terms.full_model), values)
        residuals[is_masked] = np.nan
        indices, sizes = find_extremes_or_spikes(residuals, max_count)
        largest_size = abs(sizes).max(initial=0)
        if largest_size < 1e-6 * statistics.standard_deviation:  # None, or only rounding error.
            break
        is_large = abs(sizes) > RELATIVE_SIZE_THRESHOLD * largest_size
        sides[indices[is_large]] = np.sign(sizes[is_large])

    if not sides.any() and not is_sentinel.any():
        return is_sentinel
    # At the end of the series, only a negative constant is still a sentinel. Others may be a cap.
    sides[is_sentinel & (values >= 0)] = 1
    is_candidate = is_sentinel | (sides != 0)
    for side in (-1, 1):
        is_candidate[find_level_shift_times(sides == side, values, terms.data.spans)] = False
    return is_candidate


def has_many_ties(values: Array) -> bool:
    """Return whether over `TIE_FRACTION` of `values` are equal, or they are too few to tell."""
    sorted_values = np.sort(values)
    tie_count = int(TIE_FRACTION * len(values))
    if tie_count < MIN_RUN_LENGTH:
        return True
    return bool((sorted_values[tie_count:] == sorted_values[:-tie_count]).any())


def find_level_shift_times(is_extreme: Mask, values: Array, spans: Integers) -> Integers:
    """Return the extreme times in runs that vary, or that end a segment with two values or more."""
    observed_times = np.flatnonzero(~np.isnan(values))
    indices = np.flatnonzero(is_extreme[observed_times])
    first_indices, last_indices = find_run_bounds(indices)
    lengths = last_indices - first_indices + 1
    times = observed_times[indices]
    is_varying = values[times[first_indices]] != values[times[last_indices]]
    is_current = np.isin(indices[last_indices], observed_times.searchsorted(spans[:, 1]) - 1)
    return times[(is_varying & (lengths >= MIN_RUN_LENGTH)) | (is_current & (lengths > 1))]


def flag_sentinels(extreme_values: Array, ordinary_values: Array) -> Mask:
    """Mark the `extreme_values` that repeat and are implausible, as -999 is."""
    _, value_indices, counts = np.unique(extreme_values, return_inverse=True, return_counts=True)
    low = np.nanmin(ordinary_values)
    high = np.nanmax(ordinary_values)
    is_far = abs(extreme_values - (low + high) / 2) > SENTINEL_RATIO * (high - low) / 2
    is_implausible = (extreme_values < 0) | (is_far & (extreme_values != 0))
    return is_implausible & (counts[value_indices] > 1)


def flag_unexplained_sentinels(terms: DeterministicTerms, values: Array, times: Integers) -> Mask:
    """Mark the sentinels among `values`, unless the deterministic `terms` explain them."""
    is_sentinel = flag_extreme_values(values)
    if is_sentinel.any():
        is_sentinel[is_sentinel] = flag_sentinels(values[is_sentinel], values[~is_sentinel])
    if is_sentinel.any():
        coefficients = terms.fit(terms.compute_statistics(values, times), terms.full_model)
        residuals = terms.remove(coefficients, values)[is_sentinel]
        excesses = values[is_sentinel] - np.median(values[times])
        is_sentinel &= np.median(abs(residuals / excesses)) > MAX_UNEXPLAINED_FRACTION
    return is_sentinel


def find_extremes_or_spikes(residuals: Array, max_count: int) -> tuple[Integers, Array]:
    """Return the indices and signed sizes of at most `max_count` outlier candidates.

    Extreme residuals take precedence. A spike is above both its neighbours or below both, and its
    size is the smaller of those two differences.
    """
    extreme_indices = np.flatnonzero(flag_extreme_values(residuals, SEPARATION_RATIO, max_count))
    if extreme_indices.size:
        return extreme_indices, residuals[extreme_indices]

    differences = np.diff(residuals)
    _, threshold = compute_robust_threshold(differences, centre=0.0)
    indices = 1 + np.flatnonzero(abs(differences[:-1]) > threshold / SEPARATION_RATIO)
    above_previous = differences[indices - 1]
    above_next = -differences[indices]
    # Of the numbers between the two differences, this is the nearest to 0.
    sizes = np.clip(
        0, np.minimum(above_previous, above_next), np.maximum(above_previous, above_next)
    )
    is_spike = flag_separated_tail(abs(sizes), threshold, SEPARATION_RATIO, max_count)
    return indices[is_spike], sizes[is_spike]
