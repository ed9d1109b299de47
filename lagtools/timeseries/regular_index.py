"""An unbounded, evenly spaced time index: from positions to labels, and back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries import offsets
from pandas.tseries.frequencies import to_offset

from .arrays import Array, Integers, Mask

DAY = pd.Timedelta(days=1)
MONTHLY_OFFSETS = (offsets.MonthBegin, offsets.MonthEnd, offsets.BMonthBegin, offsets.BMonthEnd)
PERIOD_BY_MONTH_COUNT = {1: "M", 3: "Q", 12: "Y"}
# The distance in steps between a time and its label must be less than this. It admits a logger's
# jitter, and rejects a time that is halfway between two labels.
MAX_TIME_DEVIATION = 0.25


@dataclass(frozen=True)
class RegularIndex:
    """The labels ``origin + position * step``, for every integer position.

    Attributes
    ----------
    origin
        The label of position 0: a number, a duration, or a timestamp without a time zone.
    step
        A number, a duration, or a calendar offset such as a month or a business day.
    time_zone
        The time zone in which labels are returned, if any.
    is_local
        Whether `origin` and `step` are in local time, where a day is a calendar day however many
        hours it has. Otherwise they are in UTC.
    """

    origin: Any = 0
    step: Any = 1
    time_zone: Any = None
    is_local: bool = True

    @property
    def is_positional(self) -> bool:
        """Whether the labels are just the positions, as for data that has no time index."""
        return self == RegularIndex()

    @property
    def has_calendar_step(self) -> bool:
        """Whether the step is a calendar offset, whose duration may vary."""
        return isinstance(self.step, offsets.BaseOffset)

    @cached_property
    def duration(self) -> pd.Timedelta | None:
        """The typical duration of a step, or None unless the labels are dates."""
        if not isinstance(self.origin, pd.Timestamp):
            return None
        # The median of three steps ignores one weekend, or one February.
        labels = [self.origin + position * self.step for position in range(4)]
        return sorted(np.diff(labels))[1]

    @property
    def calendar_period(self) -> str | None:
        """The pandas alias of a step that is one day, month, quarter or year, or else None."""
        day_count = self.duration / DAY if self.duration else 0
        if day_count == 1:
            return "D"
        if self.has_calendar_step:
            return PERIOD_BY_MONTH_COUNT.get(round(day_count / 30))
        return None

    def get_labels(self, start: int, stop: int) -> pd.Index:
        """Return the labels of positions `start` to `stop` - 1, which may be negative."""
        labels = self._get_naive_labels(start, stop)
        if self.time_zone is not None:
            # A local time that occurs twice is taken as the first, in daylight saving time.
            is_daylight_saving = np.ones(len(labels), bool)
            labels = labels.tz_localize(
                self._origin_time_zone, ambiguous=is_daylight_saving, nonexistent="shift_forward"
            )
            return labels.tz_convert(self.time_zone)
        if type(self.step) in MONTHLY_OFFSETS:
            return pd.DatetimeIndex(labels, freq=self.step)
        return labels

    def find_nearest(self, times: pd.Index) -> tuple[Integers, Array]:
        """Return the position of the label nearest to each time, and the deviation from it.

        A deviation is in steps, and is positive if the time is later than its label.
        """
        if getattr(times, "tz", None):
            times = times.tz_convert(self._origin_time_zone).tz_localize(None)
        if self.has_calendar_step:
            return self._search_calendar_labels(times)
        step_counts = np.asarray((times - self.origin) / self.step)
        positions = np.rint(step_counts)
        return positions.astype(np.int64), step_counts - positions

    def get_positions(self, times: pd.Index) -> Integers:
        """Return the position of the label nearest to each time."""
        positions, _ = self.find_nearest(times)
        return positions

    def contains(self, times: pd.Index) -> Mask:
        """Return whether each time is within `MAX_TIME_DEVIATION` of a label."""
        _, deviations = self.find_nearest(times)
        return abs(deviations) < MAX_TIME_DEVIATION

    def is_compatible_with(self, times: pd.Index) -> bool:
        """Return whether `times` are the same kind of label: numbers, durations or dates.

        Dates with a time zone are not compatible with dates without one.
        """
        if isinstance(self.origin, pd.Timestamp):
            if not isinstance(times, pd.DatetimeIndex):
                return False
            return (times.tz is None) == (self.time_zone is None)
        if isinstance(self.origin, pd.Timedelta):
            return times.dtype.kind == "m"
        return times.dtype.kind in "iuf"

    def format_resampling_code(self, name: str) -> str:
        """Return the code that averages the series `name` over each step, for an error message."""
        origin = self.origin
        step = self.step
        if self.calendar_period == "D":
            arguments = "'D'"
        elif self.calendar_period:
            arguments = f"'{self.calendar_period}S'"
        elif isinstance(step, pd.Timedelta) and self.duration:
            # Without an origin, pandas would start the bins at midnight.
            arguments = f"{to_offset(step).freqstr!r}, origin=y.index.min()"
        elif isinstance(step, pd.Timedelta) or self.has_calendar_step:
            arguments = repr(to_offset(step).freqstr)
        else:
            bins = f"({name}.index - {origin}) // {step} * {step} + {origin}"
            return f"{name}.groupby({bins}).mean()"
        return f"{name}.resample({arguments}).mean()"

    @property
    def _origin_time_zone(self) -> Any:
        return self.time_zone if self.is_local else "UTC"

    def _get_naive_labels(self, start: int, stop: int) -> pd.Index:
        """Return labels without a time zone, as `origin` is."""
        origin = self.origin
        step = self.step
        if isinstance(origin, int):
            return pd.RangeIndex(origin + start * step, origin + stop * step, step)
        if not isinstance(origin, pd.Timestamp):
            return origin + pd.Index(np.arange(start, stop)) * step
        if type(step) in MONTHLY_OFFSETS:
            # This is vectorised, whereas date_range generates months one at a time.
            months = origin.asm8.astype("datetime64[M]") + step.n * np.arange(start, stop)
            time_of_day = (origin - origin.normalize()).asm8
            # Adding zero offsets rolls the first of the month forward to the offset's own day.
            return pd.DatetimeIndex(months + time_of_day) + step.base * 0

        first_label = origin + start * step
        if isinstance(step, pd.Timedelta) and not step % DAY:
            step = offsets.Day(step.days)  # so that the frequency is "D", not "24h"
        return pd.date_range(first_label, periods=stop - start, freq=step, unit=first_label.unit)

    def _search_calendar_labels(self, times: pd.Index) -> tuple[Integers, Array]:
        """Do `find_nearest` by a search, since calendar steps differ in duration."""
        # The typical duration only estimates a position, so the range has a margin of 10%.
        position_bounds = 1.1 * np.asarray((times - self.origin) / self.duration)
        start = int(position_bounds.min(initial=0)) - 1
        stop = int(position_bounds.max(initial=0)) + 2
        labels = self._get_naive_labels(start, stop)
        indices = labels.get_indexer(times, method="nearest")
        deviations = np.asarray((times - labels[indices]) / self.duration)
        return start + indices, deviations
