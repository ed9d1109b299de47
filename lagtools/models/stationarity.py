"""Whether an autoregression is explosive."""

import numpy as np

from ..core.dataset import Array, Integers


def is_explosive(lags: Integers, weights: Array, growth_rate: float) -> bool:
    """Return whether an autoregression grows faster than exp(`growth_rate` × t).

    This is the Schur–Cohn test, which takes quadratic time in the largest lag. Finding the roots
    would take cubic time.

    Examples
    --------
    >>> is_explosive(np.array([1, 2]), np.array([1.2, -0.3]), 0.0)
    False
    >>> is_explosive(np.array([1, 2]), np.array([1.2, -0.1]), 0.0)
    True
    """
    coefficients = np.bincount(lags, -weights * np.exp(-growth_rate * lags))[1:]
    # Coefficients whose absolute values sum to less than 1 are always stable.
    while not abs(coefficients).sum() < 1:
        reflection = coefficients[-1]
        if not abs(reflection) < 1:
            return True
        coefficients = (coefficients[:-1] - reflection * coefficients[-2::-1]) / (1 - reflection**2)
    return False
