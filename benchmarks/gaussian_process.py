"""Lag selection by a Gaussian process with one length scale for each lag.

The model is scikit-learn's ``ConstantKernel() * RBF(length_scales) + WhiteKernel()``. This code
maximises the same marginal likelihood without storing the kernel's gradient tensor, which makes it
fast enough to run on every series.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import OptimizeResult, minimize
from scipy.spatial.distance import cdist

from benchmarks.recovery import Lags

# The parameters are the logarithms of the signal variance, noise variance and each length scale.
INITIAL_LOG_VARIANCES = np.log([1.0, 0.5])
INITIAL_LOG_LENGTH_SCALE = np.log(3.0)
LOG_VARIANCE_BOUNDS = np.log([1e-3, 1e3])
LOG_LENGTH_SCALE_BOUNDS = np.log([0.1, 1e3])
MAX_CONSECUTIVE_REJECTIONS = 2


def compute_loss(
    parameters: np.ndarray, inputs: np.ndarray, targets: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the negative log marginal likelihood, less n log(2π) / 2, and its gradient."""
    signal_variance, noise_variance = np.exp(parameters[:2])
    scaled = inputs / np.exp(parameters[2:])
    identity = np.eye(len(targets))
    signal_covariance = signal_variance * np.exp(-cdist(scaled, scaled, "sqeuclidean") / 2)
    factor = cho_factor(signal_covariance + noise_variance * identity, check_finite=False)
    precision = cho_solve(factor, identity, check_finite=False)
    dual_coefficients = precision @ targets
    loss = targets @ dual_coefficients / 2 + np.log(np.diag(factor[0])).sum()

    covariance_gradient = (precision - np.outer(dual_coefficients, dual_coefficients)) / 2
    weighted = covariance_gradient * signal_covariance
    variance_gradients = [weighted.sum(), noise_variance * np.trace(covariance_gradient)]
    squares = weighted.sum(axis=1) @ scaled**2
    products = np.sum(scaled * (weighted @ scaled), axis=0)
    return loss, np.concatenate([variance_gradients, 2 * (squares - products)])


def fit_process(inputs: np.ndarray, targets: np.ndarray) -> OptimizeResult:
    """Minimise `compute_loss` by L-BFGS."""
    input_count = inputs.shape[1]
    initial = [*INITIAL_LOG_VARIANCES, *[INITIAL_LOG_LENGTH_SCALE] * input_count]
    bounds = [LOG_VARIANCE_BOUNDS] * 2 + [LOG_LENGTH_SCALE_BOUNDS] * input_count
    return minimize(compute_loss, initial, (inputs, targets), jac=True, bounds=bounds, tol=1e-4)


def select_columns(inputs: np.ndarray, targets: np.ndarray) -> Lags:
    """Rank the lags by length scale, and return the prefix of the ranking with the lowest BIC."""
    row_count = len(targets)
    ranking = np.argsort(fit_process(inputs, targets).x[2:])
    criteria = [row_count * (1 + np.log(np.mean(targets**2)))]  # white noise
    for lag_count in range(1, len(ranking) + 1):
        loss = fit_process(inputs[:, ranking[:lag_count]], targets).fun
        criteria.append(2 * loss + lag_count * np.log(row_count))
        if lag_count - np.argmin(criteria) >= MAX_CONSECUTIVE_REJECTIONS:
            break
    columns = np.sort(ranking[: np.argmin(criteria)])
    return tuple((columns + 1).tolist())
