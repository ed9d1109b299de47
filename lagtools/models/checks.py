"""Checks of named options and of lists of lags, which the core does not take."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from ..core.checks import OptionError, check_integer

T = TypeVar("T")


def check_option(value: Any, name: str, options: Mapping[str, T], alternatives: str = "") -> T:
    """Look up `value` in `options`, in any letter case. `alternatives` ends the error message."""
    if isinstance(value, str) and value.lower() in options:
        return options[value.lower()]
    names = ", ".join(map(repr, options))
    raise OptionError(f"{name} is {value!r}; use one of {names}{alternatives}.")


def check_lags(lags: Any, name: str) -> list[int]:
    """Return the distinct lags in an iterable of non-negative integers, sorted."""
    if isinstance(lags, str | Mapping) or not isinstance(lags, Iterable):
        raise OptionError(f"{name} is {lags!r}; give a list of lags, such as [1, 2, 12].")
    return sorted({check_integer(lag, f"A lag in {name}", minimum=0) for lag in lags})
