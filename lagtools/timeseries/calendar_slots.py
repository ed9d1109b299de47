"""Calendar slots: sets of times that recur, such as "Sunday", "day 1" or "24 December".

A *field* of the calendar, such as the weekday, gives each time an integer key. A slot is one key of
one field. It is stored and displayed by its name.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from .arrays import Integers
from .cycles import CycleLengths
from .data import TimeSeriesData
from .frequency import SECONDS_PER_DAY
from .regular_index import DAY

MINUTES_PER_DAY = 1440
NO_SLOT = -1
# The standard library's names depend on the locale, and stored names must not.
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


class CalendarField(NamedTuple):
    """How to find the key of each time, from 0 to `key_count` - 1 or `NO_SLOT`, and name a key."""

    key_count: int
    compute_keys: Callable[[TimeSeriesData], Integers]
    format_key: Callable[[int], str]


def compute_day_numbers(data: TimeSeriesData) -> Integers:
    """Return the local day of every time, counted from 1 January 1970."""
    return data.local_times.astype(np.int64) // SECONDS_PER_DAY


def _compute_minutes_of_day(data: TimeSeriesData) -> Integers:
    return data.local_times.astype(np.int64) // 60 % MINUTES_PER_DAY


def _compute_weekdays(data: TimeSeriesData) -> Integers:
    return (compute_day_numbers(data) + 3) % 7  # Day 0 was a Thursday.


def _compute_dates(data: TimeSeriesData, day_offset: int = 0) -> Integers:
    """Return 31 × month + day, both from 0. Each distinct day is converted only once."""
    day_numbers = compute_day_numbers(data) + day_offset
    first_day = day_numbers.min()
    days = np.arange(first_day, day_numbers.max() + 1).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    keys = 31 * (months.astype(np.int64) % 12) + (days - months).astype(np.int64)
    return keys[day_numbers - first_day]


def _format_minute(key: int) -> str:
    return f"{key // 60 % 24:02}:{key % 60:02}"


TIME_OF_DAY = CalendarField(MINUTES_PER_DAY, _compute_minutes_of_day, _format_minute)
WEEKDAY = CalendarField(7, _compute_weekdays, WEEKDAY_NAMES.__getitem__)
TIME_OF_WEEK = CalendarField(
    7 * MINUTES_PER_DAY,
    lambda data: MINUTES_PER_DAY * _compute_weekdays(data) + _compute_minutes_of_day(data),
    lambda key: f"{WEEKDAY_NAMES[key // MINUTES_PER_DAY]} {_format_minute(key)}",
)
MONTH = CalendarField(12, lambda data: _compute_dates(data) // 31, MONTH_NAMES.__getitem__)
LAST_DAY = CalendarField(
    1,
    lambda data: np.where(_compute_dates(data, day_offset=1) % 31 == 0, 0, NO_SLOT),
    lambda key: "last day",
)
DAY_OF_MONTH = CalendarField(
    31, lambda data: _compute_dates(data) % 31, lambda key: f"day {key + 1}"
)
DATE = CalendarField(
    12 * 31, _compute_dates, lambda key: f"{key % 31 + 1} {MONTH_NAMES[key // 31]}"
)

#: The fields that Fourier terms cannot describe with a few harmonics.
DAY_FIELDS = (LAST_DAY, DAY_OF_MONTH, DATE)


@cache
def build_cycle_field(length: int) -> CalendarField:
    """Return the field of the steps of a cycle, counted from the first training value."""
    return CalendarField(
        length,
        lambda data: data.compute_cycle_steps(length).astype(np.int64),
        lambda key: f"step {key} of {length}",
    )


def has_daily_resolution(data: TimeSeriesData) -> bool:
    """Return whether `data` has dates, and a step of a day or less."""
    duration = data.segments[0].regular_index.duration
    return duration is not None and duration <= DAY


def list_calendar_fields(data: TimeSeriesData, cycle_lengths: CycleLengths) -> list[CalendarField]:
    """Return the fields that the cycles and the step of `data` resolve, the commonest first."""
    fields = []
    if "daily" in cycle_lengths:
        fields += [TIME_OF_DAY, WEEKDAY, TIME_OF_WEEK]
    elif "weekly" in cycle_lengths:
        fields.append(WEEKDAY)
    for cycle, length in cycle_lengths.items():
        if cycle in ("monthly", "quarterly", "yearly"):
            fields.append(MONTH)
        elif not isinstance(cycle, str) and length.is_integer():
            fields.append(build_cycle_field(int(length)))
    return [*fields, *DAY_FIELDS] if has_daily_resolution(data) else fields


@cache
def _list_named_slots() -> dict[str, tuple[CalendarField, int]]:
    fields = (TIME_OF_DAY, WEEKDAY, TIME_OF_WEEK, MONTH, *DAY_FIELDS)
    slots = [(field, key) for field in fields for key in range(field.key_count)]
    return {field.format_key(key).lower(): (field, key) for field, key in slots}


def parse_slot(name: str) -> tuple[CalendarField, int]:
    """Return the field and the key of the slot `name`, in any letter case."""
    lower_name = str(name).lower()
    match = re.fullmatch(r"step (\d+) of (\d+)", lower_name)
    if match and int(match[1]) < int(match[2]):
        return build_cycle_field(int(match[2])), int(match[1])
    if lower_name not in _list_named_slots():
        raise ValueError(
            f"{name!r} is not a calendar slot; use a name such as 'day 1', 'last day', "
            "'24 December', 'December', 'Sunday', '17:00', 'Sunday 17:00' or 'step 0 of 24'."
        )
    return _list_named_slots()[lower_name]


def locate_slots(data: TimeSeriesData, names: Sequence[str]) -> list[Integers]:
    """Return the times of `data` that are in each of the slots `names`."""
    slots = [parse_slot(name) for name in names]
    keys_by_field = {field: field.compute_keys(data) for field in {field for field, _ in slots}}
    return [np.flatnonzero(keys_by_field[field] == key) for field, key in slots]
