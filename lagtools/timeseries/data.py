"""The segments of a process, concatenated in one array and placed on the training time axis."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Array, Integers, Mask
from .cycles import Cycle, compute_calendar_phases
from .matching import SegmentMatcher
from .regular_index import RegularIndex
from .segment import Segment

PHASE_RESOLUTION = 20_160  # the number of distinct phases in a cycle: half-minutes, in a week


class TimeSeriesData:
    """The series and its inputs in the user's units, with NaN in the gaps.

    A *time* is a column of `values`. Each segment is preceded by more than `max_lag` times at
    which y is missing, so that no row of lagged values spans two segments. Inputs may have values
    in that padding. No variable has any in the first or last `max_lag` columns, on which sums of
    lagged products over the whole array rely.

    A *time step* counts from the start of the first training segment, so it means the same in the
    training data and in new data. Trends and seasons are functions of it.

    Create one with `from_training_segments`, and others for new data with its `align_segments`.

    Attributes
    ----------
    segments
        The segments, in the order given.
    variable_names
        The name of y, then those of the inputs.
    max_lag
        The largest lag that the padding allows.
    values
        A row for each variable. An input that the segments lack is all NaN.
    spans
        A row for each segment: the start and stop times of its y.
    padded_spans
        The same including the padding, so that they partition the times.
    time_offsets
        For each segment, the time step minus the time.
    matching_training_segments
        For each segment, the index of the training segment that it was recognised as, or None.
    has_unknown_offset
        Whether neither labels nor values place this data relative to the one training segment.
        It is then assumed to follow that segment.
    """

    def __init__(
        self,
        segments: list[Segment],
        variable_names: tuple[Hashable, ...],
        max_lag: int,
        matcher: SegmentMatcher,
        matching_training_segments: Sequence[int | None],
    ) -> None:
        self.segments = segments
        self.variable_names = variable_names
        self.max_lag = max_lag
        self.matching_training_segments = matching_training_segments
        self._matcher = matcher
        self._training_index = matcher.training_segments[0].regular_index
        self._phases_by_cycle: dict[Cycle, tuple[Integers, Array]] = {}

        self.spans = self._compute_spans()
        self.values = self._concatenate_values()
        boundaries = [0, *self.spans[:-1, 1], self.values.shape[1]]
        self.padded_spans = np.column_stack([boundaries[:-1], boundaries[1:]])

        self._regular_indexes = self._resolve_regular_indexes()
        self.has_unknown_offset = self._is_offset_unknown()
        self.time_offsets = self._compute_start_steps() - self.spans[:, 0]

    @classmethod
    def from_training_segments(cls, segments: list[Segment], max_lag: int) -> "TimeSeriesData":
        """Concatenate the training `segments`, with padding for lags up to `max_lag`."""
        name = segments[0].name
        input_names = segments[0].inputs.keys()
        if name in input_names:
            name = f"{name} (target)"
        matches = list(range(len(segments)))
        return cls(segments, (name, *input_names), max_lag, SegmentMatcher(segments), matches)

    def align_segments(self, segments: list[Segment]) -> "TimeSeriesData":
        """Concatenate new `segments` with the same variables and `max_lag`, on this time axis."""
        matches = [self._matcher.find_match(segment.y) for segment in segments]
        return TimeSeriesData(segments, self.variable_names, self.max_lag, self._matcher, matches)

    @cached_property
    def segment_indices(self) -> Integers:
        """The index of the segment at every time."""
        padded_lengths = self.padded_spans[:, 1] - self.padded_spans[:, 0]
        return np.arange(len(self.segments)).repeat(padded_lengths)

    @cached_property
    def time_steps(self) -> Array:
        """The time step at every time."""
        time_steps = np.arange(self.values.shape[1], dtype=float)
        for (start, stop), offset in zip(self.padded_spans, self.time_offsets, strict=True):
            time_steps[start:stop] += offset
        return time_steps

    @cached_property
    def end_step(self) -> float:
        """The time step just after the latest segment."""
        return float(self.time_steps[self.spans].max())

    @cached_property
    def local_times(self) -> np.ndarray:
        """The date and time of day of every time, to the second, in the training time zone."""
        self._check_offset_is_known()
        position_ranges = (self.padded_spans - self.spans[:, :1]).tolist()
        local_times = []
        for regular_index, (start, stop) in zip(
            self._regular_indexes, position_ranges, strict=True
        ):
            labels = regular_index.get_labels(start, stop)
            if not isinstance(labels, pd.DatetimeIndex):
                raise ValueError(
                    "The background follows the calendar, but y has no dates. Give y the kind of "
                    "index that the background was chosen on."
                )
            local_times.append(labels.tz_localize(None).to_numpy("datetime64[s]"))
        return np.concatenate(local_times)

    def compute_cycle_steps(self, length: float) -> Array:
        """Return how far every time is into a cycle of `length` steps that starts with training."""
        self._check_offset_is_known()
        return self.time_steps % length

    def get_observed_mask(self, values: Array) -> Mask:
        """Flag the times within `spans` at which one variable's `values` are observed.

        An input's values in the padding are excluded, since their number depends on `max_lag`.
        """
        is_observed = ~np.isnan(values)
        padding_times = self.spans[:, :1] - np.arange(1, self.max_lag + 1)
        is_observed[padding_times] = False
        return is_observed

    def get_segment_indices(self, times: Integers) -> Integers:
        """Return the index of the segment whose padded span contains each time."""
        return self.spans[:-1, 1].searchsorted(times, "right")

    def get_labels(self, times: Integers) -> pd.Index:
        """Return the user's label of each time, from the index of its own segment."""
        segment_indices = self.get_segment_indices(times)
        order = np.argsort(segment_indices, kind="stable")
        group_starts = np.flatnonzero(np.diff(segment_indices[order])) + 1
        label_groups = []
        for group in np.split(order, group_starts):
            segment_index = segment_indices[group[0]] if len(group) else 0
            positions = times[group] - self.spans[segment_index, 0]
            start = int(positions.min(initial=0))
            stop = int(positions.max(initial=0)) + 1
            labels = self.segments[segment_index].get_labels(start, stop)
            label_groups.append(labels[positions - start])
        grouped_labels = label_groups[0].append(label_groups[1:])
        return grouped_labels[np.argsort(order)]

    def get_phases(self, cycle: Cycle) -> tuple[Integers, Array]:
        """Return ``indices, angles``, where ``angles[indices]`` is every time's phase in radians.

        The angles are distinct, so a sine is computed once for each phase, not for each time.
        """
        if cycle not in self._phases_by_cycle:
            fractions = self._compute_cycle_fractions(cycle)
            indices, phases = pd.factorize(np.rint(fractions * PHASE_RESOLUTION))
            angles = 2 * np.pi / PHASE_RESOLUTION * phases
            self._phases_by_cycle[cycle] = (indices, angles)
        return self._phases_by_cycle[cycle]

    def serialise_labels(self, times: Integers | list[int]) -> tuple[Any, ...]:
        """Return the label of each time as a number or a string, which JSON can hold."""
        if not len(times):
            return ()
        labels = self.get_labels(np.array(times))
        if isinstance(labels, pd.PeriodIndex):
            labels = labels.to_timestamp()
        if labels.dtype.kind not in "if":
            labels = labels.astype(str)
        return tuple(labels.tolist())

    def parse_labels(self, labels: Sequence[Any]) -> Integers:
        """Return the time step of each label from `serialise_labels`."""
        if not labels:
            return np.empty(0, np.int64)
        example = self._training_index.get_labels(0, 1)
        expects_strings = example.dtype.kind not in "if"
        if isinstance(labels[0], str) == expects_strings:
            with suppress(TypeError, ValueError):
                return self._training_index.get_positions(pd.Index(labels, dtype=example.dtype))
        raise ValueError(
            f"The background names the time {labels[0]!r}, and y has times such as {example[0]}. "
            "Give y the kind of index that the background was chosen on."
        )

    def _compute_spans(self) -> Integers:
        lengths = np.array([len(segment.y) for segment in self.segments])
        stops = np.cumsum(lengths + self.max_lag + 1)
        if len(self.variable_names) > 1:
            # Inputs may fill the first segment's padding, so empty columns must precede it.
            stops += self.max_lag
        return np.column_stack([stops - lengths, stops])

    def _concatenate_values(self) -> Array:
        time_count = self.spans[-1, 1] + self.max_lag + 1
        values = np.full((len(self.variable_names), time_count), np.nan)
        for segment, (start, stop) in zip(self.segments, self.spans.tolist(), strict=True):
            values[0, start:stop] = segment.y
            for variable_index, name in enumerate(self.variable_names[1:], start=1):
                if name in segment.inputs:
                    input_values = segment.get_input(name, -self.max_lag, stop - start)
                    values[variable_index, start - self.max_lag : stop] = input_values
        return values

    def _resolve_regular_indexes(self) -> list[RegularIndex]:
        """Return each segment's index or, if it is unlabelled, that of its training match."""
        regular_indexes = []
        for segment, match in zip(self.segments, self.matching_training_segments, strict=True):
            if match is not None and segment.regular_index.is_positional:
                regular_indexes.append(self._matcher.training_segments[match].regular_index)
            else:
                regular_indexes.append(segment.regular_index)
        return regular_indexes

    def _has_comparable_labels(self, regular_index: RegularIndex) -> bool:
        """Return whether the labels of `regular_index` can be located on the training index."""
        if regular_index.is_positional:
            return False
        if regular_index == self._training_index:
            return True
        return self._training_index.is_compatible_with(regular_index.get_labels(0, 1))

    def _is_offset_unknown(self) -> bool:
        if len(self._matcher.training_segments) > 1:
            return False
        for segment, match in zip(self.segments, self.matching_training_segments, strict=True):
            is_placed_by_values = match is not None and segment.regular_index.is_positional
            if not is_placed_by_values and not self._has_comparable_labels(segment.regular_index):
                return True
        return False

    def _compute_start_steps(self) -> Integers:
        """Return the time step at which each segment starts: by its labels, or else 0."""
        start_steps = np.zeros(len(self.segments), np.int64)
        for segment_index, regular_index in enumerate(self._regular_indexes):
            if regular_index != self._training_index and self._has_comparable_labels(regular_index):
                first_label = regular_index.get_labels(0, 1)
                start_steps[segment_index] = self._training_index.get_positions(first_label)[0]
        if self.has_unknown_offset:
            start_steps += len(self._matcher.training_segments[0].y)
        return start_steps

    def _compute_cycle_fractions(self, cycle: Cycle) -> Array:
        """Return the fraction of `cycle` that has elapsed at every time."""
        if isinstance(cycle, str):
            return compute_calendar_phases(self.local_times, cycle)
        return self.compute_cycle_steps(cycle) / cycle

    def _check_offset_is_known(self) -> None:
        if self.has_unknown_offset:
            raise ValueError(
                "The model has a seasonal pattern, and y does not say where in the season it "
                "starts. Give y the training series' kind of index, or start it where that did."
            )
