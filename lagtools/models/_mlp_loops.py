"""Compiled training of the network. Importing this module imports numba.

Training can magnify a difference in the last bit into another local minimum, so it must give the
same bits on every processor. The weights therefore come from +, -, ×, ÷ and √ alone, which IEEE 754
defines exactly, in the order written: no `fastmath`, no BLAS, no library tanh. Loops are vectorised
only across sums that are independent of each other.

`data` has a row for each input, a row of ones, and the targets. The weights are those into each
hidden unit in turn (its bias last), those out of the units, and the bias of the output, which has
no decay and is always the last of the `free_indices`.
"""

from functools import partial

import numpy as np

from ..core.dataset import Array, Integers
from .jit import compile_lazily

#: The Jacobian of this many examples stays in the processor's cache.
CHUNK_SIZE = 128
#: A pivot below this fraction of its diagonal element is rounding error: its weight is redundant.
MIN_RELATIVE_PIVOT = 1e-13
#: Added to a divisor, or to the argument of a logarithm, that may be 0.
TINY = 1e-100

#: With no noise, the evidence rule would take the decay to zero.
MIN_NOISE_VARIANCE = 1e-6
#: In noise variances. With no signal, the evidence rule would take the decay to infinity.
MAX_RELATIVE_DECAY = 25.0
#: The evidence rule holds only near a minimum, so it is applied once in this many steps.
DECAY_UPDATE_INTERVAL = 3

#: The damping of the first step, for each example, since the Hessian grows with their number.
INITIAL_DAMPING = 1e-4
#: A step that fails is tried again with the damping multiplied by this, up to so many times in all.
DAMPING_GROWTH = 4
MAX_ATTEMPT_COUNT = 12
#: A step that succeeds multiplies the damping by at least this, so that it falls gradually.
MIN_DAMPING_FACTOR = 0.2
#: Training has converged after this many consecutive steps that save less than this fraction.
MAX_STALLED_STEP_COUNT = 3
MIN_RELATIVE_DECREASE = 1e-4


@partial(compile_lazily, forceinline=True)
def compute_tanh(activation: float) -> float:
    """Return tanh a = u / (u + 2), with u = exp(2a) - 1 from a short series and eight doublings."""
    x = min(max(activation, -20.0), 20.0) / 128
    u = x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(8):
        u *= u + 2
    return u / (u + 2)


@compile_lazily
def evaluate_network(weights: Array, data: Array, with_jacobian: bool) -> Array:
    """Return Jᵀ, with the outputs as a last row. Unless `with_jacobian`, only that row is valid."""
    fan_in = len(data) - 1
    example_count = data.shape[1]
    weight_count = len(weights)
    unit_count = weight_count // (fan_in + 1)
    result = np.empty((weight_count + 1, example_count))
    result[weight_count - 1] = 1.0
    result[weight_count] = weights[-1]
    for unit in range(unit_count):
        # A unit's value is also the derivative by its output weight, so that row holds it.
        values = result[unit_count * fan_in + unit]
        output_weight = weights[unit_count * fan_in + unit]
        values[:] = 0.0
        for i in range(fan_in):
            for t in range(example_count):
                values[t] += weights[unit * fan_in + i] * data[i, t]
        for t in range(example_count):
            values[t] = compute_tanh(values[t])
            result[weight_count, t] += output_weight * values[t]
        if with_jacobian:
            for i in range(fan_in):
                for t in range(example_count):
                    slope = output_weight * (1 - values[t] * values[t])
                    result[unit * fan_in + i, t] = slope * data[i, t]
    return result


