"""Candidate level shifts, by binary segmentation: the peaks of the cumulative sum (CUSUM)."""

import numpy as np

from ..core.dataset import Array
from ..selection.linear_subset import GreedyElimination, select_forward

#: A series with more level shifts than this is better described as having a unit root.
MAX_SHIFT_COUNT = 3
#: A regime of k values has a squared norm just under k, so this admits two. One is an outlier.
MIN_SQUARED_NORM = 1.5


def find_level_shifts(values: Array, penalty: float, trend: Array | None = None) -> list[int]:
    """Return the index of the first value after each shift, the strongest first.

    This is forward selection among all step functions, beside a constant and any `trend`. Column
    j is 1 up to index j, so its product with a centred series is that series' cumulative sum.

    Examples
    --------
    >>> find_level_shifts(np.repeat([0.0, 2.0, 1.5], 20), penalty=10)
    [20, 40]
    """
    count = len(values)
    centred = values - values.mean()
    lengths = np.arange(1.0, count + 1)
    unit_trend = np.zeros(count)
    if trend is not None:
        unit_trend = trend - trend.mean()
        unit_trend /= np.linalg.norm(unit_trend)
    # The trend is one more column, after the steps.
    trend_row = np.append(unit_trend.cumsum(), 1.0)

    def get_gram_row(index: int) -> Array:
        if index == count:
            return trend_row
        step_products = np.minimum(lengths, lengths[index]) - lengths * (lengths[index] / count)
        return np.append(step_products, trend_row[index])

    squared_norms = np.append(lengths - lengths**2 / count, 1.0)
    target_products = np.append(centred.cumsum(), unit_trend @ centred)
    steps = select_forward(
        GreedyElimination(get_gram_row, squared_norms, target_products, MAX_SHIFT_COUNT + 1),
        centred @ centred,
        row_count=count,
        penalty=penalty,
        max_count=MAX_SHIFT_COUNT,
        min_squared_norm=MIN_SQUARED_NORM,
        required=[count],
    )
    return [step + 1 for step in steps]
