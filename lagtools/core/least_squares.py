"""Penalised least squares, from the normal equations. This is the library's one solver."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .dataset import ERROR_TOLERANCE, Array, Columns, LaggedDataset, Rows, split_into_chunks
from .model import ParametricFit

#: Below this relative size, a Gram matrix has lost half of its 16 digits.
MIN_RELATIVE_PIVOT = 1e-7
#: The smallest value of 1 - leverage. An example that determines its own fit has 0.
MIN_LEVERAGE_COMPLEMENT = 1e-12
#: The number of matrix elements that leaving out windows holds at a time.
MAX_ELEMENT_COUNT = 131_072


class LeastSquaresSolution(NamedTuple):
    """The weights w that minimise the `cost` Σe² + wᵀDw, and H⁻¹ = (XᵀX + D)⁻¹."""

    weights: Array
    inverse_hessian: Array
    cost: float


def solve_normal_equations(
    gram: Array, term_count: float, decay: Array | float = 0.0
) -> LeastSquaresSolution:
    """Solve (XᵀX + D) w = Xᵀy by Cholesky factorisation.

    A column that is a linear combination of earlier ones gets the weight 0, and zeros in H⁻¹.

    Parameters
    ----------
    gram
        The Gram matrix of the columns of X followed by the target y.
    term_count
        How many products were added to give each element, which sets its rounding error.
    decay
        The diagonal of D.

    Examples
    --------
    >>> data = np.array([[1.0, 0.0, 1.0], [1.0, 1.0, 3.0], [1.0, 2.0, 5.0]])  # y = 1 + 2x
    >>> solve_normal_equations(data.T @ data, term_count=3).weights.round(6).tolist()
    [1.0, 2.0]
    """
    # The jitter is as small as the rounding error, and lets collinear columns be factorised.
    jitter = ERROR_TOLERANCE / 4 * np.maximum(gram.diagonal()[:-1], term_count)
    hessian = gram[:-1, :-1].copy()
    hessian.flat[:: len(gram)] += decay + jitter  # the diagonal
    inverse_root = np.linalg.inv(np.linalg.cholesky(hessian))

    # A column is redundant if the jitter makes up much of what is new in it.
    is_independent = np.square(inverse_root) @ jitter < 0.25
    if not is_independent.all():
        independent = np.ix_(is_independent, is_independent)
        inverse_root = np.zeros_like(hessian)
        inverse_root[independent] = np.linalg.inv(np.linalg.cholesky(hessian[independent]))

    projections = inverse_root @ gram[:-1, -1]
    weights = projections @ inverse_root
    cost = gram[-1, -1] - projections @ projections - jitter @ weights**2
    return LeastSquaresSolution(weights, inverse_root.T @ inverse_root, float(cost))


class LeastSquaresFit(ParametricFit):
    """A fit that is linear in its weights, so that its Jacobian is its matrix of features.

    `gram`, `term_count` and `decay` are as in `solve_normal_equations`.
    """

    def __init__(
        self,
        dataset: LaggedDataset,
        columns: Columns,
        rows: Rows,
        gram: Array,
        term_count: float,
        decay: Array,
    ) -> None:
        super().__init__(dataset, columns, rows)
        self.decay = decay
        self.weights, self.inverse_hessian, cost = solve_normal_equations(gram, term_count, decay)
        smallest_pivot = 1 / self.inverse_hessian.max(initial=ERROR_TOLERANCE)
        if min(cost, smallest_pivot) > MIN_RELATIVE_PIVOT * term_count:
            # S follows from the solution, so the base class need not compute it from residuals.
            self.training_error = float(cost - decay @ self.weights**2) / rows.count
        else:
            self._refine_weights()

    def _refine_weights(self) -> None:
        """Recover the digits that an ill-conditioned Gram matrix lost, by iterative refinement."""
        for _ in range(2):
            chunks = self.iterate_jacobian(self.compute_residuals(self.dataset, self.rows))
            correlations = sum(residuals @ jacobian for jacobian, residuals in chunks)
            step = self.inverse_hessian @ (correlations - self.decay * self.weights)
            self.weights = self.weights + step

    def compute_loo_residuals(self) -> Array:
        """Return e / (1 - leverage), which is each example's residual if it is left out."""
        if self.dataset.horizon > 1:
            return self._leave_windows_out(self.dataset.horizon)
        chunks = []
        for jacobian, residuals in self.iterate_jacobian(self.residuals):
            leverages = np.einsum("ij,ji->i", jacobian, self.inverse_hessian @ jacobian.T)
            chunks.append(residuals / np.maximum(1 - leverages, MIN_LEVERAGE_COMPLEMENT))
        return np.concatenate(chunks)

    def _leave_windows_out(self, horizon: int) -> Array:
        """Return e + z (I - ZᵀZ)⁻¹ Zᵀe for each example, which leaves out its whole window.

        Z holds the rows of JR that are less than a horizon from the example, and z is its own.
        """
        times = self.rows.times
        features = self.compute_jacobian(times) @ self.factorise_inverse_hessian()
        time_windows = _view_windows(times, horizon)
        feature_windows = _view_windows(features, horizon)
        residual_windows = _view_windows(self.residuals, horizon)
        identity = (1 + MIN_LEVERAGE_COMPLEMENT) * np.eye(len(self.weights))
        chunk_size = 1 + MAX_ELEMENT_COUNT // (len(identity) * horizon + identity.size + 1)
        residuals = self.residuals.copy()
        for chunk in split_into_chunks(np.arange(len(times)), chunk_size):
            is_left_out = abs(time_windows[chunk] - times[chunk, None]) < horizon
            z = np.where(is_left_out[:, None], feature_windows[chunk], 0.0)
            changes = np.linalg.solve(identity - z @ z.mT, z @ residual_windows[chunk, :, None])
            residuals[chunk] += np.vecdot(features[chunk], changes[..., 0])
        return residuals


def _view_windows(values: np.ndarray, horizon: int) -> np.ndarray:
    """Return each row's neighbours within `horizon` - 1 rows, along a new last axis."""
    padding = [(horizon - 1, horizon - 1)] + [(0, 0)] * (values.ndim - 1)
    return sliding_window_view(np.pad(values, padding), 2 * horizon - 1, axis=0)
