"""The Lipschitz index (He and Asada, 1993): how steep a function through the examples must be."""

from typing import NamedTuple

import numpy as np

from ..core.dataset import Array
from .pairs import PairData

#: The index averages one quotient for this many examples (2%), but no fewer than the minimum.
EXAMPLES_PER_QUOTIENT = 50
MIN_QUOTIENT_COUNT = 10
#: Inputs this close, in standard deviations, differ by rounding error alone.
MIN_INPUT_DISTANCE = 1e-9
#: The index has reached its plateau once another lag leaves more than this fraction of it.
PLATEAU_RATIO = 0.8


class LipschitzResult(NamedTuple):
    """Q(m) and Q(m + 1) / Q(m) for each order m from 1, and the first `order` on the plateau."""

    order: int | None
    indices: Array
    ratios: Array


def run_lipschitz_test(pairs: PairData, max_order: int) -> LipschitzResult:
    """Test the orders 1 to `max_order`. The examples in `pairs` must have one lag more."""
    indices = compute_lipschitz_indices(pairs, max_order + 1)
    ratios = indices[1:] / indices[:-1]
    is_on_plateau = ratios > PLATEAU_RATIO
    order = int(is_on_plateau.argmax()) + 1 if is_on_plateau.any() else None
    return LipschitzResult(order, indices[:-1], ratios)


def compute_lipschitz_indices(pairs: PairData, max_order: int) -> Array:
    """Return Q(m), √m times the geometric mean of the largest quotients, for each order m."""
    from ..models._pair_loops import find_largest_quotients

    quotient_count = max(pairs.example_count // EXAMPLES_PER_QUOTIENT, MIN_QUOTIENT_COUNT)
    quotients = find_largest_quotients(
        pairs.values, pairs.is_usable, max_order, quotient_count, MIN_INPUT_DISTANCE
    )
    if not quotients.all():
        raise ValueError(
            f"Fewer than {quotient_count} pairs of examples differ in both input and output, so "
            "the index is undefined. Pass a y that varies more, or use delta_test."
        )
    geometric_means = np.exp(np.log(quotients).mean(axis=1))
    return np.sqrt(np.arange(1, max_order + 1)) * geometric_means
