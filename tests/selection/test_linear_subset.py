"""The linear subset search, against loops that refit every subset."""

import numpy as np
import pytest

from lagtools.preprocessing.shifts import find_level_shifts
from lagtools.selection.linear_subset import choose_aic_order, eliminate_backward, select_predictors
from tests.oracles import add_constant, compute_least_squares_errors

ROW_COUNT = 80
PENALTY = 5.0


def simulate_regression(seed):
    rng = np.random.default_rng(seed)
    inputs = rng.standard_normal((ROW_COUNT, 8)) + rng.standard_normal((ROW_COUNT, 1))
    weights = rng.normal(0, 0.4, 8) * (rng.random(8) < 0.6)
    return inputs, inputs @ weights + rng.standard_normal(ROW_COUNT)


def compute_cost(inputs, targets, columns, penalty=PENALTY):
    errors = compute_least_squares_errors(inputs[:, columns], targets)
    return len(targets) * np.log(errors @ errors) + penalty * len(columns)


def select_by_refitting(inputs, targets, max_count, required=()):
    selected = list(required)
    for _ in range(max_count):
        options = [[*selected, column] for column in range(inputs.shape[1])]
        selected = min(
            [selected, *options], key=lambda option: compute_cost(inputs, targets, option)
        )
    return selected[len(required) :]


def build_gram(inputs, targets):
    data = np.column_stack([add_constant(inputs), targets])
    return data.T @ data


@pytest.mark.parametrize("seed", range(10))
def test_forward_selection_equals_refitting(seed):
    inputs, targets = simulate_regression(seed)
    selected = select_predictors(np.vstack([targets, inputs.T]), PENALTY, max_count=8)
    assert [index - 1 for index in selected] == select_by_refitting(inputs, targets, 8)


@pytest.mark.parametrize("seed", range(10))
def test_backward_elimination_equals_refitting(seed):
    inputs, targets = simulate_regression(seed)
    expected = list(range(8))
    for _ in range(8):
        options = [[other for other in expected if other != column] for column in expected]
        expected = min([expected, *options], key=lambda each: compute_cost(inputs, targets, each))

    remaining, cost = eliminate_backward(
        build_gram(inputs, targets), row_count=ROW_COUNT, term_count=ROW_COUNT, penalty=PENALTY
    )
    assert (remaining - 1).tolist() == expected
    assert cost == pytest.approx(compute_cost(inputs, targets, expected))


@pytest.mark.parametrize("seed", range(10))
def test_aic_order_equals_refitting(seed):
    inputs, targets = simulate_regression(seed)
    costs = [compute_cost(inputs, targets, list(range(order)), penalty=2) for order in range(9)]
    order = choose_aic_order(build_gram(inputs, targets), row_count=ROW_COUNT, term_count=ROW_COUNT)
    assert order - 1 == np.argmin(costs)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("has_trend", [False, True])
def test_level_shifts_equal_forward_selection_among_steps(seed, has_trend):
    times = np.arange(ROW_COUNT, dtype=float)
    noise = np.random.default_rng(seed).standard_normal(ROW_COUNT)
    values = 0.05 * noise + (times >= 25) - 2 * (times >= 55)
    # Column 0 is the trend, or else repeats the constant. Column k steps up at index k.
    inputs = (times[:, None] >= times).astype(float)
    inputs[:, 0] = times if has_trend else 0
    expected = select_by_refitting(inputs, values, max_count=2, required=[0])
    assert find_level_shifts(values, PENALTY, times if has_trend else None)[:2] == expected
