"""Build segments from the user's `y` and `exog`."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Integers, convert_to_floats
from .inputs import InputColumn, align_future_input, align_input, split_columns
from .labels import convert_to_times, is_default_index
from .regular_index import RegularIndex
from .regularisation import infer_regular_index
from .segment import AlignedInput, Segment


def mark_gaps(y: Any) -> pd.Series:
    """Return the series as the library sees it: oldest first, regular, with NaN in the gaps.

    On the result, ``.shift(d)`` is lag `d`, which it is not on a series with absent dates.

    Examples
    --------
    >>> import lagtools as lt, pandas as pd
    >>> days = pd.to_datetime(["2024-05-01", "2024-05-02", "2024-05-04"])
    >>> lt.mark_gaps(pd.Series([1.0, 2.0, 4.0], days)).tolist()
    [1.0, 2.0, nan, 4.0]
    """
    segment = build_segment(y)
    return pd.Series(segment.y, segment.get_labels(0, len(segment.y)), name=segment.name)


def is_segment_list(y: Any) -> bool:
    """Return whether `y` is a list of recordings, rather than a list of numbers."""
    return isinstance(y, list | tuple) and len(y) > 0 and np.ndim(y[0]) > 0


def build_segments(y: Any, exog: Any = None, reference: Segment | None = None) -> list[Segment]:
    """Validate and align one recording, or a list of them with the same step and inputs.

    The parameters are those of `build_segment`, except that `y` and `exog` may both be lists.
    """
    if not is_segment_list(y):
        return [build_segment(y, exog, reference)]
    if exog is None:
        exog = [None] * len(y)
    if not isinstance(exog, list | tuple) or len(exog) != len(y):
        raise ValueError(f"y has {len(y)} recordings; give exog as a list with one item for each.")
    if reference is None:
        # The longest recording gives the most reliable estimate of the step.
        reference = build_segment(max(y, key=np.size))

    segments = [
        build_segment(series, inputs, reference) for series, inputs in zip(y, exog, strict=True)
    ]
    if any(segment.inputs.keys() != segments[0].inputs.keys() for segment in segments):
        raise ValueError("The recordings have different inputs; give each the same exog columns.")
    return segments


def build_segment(
    y: Any,
    exog: Any = None,
    reference: Segment | None = None,
    future_offsets: Integers | None = None,
) -> Segment:
    """Validate one recording, put it on a regular index, and align its inputs with it.

    Parameters
    ----------
    y
        A list, an array, a Series, or a data frame with one column.
    exog
        One input, or several as a two-dimensional array, a mapping or a data frame.
    reference
        Other data from the same process, which supplies the step and the names of the inputs.
    future_offsets
        For a forecast, its times as offsets from the end of `y`. Inputs without a time index may
        then have further rows, which are for those times.
    """
    segment = _build_univariate_segment(y, reference.regular_index if reference else None)
    if exog is None:
        return segment

    columns = split_columns(exog, list(reference.inputs) if reference else [])
    if segment.user_index is None:
        _check_same_labels(columns)
    inputs = {
        name: align_input(segment, column, future_offsets) for name, column in columns.items()
    }
    return replace(segment, inputs=inputs)


def add_future_inputs(segment: Segment, exog: Any, future_offsets: Integers) -> Segment:
    """Return `segment` with further values of its inputs, for a forecast at `future_offsets`.

    New values replace any at the same times. Columns that `segment` lacks are ignored.
    """
    inputs = dict(segment.inputs)
    for name, column in split_columns(exog, list(inputs)).items():
        if name not in inputs:
            continue
        existing = inputs[name]
        added = align_future_input(segment, name, column, future_offsets)
        is_kept = ~np.isin(existing.positions, added.positions)
        positions = np.append(existing.positions[is_kept], added.positions)
        values = np.append(existing.values[is_kept], added.values)
        inputs[name] = AlignedInput(positions, values)
    return replace(segment, inputs=inputs)


def _build_univariate_segment(y: Any, reference: RegularIndex | None) -> Segment:
    if hasattr(y, "columns") and len(y.columns) == 1:
        y = y[y.columns[0]]
    values = convert_to_floats(y, "y")
    name = getattr(y, "name", None)
    if name in (None, ""):
        name = "y"
    user_index = y.index if isinstance(y, pd.Series) else None

    regular_index = RegularIndex()
    row_positions: Integers | slice = slice(None)
    if user_index is not None and not is_default_index(user_index):
        times = convert_to_times(user_index, "y")
        if reference and reference.time_zone and getattr(times, "tz", None):
            # Seasons follow the local time of training, whatever zone new data is written in.
            times = times.tz_convert(reference.time_zone)
        regular_index, row_positions = infer_regular_index(times, "y", reference)
    if isinstance(row_positions, slice):
        regular_values = values
    else:
        regular_values = np.full(row_positions.max() + 1, np.nan)
        regular_values[row_positions] = values
    return Segment(regular_values, regular_index, name, user_index, row_positions, inputs={})


def _check_same_labels(columns: dict[Hashable, InputColumn]) -> None:
    """Reject inputs whose indexes differ, since pairing them row by row would misalign them."""
    indexes = [column.labels for column in columns.values() if column.labels is not None]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ValueError("The inputs have different indexes, and y has none; give y as a Series.")
