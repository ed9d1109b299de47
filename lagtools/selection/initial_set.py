"""The second start of the stepwise search: a pruned autoregression.

Some lags help only together, as 12 and 13 may beside 1. A search from no lags never reaches them,
but a model that begins with all the first lags has them already.
"""

from bisect import bisect_left

import numpy as np

from ..core.dataset import Columns, Mask, Rows
from ..models.gram import GramDataset
from .linear_subset import choose_aic_order, eliminate_backward

#: Limits on the time: the order of the autoregression, and its rows if each has to be read. The
#: search that follows uses every candidate and every row.
MAX_ORDER = 500
MAX_ROW_COUNT = 10_000
#: The autoregression must leave this many rows for each lag, and this fraction of all the rows.
#: Sensitivity: halving or doubling either changed no score.
MIN_ROWS_PER_LAG = 3
MIN_ROW_FRACTION = 0.25


def prune_autoregression(dataset: GramDataset, candidate_mask: Mask, penalty: float) -> Columns:
    """Return the first candidates, as many as AIC chooses, minus those below the `penalty`."""
    rows = find_autoregression_rows(dataset, candidate_mask)
    columns = (dataset.constant_column, *rows.required_columns, dataset.target_column)
    if dataset.count_times_to_read(rows) > MAX_ROW_COUNT:
        rows = rows.exclude(rows.times[MAX_ROW_COUNT:])
    gram = dataset.compute_gram_matrix(columns, rows)

    order = choose_aic_order(gram, row_count=rows.count, term_count=dataset.time_count)
    indices = np.append(np.arange(order), -1)
    remaining, _ = eliminate_backward(
        gram.take(indices, 0).take(indices, 1),
        row_count=rows.count,
        term_count=dataset.time_count,
        penalty=penalty,
    )
    return tuple(columns[index] for index in remaining)


def find_autoregression_rows(dataset: GramDataset, candidate_mask: Mask) -> Rows:
    """Return the rows of as many of the first candidates as leave enough of them."""
    columns = tuple(np.flatnonzero(candidate_mask)[:MAX_ORDER].tolist())
    min_row_count = MIN_ROW_FRACTION * dataset.observed_rows.count

    def has_too_few_rows(rows: Rows) -> bool:
        return rows.count < max(MIN_ROWS_PER_LAG * len(rows.required_columns), min_row_count)

    rows = dataset.find_rows(columns)
    if not has_too_few_rows(rows):
        return rows
    order = bisect_left(
        range(1, len(columns)),
        True,
        key=lambda count: has_too_few_rows(dataset.find_rows(columns[:count])),
    )
    return dataset.find_rows(columns[:order])
