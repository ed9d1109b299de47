"""Choose between the data's own scale and the log scale, by their likelihoods."""

import math

import numpy as np

from ..core.dataset import Array, Integers, Mask
from .auxiliary import AuxiliaryAutoregression, LagTable
from .deterministic import DeterministicTerms
from .outlier_candidates import flag_outlier_candidates

#: With a larger fraction of values that are not positive, the log scale is not tried.
MAX_NON_POSITIVE_FRACTION = 0.02
#: A model that leaves less than this fraction of the variance is exact, and keeps its scale.
EXACT_FIT_TOLERANCE = 1e-9


def choose_scale(
    terms: DeterministicTerms, values: Array, times: Integers, candidates: LagTable, penalty: float
) -> tuple[bool, AuxiliaryAutoregression]:
    """Return whether y is to be logged, and the auxiliary autoregression on that scale."""
    y = values[0]
    outlier_candidates = np.array([flag_outlier_candidates(terms, row, times) for row in values])
    plain = AuxiliaryAutoregression(terms, values, outlier_candidates, times, candidates)
    if np.count_nonzero(y[plain.times] <= 0) > MAX_NON_POSITIVE_FRACTION * len(times) + 1:
        return False, plain

    log_values = values.copy()
    log_values[0] = compute_floored_logarithm(y, outlier_candidates[0])
    log_candidates = outlier_candidates.copy()
    # Measured from the lowest, so that no logarithm is taken for a negative sentinel.
    log_ratios = log_values[0] - np.nanmin(log_values[0])
    log_candidates[0] = flag_outlier_candidates(terms, log_ratios, times)
    logged = AuxiliaryAutoregression(terms, log_values, log_candidates, times, candidates)
    if (y[~logged.missing[0]] <= 0).any() or not should_log_transform(plain, logged, penalty):
        return False, plain
    return True, logged


def compute_floored_logarithm(y: Array, outlier_candidates: Mask) -> Array:
    """Return log y, where a zero counts as half the lowest positive value.

    A zero is thus an outlier only if even that is extreme. Values that are not positive become NaN
    if they are outlier candidates already, or are one repeated negative sentinel.
    """
    logarithms = np.log(np.maximum(y, y[y > 0].min() / 2))
    logarithms[outlier_candidates & (y <= 0)] = np.nan
    if len(np.unique(y[y <= 0])) == 1:
        logarithms[y < -np.nanmin(abs(y))] = np.nan
    return logarithms


def should_log_transform(
    plain: AuxiliaryAutoregression, logged: AuxiliaryAutoregression, penalty: float
) -> bool:
    """Return whether the log scale raises the likelihood of the full model by the `penalty`.

    As in the Box–Cox procedure, the likelihood includes the Jacobian of the transformation.
    """
    times = np.intersect1d(
        plain.find_times(plain.screened_lags), logged.find_times(logged.screened_lags)
    )
    plain_cost = plain.compute_cost(plain.terms.full_model, times, penalty)
    exact_sum_of_squares = EXACT_FIT_TOLERANCE * len(times) * plain.standard_deviation**2
    if plain_cost <= len(times) * math.log(exact_sum_of_squares):
        return False
    log_cost = logged.compute_cost(logged.terms.full_model, times, penalty)
    jacobian_cost = 2 * logged.values[0, times].sum()
    return bool(plain_cost - log_cost > jacobian_cost + penalty)
