"""Candidate calendar effects: days of the month, and dates of the year, that stand out every time.

Each day is compared with the days around it, and each slot by Wilcoxon's rank-sum test. Ranks need
no model, and one outlier, however large, cannot make a slot significant.
"""

import math

import numpy as np
import pandas as pd

from ..core.dataset import Array, Integers
from ..selection.penalty import REFERENCE_LEVEL
from ..timeseries import DAY_FIELDS, NO_SLOT, TimeSeriesData, compute_day_numbers

#: The local level is the median of two weeks, which a week of holidays does not move far.
#: Sensitivity: halving or doubling it changed no score.
LEVEL_WINDOW_DAYS = 15
#: The local scale is the mean absolute deviation over a month, so that a stormy season does not
#: take all the extreme ranks.
#: Sensitivity: halved, it misses 1% of holidays; doubled, none.
SCALE_WINDOW_DAYS = 31
#: A limit on the time. Twenty years of daily births have about this many.
MAX_EFFECT_COUNT = 40


def find_calendar_effects(data: TimeSeriesData, y: Array) -> tuple[str, ...]:
    """Return the names of the significant slots, the most significant first.

    The significance level is shared among all the slots that occur twice, and both signs.
    """
    times = np.flatnonzero(~np.isnan(y))
    day_numbers = compute_day_numbers(data)[times]
    days, first_indices, day_indices = np.unique(
        day_numbers, return_index=True, return_inverse=True
    )
    daily_means = np.bincount(day_indices, y[times]) / np.bincount(day_indices)
    deviations = compute_local_deviations(days, daily_means)

    slot_names: list[str] = []
    slot_days: list[Integers] = []  # One row of (slot index, day index) pairs for each field.
    for field in DAY_FIELDS:
        keys = field.compute_keys(data)[times[first_indices]]
        indices = np.flatnonzero(keys != NO_SLOT)
        slot_days.append(np.array([len(slot_names) + keys[indices], indices]))
        slot_names += map(field.format_key, range(field.key_count))
    slot_indices, member_days = np.hstack(slot_days)
    counts = np.bincount(slot_indices, minlength=len(slot_names))
    test_count = 2 * np.count_nonzero(counts > 1)

    selected: list[int] = []
    while test_count and len(selected) < MAX_EFFECT_COUNT:
        ranks = (pd.Series(deviations).rank().to_numpy() - 0.5) / len(days)
        log_p_values = compute_rank_sum_log_p_values(slot_indices, ranks[member_days], counts)
        log_p_values[selected] = 0
        best = int(log_p_values.argmin())
        if log_p_values[best] >= math.log(REFERENCE_LEVEL / test_count):
            break
        selected.append(best)
        best_days = member_days[slot_indices == best]
        deviations[best_days] -= np.median(deviations[best_days])
    return tuple(slot_names[index] for index in selected)


def compute_local_deviations(days: Integers, values: Array) -> Array:
    """Return each day's deviation from the local level and its weekday, in local scales."""
    weekdays = days % 7

    def remove_level(series: pd.Series) -> pd.Series:
        return series - series.rolling(LEVEL_WINDOW_DAYS, min_periods=1, center=True).median()

    # One round of Tukey's median polish. The weekly pattern would distort the running median.
    series = pd.Series(values)
    weekday_effects = remove_level(series).groupby(weekdays).transform("median")
    deviations = remove_level(series - weekday_effects)
    scales = deviations.abs().rolling(SCALE_WINDOW_DAYS, min_periods=1, center=True).mean()
    return (deviations / scales.where(scales > 0, np.inf)).to_numpy(copy=True)


def compute_rank_sum_log_p_values(slot_indices: Integers, ranks: Array, counts: Integers) -> Array:
    """Return the log of each slot's one-sided p-value, from `ranks` that are scaled to (0, 1).

    The sum s of k uniform ranks has the tail sᵏ / k! up to s = 1, and less beyond. Nearer its mean,
    the normal distribution is the tighter bound. A slot that occurs only once gets the p-value 1.
    """
    sums = np.bincount(slot_indices, ranks, len(counts))
    is_tested = counts > 1
    counts = counts[is_tested]
    tail_sums = np.minimum(sums[is_tested], counts - sums[is_tested])
    log_factorials = np.log(np.arange(1, counts.max() + 1)).cumsum()[counts - 1]
    exact_bounds = counts * np.log(tail_sums) - log_factorials
    z = np.maximum((counts / 2 - tail_sums) / np.sqrt(counts / 12), 1)
    normal_bounds = -(z**2) / 2 - np.log(z * math.sqrt(2 * math.pi))  # By Mills' ratio.
    log_p_values = np.zeros(len(sums))
    log_p_values[is_tested] = np.minimum(exact_bounds, normal_bounds)
    return log_p_values
