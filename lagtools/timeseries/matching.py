"""Recognise new data as a training segment from its first values, to within rounding.

Labelled data is placed in time by its index. The values are needed only for what an index cannot
say: where an unlabelled array starts, and which of several recordings a series continues.
"""

from functools import cached_property

import numpy as np

from .arrays import Array, Mask
from .segment import Segment

# A shared prefix identifies a segment once its value has changed this many times. Repeated values
# are no evidence: many recordings of rainfall or sales begin with zeros.
MIN_PREFIX_CHANGE_COUNT = 15
# Values are equal if they differ by no more than a conversion to single precision would cause...
RELATIVE_TOLERANCE = float(np.finfo(np.float32).eps)
# ...and by a negligible fraction of the series' range, so that a large offset hides no change.
RANGE_TOLERANCE = 1e-3
# This many values of every training segment are compared at once, and the rest only on a match.
SCREENED_PREFIX_LENGTH = 32


class SegmentMatcher:
    """Finds the training segment with which a series shares its longest prefix."""

    def __init__(self, training_segments: list[Segment]) -> None:
        self.training_segments = training_segments

    def find_match(self, y: Array) -> int | None:
        """Return the index of the training segment that `y` matches, or None.

        The shared prefix must cover all of either series, or have `MIN_PREFIX_CHANGE_COUNT`
        changes of value.
        """
        candidates = [0]
        if len(self.training_segments) > 1:
            screened_lengths = self._count_shared_prefix(y, self._prefixes)
            candidates = np.flatnonzero(screened_lengths == screened_lengths.max()).tolist()
        prefix_length, segment_index = max(
            (int(self._count_shared_prefix(y, self.training_segments[index].y)), index)
            for index in candidates
        )

        training_y = self.training_segments[segment_index].y
        if prefix_length == len(training_y) or np.isnan(y[prefix_length:]).all():
            return segment_index
        prefix = training_y[:prefix_length]
        change_count = np.count_nonzero(~self._flag_equal(prefix[1:], prefix[:-1]))
        return segment_index if change_count >= MIN_PREFIX_CHANGE_COUNT else None

    @cached_property
    def _prefixes(self) -> Array:
        """A row for each training segment: its first values, padded with NaN."""
        prefixes = np.full((len(self.training_segments), SCREENED_PREFIX_LENGTH), np.nan)
        for row, segment in zip(prefixes, self.training_segments, strict=True):
            row[: len(segment.y)] = segment.y[:SCREENED_PREFIX_LENGTH]
        return prefixes

    @cached_property
    def _max_difference(self) -> float:
        highest = np.fmax.reduce([np.fmax.reduce(each.y) for each in self.training_segments])
        lowest = np.fmin.reduce([np.fmin.reduce(each.y) for each in self.training_segments])
        return RANGE_TOLERANCE * (highest - lowest)

    def _flag_equal(self, values: Array, reference: Array) -> Mask:
        """Flag the `values` that equal `reference` to within rounding. A gap equals a gap."""
        is_equal = values == reference
        if not is_equal.all():
            tolerances = np.minimum(RELATIVE_TOLERANCE * abs(reference), self._max_difference)
            is_equal |= abs(values - reference) <= tolerances
            is_equal |= np.isnan(values) & np.isnan(reference)
        return is_equal

    def _count_shared_prefix(self, y: Array, references: Array) -> np.ndarray:
        """Return how many leading values `y` shares with each row of `references`."""
        length = min(len(y), references.shape[-1])
        is_equal = self._flag_equal(y[:length], references[..., :length])
        return np.where(is_equal.all(axis=-1), length, is_equal.argmin(axis=-1))
