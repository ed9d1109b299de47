"""The times that a forecast covers, and its values where the series is always zero."""

import numpy as np

from ..core.checks import check_integer
from ..core.dataset import Array, Integers
from ..preprocessing.closures import locate_closures
from ..preprocessing.preprocessor import PreprocessedData
from ..timeseries import Segment

MAX_STEP_COUNT = 20_000
#: Closed times are simulated too. This allows for a series that is open one hour in twenty.
MAX_SPAN = 20 * MAX_STEP_COUNT


def check_step_count(steps: int) -> int:
    """Return `steps` as an int, or raise `ValueError` unless it is from 1 to `MAX_STEP_COUNT`."""
    if check_integer(steps, "steps") > MAX_STEP_COUNT:
        raise ValueError(f"steps is {steps:,}; forecast at most {MAX_STEP_COUNT:,} steps.")
    return int(steps)


def find_future_offsets(training: PreprocessedData, segment: Segment, step_count: int) -> Integers:
    """Return the next `step_count` observable times, as offsets from the segment's end."""
    if not training.background.never_observed:
        return np.arange(step_count)
    span = step_count
    while span < MAX_SPAN:
        span = min(4 * span, MAX_SPAN)
        data = training.data.align_segments([segment.extend(span)])
        skipped_offsets = locate_closures(data, training.background).skipped_times - (
            data.spans[0, 1] - span
        )
        offsets = np.setdiff1d(np.arange(span), skipped_offsets)
        if len(offsets) >= step_count:
            return offsets[:step_count]
    raise ValueError(
        f"steps is {step_count:,}, but only {len(offsets):,} of the next {MAX_SPAN:,} times are "
        "outside background.never_observed; forecast fewer steps."
    )


def predict_zero_slots(
    data: PreprocessedData, times: Integers, last_known_times: Integers | int
) -> tuple[Integers, Array]:
    """Return the indices of the `times` that are in a slot of structural zeros, and their values.

    A value is the latest known one in its slot. That is 0, unless the slot has since opened.
    """
    closures = data.closures
    if not closures.zero_times.size:
        return closures.zero_times, np.empty(0)
    _, indices, zero_indices = np.intersect1d(times, closures.zero_times, return_indices=True)
    known_times = np.broadcast_to(last_known_times, times.shape)[indices]
    values = np.zeros(len(indices))
    actual = data.data.values[0, closures.zero_times]
    for slot_index in np.unique(closures.zero_slot_indices[abs(actual) > 0]):
        is_evidence = (closures.zero_slot_indices == slot_index) & ~np.isnan(actual)
        is_target = closures.zero_slot_indices[zero_indices] == slot_index
        known_counts = closures.zero_times[is_evidence].searchsorted(
            known_times[is_target], "right"
        )
        values[is_target] = np.append(0.0, actual[is_evidence])[known_counts]
    return indices, values
