"""A dense autoregression of a differenced remainder, shrunk towards zero by a Gaussian prior."""

from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Integers
from ..core.least_squares import LeastSquaresSolution, solve_normal_equations
from ..models.stationarity import is_explosive
from ..preprocessing.preprocessor import PreprocessedData
from .members import AutoregressionMember, EnsembleMember, ErrorDistribution, LinearFilter

#: A limit on the time: members learn from this many of the latest rows.
MAX_ROW_COUNT = 10_000


class LagPrior(NamedTuple):
    """The `lags` of y, and the prior variance of the weight of each."""

    lags: Integers
    variances: Array


class FittedMember(NamedTuple):
    """A `member` whose errors are its training residuals, and its parameters per row, P / N."""

    member: AutoregressionMember
    parameter_fraction: float


def fit_autoregression(
    training: PreprocessedData,
    differences: tuple[int, ...],
    prior: LagPrior,
    selected: EnsembleMember,
    error_times: Integers,
) -> FittedMember:
    """Fit a ridge regression on the lags of the `prior`, and the inputs of the `selected` model.

    The member's errors are its residuals at `error_times`, with NaN where a difference is missing.
    """
    dataset = training.dataset
    series = apply_differences(np.where(dataset.missing, np.nan, dataset.values[:-1]), differences)
    is_exog = selected.variable_indices > 0
    lags = np.concatenate([prior.lags, selected.lags[is_exog]])
    variable_indices = np.concatenate(
        [np.zeros_like(prior.lags), selected.variable_indices[is_exog]]
    )

    # A missing lag counts as its mean, so that neither the start nor a gap costs rows.
    filled = np.where(np.isnan(series), 0.0, series)
    offsets = variable_indices * dataset.time_count - lags
    times = np.flatnonzero(~np.isnan(series[0]) & dataset.observed_rows.mask)[-MAX_ROW_COUNT:]
    row_count = max(len(times), 1)
    data = filled.take(np.append(offsets, 0) + times[:, None])
    gram = data.T @ data
    solution = solve_with_prior(gram, prior.variances, row_count, dataset.error_tolerance)

    weights = solution.weights.copy()
    endog_count = len(prior.lags)
    weights[:endog_count] = damp_until_stable(prior.lags, weights[:endog_count], row_count)
    errors = series[0, error_times] - filled.take(offsets + error_times[:, None]) @ weights

    table = np.zeros((len(series), lags.max() + 1))
    table[variable_indices, lags] = weights
    table = expand_differences(table, differences)
    variable_indices, lags = table.nonzero()
    member = AutoregressionMember(
        training,
        training,
        lags,
        variable_indices,
        LinearFilter(table[variable_indices, lags]),
        ErrorDistribution(errors, np.nan),
        differences=differences,
    )
    effective_parameters = float(np.vdot(solution.inverse_hessian, gram[:-1, :-1]))
    fraction = effective_parameters / row_count + training.preprocessor.parameter_fraction
    return FittedMember(member, fraction)


def apply_differences(series: Array, differences: tuple[int, ...]) -> Array:
    """Difference each row of `series` in place at each lag, with NaN where that has no history."""
    for lag in differences:
        series[:, lag:] = series[:, lag:] - series[:, :-lag]
        series[:, :lag] = np.nan
    return series


def solve_with_prior(
    gram: Array, endog_variances: Array, row_count: int, error_tolerance: float
) -> LeastSquaresSolution:
    """Return the posterior mean of the weights. The lags of inputs follow those of y in `gram`.

    The weight decay is the noise variance over the prior variance. A first fit, which takes all of
    the target's variance for noise, estimates the noise variance for the second.
    """
    total_sum_of_squares = gram[-1, -1] + error_tolerance
    # An input may explain all of the variance, whatever its size.
    exog_precisions = gram.diagonal()[len(endog_variances) : -1] / total_sum_of_squares + 1e-9
    precisions = np.concatenate([1 / endog_variances, exog_precisions])
    first_decay = total_sum_of_squares / row_count * precisions
    first = solve_normal_equations(gram, error_tolerance, first_decay)
    sum_of_squares = max(first.cost - first_decay @ first.weights**2, 0)
    noise_variance = sum_of_squares / row_count + error_tolerance
    return solve_normal_equations(gram, error_tolerance, noise_variance * precisions)


def damp_until_stable(lags: Integers, weights: Array, row_count: int) -> Array:
    """Shrink an autoregression's roots until it grows by less than e over `row_count` steps."""
    damping = np.exp(-lags / row_count)
    while is_explosive(lags, weights, 1 / row_count):
        weights = weights * damping
        damping = damping**2
    return weights


def expand_differences(table: Array, differences: tuple[int, ...]) -> Array:
    """Turn weights on lags of the differences into weights on lags of the series themselves.

    `table` has a row for each variable and a column for each lag from 0.
    """
    polynomials = table.copy()
    polynomials[0, 0] = -1  # With the target on the same side, the polynomials just multiply.
    for lag in differences:
        expanded = np.zeros((len(polynomials), polynomials.shape[1] + lag))
        expanded[:, :-lag] += polynomials
        expanded[:, lag:] -= polynomials
        polynomials = expanded
    polynomials[0, 0] = 0
    return polynomials
