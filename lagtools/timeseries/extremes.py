"""Flag values that are far from all the others: missing-value codes and outlier candidates."""

import numpy as np

from .arrays import Array, Mask

# In robust standard deviations from the median. A normal value exceeds it twice in a billion.
# Sensitivity: 99% of outliers of 9 or more noise deviations are masked; doubled, 38%.
MIN_EXTREME_Z_SCORE = 6.0
# An extreme value is more than this many times as far out as the rest. The values of a heavy tail
# follow one another more closely, so they are not flagged.
# Sensitivity: at 1, a heavy-tailed series loses 0.3 real values, not 0; at 4, only 28% of outliers
# are masked, not 99%.
SEPARATION_RATIO = 2.0
MAD_TO_STANDARD_DEVIATION = 1.4826  # the reciprocal of the normal distribution's upper quartile
SAMPLE_SIZE = 4096  # the medians are taken from roughly this many values, to bound the cost


def flag_extreme_values(
    values: Array, separation_ratio: float = SEPARATION_RATIO, max_count: int = 0
) -> Mask:
    """Flag the values that are both far from the median and separated from the rest.

    Parameters
    ----------
    values
        The data, in which NaN is ignored.
    separation_ratio
        How many times as far from the median as the rest a flagged value must be.
    max_count
        The maximum number of flagged values, or 0 for no limit.

    Examples
    --------
    >>> flag_extreme_values(np.array([3.0, 1.0, -999.0, 2.0, 4.0])).tolist()
    [False, False, True, False, False]
    """
    centre, threshold = compute_robust_threshold(values)
    # Most series have no extreme value, which the two ends show without a temporary array.
    max_distance = max(np.fmax.reduce(values) - centre, centre - np.fmin.reduce(values))
    if max_distance > threshold:
        return flag_separated_tail(abs(values - centre), threshold, separation_ratio, max_count)
    return np.zeros(len(values), bool)


def compute_robust_threshold(values: Array, centre: float | None = None) -> tuple[float, float]:
    """Return `centre` (by default the median), and the distance from it that is extreme.

    The scale is the median absolute deviation (MAD). Values equal to `centre` are excluded from
    it, so the events of a series that is mostly zeros are compared with each other.
    """
    # An odd stride visits every phase of a cycle of 2, 4, 8, ... steps.
    stride = len(values) // SAMPLE_SIZE
    if stride % 2 == 0:
        stride += 1
    sample = values[::stride]
    sample = np.sort(sample[~np.isnan(sample)])
    if centre is None:
        centre = sample[len(sample) // 2] if len(sample) else 0.0

    deviations = np.sort(abs(sample[sample != centre] - centre))
    if not len(deviations):
        return centre, np.inf
    median_deviation = deviations[(len(deviations) - 1) // 2]
    return centre, MIN_EXTREME_Z_SCORE * MAD_TO_STANDARD_DEVIATION * median_deviation


def flag_separated_tail(
    distances: Array, threshold: float, separation_ratio: float, max_count: int
) -> Mask:
    """Flag the `distances` that exceed both `threshold` and `separation_ratio` times the rest.

    At most `max_count` are flagged, unless it is 0.
    """
    # Smaller distances are separated from any that exceeds the threshold, so 0 represents them.
    tail = distances[distances > threshold / separation_ratio]
    tail = np.sort(np.append(tail, 0))
    if max_count:
        tail = tail[-(max_count + 1) :]
    lower = tail[:-1]
    upper = tail[1:]
    is_separated = (upper > threshold) & (upper > separation_ratio * lower)
    return distances >= upper[is_separated].min(initial=np.inf)
