"""Ways to rank the candidates of a stepwise search, by about how far each would lower N log Ĝ.

Each takes the current evaluation, its rows without the warm-up times of the segments, and the
candidate columns. A candidate is missing on some of those rows only if the data has gaps.
"""

from collections.abc import Callable
from typing import cast

import numpy as np

from ..core.dataset import ERROR_TOLERANCE, Array, Columns, Integers, Rows
from ..core.evaluation import SubsetEvaluation
from ..core.least_squares import solve_normal_equations
from ..core.linear import Linear, LinearFit
from ..core.selector import add_column, has_enough_rows
from ..models.gram import GramDataset
from .lagrange_multiplier import LagrangeMultiplierTest

GainEstimator = Callable[[SubsetEvaluation, Rows, Integers], Array]


def evaluate_on_common_rows(
    current: SubsetEvaluation, columns: Columns, warm_start: SubsetEvaluation
) -> tuple[SubsetEvaluation, SubsetEvaluation] | None:
    """Evaluate the `current` set and `columns` on the rows that both have, if there are enough."""
    context = current.context
    rows = context.dataset.find_rows(columns, within=current.rows)
    if not has_enough_rows(rows, columns):
        return None
    before = context.evaluate(current.columns, rows, current)
    return before, context.evaluate(columns, rows, warm_start)


def compute_refit_gains(current: SubsetEvaluation, rows: Rows, candidates: Integers) -> Array:
    """Train the model with each candidate in turn. This suits every model."""
    tolerance = current.dataset.error_tolerance
    gains = []
    for column in current.context.track_progress(candidates.tolist(), "Ranking lags"):
        pair = evaluate_on_common_rows(current, add_column(current.columns, column), current)
        if pair is None:
            gains.append(-np.inf)
            continue
        before, after = pair
        error_ratio = max(before.error, tolerance) / max(after.error, tolerance)
        gains.append(after.rows.count * np.log(error_ratio))
    return np.array(gains)


def compute_linear_gains(current: SubsetEvaluation, rows: Rows, candidates: Integers) -> Array:
    """Return the decrease in N log RSS from each candidate, which is exact if there are no gaps."""
    dataset = cast(GramDataset, current.dataset)
    fit = cast(LinearFit, current.fitted)
    candidate_decay = cast(Linear, current.context.model).decay
    count = len(candidates)

    columns = np.array((*fit.feature_columns, dataset.target_column))
    products, squares = dataset.compute_cross_products(
        columns, np.append(candidates, columns), rows
    )
    solution = solve_normal_equations(products[:, count:], dataset.time_count, fit.decay)

    # What the current features leave of each candidate's square, and of its product with y.
    feature_products = products[:-1, :count]
    explained_squares = np.vecdot(feature_products.T @ solution.inverse_hessian, feature_products.T)
    squared_norms = squares[:count] + candidate_decay - explained_squares
    target_products = products[-1, :count] - solution.weights @ feature_products

    tolerance = ERROR_TOLERANCE * dataset.time_count
    cost = max(solution.cost, tolerance)
    decreases = target_products**2 / np.where(squared_norms > tolerance, squared_norms, np.inf)
    return rows.count * np.log(cost / np.maximum(cost - decreases, tolerance))


def compute_residual_gains(
    current: SubsetEvaluation, rows: Rows, candidates: Integers, *, include_high_order: bool = True
) -> Array:
    """Test the training residuals for dependence on each candidate, with no new fit."""
    test = LagrangeMultiplierTest(current.fitted, current.fitted.residuals)
    return test.compute_gains(candidates, include_high_order=include_high_order)


def compute_loo_gains(current: SubsetEvaluation, rows: Rows, candidates: Integers) -> Array:
    """Test the leave-one-out residuals, for a model whose training residuals are far too small."""
    test = LagrangeMultiplierTest(current.fitted, current.fitted.compute_loo_residuals())
    return test.compute_gains(candidates)
