"""Checks of the options that a user passes."""

import math
from numbers import Integral, Real
from typing import Any


class OptionError(ValueError):
    """An argument that is invalid for any data."""


def check_integer(value: Any, name: str, minimum: int = 1) -> int:
    """Return `value` as an int, or raise `OptionError` unless it is an integer >= `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise OptionError(f"{name} is {value!r}; give an integer of at least {minimum}.")
    return int(value)


def check_range(value: Any, name: str, low: float, high: float, *, closed: bool = False) -> float:
    """Return `value` as a float, or raise `OptionError` unless it is finite and within the range.

    The range includes `low` and `high` only if it is `closed`.
    """
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        number = float(value)
        if low < number < high or (closed and number in (low, high)):
            return number
    relation = "between" if closed else "strictly between"
    raise OptionError(f"{name} is {value!r}; give a finite number {relation} {low} and {high}.")