@compile_lazily
def compute_gram_matrix(weights: Array, data: Array, with_jacobian: bool) -> Array:
    """Return the lower triangle of [J e]ᵀ[J e] or, unless `with_jacobian`, only Σe² in it.

    Rows are padded to a multiple of 4 elements, the length of a vector instruction.
    """
    last = len(weights)
    padded_length = last // 4 * 4 + 4
    gram = np.zeros((last + 1, padded_length))
    z = np.empty((4, padded_length))
    for start in range(0, data.shape[1], CHUNK_SIZE):
        chunk = evaluate_network(weights, data[:, start : start + CHUNK_SIZE].copy(), with_jacobian)
        chunk[last] = data[-1, start : start + CHUNK_SIZE] - chunk[last]
        if not with_jacobian:
            gram[last, last] += compute_dot_product(chunk[last], chunk[last])
            continue
        for t in range(0, chunk.shape[1], 4):  # Each pass over `gram` adds four examples, `z`.
            z[:] = 0.0
            for k in range(min(4, chunk.shape[1] - t)):
                for i in range(last + 1):
                    z[k, i] = chunk[i, t + k]
            for i in range(last + 1):
                a = z[0, i]
                b = z[1, i]
                c = z[2, i]
                d = z[3, i]
                for j in range(i // 4 * 4 + 4):
                    gram[i, j] += (a * z[0, j] + b * z[1, j]) + (c * z[2, j] + d * z[3, j])
    return gram


@compile_lazily
def compute_dot_product(left: Array, right: Array) -> float:
    """Return the sum of products over the length of `left`, from first to last."""
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@compile_lazily
def combine_rows(factors: Array, rows: Array) -> Array:
    """Return the product of the vector `factors` and the matrix `rows`."""
    result = np.zeros(rows.shape[1])
    for i in range(len(rows)):
        for k in range(len(result)):
            result[k] += factors[i] * rows[i, k]
    return result


@compile_lazily
def compute_inverse_root(gram: Array, free_indices: Integers, ridge: float) -> Array:
    """Return a lower triangular R with RᵀR = H⁻¹ for the free weights. The last has no `ridge`."""
    count = len(free_indices)
    upper = np.zeros((count, count))
    for i in range(count):
        for j in range(i + 1):
            upper[j, i] = gram[free_indices[i], free_indices[j]]
        if i < count - 1:
            upper[i, i] += ridge

    # Cholesky elimination, whose row operations turn the identity into R.
    root = np.eye(count)
    for i in range(count):
        pivot_row = upper[i]
        pivot_root_row = root[i]
        min_pivot = MIN_RELATIVE_PIVOT * gram[free_indices[i], free_indices[i]] + TINY
        scale = 1 / np.sqrt(pivot_row[i]) if pivot_row[i] > min_pivot else 0.0
        pivot_row *= scale
        pivot_root_row *= scale
        for j in range(i + 1, count):
            factor = pivot_row[j]
            source = pivot_row[j:]
            target = upper[j, j:]
            root_row = root[j]
            for k in range(len(source)):
                target[k] -= factor * source[k]
            for k in range(i + 1):
                root_row[k] -= factor * pivot_root_row[k]
    return root


@compile_lazily
def compute_cost(weights: Array, gram: Array, decay: float) -> float:
    """Return Σe² + λ‖w‖², where `gram` is that of `weights`."""
    last = len(weights)
    return gram[last, last] + decay * compute_dot_product(weights[:-1], weights)


@compile_lazily
def apply_evidence_rule(
    weights: Array, free_indices: Integers, gram: Array, decay: float, example_count: int
) -> float:
    """Return the next decay: the effective parameters times the noise variance, over ‖w‖²."""
    last = len(weights)
    inverse_trace = np.sum(compute_inverse_root(gram, free_indices, decay)[:, :-1] ** 2)
    effective_parameters = len(free_indices) - 1 - decay * inverse_trace
    degrees_of_freedom = max(example_count - effective_parameters - 1, 1.0)
    noise_variance = max(gram[last, last] / degrees_of_freedom, MIN_NOISE_VARIANCE)
    squared_norm = compute_dot_product(weights[:-1], weights)
    relative_decay = max(effective_parameters, 1.0) / (squared_norm + TINY)
    return noise_variance * min(relative_decay, MAX_RELATIVE_DECAY)


@compile_lazily
def train_weights(
    weights: Array,
    free_indices: Integers,
    data: Array,
    decay: float,
    tune_decay: bool,
    max_step_count: int,
) -> tuple[Array, float, float, float]:
    """Take Levenberg-Marquardt steps on the free weights, with the evidence rule if `tune_decay`.

    Returns the weights, the decay, N log cost, and the Occam term log det(H/λ). The sum of the
    last two is minus twice the log evidence, up to a constant.
    """
    example_count = data.shape[1]
    last = len(weights)
    damping = INITIAL_DAMPING * example_count
    stalled_step_count = 0
    for step_number in range(1, max_step_count + 1):
        gram = compute_gram_matrix(weights, data, True)
        if tune_decay and step_number % DECAY_UPDATE_INTERVAL == 0:
            decay = apply_evidence_rule(weights, free_indices, gram, decay, example_count)
        cost = compute_cost(weights, gram, decay)

        # Jᵀe - Dw, which is minus half the gradient of the cost.
        descent = gram[last][free_indices]
        for i in range(len(free_indices) - 1):
            descent[i] -= decay * weights[free_indices[i]]

        decrease = 0.0
        for _ in range(MAX_ATTEMPT_COUNT):
            root = compute_inverse_root(gram, free_indices, decay + damping)
            step = combine_rows(combine_rows(descent, root.T), root)
            trial = weights.copy()
            trial[free_indices] += step
            trial_error = compute_gram_matrix(trial, data, False)[last, last]
            decrease = cost - trial_error - decay * compute_dot_product(trial[:-1], trial)
            if decrease > 0:
                # The damping falls if the decrease is over half of the predicted one.
                damping_term = damping * compute_dot_product(step[:-1], step)
                predicted_decrease = compute_dot_product(step, descent) + damping_term
                gain = 2 * decrease / predicted_decrease - 1
                damping *= max(MIN_DAMPING_FACTOR, 1 - gain * gain * gain)
                weights = trial
                break
            damping *= DAMPING_GROWTH

        if decrease > MIN_RELATIVE_DECREASE * (cost + example_count * MIN_NOISE_VARIANCE):
            stalled_step_count = 0
        else:
            stalled_step_count += 1
        if stalled_step_count == MAX_STALLED_STEP_COUNT:
            break

    gram = compute_gram_matrix(weights, data, True)
    cost = compute_cost(weights, gram, decay)
    log_cost = example_count * np.log(cost / example_count + MIN_NOISE_VARIANCE)
    inverse_pivots = np.diag(compute_inverse_root(gram, free_indices, decay))[:-1] ** 2
    occam_term = -np.sum(np.log(inverse_pivots * decay + TINY))
    return weights, decay, log_cost, occam_term
