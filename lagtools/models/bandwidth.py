"""The bandwidths that minimise a smoother's leave-one-out error."""

import math

import numpy as np

from ..core.dataset import Array
from .kernel_shapes import GAUSSIAN
from .sampling import GOLDEN_RATIO_CONJUGATE
from .smoother import BandwidthEvaluation, LogBandwidth, Smoother

#: The range that is searched, in standard deviations: from the nearest neighbour to the mean.
MIN_LOG_BANDWIDTH = math.log(1e-7)
MAX_LOG_BANDWIDTH = math.log(30)
#: The step of the scan, and the longest step of the refinement: a factor of 2.
LOG_BANDWIDTH_STEP = math.log(2)

#: To save time, a Gaussian scan queries this fraction of the examples, or this many if more.
SCAN_FRACTION = 1 / 8
MIN_SCAN_QUERY_COUNT = 250
#: A narrower bandwidth must lower the error by this fraction, so that rounding breaks no tie.
SCAN_MIN_IMPROVEMENT = 1e-4
#: The scan ends at this many times the lowest error, once the median total weight is so low that
#: only the nearest examples count. A narrower bandwidth then changes little.
SCAN_MAX_ERROR_RATIO = 1.3
SCAN_MIN_TOTAL_WEIGHT = 3

#: Each step takes quadratic time, so with more rows than this the tolerance is the coarse one.
MAX_FINE_TUNING_ROW_COUNT = 2000
FINE_TOLERANCE = 0.001
COARSE_TOLERANCE = 0.05
#: A smaller slope of the log error is a plateau.
MIN_SLOPE = 1e-9


def tune_common_bandwidth(smoother: Smoother) -> BandwidthEvaluation:
    """Return the best bandwidth that all inputs share.

    The error is flat at both ends, and can have several local minima (as on a seasonal series), so
    a scan first finds the basin of the lowest.
    """
    examples = smoother.examples
    if smoother.shape == GAUSSIAN:
        # Multiples of the golden ratio synchronise with no seasonal period.
        phases = np.arange(len(examples)) * GOLDEN_RATIO_CONJUGATE % 1
        queries = examples[phases < max(SCAN_FRACTION, MIN_SCAN_QUERY_COUNT / len(examples))]
        start = scan_bandwidths(smoother, queries, 0.0, LOG_BANDWIDTH_STEP)
    else:  # The error need not be smooth, so the scan is wider and finer.
        start = scan_bandwidths(smoother, examples, MAX_LOG_BANDWIDTH, LOG_BANDWIDTH_STEP / 2)
    return refine_bandwidth(smoother, start)


def scan_bandwidths(smoother: Smoother, queries: Array, start: float, step: float) -> float:
    """Return the best log bandwidth for `queries`, on a grid that descends from `start`."""
    best_log_bandwidth = start
    lowest_error = np.inf
    for log_bandwidth in np.arange(start, MIN_LOG_BANDWIDTH, -step).tolist():
        total_weights, residuals, _ = smoother.smooth(queries, log_bandwidth, smoother.horizon)
        error = np.mean(residuals**2) + smoother.error_tolerance
        if error < lowest_error * (1 - SCAN_MIN_IMPROVEMENT):
            best_log_bandwidth = log_bandwidth
            lowest_error = error
        elif (
            error > SCAN_MAX_ERROR_RATIO * lowest_error
            and np.median(total_weights) < SCAN_MIN_TOTAL_WEIGHT
        ):
            break
    return best_log_bandwidth


def refine_bandwidth(smoother: Smoother, start: LogBandwidth) -> BandwidthEvaluation:
    """Return the local minimum near the common log bandwidth `start`, by the secant method."""
    is_large = len(smoother.examples) > MAX_FINE_TUNING_ROW_COUNT
    tolerance = COARSE_TOLERANCE if is_large else FINE_TOLERANCE
    best = smoother.evaluate_bandwidth(start)
    curvature = best.curvature
    max_step = LOG_BANDWIDTH_STEP / 2
    while abs(best.gradient[0]) > MIN_SLOPE:
        slope = best.gradient[0]
        newton_step = -slope / max(curvature, abs(slope) / max_step)
        proposal = np.clip(best.log_bandwidth + newton_step, MIN_LOG_BANDWIDTH, MAX_LOG_BANDWIDTH)
        step = float(proposal - best.log_bandwidth)
        if abs(step) < tolerance:
            break
        trial = smoother.evaluate_bandwidth(best.log_bandwidth + step)
        curvature = (trial.gradient[0] - slope) / step
        if trial.log_error < best.log_error:
            best = trial
            max_step = LOG_BANDWIDTH_STEP
        else:
            max_step = abs(step) / 2
    return best


def tune_input_bandwidths(smoother: Smoother) -> BandwidthEvaluation:
    """Return the best bandwidth for each input, by L-BFGS-B from the best common one."""
    from scipy.optimize import minimize

    def compute_objective(log_bandwidths: Array) -> tuple[float, Array]:
        evaluation = smoother.evaluate_bandwidth(log_bandwidths)
        return evaluation.log_error, evaluation.gradient

    start = np.full(smoother.input_count, tune_common_bandwidth(smoother).log_bandwidth)
    bounds = [(MIN_LOG_BANDWIDTH, MAX_LOG_BANDWIDTH)] * smoother.input_count
    optimum = minimize(compute_objective, start, jac=True, bounds=bounds, tol=1e-7)
    return smoother.evaluate_bandwidth(optimum.x)
