"""The library's one linear subset search: greedy steps that minimise N log RSS plus penalties.

Adding a column and removing one are the same operation, a step of Gaussian elimination. Adding
pivots on XᵀX and Xᵀy, and removing pivots on (XᵀX)⁻¹ and the weights. So each step updates the
effect of every other column with no new regression.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..core.dataset import ERROR_TOLERANCE, Array, Integers
from ..core.least_squares import solve_normal_equations

#: A sum of squares below this fraction of the number of standardised terms is rounding error.
SUM_TOLERANCE = 10 * ERROR_TOLERANCE


class GreedyElimination:
    """Gaussian elimination on a symmetric matrix M and a vector v, in any order of pivots.

    A pivot on index j changes the residual sum of squares by v[j]² / M[j, j]. Only the diagonal and
    the pivots' rows are needed, so M is given by `get_row` and is never formed.

    Parameters
    ----------
    get_row, diagonal, vector
        A row of M by its index, the diagonal of M, and v.
    max_pivot_count
        The most pivots that will be taken.
    """

    def __init__(
        self, get_row: Callable[[int], Array], diagonal: Array, vector: Array, max_pivot_count: int
    ) -> None:
        self.get_row = get_row
        self.diagonal = diagonal
        self.vector = vector
        self.pivot_indices: list[int] = []
        self._rows = np.empty((max_pivot_count, len(vector)))
        self._pivots = np.empty(max_pivot_count)

    def pivot(self, index: int) -> float:
        """Eliminate `index`, and return the size of the change in the residual sum of squares."""
        count = len(self.pivot_indices)
        multipliers = self._rows[:count, index] / self._pivots[:count]
        row = self.get_row(index) - multipliers @ self._rows[:count]
        self._rows[count] = row
        self._pivots[count] = row[index]
        self.pivot_indices.append(index)

        element = self.vector[index]
        ratios = row / row[index]
        self.vector = self.vector - ratios * element
        self.diagonal = self.diagonal - ratios * row
        return abs(element * element / row[index])


def select_forward(
    elimination: GreedyElimination,
    sum_of_squares: float,
    *,
    row_count: int,
    penalty: float,
    max_count: int,
    min_squared_norm: float,
    required: Sequence[int] = (),
) -> list[int]:
    """Add the best column for as long as it lowers N log RSS by more than `penalty`.

    Parameters
    ----------
    elimination, sum_of_squares
        An elimination on XᵀX and Xᵀy, and yᵀy, for centred and standardised data.
    max_count
        The most columns to add.
    min_squared_norm
        A column is skipped if less than this remains of it, given the columns in the model.
    required
        Columns that are in the model from the start. They are not returned.
    """
    for index in required:
        sum_of_squares -= elimination.pivot(index)
    min_fraction = -math.expm1(-penalty / row_count)
    for _ in range(max_count):
        is_eligible = elimination.diagonal > min_squared_norm
        decreases = elimination.vector**2 / np.where(is_eligible, elimination.diagonal, np.inf)
        best = int(decreases.argmax())
        is_exact_fit = sum_of_squares <= SUM_TOLERANCE * row_count
        if is_exact_fit or decreases[best] <= min_fraction * sum_of_squares:
            break
        sum_of_squares -= elimination.pivot(best)
    return elimination.pivot_indices[len(required) :]


def select_predictors(data: Array, penalty: float, max_count: int) -> list[int]:
    """Return the rows of `data` that forward selection picks to predict row 0, with a constant."""
    row_count = data.shape[1]
    centred = data - data.sum(axis=1, keepdims=True) / row_count
    target = centred[0]
    predictors = centred[1:]
    elimination = GreedyElimination(
        lambda index: predictors @ predictors[index],
        np.vecdot(predictors, predictors),
        predictors @ target,
        max_count,
    )
    selected = select_forward(
        elimination,
        target @ target,
        row_count=row_count,
        penalty=penalty,
        max_count=max_count,
        min_squared_norm=SUM_TOLERANCE * row_count,
    )
    return [index + 1 for index in selected]


def eliminate_backward(
    gram: Array, *, row_count: int, term_count: float, penalty: float
) -> tuple[Integers, float]:
    """Remove the weakest column for as long as that raises N log RSS by less than `penalty`.

    `gram` and `term_count` are as in `solve_normal_equations`. Column 0 is the constant, which is
    never removed or returned.

    Returns
    -------
    tuple
        The indices of the remaining columns, and N log RSS plus their penalties.
    """
    weights, inverse, sum_of_squares = solve_normal_equations(gram, term_count)
    sum_of_squares = max(sum_of_squares, SUM_TOLERANCE * term_count)
    elimination = GreedyElimination(inverse.__getitem__, inverse.diagonal(), weights, len(weights))
    is_removable = inverse.diagonal() > 0  # The solver has already removed collinear columns.
    is_removable[0] = False
    min_fraction = math.expm1(penalty / row_count)
    indices = is_removable.nonzero()[0]
    while indices.size:
        increases = elimination.vector.take(indices) ** 2 / abs(elimination.diagonal.take(indices))
        weakest = increases.argmin()
        if increases[weakest] >= min_fraction * sum_of_squares:
            break
        sum_of_squares += elimination.pivot(indices[weakest])
        indices = indices[indices != indices[weakest]]
    return indices, row_count * math.log(sum_of_squares) + penalty * len(indices)


def choose_aic_order(gram: Array, *, row_count: int, term_count: float) -> int:
    """Return how many of the first columns AIC takes, the constant in column 0 included.

    The last row of the Cholesky factor holds the decrease in RSS from each column in turn.
    """
    # The jitter must exceed the rounding error of hundreds of collinear columns.
    jitter = 1e3 * ERROR_TOLERANCE * term_count
    decreases = np.linalg.cholesky(gram + jitter * np.eye(len(gram)))[-1, 1:] ** 2
    sums_of_squares = np.cumsum(decreases[::-1])[::-1] + 1e3 * jitter
    aic = row_count * np.log(sums_of_squares) + 2 * np.arange(len(sums_of_squares))
    return int(np.argmin(aic)) + 1
