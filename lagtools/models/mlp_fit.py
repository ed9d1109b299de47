"""A trained network: its predictions, its curvature, and the cost of removing its weights."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Columns, Integers, LaggedDataset, Rows
from ..core.model import ParametricFit

#: Training data is rounded to this many steps in a standard deviation. The rounding error has a
#: variance of 1 / (12 · 4096²), which is 5e-9 of the data's.
GRID_RESOLUTION = 4096


class Network(NamedTuple):
    """The state of training.

    Attributes
    ----------
    weights
        Those into each hidden unit in turn (its bias last), those out of the units, and the bias
        of the output.
    free_indices
        The indices of the weights that have not been pruned.
    decay
        The weight decay of all but the output's bias.
    cost
        Of two networks that were trained on the same data, the one with the lower cost is better.
    """

    weights: Array
    free_indices: Integers
    decay: float
    cost: float = np.inf


def round_to_grid(values: Array) -> Array:
    """Round `values` to multiples of 1 / `GRID_RESOLUTION`.

    The units, or the processor that took a logarithm, alter the last bits of standardised values,
    and training could magnify that into another local minimum.
    """
    return np.rint(values * GRID_RESOLUTION) / GRID_RESOLUTION


def build_training_matrix(dataset: LaggedDataset, columns: Columns, times: Integers) -> Array:
    """Return what training reads, rounded: a row for each input, a row of ones, and the targets."""
    all_columns = (*columns, dataset.constant_column, dataset.target_column)
    return round_to_grid(np.ascontiguousarray(dataset.build_lag_matrix(all_columns, times).T))


class MLPFit(ParametricFit):
    """A trained `network`. `hidden_weights` has a row for each unit: its inputs, then its bias."""

    def __init__(
        self, dataset: LaggedDataset, columns: Columns, rows: Rows, network: Network
    ) -> None:
        super().__init__(dataset, columns, rows)
        self.network = network
        self.weights = network.weights
        self.free_indices = network.free_indices
        self.unit_count = len(self.weights) // (len(columns) + 2)
        self.hidden_weights = self.weights[: -self.unit_count - 1].reshape(self.unit_count, -1)
        self.decay = np.append(np.full(len(self.weights) - 1, network.decay), 0.0)

    @cached_property
    def inverse_hessian(self) -> Array:  # type: ignore[override]
        """H⁻¹. Pruning resumes training from a step that uses it, so it avoids BLAS too."""
        from ._mlp_loops import combine_rows, compute_gram_matrix, compute_inverse_root

        data = build_training_matrix(self.dataset, self.columns, self.rows.times)
        gram = compute_gram_matrix(self.weights, data, True)
        root = np.zeros((len(self.weights), len(self.weights)))
        free_block = np.ix_(self.free_indices, self.free_indices)
        root[free_block] = compute_inverse_root(gram, self.free_indices, self.network.decay)
        return np.array([combine_rows(column, root) for column in root.T])

    def predict(self, inputs: Array) -> Array:
        return self._evaluate_network(inputs, with_jacobian=False)[-1].copy()

    def compute_jacobian(self, times: Integers) -> Array:
        inputs = self.dataset.build_lag_matrix(self.columns, times)
        return self._evaluate_network(inputs, with_jacobian=True)[:-1].T

    def _evaluate_network(self, inputs: Array, *, with_jacobian: bool) -> Array:
        from ._mlp_loops import evaluate_network

        data = np.ones((len(self.columns) + 2, len(inputs)))
        data[:-2] = inputs.T
        return evaluate_network(self.weights, data, with_jacobian)

    def get_parameters(self) -> dict[str, float]:
        """Return the weights that have not been pruned, for standardised data, by connection."""
        units = [f"unit {number}" for number in range(1, self.unit_count + 1)]
        inputs = [*map(self.dataset.get_label, self.columns), "bias"]
        names = [f"{source} → {unit}" for unit in units for source in inputs]
        names += [f"{source} → output" for source in (*units, "bias")]
        return {names[index]: self.weights[index] for index in self.free_indices}

    def transfer_network(self, columns: Columns) -> Network:
        """Return the same network on other `columns`, with zero weights from the new ones."""
        hidden_weights = np.zeros((self.unit_count, len(columns) + 1))
        hidden_weights[:, -1] = self.hidden_weights[:, -1]
        for index, column in enumerate(columns):
            if column in self.columns:
                hidden_weights[:, index] = self.hidden_weights[:, self.columns.index(column)]
        weights = np.append(hidden_weights, self.weights[self.hidden_weights.size :])
        return Network(weights, np.arange(len(weights)), self.network.decay)

    def find_input_weights(self, input_index: int) -> Integers:
        """Return the indices of the weights that leave one input and have not been pruned."""
        indices = np.arange(input_index, self.hidden_weights.size, len(self.columns) + 1)
        return np.intersect1d(indices, self.free_indices)

    def compute_obs_update(self, removed_indices: Integers) -> tuple[Array, float]:
        """Return Optimal Brain Surgeon's step δ that zeroes some weights, and its rise in Σe²."""
        from ._mlp_loops import combine_rows, compute_dot_product, compute_inverse_root

        block = self.inverse_hessian[np.ix_(removed_indices, removed_indices)]
        root = compute_inverse_root(block, np.arange(len(removed_indices)), 0.0)
        whitened_weights = combine_rows(self.weights[removed_indices], root.T)
        multipliers = combine_rows(whitened_weights, root)
        step = -combine_rows(multipliers, self.inverse_hessian[removed_indices])

        # Σe² is the cost minus the penalty wᵀDw, and the cost rises by δᵀHδ.
        cost_increase = compute_dot_product(whitened_weights, whitened_weights)
        penalty_increase = compute_dot_product(2 * self.weights + step, self.decay * step)
        return step, cost_increase - penalty_increase

    def compute_removal_costs(self) -> Array:
        """Return the saliency of each input: that of all its weights together."""
        groups = map(self.find_input_weights, range(len(self.columns)))
        return np.array([self.compute_obs_update(indices)[1] for indices in groups])
