"""Axes that several plots share. Importing this module imports matplotlib."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from ..core.dataset import Integers
from ..preprocessing.background import Background
from ..timeseries import TimeSeriesData


def set_log_scale(axes: Axes) -> None:
    """Make the y axis logarithmic, with plain numbers on it."""
    low, high = axes.dataLim.intervaly
    axes.set_yscale("log")
    if high > 5 * low:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1e3 * low else (1,)))
    else:
        axes.yaxis.set_major_locator(MaxNLocator(5))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")


def set_time_axis(axes: Axes, data: TimeSeriesData, times: Integers) -> Any:
    """Label the x axis, and return its coordinates: one segment's dates, or a count of steps."""
    labels = data.get_labels(times)
    if isinstance(labels, pd.PeriodIndex):
        labels = labels.to_timestamp()
    is_dated = len(data.segments) == 1 and isinstance(labels, pd.DatetimeIndex)
    axes.set_xlabel("Time" if is_dated else "Time (steps)")
    return labels if is_dated else times - data.spans[0, 0]


def describe_unit(background: Background) -> str:
    """Return the unit of a model's residuals, for an axis label."""
    return "units of log y" if background.log else "units of y"
