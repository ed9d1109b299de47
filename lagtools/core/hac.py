r"""The variance of a sum whose terms are correlated with their neighbours.

Forecast errors h steps ahead are correlated with those less than h steps away. So the variance of
a sum of zero-mean terms :math:`u_t` is estimated by

.. math:: \sum_t u_t^2 + 2 \sum_t \sum_{k=1}^{h-1} u_t u_{t-k},

a heteroscedasticity and autocorrelation consistent (HAC) estimate with a rectangular window of
bandwidth h. A negative second sum is ignored. At the papers' horizon, h = 1, there is none.
"""

from collections.abc import Iterable

import numpy as np

from .dataset import Array


def compute_hac_variance(terms: Array, bandwidth: int) -> float:
    """Return the variance of the sum of zero-mean `terms`: Σu² if `bandwidth` is 1."""
    return float(compute_hac_variances([terms[None]], bandwidth)[0])


def compute_hac_variances(chunks: Iterable[Array], bandwidth: int) -> Array:
    """Return the variance of the sum of each row of a matrix, given in `chunks` of columns."""
    squares = np.zeros(1)
    lagged_products = np.zeros(1)
    previous_terms = np.zeros(1)
    for chunk in chunks:
        squares = squares + np.vecdot(chunk, chunk)
        if bandwidth > 1:
            terms = np.hstack([np.broadcast_to(previous_terms, (len(chunk), bandwidth)), chunk])
            cumulative_sums = terms.cumsum(axis=1)
            window_sums = cumulative_sums[:, bandwidth - 1 : -1] - cumulative_sums[:, :-bandwidth]
            lagged_products = lagged_products + np.vecdot(chunk, window_sums)
            previous_terms = terms[:, -bandwidth:]
    return squares + 2 * np.maximum(lagged_products, 0)
