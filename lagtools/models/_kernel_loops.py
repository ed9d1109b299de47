"""Compiled loops of the kernel smoother. Importing this module imports numba.

Each query is evaluated alone, so the results do not depend on how threads share the queries.
Distances are in bandwidths, and are held as squares. Every inner loop runs over a whole slice with
no branch, which lets the compiler vectorise it. `fastmath` lets the last bits differ between
processors, but unlike a network's training, nothing here magnifies them.

`examples` has a column for each example, and a `query` is one such column: the inputs, the target
and the time. `precisions` holds 1/b² for each input, where b is its bandwidth.
"""

import math
from functools import partial

import numpy as np

from ..core.dataset import Array
from .jit import compile_lazily
from .kernel_shapes import EPANECHNIKOV, GAUSSIAN, LAPLACE

#: A weight below exp(-MAX_EXPONENT) times the largest, about 1e-11, is treated as 0.
MAX_EXPONENT = 25.0
#: This many examples on each side of a query give an upper bound on the distance to the nearest.
PROBE_COUNT = 16
#: The squared distance of an example that is left out. `fastmath` does not allow infinity.
EXCLUDED_SQUARE = 1e150
#: Squared distances that differ by less than this fraction differ by rounding error alone.
TIE_TOLERANCE = 1e-9
#: The Taylor series of 2ˣ, from the highest power down.
EXP2_COEFFICIENTS = tuple(math.log(2) ** k / math.factorial(k) for k in range(9, -1, -1))

compile_inline = partial(compile_lazily, fastmath=True, forceinline=True)


@compile_inline
def compute_negative_exp(x: float) -> float:
    """Return exp(-x) to 11 digits, or 0 from `MAX_EXPONENT` on. Unlike C's, it is vectorised."""
    power = x * -math.log2(math.e)
    integer_part = np.rint(power)
    mantissa = 0.0
    for coefficient in EXP2_COEFFICIENTS:
        mantissa = mantissa * (power - integer_part) + coefficient
    # A power of 2 is a float whose exponent field, from bit 52 on, holds that power plus 1023.
    biased_exponent = np.int32(max(integer_part, -99.0) + 1023)
    power_of_two = np.int64(biased_exponent << 52).view(np.float64)
    return mantissa * power_of_two if x < MAX_EXPONENT else 0.0


@compile_inline
def fill_squared_distances(
    squares: Array, examples: Array, start: int, query: Array, precisions: Array, min_time_gap: int
) -> float:
    """Fill `squares` for the examples from index `start` on, and return the smallest."""
    times = examples[-1, start:]
    query_time = query[-1]
    inputs = examples[0, start:]
    centre = query[0]
    precision = precisions[0]
    for j in range(len(squares)):
        is_excluded = abs(times[j] - query_time) < min_time_gap
        squares[j] = EXCLUDED_SQUARE if is_excluded else precision * (inputs[j] - centre) ** 2
    for input_index in range(1, len(precisions)):
        inputs = examples[input_index, start:]
        centre = query[input_index]
        precision = precisions[input_index]
        for j in range(len(squares)):
            squares[j] += precision * (inputs[j] - centre) ** 2

    # Positive floats are ordered as their bits are, and only a minimum of integers is vectorised.
    bits = squares.view(np.int64)
    min_bits = np.iinfo(np.int64).max
    for j in range(len(bits)):
        min_bits = min(min_bits, bits[j])
    return np.int64(min_bits).view(np.float64)


@compile_inline
def compute_weight(shape: int, square: float, min_square: float) -> tuple[float, float]:
    """Return a weight, and its slope: -2 times its derivative by the squared distance.

    With unbounded support, both are divided by the largest weight, so that not all can underflow.
    """
    if shape == GAUSSIAN:
        weight = compute_negative_exp((square - min_square) / 2)
        return weight, weight
    distance = math.sqrt(square)
    if shape == LAPLACE:
        weight = compute_negative_exp(distance - math.sqrt(min_square))
        return weight, weight / max(distance, 1e-100)
    if min_square >= 1 - TIE_TOLERANCE:  # The support is empty, so the nearest examples are used.
        is_nearest = square - min_square <= TIE_TOLERANCE * min_square
        return (1.0 if is_nearest else 0.0), 0.0
    if shape == EPANECHNIKOV:
        return max(1 - square, 0.0), (2.0 if square < 1 else 0.0)
    clipped_distance = min(distance, 1.0)
    complement = 1 - clipped_distance**3
    return complement**3, 9 * clipped_distance * complement**2


