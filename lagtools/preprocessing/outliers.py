"""Additive outliers: extreme values that y neither follows nor could have predicted."""

import numpy as np

from ..core.dataset import Array, Integers, Mask
from ..core.least_squares import MIN_LEVERAGE_COMPLEMENT, solve_normal_equations
from ..models.sampling import find_run_bounds, subsample_evenly
from ..selection.linear_subset import select_predictors
from ..selection.penalty import compute_lag_penalty
from .auxiliary import (
    MAX_SCREENED_COUNT,
    MAX_SCREENING_ROW_COUNT,
    AuxiliaryAutoregression,
    LagTable,
)
from .outlier_candidates import MAX_UNEXPLAINED_FRACTION, has_many_ties

#: The likelihood ratio by which later values must favour an innovational outlier, which is a real
#: shock: three standard errors.
#: Sensitivity: halving it changed no score; doubled, it masked one real value in 60 series.
INNOVATION_OUTLIER_THRESHOLD = 9.0
#: A value is real if the other values predict this fraction of its excess: a promotion may have
#: three times the usual effect.
#: Sensitivity: 99% of additive outliers are masked; halved, 96%.
MIN_PREDICTED_FRACTION = 1 / 3


def flag_additive_outliers(auxiliary: AuxiliaryAutoregression) -> Mask:
    """Mark the outlier candidates that have no effect on later y, and that no lag predicts."""
    is_outlier = auxiliary.outlier_candidates.copy()
    if not is_outlier.any():
        return is_outlier
    lags = add_immediate_lags(auxiliary.screened_lags, auxiliary, max_lag=0)
    remainders = auxiliary.build_remainders(lags, auxiliary.find_times(lags))
    error_filter, _ = fit_error_filter(remainders)
    noise_variance = np.mean((error_filter @ remainders) ** 2)

    for variable_index in np.flatnonzero(is_outlier.any(axis=1)).tolist():
        times = np.flatnonzero(is_outlier[variable_index])
        if variable_index > 0 and has_many_ties(auxiliary.values[variable_index, auxiliary.times]):
            # An input of rare pulses has no ordinary values from which to learn its effect.
            is_outlier[variable_index, times] = ~flag_followed_by_extreme(
                auxiliary, variable_index, times
            )
            continue
        decreases = compute_shock_evidence(auxiliary, lags, error_filter, variable_index, times)
        run_indices, _ = find_run_bounds(times)  # A run is one event, so its evidence is pooled.
        run_decreases = np.bincount(run_indices, decreases)[run_indices]
        threshold = INNOVATION_OUTLIER_THRESHOLD * noise_variance
        is_outlier[variable_index, times] = run_decreases <= threshold

    times = np.flatnonzero(is_outlier[0])
    if times.size:
        # Earlier extreme values of y, or the real events of an input, may predict one.
        unmasked = auxiliary.outlier_candidates & ~is_outlier
        unmasked[0] = auxiliary.outlier_candidates[0]
        first_indices, _ = find_run_bounds(times)
        is_outlier[0, times] = flag_unpredicted(auxiliary, times, unmasked)[first_indices]
    return is_outlier


def add_immediate_lags(
    lags: LagTable, auxiliary: AuxiliaryAutoregression, max_lag: int
) -> LagTable:
    """Return `lags` with each input's lags from 0, up to `max_lag` or its first candidate.

    A value that an input explains is real, even if a forecast may not use that lag.
    """
    tables = [lags]
    for variable_index in range(1, len(auxiliary.values)):
        own_lags = auxiliary.get_candidate_lags(variable_index)
        immediate_lags = np.arange(own_lags.min(initial=max_lag) + 1)
        tables.append(
            np.column_stack([np.full_like(immediate_lags, variable_index), immediate_lags])
        )
    return np.unique(np.vstack(tables), axis=0)


def fit_error_filter(data: Array) -> tuple[Array, Array]:
    """Return the weights on the rows of `data` that give the errors in its first row, and H⁻¹."""
    target_last = np.roll(data, -1, axis=0)
    solution = solve_normal_equations(target_last @ target_last.T, data.shape[1])
    return np.append(1, -solution.weights), solution.inverse_hessian


