"""Array type names, and the conversion of one column of the user's data to floats."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

MAX_STEP_COUNT = 100_000_000  # one copy of such a series takes 800 MB
MAX_MAGNITUDE = 1e150  # the square of a value must not overflow


def convert_to_floats(column: Any, name: str) -> Array:
    """Return a copy of `column` as finite floats, with NaN for missing values.

    `name` identifies the column in error messages.
    """
    if isinstance(column, np.ma.MaskedArray):
        column = np.where(np.ma.getmaskarray(column), np.nan, column.data)
    # An array with its own time coordinates, such as xarray's, would silently lose them.
    is_plain_array = hasattr(column, "shape") and not hasattr(column, "coords")
    if not is_plain_array and not isinstance(column, Sequence):
        raise ValueError(f"{name} is a {type(column).__name__}; give a list, an array or a Series.")

    values = np.asarray(column)
    _check_shape(values, name)
    if values.dtype.kind not in "fiub":
        values = np.array(column, dtype=object).ravel()
        values[pd.isna(values)] = np.nan
        _check_numeric(values, name)
    floats = values.astype(np.float64).ravel()
    _check_magnitude(floats, name)
    return floats


def _check_shape(values: np.ndarray, name: str) -> None:
    if not 0 < values.size <= MAX_STEP_COUNT:
        problem = "too long" if values.size else "empty"
        raise ValueError(f"{name} is {problem}; give from 1 to {MAX_STEP_COUNT:,} numbers.")
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{name} has shape {values.shape}; give one column of numbers. Other inputs go in "
            "exog, recordings in a list, separate series in select_many, and files in read_series."
        )


def _check_numeric(values: np.ndarray, name: str) -> None:
    for position, value in enumerate(values):
        # A Decimal is not a Real, but it has as_integer_ratio.
        if not isinstance(value, Real | np.bool_) and not hasattr(value, "as_integer_ratio"):
            raise ValueError(
                f"{name} holds the non-numeric value {value!r} at position {position}. Use "
                "pd.to_numeric(column, errors='coerce') for numbers held as text, "
                "pd.get_dummies for categories, and .set_index for times."
            )


def _check_magnitude(values: Array, name: str) -> None:
    # fmax and fmin skip NaN, and need no temporary array.
    if np.fmax.reduce(values) > MAX_MAGNITUDE or np.fmin.reduce(values) < -MAX_MAGNITUDE:
        position = int(np.argmax(np.abs(values) > MAX_MAGNITUDE))
        raise ValueError(
            f"{name} holds {values[position]} at position {position}. Replace infinite values "
            f"with NaN (the logarithm of 0 is a common cause); rescale any beyond {MAX_MAGNITUDE}."
        )