@compile_inline
def compute_weighted_mean(
    shape: int, squares: Array, min_square: float, targets: Array
) -> tuple[float, float, float]:
    """Return the total weight, the weighted mean, and its derivative by a common log bandwidth.

    `squares` is overwritten with the slopes of the weights.
    """
    total_weight = 0.0
    weighted_sum = 0.0
    total_weight_derivative = 0.0
    weighted_sum_derivative = 0.0
    for j in range(len(squares)):
        weight, slope = compute_weight(shape, squares[j], min_square)
        weight_derivative = slope * squares[j]
        squares[j] = slope
        total_weight += weight
        weighted_sum += weight * targets[j]
        total_weight_derivative += weight_derivative
        weighted_sum_derivative += weight_derivative * targets[j]
    mean = weighted_sum / total_weight
    mean_derivative = (weighted_sum_derivative - total_weight_derivative * mean) / total_weight
    return total_weight, mean, mean_derivative


@partial(compile_lazily, fastmath=True)
def evaluate_queries(
    queries: Array,
    examples: Array,
    sort_index: int,
    precisions: Array,
    min_time_gap: int,
    shape: int,
    per_input: bool,
) -> Array:
    """Compare each query's target with the weighted mean of those at least `min_time_gap` away.

    `examples` is sorted by the input `sort_index`. The result has a row for each of `queries`: the
    total weight, the residual, and its derivative by a common log bandwidth or else `per_input`.
    """
    derivative_count = len(precisions) if per_input else 1
    results = np.zeros((len(queries), 2 + derivative_count))
    keys = examples[sort_index]
    buffer = examples[0].copy()
    for query_index, query in enumerate(queries):
        # 1. Bound the distance to the nearest example, by the query's neighbours in sorted order.
        key = query[sort_index]
        middle = np.searchsorted(keys, key)
        start = max(middle - PROBE_COUNT, 0)
        stop = min(middle + PROBE_COUNT, len(keys))
        squares = buffer[: stop - start]
        bound = fill_squared_distances(squares, examples, start, query, precisions, min_time_gap)

        # 2. Find the window of keys outside which every weight is 0, with a margin for rounding.
        if shape == LAPLACE:
            max_distance = math.sqrt(bound) + MAX_EXPONENT
        else:
            max_distance = math.sqrt(bound + 2 * MAX_EXPONENT)
        radius = 1.001 * max_distance / math.sqrt(precisions[sort_index])
        start = min(start, np.searchsorted(keys, key - radius))
        stop = max(stop, np.searchsorted(keys, key + radius, side="right"))

        # 3. Average the targets in that window.
        squares = buffer[: stop - start]
        targets = examples[-2, start:]
        nearest = fill_squared_distances(squares, examples, start, query, precisions, min_time_gap)
        if shape == GAUSSIAN:  # As a constant, so that it is compiled without the other shapes.
            total, mean, derivative = compute_weighted_mean(GAUSSIAN, squares, nearest, targets)
        else:
            total, mean, derivative = compute_weighted_mean(shape, squares, nearest, targets)
        results[query_index, 0] = total
        results[query_index, 1] = query[-2] - mean
        results[query_index, 2] = -derivative

        if per_input:
            slopes = squares
            for input_index in range(len(precisions)):
                inputs = examples[input_index, start:]
                centre = query[input_index]
                derivative = 0.0
                for j in range(len(slopes)):
                    derivative += slopes[j] * (mean - targets[j]) * (inputs[j] - centre) ** 2
                results[query_index, 2 + input_index] = derivative * precisions[input_index] / total
    return results
