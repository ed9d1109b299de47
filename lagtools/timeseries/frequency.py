"""Generate the candidate steps of a series from the differences between its times."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries import offsets

from .regular_index import DAY, MONTHLY_OFFSETS, RegularIndex

SECOND = np.timedelta64(1, "s")
SECONDS_PER_DAY = 86_400
DAYS_PER_MONTH = 30.44
MIN_MONTHLY_STEP_DAYS = 26  # a February, less a weekend
MAX_STEP_ROUNDING_ERROR = 0.1  # relative to the estimated step
MAX_STEP_UNIT_COUNT = 1e8  # a step is not expressed in a unit so small that it needs more


def generate_steps(times: pd.Index, frequency: Any) -> Iterator[Any]:
    """Yield candidate steps: the declared one, the calendar's, then durations in finer units.

    Parameters
    ----------
    times
        Sorted times without a time zone.
    frequency
        The `freq` of the user's index, or None.
    """
    if isinstance(frequency, offsets.Tick | offsets.Day):
        frequency = pd.Timedelta(frequency.nanos).as_unit(times.unit)
    if frequency:
        yield frequency

    step_size = estimate_step_size(times)
    if times.dtype.kind == "f":
        yield float(step_size)
    elif times.dtype.kind == "i":
        yield round(step_size)
    else:
        if times.dtype.kind == "M":
            day_count = step_size / SECONDS_PER_DAY
            yield from _generate_monthly_steps(times, day_count)
            yield from _generate_business_day_steps(times, day_count)
        yield from _generate_rounded_durations(step_size)


def generate_reference_steps(times: pd.Index, reference: RegularIndex) -> Iterator[Any]:
    """Yield the step of `reference`, and its variants that fall on other days of the month."""
    yield reference.step
    if reference.has_calendar_step and reference.duration is not None:
        yield from _generate_monthly_steps(times, reference.duration / DAY)


def estimate_step_size(times: pd.Index) -> float:
    """Estimate the step of sorted times, in seconds unless they are plain numbers."""
    is_temporal = times.dtype.kind in "mM"
    if len(times) == 1:
        return SECONDS_PER_DAY if is_temporal else 1
    differences = np.diff(times.values) / (SECOND if is_temporal else 1)
    if (differences == differences[0]).all():
        return differences[0]

    # Gaps only lengthen differences, so the lower quartile is one step. The range around it
    # admits jitter, and excludes a difference of two steps.
    quartile = np.quantile(differences, 0.25, method="lower")
    is_one_step = (differences > 0.5 * quartile) & (differences < 1.6 * quartile)
    initial_estimate = differences[is_one_step].mean()
    # Over the whole span, the jitter of all but the first and last times cancels.
    step_count = np.rint(differences / initial_estimate).sum()
    return differences.sum() / step_count


def _generate_monthly_steps(dates: pd.Index, day_count: float) -> Iterator[Any]:
    """Yield steps of whole months: from a month's start or end, then from the median day."""
    if day_count < MIN_MONTHLY_STEP_DAYS:
        return
    month_count = round(day_count / DAYS_PER_MONTH)
    for offset_type in MONTHLY_OFFSETS:
        yield offset_type(month_count)
    yield pd.DateOffset(months=month_count, day=int(np.median(dates.day)))


def _generate_business_day_steps(dates: pd.Index, day_count: float) -> Iterator[Any]:
    """Yield a business day if the dates are daily, and some days of the week never occur."""
    if abs(day_count - 1) >= MAX_STEP_ROUNDING_ERROR:
        return
    # Rounding assigns times on either side of midnight to the same day.
    elapsed_days = np.rint(np.asarray((dates - dates[0]) / DAY)).astype(int)
    days_of_week = (dates[0].day_of_week + elapsed_days) % 7
    is_observed = np.bincount(days_of_week, minlength=7) > 0
    has_weekends = is_observed[5:].any()
    # A weekend may be inferred from one week, but an unusual working week needs more than four.
    if not has_weekends and elapsed_days[-1] > 7:
        yield offsets.BDay()
    elif not is_observed.all() and len(dates) > 4 * is_observed.sum():
        weekmask = "".join("1" if observed else "0" for observed in is_observed)
        yield offsets.CustomBusinessDay(weekmask=weekmask)


def _generate_rounded_durations(second_count: float) -> Iterator[pd.Timedelta]:
    """Yield the step rounded to days, hours and so on, wherever the rounding error is small."""
    for unit in ("D", "h", "m", "s", "ms", "us", "ns"):
        unit_count = second_count / (np.timedelta64(1, unit) / SECOND)
        rounding_error = abs(round(unit_count) / unit_count - 1)
        if rounding_error < MAX_STEP_ROUNDING_ERROR and unit_count < MAX_STEP_UNIT_COUNT:
            yield pd.Timedelta(np.timedelta64(round(unit_count), unit))
