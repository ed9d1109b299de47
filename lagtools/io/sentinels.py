"""Detect sentinels: numbers such as -9999 that are codes for a missing value."""

from typing import Any

import numpy as np
import pandas as pd

from ..timeseries import SEPARATION_RATIO, flag_extreme_values
from ..timeseries.arrays import Array, Mask
from .errors import format_argument, raise_on_invalid_cell

# Magnitudes that fill a fixed-width field or a 16-bit integer, or are conventional fill values.
COMMON_SENTINEL_MAGNITUDES = [
    *(99.9, 99.99, 999, 999.9, 999.99, 999.25, 9999, 9999.9, 9999.99, 99999, 999999, 9999999),
    *(8888, 9998, 32767, 32768, 1e20, 1e30),
]
MAX_MEASURED_MAGNITUDE = 9.9e36  # netCDF's default fill value is just above it
# A few distinct values give a poor scale, so the separation ratio rises by this over their number.
SMALL_SAMPLE_PENALTY = 100
LOWER_TAIL_SIZE = 11  # distinct values that are also compared among themselves
MAX_ADJACENT_SENTINEL_COUNT = 3  # more extreme values that are close together are a second regime
MAX_SENTINEL_ZERO_FRACTION = 0.1  # more frequent zeros are measurements: no rain, no sales


def check_no_sentinels(values: pd.Series, missing: list[Any], measured: list[Any]) -> None:
    """Raise `ValueError` if `values` has a probable sentinel that is not listed in `measured`.

    `missing` holds the markers that the user has given already, which the remedy must keep.
    """
    sentinels = find_sentinels(values)
    sentinels = sentinels[~np.isin(sentinels, measured)].tolist()
    message = (
        "looks like a code for a missing value. "
        f"Pass missing={format_argument(missing + sentinels)}, "
        f"or else measured={format_argument(measured + sentinels)}."
    )
    raise_on_invalid_cell(values, values.isin(sentinels), message)


def find_sentinels(values: pd.Series) -> Array:
    """Return the values that are far from the rest, and are repeated or are common sentinels."""
    # Among distinct values a sentinel cannot set the scale, however many rows it fills.
    distinct, counts = np.unique(values.dropna(), return_counts=True)
    is_extreme = _flag_extreme(distinct)
    is_isolated = _flag_isolated(distinct)

    is_frequent_zero = (distinct == 0) & (counts / len(values) > MAX_SENTINEL_ZERO_FRACTION)
    is_repeated_extreme = is_extreme & (counts > 1) & ~is_frequent_zero
    if is_extreme.sum() > MAX_ADJACENT_SENTINEL_COUNT:
        is_repeated_extreme &= is_isolated

    is_common = _flag_common_sentinels(distinct)
    is_implausible = is_extreme | is_isolated
    if (distinct[~is_common] >= 0).all():
        is_implausible |= distinct < 0
    return distinct[is_repeated_extreme | (is_common & is_implausible)]


def _flag_extreme(distinct: Array) -> Mask:
    separation_ratio = SEPARATION_RATIO + SMALL_SAMPLE_PENALTY / len(distinct)
    is_extreme = flag_extreme_values(distinct, separation_ratio)
    # A long upper tail would mask a negative sentinel, so the lowest values are tested alone too.
    lowest = distinct[:LOWER_TAIL_SIZE]
    is_extreme[:LOWER_TAIL_SIZE] |= flag_extreme_values(lowest, separation_ratio) & (lowest < 0)
    return is_extreme


def _flag_isolated(distinct: Array) -> Mask:
    """Flag the sorted values whose nearest neighbour is over an interquartile range away."""
    differences = np.diff(distinct, prepend=-np.inf, append=np.inf)
    neighbour_distances = np.minimum(differences[1:], differences[:-1])
    lower_quartile, upper_quartile = np.quantile(distinct, [0.25, 0.75])
    return neighbour_distances > upper_quartile - lower_quartile


def _flag_common_sentinels(distinct: Array) -> Mask:
    magnitudes = abs(distinct)
    is_listed = np.isin(magnitudes, COMMON_SENTINEL_MAGNITUDES)
    # 99 is too common as a measurement, so only its negative counts.
    return is_listed | (distinct == -99) | (magnitudes > MAX_MEASURED_MAGNITUDE)