def compute_excesses(
    auxiliary: AuxiliaryAutoregression, variable_index: int, times: Integers
) -> Array:
    """Return how far each outlier candidate is from the value that replaces it; 0 for others."""
    lag_zero = np.array([[variable_index, 0]])
    actual = auxiliary.build_remainders(lag_zero, times, unmasked=auxiliary.outlier_candidates)
    return (actual - auxiliary.build_remainders(lag_zero, times))[0]


def compute_shock_evidence(
    auxiliary: AuxiliaryAutoregression,
    lags: LagTable,
    error_filter: Array,
    variable_index: int,
    times: Integers,
) -> Array:
    """Return how far the squared errors of later y fall if each candidate is taken as real.

    A real shock moves each later value by the weight of its lag times the excess.
    """
    is_own_lag = (lags[:, 0] == variable_index) & lags.any(axis=1)
    last_time = auxiliary.values.shape[1] - 1
    later_times = np.minimum(times[:, None] + lags[is_own_lag, 1], last_time)
    errors = error_filter @ auxiliary.build_remainders(lags, later_times.ravel())
    errors += compute_excesses(auxiliary, 0, later_times.ravel())
    effects = np.outer(
        compute_excesses(auxiliary, variable_index, times), -error_filter[is_own_lag]
    )
    # An extreme y is evidence for an input's shock, but not for an earlier extreme y.
    is_unusable = np.isnan(auxiliary.values[0]) if variable_index else auxiliary.missing[0]
    effects[is_unusable[later_times]] = 0
    return np.sum(effects * (2 * errors.reshape(later_times.shape) - effects), axis=1)


def flag_followed_by_extreme(
    auxiliary: AuxiliaryAutoregression, variable_index: int, times: Integers
) -> Mask:
    """Mark the `times` of an input's positive values that have an extreme y within its lags."""
    max_lag = auxiliary.get_candidate_lags(variable_index).max(initial=0)
    extreme_times = np.flatnonzero(auxiliary.outlier_candidates[0])
    start_indices = extreme_times.searchsorted(times)
    stop_indices = extreme_times.searchsorted(times + max_lag, "right")
    is_followed = stop_indices > start_indices
    return is_followed & (auxiliary.values[variable_index, times] > 0)


def flag_unpredicted(auxiliary: AuxiliaryAutoregression, times: Integers, unmasked: Mask) -> Mask:
    """Mark the `times` whose excess no lags explain, with the `unmasked` candidates restored.

    A value is explained if a regression fits it closely. That may be a coincidence. So a rough fit
    counts only if it holds with the value left out, as when a promotion's effect varies.
    """
    candidates = add_immediate_lags(
        auxiliary.candidates, auxiliary, auxiliary.candidates[:, 1].max()
    )
    ordinary_times = subsample_evenly(auxiliary.find_times(candidates), MAX_SCREENING_ROW_COUNT)
    training_times = np.append(ordinary_times, subsample_evenly(times, MAX_SCREENING_ROW_COUNT))
    data = auxiliary.build_remainders(candidates, training_times, unmasked=unmasked)
    penalty = compute_lag_penalty(len(training_times), len(data))
    indices = sorted([0, *select_predictors(data, penalty, MAX_SCREENED_COUNT)])
    remainders = auxiliary.build_remainders(candidates[indices], times, unmasked=unmasked)
    error_filter, inverse_hessian = fit_error_filter(data[indices])
    leverages = np.sum(remainders[1:] * (inverse_hessian @ remainders[1:]), axis=0)
    errors = error_filter @ remainders
    loo_errors = errors / np.maximum(1 - leverages, MIN_LEVERAGE_COMPLEMENT)

    excesses = compute_excesses(auxiliary, 0, times)
    is_fitted = abs(errors) < MAX_UNEXPLAINED_FRACTION * abs(excesses)
    is_predicted = (excesses - loo_errors) * excesses > MIN_PREDICTED_FRACTION * excesses**2
    return ~is_fitted & ~is_predicted
