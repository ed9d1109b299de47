"""Lags and numbers as text."""

from collections.abc import Iterable
from itertools import groupby


def lag_text(lags: Iterable[int]) -> str:
    """Format lags as the papers do, with a run of three or more as a range.

    Examples
    --------
    >>> lag_text([1, 2, 4, 5, 6, 7])
    '1, 2, 4–7'
    >>> lag_text([])
    'none'
    """
    parts = []
    # Within a run of consecutive lags, a lag minus its rank is constant.
    for _, pairs in groupby(enumerate(sorted(lags)), key=lambda pair: pair[1] - pair[0]):
        run = [str(lag) for _, lag in pairs]
        parts += [f"{run[0]}–{run[-1]}"] if len(run) > 2 else run
    return ", ".join(parts) or "none"


def sig(value: float, figures: int = 3) -> str:
    """Format a number to so many significant figures, keeping every digit before the point.

    Examples
    --------
    >>> sig(0.0012345), sig(2), sig(1013.46), sig(1013.46, 5), sig(3e-9)
    ('0.00123', '2.00', '1,013', '1,013.5', '3.00e-09')
    """
    scientific = f"{value:.{figures - 1}e}"
    exponent = int(scientific.partition("e")[2] or 0)  # NaN has no exponent.
    if not -5 < exponent < 9:
        return scientific
    decimal_count = max(figures - 1 - exponent, 0)
    return f"{value:,.{decimal_count}f}"
