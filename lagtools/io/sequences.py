"""Tests of whether a column of numbers progresses as times do."""

import numpy as np
import pandas as pd

MAX_STEP_RATIO = 1.2  # to the smallest difference, so that rounded decimal years are one step apart
MIN_SINGLE_STEP_FRACTION = 0.5  # the other differences may be gaps
MIN_NET_DIRECTION_FRACTION = 0.8  # of the changes: a few rows may be out of order
MIN_COUNTER_LENGTH = 4  # fewer measurements are often evenly spaced by chance


def is_evenly_spaced(cells: pd.Series) -> bool:
    """Return whether the distinct numbers in `cells`, if any, are mostly one step apart."""
    differences = np.diff(np.unique(_extract_numbers(cells)))
    if not len(differences):
        return True
    is_single_step = differences < MAX_STEP_RATIO * differences.min()
    return bool(is_single_step.mean() >= MIN_SINGLE_STEP_FRACTION)


def is_monotonic_or_counter(cells: pd.Series) -> bool:
    """Return whether the numbers in `cells` are nearly monotonic, or are a shuffled counter."""
    values = _extract_numbers(cells)
    differences = values.diff()
    increase_count = (differences > 0).sum()
    decrease_count = (differences < 0).sum()
    change_count = increase_count + decrease_count
    net_count = abs(increase_count - decrease_count)
    if change_count > 1 and net_count > MIN_NET_DIRECTION_FRACTION * change_count:
        return True
    return len(values) >= MIN_COUNTER_LENGTH and is_evenly_spaced(values) and values.is_unique


def _extract_numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells, errors="coerce").dropna()
