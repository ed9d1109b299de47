"""The input of the tests that compare all pairs of examples: the δ-test and the Lipschitz index."""

import math
from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Mask
from ..models.gram import GramDataset

#: This many examples make only 190 pairs.
MIN_EXAMPLE_COUNT = 20
#: The time is proportional to the number of lags times the square of the number of values. So
#: beyond `REFERENCE_LAG_COUNT` lags, the limit on the values falls with the square root.
MAX_VALUE_COUNT = 100_000
REFERENCE_LAG_COUNT = 100


class PairData(NamedTuple):
    """A standardised series, and a mask of the times at which it and all its lags are observed."""

    values: Array
    is_usable: Mask

    @property
    def example_count(self) -> int:
        """The number of usable times, N."""
        return int(np.count_nonzero(self.is_usable))


def extract_pair_data(dataset: GramDataset) -> PairData:
    """Return the values that the examples read, from a dataset of the lags 1 to `max_lag`."""
    max_lag = dataset.max_lag
    values = dataset.values[0]
    rows = dataset.find_rows(dataset.candidate_columns)
    if rows.count < MIN_EXAMPLE_COUNT:
        raise ValueError(
            f"Only {rows.count} values of y have all of the {max_lag} before them observed, and "
            f"this test needs at least {MIN_EXAMPLE_COUNT}. Use fewer lags, or select_lags."
        )

    # A value is needed if an example is at most max_lag later. Dropping the rest saves time.
    cumulative_counts = np.cumsum(np.pad(rows.mask, (0, max_lag)))
    is_needed = rows.mask | (cumulative_counts[max_lag:] > cumulative_counts[:-max_lag])
    value_count = np.count_nonzero(is_needed)
    max_value_count = int(MAX_VALUE_COUNT * math.sqrt(min(1, REFERENCE_LAG_COUNT / max_lag)))
    if value_count > max_value_count:
        raise ValueError(
            f"This test compares every pair of examples, and with {max_lag:,} lags takes at most "
            f"{max_value_count:,} values; got {value_count:,}. Pass a slice of y, or use "
            "select_lags, whose linear and polynomial models take millions."
        )

    if np.ptp(values[rows.mask]) == 0:
        raise ValueError(
            f"y is constant after its first {max_lag} values, so there is nothing for a lag to "
            "explain. Pass a slice that varies."
        )
    return PairData(values[is_needed], rows.mask[is_needed])
