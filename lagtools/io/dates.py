"""Parse a column of text as timestamps."""

import re

import numpy as np
import pandas as pd

from .date_syntax import TIMESTAMP_PARTS, UTC_OFFSETS, normalise_date
from .errors import raise_on_invalid_cell

# Formats of a normalised date in which the order of the fields is not in question.
UNAMBIGUOUS_FORMATS = [
    *("%Y %m %d", "%Y %m", "%m %Y", "%Y d %j"),
    *("%Y %b %d", "%Y %b", "%d %b %y", "%b %d %y", "%b %y"),
]
TIME_SUFFIXES = [" %H", " %H %M", " %H %M %S"]  # for a time of day that is written without colons
MAX_TWO_DIGIT_YEAR = 2039  # strptime's limit is 2068, but a record is likelier to be from 1968
INVALID_TIME_MESSAGE = (
    "cannot be read as a time. Correct it, or pass date_format= with the strptime codes of its "
    "spelling, or skip_lines=[<line>] if the line is not data, or time=False if it is no time."
)


def parse_timestamps(
    cells: pd.Series, dayfirst: bool | None = None, date_format: str | None = None
) -> pd.DatetimeIndex:
    """Return the timestamps in `cells`, in file order.

    `dayfirst` and `date_format` are those of `read_series`.
    """
    if date_format:
        has_offset = "%z" in date_format
        texts = cells.str.strip()
        timestamps = pd.to_datetime(texts, format=date_format, errors="coerce", utc=has_offset)
        raise_on_invalid_cell(cells, timestamps.isna(), INVALID_TIME_MESSAGE)
        return pd.DatetimeIndex(timestamps.array)

    # One call splits the whole column, into a line break and three groups for each cell.
    parts = np.array(TIMESTAMP_PARTS.split("\n".join(cells.tolist())), dtype=object)
    # Dates, times of day and zones each repeat, so only their distinct spellings are parsed.
    date_indices, dates = pd.factorize(parts[1::4])
    time_indices, times_of_day = pd.factorize(parts[2::4])
    zone_indices, zones = pd.factorize(parts[3::4])

    seconds = np.array([_parse_time_of_day(text) for text in times_of_day])[time_indices]
    has_zone = (zones != "")[zone_indices]
    is_invalid = np.isnan(seconds) | (has_zone != has_zone[0])
    raise_on_invalid_cell(cells, is_invalid, INVALID_TIME_MESSAGE)
    microseconds = np.rint(seconds * 1e6).astype("timedelta64[us]")
    local_times = _parse_dates(cells, date_indices, dates, dayfirst) + microseconds

    if not has_zone[0]:
        return pd.DatetimeIndex(local_times)
    utc_offsets = [_parse_utc_offset(zone) for zone in zones]
    if len(set(utc_offsets)) == 1:
        return pd.DatetimeIndex(local_times, tz=int(utc_offsets[0]))
    if np.ptp(seconds) == 0:
        # Daily values stay in local time. In UTC they would be 23, 24 or 25 hours apart.
        return pd.DatetimeIndex(local_times)
    offset_durations = np.array(utc_offsets).astype("timedelta64[s]")
    return pd.DatetimeIndex(local_times - offset_durations[zone_indices], tz="UTC")


def _parse_time_of_day(text: str) -> float:
    """Return the seconds since midnight: 0 for an empty `text`, and NaN for an invalid one."""
    fields = [float(field) for field in re.findall(r"[\d.]+", text.replace(",", "."))]
    hour, minute, second = [*fields, 0.0, 0.0, 0.0][:3]
    if text.endswith(("m", "M")):
        hour %= 12
        if "p" in text.lower():
            hour += 12
    if hour > 24 or minute >= 60 or second >= 60:
        return np.nan
    return 3600 * hour + 60 * minute + second


