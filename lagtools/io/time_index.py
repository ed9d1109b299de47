"""Build the index of the result from the columns that hold the time."""

import re

import numpy as np
import pandas as pd

from .cells import CellType, normalise_name
from .date_syntax import DATE_CODE_PATTERN, ZONE_PATTERN
from .dates import parse_timestamps
from .errors import RESHAPE_HINT, raise_on_invalid_cell
from .numbers import parse_numbers
from .table import Table

MIN_UNIX_SECONDS = 1e8  # 1973; smaller numbers may be counters
MAX_UNIX_SECONDS = 5e9  # 2128
UNITS_PER_SECOND = {"s": 1, "ms": 1000}
SPREADSHEET_EPOCH = "1899-12-30"
MIN_SPREADSHEET_DAY = 10_000  # 1927; smaller numbers may be years
MAX_SPREADSHEET_DAY = 80_000  # 2119
MAX_SPACING_ERROR = 0.2  # in steps; it admits months as years rounded to two decimals
# The positions before each of the last two pairs of digits, as in 730, 73000 or 7.30.00.
CLOCK_FIELD_BOUNDARY = r"(?<=\d)\.?(?=(\d\d\.?){1,2}$)"


def build_index(
    table: Table, cells: pd.DataFrame, dayfirst: bool | None, date_format: str | None
) -> pd.Index:
    """Return the index in file order, from the `cells` of the time columns, if there are any.

    `dayfirst` and `date_format` are those of `read_series`.
    """
    columns = list(cells)
    if not columns:
        return pd.RangeIndex(len(cells))
    if len(columns) == 1 and not date_format:
        column = columns[0]
        times = cells[column]
        is_numeric = table.column_types[column] == CellType.NUMBER
        if is_numeric and not table.column_matches(DATE_CODE_PATTERN, column):
            numbers = parse_numbers(times, table.decimal_mark, separator=",", missing=[])
            return _build_index_from_numbers(numbers, table.names[column])
        if times.dtype.kind == "M" and not times.hasnans:
            return pd.DatetimeIndex(times.array)
    timestamps = _join_fields(table, _get_text_fields(table, cells), columns, date_format)
    return parse_timestamps(timestamps, dayfirst, date_format)


def _get_text_fields(table: Table, cells: pd.DataFrame) -> list[pd.Series]:
    """Return each column of `cells` as text, rereading them if pandas converted any."""
    columns = list(cells)
    if any(dtype.kind != "O" for dtype in cells.dtypes):
        float_columns = list(cells.select_dtypes(float))
        cells = table.read_text(columns).loc[cells.index]
        cells[float_columns] = cells[float_columns].replace(r"\.0$", "", regex=True)
    return [cells[column].astype(object).fillna("") for column in columns]


def _join_fields(
    table: Table, fields: list[pd.Series], columns: list[int], date_format: str | None
) -> pd.Series:
    """Join the text `fields` of a time into a date, a time of day and a zone."""
    timestamps, *remaining = fields
    has_zone = len(columns) > 1 and table.column_matches(ZONE_PATTERN, columns[-1])
    if has_zone:
        remaining.pop()

    starts_with_year = bool(remaining) and len(timestamps.iloc[0].strip()) <= 4
    if starts_with_year:
        subdivisions = remaining.pop(0)
        name = normalise_name(table.names[columns[1]])
        unit = _infer_year_subdivision(timestamps, subdivisions, name)
        if unit == "week" and not date_format:
            raise ValueError(f"The times seem to be years and weeks. {RESHAPE_HINT}")
        # The prefix tells parse_timestamps that the number is not a month.
        prefix = "" if date_format else {"quarter": "q", "day": "d"}.get(unit, "")
        timestamps = timestamps + f" {prefix}" + subdivisions
        if remaining and unit in ("month", "week"):
            timestamps = timestamps + " " + remaining.pop(0)

    if remaining:
        times_of_day = _join_clock_fields(remaining, date_format)
        timestamps = timestamps.str.removesuffix(" 00:00:00") + " " + times_of_day
    return timestamps + " " + fields[-1] if has_zone else timestamps


def _infer_year_subdivision(years: pd.Series, subdivisions: pd.Series, name: str) -> str:
    """Return whether the column after the year counts a "quarter", "day", "week" or "month"."""
    maximum = pd.to_numeric(subdivisions, errors="coerce").max()
    if maximum <= 4 and name.startswith("q"):
        return "quarter"
    if maximum == 4 and years.nunique() > 1:
        return "quarter"
    if maximum > 53 or re.search("day|doy", name):
        return "day"
    if maximum > 12 or name == "week":
        return "week"
    return "month"


def _join_clock_fields(fields: list[pd.Series], date_format: str | None) -> pd.Series:
    """Join hours, minutes and seconds with colons, or insert colons into a single field."""
    times = fields[0].str.cat(fields[1:], sep=":") if len(fields) > 1 else fields[0]
    if date_format or ":" in times.iloc[0]:
        return times
    holds_only_hours = times.str.len().max() <= 2
    times = times + "00" if holds_only_hours else times.str.zfill(4)
    return times.str.replace(CLOCK_FIELD_BOUNDARY, ":", regex=True)


def _build_index_from_numbers(times: pd.Series, name: str) -> pd.Index:
    """Convert Unix and spreadsheet times to dates, keep integers, and number other times."""
    message = "is an empty time. Fill it in, or pass skip_lines=[<line>]."
    raise_on_invalid_cell(times, times.isna(), message)
    values = times.to_numpy()
    minimum = times.min()
    maximum = times.max()

    for unit, scale in UNITS_PER_SECOND.items():
        if minimum > MIN_UNIX_SECONDS * scale and maximum < MAX_UNIX_SECONDS * scale:
            return pd.to_datetime(values, unit=unit, utc=True)
    has_date_name = re.search("date|month", normalise_name(name))
    if has_date_name and minimum > MIN_SPREADSHEET_DAY and maximum < MAX_SPREADSHEET_DAY:
        return pd.to_datetime(values, unit="D", origin=SPREADSHEET_EPOCH).round("s")
    if (values % 1 == 0).all() or minimum == maximum:
        return pd.Index(values.astype(np.int64), name=name or None)
    return pd.Index(_count_steps(times), name=name or None)


def _count_steps(times: pd.Series) -> np.ndarray:
    """Return the number of steps from the earliest of evenly spaced decimal `times` to each."""
    distinct, indices = np.unique(times.to_numpy(), return_inverse=True)
    differences = np.diff(distinct)
    step_counts = differences / np.median(differences)
    rounded_counts = step_counts.round()

    is_uneven = abs(step_counts - rounded_counts.clip(min=1)) > MAX_SPACING_ERROR
    # From 2023.4 to 2024.1 is one quarter, and not a gap of six steps.
    may_be_years = 1600 < distinct[0] < 2100
    if may_be_years and step_counts.mean() > 2:
        is_uneven |= step_counts > 2
    message = (
        "is not evenly spaced from the other times. "
        "Pass date_format= if it is a date, or time=False to take the rows in order."
    )
    raise_on_invalid_cell(times, np.append(False, is_uneven)[indices], message)
    return np.append(0, rounded_counts.cumsum()).astype(np.int64)[indices]
