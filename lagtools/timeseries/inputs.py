"""Split the user's `exog` into columns, and align each with the series."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries import offsets

from .arrays import Array, Integers, Mask, convert_to_floats
from .labels import convert_to_times, is_default_index
from .regular_index import MAX_TIME_DEVIATION, RegularIndex
from .segment import AlignedInput, Segment

# How far, in steps, an input's timestamps may be from those of the series if they are consistently
# earlier or later. It admits the clock of a second logger, but not a different time of day.
MAX_CLOCK_OFFSET = 0.05


class InputColumn(NamedTuple):
    """One input as the user gave it. It has `labels` only if it was a pandas Series."""

    labels: pd.Index | None
    values: Array


def split_columns(exog: Any, known_names: list[Hashable]) -> dict[Hashable, InputColumn]:
    """Return the columns of `exog` by name.

    They are matched to `known_names` by name, or by order if either side is unnamed.
    """
    table = _convert_to_table(exog)
    keys = list(getattr(table, "columns", table))
    if not keys or len(set(keys)) < len(keys):
        raise ValueError("exog is empty or repeats a column name; give each input its own column.")

    default_names = list(range(len(keys)))
    is_unnamed = default_names in (keys, known_names)
    matches_by_order = is_unnamed and len(known_names) == len(keys) and {*known_names} != {*keys}
    names = known_names if matches_by_order else keys
    return {name: _convert_column(table[key], key) for name, key in zip(names, keys, strict=True)}


def align_input(
    segment: Segment, column: InputColumn, future_offsets: Integers | None
) -> AlignedInput:
    """Align an input by time if both it and the series have labels, and otherwise row by row.

    If there are `future_offsets`, an input that is aligned by row may be longer than the series.
    """
    if segment.user_index is not None and column.labels is not None:
        return _align_by_time(segment, column.labels, column.values)
    future_count = len(column.values) - segment.row_count
    if future_count < 0 or (future_count > 0 and future_offsets is None):
        raise ValueError(
            f"exog has {len(column.values)} rows and y has {segment.row_count}; give one row for "
            "each value, or give both a time index."
        )
    future_positions = _locate_future_rows(segment, future_offsets, future_count)
    return AlignedInput(np.append(segment.get_row_positions(), future_positions), column.values)


def align_future_input(
    segment: Segment, name: Hashable, column: InputColumn, future_offsets: Integers
) -> AlignedInput:
    """Align further values of the input `name`, given for a forecast at `future_offsets`."""
    labels, values = column
    if labels is not None and not is_default_index(labels):
        # A series without an index is labelled by its positions, which integers can refer to.
        is_comparable = segment.user_index is not None or labels.dtype.kind == "i"
        if is_comparable:
            return _align_by_time(segment, labels, values)

    end = len(segment.y)
    training_values = segment.get_input(name, 0, end)[segment.row_positions]
    if _includes_training_rows(values, training_values, len(future_offsets)):
        return align_input(segment, InputColumn(None, values), future_offsets)
    return AlignedInput(_locate_future_rows(segment, future_offsets, len(values)), values)


def _locate_future_rows(segment: Segment, offsets: Integers | None, count: int) -> Integers:
    """Return the positions of `count` rows: at `offsets` from the end, and then consecutive."""
    if offsets is None:
        return np.empty(0, np.int64)
    later_offsets = offsets[-1] + 1 + np.arange(max(count - len(offsets), 0))
    return len(segment.y) + np.append(offsets[:count], later_offsets)


def _convert_to_table(exog: Any) -> Any:
    """Return a mapping or a data frame, in which unnamed columns are numbered from 0."""
    if isinstance(exog, Mapping) or hasattr(exog, "columns"):
        return exog
    if np.ndim(exog) == 2:
        return {number: column.array for number, column in pd.DataFrame(exog).items()}
    name = getattr(exog, "name", None) or 0
    return {name: exog}


def _convert_column(column: Any, key: Hashable) -> InputColumn:
    if isinstance(getattr(column, "dtype", None), pd.CategoricalDtype):
        raise ValueError(
            f"exog column {key!r} holds categories, which have no scale. Give each its own "
            "column: pd.get_dummies(pd.DataFrame(exog), drop_first=True)."
        )
    labels = column.index if isinstance(column, pd.Series) else None
    return InputColumn(labels, convert_to_floats(column, f"exog column {key!r}"))


def _align_by_time(segment: Segment, labels: pd.Index, values: Array) -> AlignedInput:
    """Align an input by its labels.

    An input that is timestamped as the series is goes to the nearest step. Any other, such as
    month ends beside month starts, goes to the step of its own calendar period: the nearest step
    could be in the previous period, which would leak the future.
    """
    regular_index = segment.regular_index
    times = convert_to_times(labels, "exog")
    if not regular_index.is_compatible_with(times):
        raise ValueError(
            f"exog is indexed by labels such as {times[0]!r}, and y by "
            f"{regular_index.get_labels(0, 1)[0]!r}. Give both the same kind of index (with or "
            "without a time zone), or pass exog.to_numpy() to pair them row by row."
        )
    if isinstance(regular_index.step, offsets.BusinessDay):
        # A daily input suits a series of business days, once its weekends are dropped.
        is_kept = _flag_business_days(regular_index, times)
        times = times[is_kept]
        values = values[is_kept]

    positions, deviations = regular_index.find_nearest(times)
    if _has_same_timestamps(segment, deviations):
        is_off_grid = np.zeros(len(times), bool)
    elif regular_index.calendar_period and len(times):
        positions, is_off_grid = _locate_by_period(regular_index, times, positions)
    else:
        is_off_grid = abs(deviations) > MAX_CLOCK_OFFSET
    is_off_grid |= pd.Index(positions).duplicated()
    if is_off_grid.any():
        raise ValueError(
            f"exog has a value at {times[is_off_grid.argmax()]}, between the steps of y "
            f"({regular_index.duration or regular_index.step}). "
            f"Use {regular_index.format_resampling_code('exog')}."
        )
    return AlignedInput(positions, values)


def _flag_business_days(regular_index: RegularIndex, times: pd.Index) -> Mask:
    business_days = regular_index.get_labels(0, 7).day_of_week
    return regular_index.contains(times) | times.day_of_week.isin(business_days)


def _has_same_timestamps(segment: Segment, deviations: Array) -> bool:
    """Return whether an input's `deviations` are small, and overlap the range of the series'."""
    if segment.user_index is None:
        series_deviations = np.zeros(1)
    else:
        series_times = convert_to_times(segment.user_index, "y")
        _, series_deviations = segment.regular_index.find_nearest(series_times)
    is_always_later = (deviations > series_deviations.max()).all()
    is_always_earlier = (deviations < series_deviations.min()).all()
    if is_always_later or is_always_earlier:
        return False
    return bool(abs(deviations).max() < MAX_TIME_DEVIATION)


def _locate_by_period(
    regular_index: RegularIndex, times: pd.Index, nearest_positions: Integers
) -> tuple[Integers, Mask]:
    """Return the position of the label in each time's calendar period, and where there is none."""
    period = regular_index.calendar_period
    start = int(nearest_positions.min()) - 2
    stop = int(nearest_positions.max()) + 3
    label_periods = regular_index.get_labels(start, stop).tz_localize(None).to_period(period)
    indices = label_periods.get_indexer(times.tz_localize(None).to_period(period))
    return start + indices, indices < 0


def _includes_training_rows(values: Array, training_values: Array, steps: int) -> bool:
    """Return whether unlabelled `values` start with the series, rather than after its end.

    Their number decides. Raise `ValueError` if the values themselves contradict it.
    """
    row_count = len(values)
    training_count = len(training_values)
    includes_training = row_count >= training_count and row_count != steps
    prefix = values[:training_count]
    has_same_prefix = np.array_equal(training_values[:row_count], prefix, equal_nan=True)

    if includes_training:
        is_contradicted = not has_same_prefix
    else:
        # The future of a constant, or of a cycle that has already repeated, may match its past.
        is_constant = len(np.unique(prefix)) == 1
        may_be_periodic = row_count < training_count and values[0] in training_values[1:]
        is_contradicted = has_same_prefix and not is_constant and not may_be_periodic
    if is_contradicted:
        relation = "begins" if has_same_prefix else "does not begin"
        raise ValueError(
            f"exog has {row_count} rows with no times, and {relation} with the training inputs. "
            f"Give the next {steps} rows, alone or after those {training_count}."
        )
    return includes_training