def _parse_utc_offset(zone: str) -> float:
    """Return the seconds east of UTC, for a `zone` such as EST, +01, -0330 or +05:30."""
    offset = UTC_OFFSETS.get(zone, zone)
    seconds = _parse_time_of_day(f"{offset[1:3]}:{offset[3:]}")
    return -seconds if offset.startswith("-") else seconds


def _parse_dates(
    cells: pd.Series, date_indices: np.ndarray, dates: np.ndarray, dayfirst: bool | None
) -> np.ndarray:
    """Return the date of each cell, if every field order that fits the column gives the same.

    `dates` are the distinct spellings, and `date_indices` select one for each cell.
    """
    normalised = np.array([normalise_date(date) for date in dates], object)
    field_orders = _list_field_orders(dates[0], dayfirst)
    candidates = [_parse_with_field_order(normalised, order) for order in field_orders]

    best_candidate = min(candidates, key=lambda candidate: np.isnat(candidate).sum())
    raise_on_invalid_cell(cells, np.isnat(best_candidate)[date_indices], INVALID_TIME_MESSAGE)
    candidates = [candidate for candidate in candidates if not np.isnat(candidate).any()]

    has_two_digit_year = not re.search(r"\d{4}", dates[0])
    if has_two_digit_year:
        # A wrong century or field order puts the dates out of order.
        candidates = [candidate for candidate in candidates if _is_monotonic(candidate)]
        message = (
            "has a two-digit year, and the dates are out of order as "
            f"{MAX_TWO_DIGIT_YEAR - 99} to {MAX_TWO_DIGIT_YEAR}. Write the years in full."
        )
        raise_on_invalid_cell(cells, np.full(len(cells), not candidates), message)

    is_ambiguous = (np.array(candidates) != candidates[0]).any(axis=0)
    message = (
        "could be day-first or month-first, and no date settles it. Pass dayfirst=True or "
        "dayfirst=False (or date_format= if the year comes first)."
    )
    raise_on_invalid_cell(cells, is_ambiguous[date_indices], message)
    return candidates[0][date_indices]


def _list_field_orders(first_date: str, dayfirst: bool | None) -> list[str]:
    """Return the formats that a date such as 01/02/03 may have."""
    if dayfirst is not None:
        return ["%d %m %y"] if dayfirst else ["%m %d %y"]
    field_orders = ["%d %m %y", "%m %d %y"]
    if re.match(r"\d\d-\d\d-\d\d(?!\d)", first_date):
        field_orders.append("%y %m %d")
    return field_orders


def _list_formats(field_order: str) -> list[str]:
    """Return the distinct formats to try, in order: two-digit years, four, then with a time."""
    formats = [*UNAMBIGUOUS_FORMATS, field_order]
    formats += [date_format.replace("%y", "%Y") for date_format in formats]
    for date_format in ("%Y %m %d", field_order.replace("%y", "%Y")):
        formats += [date_format + suffix for suffix in TIME_SUFFIXES]
    return list(dict.fromkeys(formats))


def _parse_with_field_order(normalised: np.ndarray, field_order: str) -> np.ndarray:
    """Parse each normalised date by the first format that fits it, or as NaT if none does."""
    dates = np.full(len(normalised), "NaT", "datetime64[us]")
    space_counts = np.array([date.count(" ") for date in normalised])
    for date_format in _list_formats(field_order):
        is_pending = np.isnat(dates) & (space_counts == date_format.count(" "))
        if not is_pending.any():
            continue
        parsed = pd.to_datetime(normalised[is_pending], format=date_format, errors="coerce")
        if "%y" in date_format:
            is_last_century = parsed.year > MAX_TWO_DIGIT_YEAR
            parsed = parsed.where(~is_last_century, parsed - pd.DateOffset(years=100))
        dates[is_pending] = parsed
    return dates


def _is_monotonic(dates: np.ndarray) -> bool:
    increases = dates[1:] > dates[:-1]
    return bool(increases.all() or not increases.any())
