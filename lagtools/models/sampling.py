"""Deterministic subsamples, runs of times, and bootstrap rows."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..core.dataset import Array, Integers, Rows

#: Multiples of this number modulo 1 are evenly spread, and synchronise with no seasonal period.
GOLDEN_RATIO_CONJUGATE = (np.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class ResampledRows(Rows):
    """The rows of a bootstrap resample: those `bootstrap_times` that are in the mask.

    A time may occur more than once.
    """

    bootstrap_times: Integers = field(kw_only=True)

    @cached_property
    def times(self) -> Integers:
        """The time of each example."""
        return self.bootstrap_times[self.mask[self.bootstrap_times]]

    @cached_property
    def count(self) -> int:
        """The number of examples, with repetitions."""
        return len(self.times)


def subsample_evenly(values: Integers, max_count: int) -> Integers:
    """Return at most `max_count` of `values` in order, one from each of as many equal strata.

    Examples
    --------
    >>> subsample_evenly(np.arange(100), 4).tolist()
    [0, 40, 55, 96]
    """
    if len(values) <= max_count:
        return values
    strata = np.arange(max_count)
    offsets = strata * GOLDEN_RATIO_CONJUGATE % 1
    return values[((strata + offsets) * (len(values) / max_count)).astype(int)]


def find_run_bounds(times: Integers) -> tuple[Integers, Integers]:
    """For each of the sorted `times`, return the first and last index of its consecutive run."""
    run_ids = times - np.arange(len(times))
    return run_ids.searchsorted(run_ids), run_ids.searchsorted(run_ids, "right") - 1


def fill_forward(values: Array, times: Integers) -> None:
    """Overwrite `values` at the sorted `times` by the last value before each run, or else by 0."""
    first_indices, _ = find_run_bounds(times)
    run_starts = times[first_indices]
    values[times] = np.where(run_starts > 0, values[run_starts - 1], 0.0)
