"""The seasonal cycles that a series may follow, and the phase of each date in a cycle."""

import numpy as np

from .arrays import Array
from .frequency import MIN_MONTHLY_STEP_DAYS, SECONDS_PER_DAY
from .regular_index import DAY, RegularIndex

Cycle = str | float  # one of CALENDAR_CYCLES, or a length in steps
CycleLengths = dict[Cycle, float]  # the length of each cycle, in steps

DAYS_PER_YEAR = 365.25
DAYS_PER_CYCLE = {"daily": 1, "weekly": 7, "yearly": DAYS_PER_YEAR}
# These also last a year, but their phase is determined by the month and not by the day.
MONTH_BASED_CYCLES = ("monthly", "quarterly")
CALENDAR_CYCLES = (*DAYS_PER_CYCLE, *MONTH_BASED_CYCLES)
MIN_CYCLE_STEP_COUNT = 2  # the Nyquist limit


def find_calendar_cycles(regular_index: RegularIndex) -> CycleLengths:
    """Return the calendar cycles that `regular_index` can resolve, shortest first."""
    if regular_index.duration is None:
        return {}
    days_per_step = regular_index.duration / DAY
    if days_per_step < MIN_MONTHLY_STEP_DAYS:
        return {
            cycle: day_count / days_per_step
            for cycle, day_count in DAYS_PER_CYCLE.items()
            if day_count >= MIN_CYCLE_STEP_COUNT * days_per_step
        }

    months_per_step = round(days_per_step / 30.4)
    steps_per_year = 12 / months_per_step
    if steps_per_year < MIN_CYCLE_STEP_COUNT:
        return {}
    cycle = "quarterly" if months_per_step == 3 else "monthly"
    return {cycle: steps_per_year}


def is_harmonic_of(short: Cycle, long: Cycle, order: int) -> bool:
    """Return whether harmonic `order` of the cycle `long` is also a harmonic of `short`.

    Examples
    --------
    >>> is_harmonic_of("daily", "weekly", 7), is_harmonic_of("daily", "weekly", 3)
    (True, False)
    """
    short_length = _get_length(short)
    long_length = _get_length(long)
    return short_length < long_length and order * short_length % long_length == 0


def format_cycle(cycle: Cycle) -> str:
    """Return a name such as ``weekly`` or ``12-step``."""
    return cycle if isinstance(cycle, str) else f"{cycle:g}-step"


def compute_calendar_phases(local_times: np.ndarray, cycle: str) -> Array:
    """Return the fraction of `cycle` that has elapsed at each of the `local_times`."""
    if cycle in MONTH_BASED_CYCLES:
        dtype = "datetime64[M]"
        cycle_length = 12
    else:
        dtype = "datetime64[s]"
        cycle_length = int(SECONDS_PER_DAY * DAYS_PER_CYCLE[cycle])
    time_since_epoch = local_times.astype(dtype).astype(np.int64)
    return time_since_epoch % cycle_length / cycle_length


def _get_length(cycle: Cycle) -> float:
    """Return the length of a calendar cycle in days, or of any other in steps."""
    return DAYS_PER_CYCLE.get(cycle, DAYS_PER_YEAR) if isinstance(cycle, str) else cycle
