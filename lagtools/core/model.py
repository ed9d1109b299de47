"""What a model must supply. All inputs, targets and errors are in standardised units."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import numpy as np

from .dataset import Array, Columns, Integers, LaggedDataset, Rows, split_into_chunks


class Model(ABC):
    """The settings of a model. `fit` trains it, and returns a `FittedModel`."""

    #: The names of the model-specific estimators that it supports, the default first.
    estimators: ClassVar[tuple[str, ...]] = ()
    #: Whether `fit` accepts no columns. If not, the mean takes its place for the empty set.
    accepts_empty_set: ClassVar[bool] = False

    @abstractmethod
    def fit(
        self,
        dataset: LaggedDataset,
        columns: Columns,
        rows: Rows,
        warm_start: "FittedModel | None" = None,
        random_state: int = 0,
    ) -> "FittedModel":
        """Train on some `columns` and `rows`. Iterative training may begin at `warm_start`."""

    def check_dataset(self, dataset: LaggedDataset) -> None:  # noqa: B027
        """Raise `ValueError`, before any training, if `dataset` exceeds the model's limits."""


class FittedModel(ABC):
    """A model that was trained on some `columns` and `rows` of a `dataset`."""

    #: Whether predictions can be trusted outside the range of the training data.
    extrapolates: ClassVar[bool] = False

    def __init__(self, dataset: LaggedDataset, columns: Columns, rows: Rows) -> None:
        self.dataset = dataset
        self.columns = columns
        self.rows = rows

    @abstractmethod
    def predict(self, inputs: Array) -> Array:
        """Return one prediction for each row of a lag matrix."""

    @abstractmethod
    def get_parameters(self) -> dict[str, float]:
        """Return the trained parameters by name, for display."""

    def compute_residuals(self, dataset: LaggedDataset, rows: Rows) -> Array:
        """Return the targets minus the predictions, on any dataset that has the same terms."""
        predictions = [
            self.predict(dataset.build_lag_matrix(self.columns, times))
            for times in split_into_chunks(rows.times)
        ]
        return dataset.values[0, rows.times] - np.concatenate(predictions)

    @cached_property
    def residuals(self) -> Array:
        """The residuals on the training rows, e."""
        return self.compute_residuals(self.dataset, self.rows)

    @cached_property
    def training_error(self) -> float:
        """The mean squared residual, S."""
        return float(np.mean(self.residuals**2))

    @property
    def parameter_count(self) -> int:
        """The number of parameters, P, in an F-test: by default, one for each lag."""
        return len(self.columns)

    @property
    def effective_parameters(self) -> float:
        """The effective number of parameters, or NaN if it is unknown."""
        return float("nan")

    def compute_loo_residuals(self) -> Array:
        """Return each example's residual if it is left out, with all less than a horizon away."""
        raise NotImplementedError

    def compute_removal_costs(self) -> Array | None:
        """Return about how much removing each column would raise Σe², or None if unknown."""
        return None


class ParametricFit(FittedModel):
    """A fit whose weights w minimise Σe² + wᵀDw, where D is a diagonal weight decay.

    With J the Jacobian of the predictions, A = JᵀJ, and the Hessian of the cost is H = A + D.

    Attributes
    ----------
    weights, decay
        w, and the diagonal of D.
    inverse_hessian
        H⁻¹, with a zero row and column for each weight that is pruned or redundant.
    """

    weights: Array
    decay: Array
    inverse_hessian: Array

    @abstractmethod
    def compute_jacobian(self, times: Integers) -> Array:
        """Return the derivative of each prediction (row) by each weight (column)."""

    @property
    def parameter_count(self) -> int:
        """The number of weights that are neither pruned nor redundant, P."""
        return int(np.count_nonzero(self.inverse_hessian.diagonal()))

    @property
    def effective_parameters(self) -> float:
        """tr(AH⁻¹) = P - tr(DH⁻¹). With no weight decay, that is P."""
        return self.parameter_count - float(self.decay @ self.inverse_hessian.diagonal())

    def iterate_jacobian(self, residuals: Array) -> Iterator[tuple[Array, Array]]:
        """Yield J and the matching `residuals` for each chunk of the training rows."""
        time_chunks = split_into_chunks(self.rows.times)
        for times, chunk in zip(time_chunks, split_into_chunks(residuals), strict=True):
            yield self.compute_jacobian(times), chunk

    def factorise_inverse_hessian(self) -> Array:
        """Return a matrix R with RRᵀ = H⁻¹."""
        eigenvalues, eigenvectors = np.linalg.eigh(self.inverse_hessian)
        return eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))
