"""Validate the labels of the user's index as distinct times."""

import numpy as np
import pandas as pd

from .arrays import MAX_STEP_COUNT

PIVOT_HINT = "If it is from a long table, use table.pivot(index=time, columns=group)"
MAX_SAMPLED_LABEL_COUNT = 500  # a format or a phase is read from a sample, to bound the cost
# Unnamed integers that fill less of their range may be the row numbers of one group of a long
# table. Two interleaved groups fill a half each, and a series with a few gaps fills nearly all.
MIN_FILLED_FRACTION = 0.75
MAX_NANOSECOND_YEAR_SPAN = 200  # a difference in nanoseconds overflows at 292 years

YEAR_PATTERN = "(1[6-9]|2[01])[0-9]{2}"
# What follows the year in a date that is written as one integer, and the arguments of
# pd.to_datetime that parse it: a quarter, a month to a second, an ISO week, a day of the year.
DATE_CODE_ARGUMENTS = {
    "[1-4]": "({codes} // 10 * 100 + {codes} % 10 * 3 - 2).astype(str), format='%Y%m'",
    "(0[1-9]|1[0-2])([0-3][0-9]([0-2][0-9]([0-5][0-9])*)?)?": (
        "{codes}.astype(str), format='{date_format}'"
    ),
    "(0[1-9]|[1-4][0-9]|5[0-3])": "{codes}.astype(str) + '1', format='%G%V%u'",
    "[0-3][0-9][0-9]": "{codes}.astype(str), format='%Y%j'",
}


def convert_to_times(index: pd.Index, name: str) -> pd.Index:
    """Return `index` as distinct dates, durations or numbers, in the order given.

    `name` identifies the series in error messages.
    """
    times = _parse_dates(index, name)
    if times.hasnans:
        raise ValueError(f"{name} has missing times; use {name}[{name}.index.notna()].")
    kind = times.dtype.kind
    if kind == "M" and times.max().year - times.min().year > MAX_NANOSECOND_YEAR_SPAN:
        times = times.as_unit("us")
    if kind in "iu" or (kind == "f" and not (times % 1).any()):
        times = times.astype(np.int64)
        _check_not_date_codes(times, name)
        _check_not_row_numbers(times, name)
    _check_unique(times, name)
    return times


def is_default_index(index: pd.Index) -> bool:
    """Return whether `index` is the 0, 1, 2, ... that pandas gives to unlabelled data."""
    return isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1


def sample_labels(labels: pd.Index) -> pd.Index:
    """Return at most `MAX_SAMPLED_LABEL_COUNT` evenly spaced labels."""
    stride = len(labels) // MAX_SAMPLED_LABEL_COUNT + 1
    return labels[::stride]


def _parse_dates(index: pd.Index, name: str) -> pd.Index:
    """Convert periods, ISO 8601 strings and date objects to timestamps."""
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if index.dtype.kind in "iufmM":
        return index
    try:
        return pd.DatetimeIndex(pd.to_datetime(index, format="ISO8601"))
    except (ValueError, TypeError):
        raise ValueError(
            f"The index of {name} holds labels such as {index[0]!r}, which are not times. "
            "Convert it with pandas.to_datetime, .unstack() any level of groups, or pass "
            ".to_numpy() to use the order given."
        ) from None


def _check_unique(times: pd.Index, name: str) -> None:
    # Once pandas knows that an index is sorted, it answers is_unique without hashing the labels.
    if times.is_monotonic_increasing and times.is_unique:
        return
    if times.has_duplicates:
        raise ValueError(
            f"{name} has duplicate times, such as {times[times.duplicated()][0]}. {PIVOT_HINT}. "
            f"Otherwise average them: {name}.groupby(level=0).mean()."
        )


def _check_not_date_codes(times: pd.Index, name: str) -> None:
    """Reject integers such as 202412 and 202501, between which there would be a false gap."""
    minimum = times.min()
    if minimum <= 9999 or len(np.unique(abs(np.diff(times)))) <= 1:
        return
    sample = sample_labels(times).astype(str)
    for pattern, template in DATE_CODE_ARGUMENTS.items():
        if sample.str.fullmatch(YEAR_PATTERN + pattern).all():
            # Each directive has as many characters as digits, except that %Y has two fewer.
            date_format = "%Y%m%d%H%M%S"[: len(str(minimum)) - 2]
            arguments = template.format(codes=f"{name}.index.astype(int)", date_format=date_format)
            raise ValueError(
                f"The index of {name} looks like dates written as numbers, such as {minimum}. "
                f"Convert them: {name}.set_axis(pd.to_datetime({arguments}))."
            )


def _check_not_row_numbers(times: pd.Index, name: str) -> None:
    """Reject integers that are unsorted or sparse, unless they are years or Unix times."""
    minimum = times.min()
    maximum = times.max()
    are_years = minimum >= 1600 and maximum < 2200
    are_unix_times = minimum > MAX_STEP_COUNT
    if are_years or are_unix_times:
        return

    differences = abs(np.diff(times))
    step = np.gcd.reduce(differences) or 1
    # The longest gap is excluded, because it may be an outage or a mistyped number.
    span = maximum - minimum - differences.max(initial=0)
    is_sparse = times.name is None and len(times) * step < MIN_FILLED_FRACTION * span
    if is_sparse or not times.is_monotonic_increasing:
        raise ValueError(
            f"The index of {name} looks like row numbers left by a sort or a filter. {PIVOT_HINT}. "
            f"If the rows are oldest first with no gaps, use {name}.reset_index(drop=True); if the "
            f"numbers are times, {name}.reindex(range({minimum}, {maximum + 1}, {step}))."
        )
