r"""The index of the δ-test, from counts of the pairs of examples that are close.

A table of `counts` holds the number of pairs whose outputs differ by at most ε (rows) and whose
inputs differ by at most δ (columns). Both run over `EDGES`, and then infinity.
"""

import numpy as np

from .dataset import Array, Integers, Mask

#: Distances in standard deviations. The small factor keeps discrete data off the round edges,
#: where rounding error would decide the bin of a pair.
EDGES = np.geomspace(0.01, 4, 30) * (1 + 1e-6)


def flag_usable_deltas(counts: Integers, example_count: int) -> Mask:
    """Mark each δ that leaves at least two pairs per example."""
    return counts[-1] >= 2 * example_count


def compute_probabilities(counts: Integers, example_count: int) -> Array:
    """Return P(ε): the highest P(ε | δ) over δ, minus two standard errors against chance."""
    counts = counts[:, flag_usable_deltas(counts, example_count)]
    probabilities = counts[:-1] / counts[-1]
    standard_errors = np.sqrt(probabilities * (1 - probabilities) / counts[-1])
    return (probabilities - 2 * standard_errors).max(axis=1)


def compute_dependability_index(with_lag: Array, without_lag: Array, no_lags: Array) -> float:
    r"""Return the index of a lag d, from P(ε) with it, without it, and with no lags at all.

    .. math:: \lambda_d = \frac{\int P_{\mathcal L \cup \{d\}}(\epsilon)
              - P_{\mathcal L}(\epsilon) \, d\epsilon}{\int 1 - P_\emptyset(\epsilon) \, d\epsilon}
    """
    total = np.trapezoid(1 - no_lags, EDGES)
    return float(np.trapezoid(with_lag - without_lag, EDGES) / total) if total else 0.0


def compute_noise_variance(probabilities: Array) -> float:
    """Return the fraction of the variance that lags with this P(ε) leave unexplained."""
    return float(np.trapezoid(EDGES * (1 - probabilities), EDGES))
