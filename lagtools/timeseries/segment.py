"""One recording of the series and its inputs, on a regular index."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .arrays import Array, Integers
from .labels import convert_to_times
from .regular_index import RegularIndex


class AlignedInput(NamedTuple):
    """An input's values and their positions, which may be before or after those of the series."""

    positions: Integers
    values: Array


@dataclass(frozen=True)
class Segment:
    """One recording of the process.

    Attributes
    ----------
    y
        The value at each position from 0, with NaN in the gaps.
    regular_index
        The label of each position. Position 0 is the earliest time of the series.
    name
        The name of the series.
    user_index
        The index of the user's Series, or None for a container that has no index.
    row_positions
        The position of each of the user's rows, so that ``y[row_positions]`` is the data as given.
    inputs
        The exogenous inputs, by column name.
    """

    y: Array
    regular_index: RegularIndex
    name: Hashable
    user_index: pd.Index | None
    row_positions: Integers | slice
    inputs: dict[Hashable, AlignedInput]

    @property
    def row_count(self) -> int:
        """The number of rows that the user gave."""
        return len(self.y[self.row_positions])

    def get_input(self, name: Hashable, start: int, stop: int) -> Array:
        """Return an input at positions `start` to `stop` - 1, with NaN where it is missing."""
        positions, values = self.inputs[name]
        is_in_range = (positions >= start) & (positions < stop)
        result = np.full(stop - start, np.nan)
        result[positions[is_in_range] - start] = values[is_in_range]
        return result

    def get_labels(self, start: int, stop: int) -> pd.Index:
        """Return the labels of positions `start` to `stop` - 1, as the user's kind of index."""
        labels = self.regular_index.get_labels(start, stop)
        labels = labels.rename(getattr(self.user_index, "name", None))
        if isinstance(self.user_index, pd.PeriodIndex):
            return labels.to_period(self.user_index.freq)
        return labels

    def get_row_positions(self) -> Integers:
        """Return the position of each of the user's rows."""
        return np.arange(len(self.y))[self.row_positions]

    def to_user_layout(self, values: Array) -> Any:
        """Return `values`, one for each position, in the order and container of the user's data."""
        values = values[self.row_positions]
        if self.user_index is None:
            return values
        return pd.Series(values, self.user_index, name=self.name)

    def extend(self, step_count: int) -> "Segment":
        """Return a copy in which `y` ends with `step_count` more missing values."""
        return replace(self, y=np.append(self.y, np.full(step_count, np.nan)))


def locate_start(segment: Segment, start: Any) -> int:
    """Return the position of the first of the user's rows at or after `start`.

    `start` is a label, or a row number in time order. On an integer index whose labels could be
    mistaken for row numbers it is a label, unless it is negative and counts from the end.
    """
    positions = np.sort(segment.get_row_positions())
    row_count = len(positions)
    if segment.user_index is None:
        times = pd.RangeIndex(row_count)
    else:
        times = convert_to_times(segment.user_index, "y").sort_values()

    row = _find_row(times, start)
    if row is None or row >= row_count:
        raise ValueError(
            f"start is {start!r}; give a label from {times[0]} to {times[-1]}, or a position "
            f"counted from the end, from -{row_count} to -1."
        )
    return int(positions[row])


def _find_row(times: pd.Index, start: Any) -> int | None:
    """Return the row of the sorted `times` that `start` denotes, or None if it is invalid."""
    if isinstance(start, Integral):
        number = int(start)
        has_integer_labels = times.dtype.kind == "i"
        is_label = has_integer_labels and times[0] <= number <= times[-1]
        if not is_label:
            is_ambiguous = has_integer_labels and times[0] < len(times) and number >= 0
            return None if is_ambiguous or number < -len(times) else number

    if start is None or (isinstance(start, float) and times.dtype.kind != "f"):
        return None
    try:
        label = getattr(start, "start_time", start)  # a Period denotes its first instant
        return times.get_slice_bound(label, "left")
    except (TypeError, ValueError, KeyError):
        return None
