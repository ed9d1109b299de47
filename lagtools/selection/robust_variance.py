"""How far heteroscedastic or correlated errors inflate the variance of a linear model's weights."""

from typing import cast

import numpy as np

from ..core.dataset import Array, Integers, split_into_chunks
from ..core.hac import compute_hac_variances
from ..core.least_squares import MIN_LEVERAGE_COMPLEMENT
from ..core.linear import LinearFit
from ..core.model import FittedModel
from ..models.gram import GramDataset

#: The plug-in constant of Andrews (1991) for a rectangular window, as R's `sandwich` has it.
ANDREWS_CONSTANT = 0.6611
#: The residuals must span this many bandwidths.
#: Sensitivity: halving or doubling it moved a FIR filter's recovery by under a point.
MIN_WINDOW_COUNT = 8
#: A HAC variance from N rows is taken to be low by this many times bandwidth / N, up to a half.
#: Sensitivity: halving or doubling it moved a FIR filter's recovery by at most 2 points.
HAC_BIAS_COEFFICIENT = 6


def choose_hac_bandwidth(fit: FittedModel) -> int:
    """Return how many steps apart two errors must be to be nearly independent.

    That is the horizon, if lags of y are candidates that can absorb the noise's autocorrelation.
    For a FIR model, it is Andrews' rule, with a first-order autoregression of the residuals.
    """
    dataset = cast(GramDataset, fit.dataset)
    if not dataset.is_fir or fit.training_error <= dataset.error_tolerance:
        return dataset.horizon
    residuals = fit.residuals
    autocorrelation = min(float(residuals[1:] @ residuals[:-1] / (residuals @ residuals)), 0.999)
    curvature = 4 * autocorrelation**2 / (1 - autocorrelation) ** 4
    max_lag = int(ANDREWS_CONSTANT * (curvature * len(residuals)) ** 0.2)
    return max(dataset.horizon, min(max_lag + 1, len(residuals) // MIN_WINDOW_COUNT))


def compute_sum_of_squares(fit: LinearFit) -> float:
    """Return the residual sum of squares, which is never below rounding error."""
    return max(fit.training_error, fit.dataset.error_tolerance) * fit.rows.count


def compute_variance_inflation(fit: LinearFit) -> Array:
    """Return each slope's HC2 variance, with HAC terms, over its classical variance.

    Under homoscedastic noise the ratio still has a standard error of about 2 / √N. That much is
    subtracted, or the test would lose power for nothing. The result is at least 1.
    """
    slope_count = len(fit.columns)
    row_count = fit.rows.count
    bandwidth = choose_hac_bandwidth(fit)

    time_chunks = split_into_chunks(fit.rows.times)
    influences = (compute_influences(fit, times)[:slope_count] for times in time_chunks)
    robust_variances = compute_hac_variances(influences, bandwidth)
    noise_variance = compute_sum_of_squares(fit) / (row_count - fit.parameter_count)
    classical_variances = fit.inverse_hessian.diagonal()[:slope_count] * noise_variance

    # A redundant column has no variance of either kind.
    excess = robust_variances / np.where(classical_variances > 0, classical_variances, np.inf) - 1
    if bandwidth > 1:
        excess /= max(0.5, 1 - HAC_BIAS_COEFFICIENT * bandwidth / row_count)
    return 1 + np.maximum(excess - 2 / np.sqrt(row_count), 0)


def compute_influences(fit: LinearFit, times: Integers) -> Array:
    """Return H⁻¹x e / √(1 - leverage): how far each example (column) moves each weight (row)."""
    data = fit.dataset.build_lag_matrix((*fit.feature_columns, fit.dataset.target_column), times).T
    features = data[:-1]
    residuals = data[-1] - fit.weights @ features
    influences = fit.inverse_hessian @ features
    leverages = np.einsum("ij,ij->j", influences, features)
    influences *= residuals / np.sqrt(np.maximum(1 - leverages, MIN_LEVERAGE_COMPLEMENT))
    return influences
