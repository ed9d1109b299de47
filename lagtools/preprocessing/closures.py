"""Closed times: calendar slots in which y is always zero (structural zeros) or never observed.

They have no noise, so they are never targets of the model. A lag that falls on one reads the last
open value before it, so that lag 1 of Monday's first hour is Friday's last.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Integers, Mask
from ..models.sampling import find_run_bounds
from ..selection.penalty import REFERENCE_LEVEL
from ..timeseries import NO_SLOT, CalendarField, TimeSeriesData, locate_slots
from .background import Background

#: Two outages fall on the same dates of two years too often to be told from a closure.
MIN_OCCURRENCE_COUNT = 3


class Closures(NamedTuple):
    """The closed times of some data, each array sorted.

    Attributes
    ----------
    zero_times, zero_slot_indices
        The times in a slot that is always zero, and the index of each one's slot.
    skipped_times
        The times in a slot that is never observed, except where this data has a value.
    times
        All of those.
    """

    zero_times: Integers
    zero_slot_indices: Integers
    skipped_times: Integers
    times: Integers


def locate_closures(data: TimeSeriesData, background: Background) -> Closures:
    """Return the times of `data`, within its segments, that `background` says are closed."""
    if not background.always_zero and not background.never_observed:
        return Closures(*np.empty((4, 0), np.int64))
    is_inside = flag_segment_times(data)
    is_skipped = np.zeros_like(is_inside)
    for times in locate_slots(data, background.never_observed):
        is_skipped[times] = True
    is_skipped &= is_inside & np.isnan(data.values[0])

    slot_indices = np.full(len(is_inside), NO_SLOT)
    for slot_index, times in enumerate(locate_slots(data, background.always_zero)):
        slot_indices[times] = slot_index
    is_zero = (slot_indices != NO_SLOT) & is_inside & ~is_skipped
    return Closures(
        zero_times=np.flatnonzero(is_zero),
        zero_slot_indices=slot_indices[is_zero],
        skipped_times=np.flatnonzero(is_skipped),
        times=np.flatnonzero(is_zero | is_skipped),
    )


def fill_closed_times(values: Array, closures: Closures) -> Array:
    """Return `values` with the last open value at each closed time, for lags to read.

    An input keeps any value of its own there.
    """
    if not closures.times.size:
        return values
    filled = values.copy()
    for variable_index, row in enumerate(filled):
        times = closures.skipped_times if variable_index else closures.times
        times = times[np.isnan(row[times])]
        first_indices, _ = find_run_bounds(times)
        row[times] = row[times[first_indices] - 1]
    return filled


def flag_segment_times(data: TimeSeriesData) -> Mask:
    """Mark the times that are within a segment, and not in the padding."""
    is_inside = np.zeros(data.values.shape[1], bool)
    for start, stop in data.spans:
        is_inside[start:stop] = True
    return is_inside


def find_closed_slots(
    data: TimeSeriesData, fields: list[CalendarField]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the names of the slots in which y is always zero, and never observed."""
    if not fields:
        return (), ()
    y = data.values[0]
    is_missing = np.isnan(y)
    never_observed, _ = find_uniform_slots(data, fields, is_missing, flag_segment_times(data))
    always_zero, is_open = find_uniform_slots(data, fields, y == 0, ~is_missing)
    if always_zero and np.ptp(y[is_open]) == 0:  # The zeros are all that there is to model.
        return (), never_observed
    return always_zero, never_observed


def find_uniform_slots(
    data: TimeSeriesData, fields: list[CalendarField], is_match: Mask, is_counted: Mask
) -> tuple[tuple[str, ...], Mask]:
    """Return the slots whose counted times all match, and the counted times that are in none."""
    names: list[str] = []
    for field in fields:
        if not (is_match & is_counted).any():
            break
        keys = field.compute_keys(data)
        # Consecutive times in one slot are not independent, so each run of them counts once.
        run_indices = np.cumsum(np.diff(keys, prepend=keys[0]) != 0)
        run_keys = keys[np.flatnonzero(np.diff(run_indices, prepend=-1))]
        counts = np.bincount(run_indices[is_counted], minlength=len(run_keys))
        mismatch_counts = np.bincount(run_indices[is_counted & ~is_match], minlength=len(run_keys))
        uniform_keys = find_uniform_keys(run_keys[counts > 0], mismatch_counts[counts > 0] == 0)
        names += map(field.format_key, uniform_keys.tolist())
        is_counted = is_counted & ~np.isin(keys, uniform_keys)
    return tuple(names), is_counted


def find_uniform_keys(keys: Integers, is_match: Mask) -> Integers:
    """Return the keys whose occurrences all match, if chance cannot explain that.

    Both tests are binomial, with a Bonferroni correction. Each key must be significant against the
    rate of matches under the other keys, and the keys together against the overall rate.
    """
    distinct_keys, key_indices, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_uniform = np.bincount(key_indices, ~is_match) == 0
    is_uniform &= (counts >= MIN_OCCURRENCE_COUNT) & (distinct_keys != NO_SLOT)
    is_other = ~is_uniform[key_indices]
    other_rate = (np.count_nonzero(is_match & is_other) + 1) / (np.count_nonzero(is_other) + 2)
    is_uniform &= len(counts) * other_rate**counts < REFERENCE_LEVEL
    if not is_uniform.any():
        return distinct_keys[:0]

    log_subset_count = math.log(math.comb(len(counts), int(is_uniform.sum())))
    log_p_value = log_subset_count + counts[is_uniform].sum() * math.log(is_match.mean())
    return (
        distinct_keys[is_uniform] if log_p_value < math.log(REFERENCE_LEVEL) else distinct_keys[:0]
    )
