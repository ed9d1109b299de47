"""An adapter for any scikit-learn regressor."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.dataset import Array, Columns, LaggedDataset, Rows
from ..core.model import FittedModel, Model

#: An unstandardised value below this fraction of its mean is the rounding error of a zero.
ZERO_TOLERANCE = 1e-14


@dataclass(frozen=True, repr=False)
class RegressorAdapter(Model):
    """Clones of a scikit-learn regressor, trained on lags and targets in the data's units."""

    regressor: Any

    def __repr__(self) -> str:
        return repr(self.regressor)

    def fit(
        self,
        dataset: LaggedDataset,
        columns: Columns,
        rows: Rows,
        warm_start: FittedModel | None = None,
        random_state: int = 0,
    ) -> "RegressorFit":
        """Train a clone. Each of its own seeds that is None is set to `random_state`."""
        from sklearn.base import clone

        seeds = {
            name: random_state
            for name, value in self.regressor.get_params().items()
            if name.endswith("random_state") and value is None
        }
        regressor = clone(self.regressor).set_params(**seeds)
        inputs = unstandardise(dataset.build_lag_matrix(columns, rows.times), dataset, columns)
        targets = unstandardise(dataset.values[0, rows.times], dataset, (dataset.target_column,))
        regressor.fit(inputs, targets)
        return RegressorFit(dataset, columns, rows, regressor)


class RegressorFit(FittedModel):
    """A trained `regressor`, whose number of parameters is unknown."""

    def __init__(
        self, dataset: LaggedDataset, columns: Columns, rows: Rows, regressor: Any
    ) -> None:
        super().__init__(dataset, columns, rows)
        self.regressor = regressor

    def predict(self, inputs: Array) -> Array:
        predictions = self.regressor.predict(unstandardise(inputs, self.dataset, self.columns))
        predictions = np.ravel(predictions).astype(float)
        return (predictions - self.dataset.means[0]) / self.dataset.scales[0]

    def get_parameters(self) -> dict[str, float]:
        return {}


def unstandardise(values: Array, dataset: LaggedDataset, columns: Columns) -> Array:
    """Return the standardised `values` of some `columns` in the units of the data."""
    variable_indices = dataset.column_variables[list(columns)]
    means = dataset.means[variable_indices]
    values = means + dataset.scales[variable_indices] * values
    # A regressor for counts rejects a zero that rounding has made negative.
    return np.where(abs(values) <= ZERO_TOLERANCE * abs(means), 0.0, values)
