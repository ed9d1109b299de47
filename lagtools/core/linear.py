"""The linear model."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from .checks import check_range
from .dataset import Array, Columns, Integers, LaggedDataset, Rows
from .least_squares import LeastSquaresFit
from .model import FittedModel, Model


@dataclass(frozen=True)
class Linear(Model):
    r"""A weighted sum of the lags, fitted by least squares.

    .. math:: f(\mathbf{x}_t) = w_0 + \sum_{d \in \mathcal{L}} w_d \, y_{t-d}

    Parameters
    ----------
    intercept
        True fits :math:`w_0`. ``"mean"`` subtracts the training mean instead, and counts only the
        lags as parameters. Use it to reproduce the papers; the default is ordinary least squares.
    decay
        The weight decay :math:`\lambda`. The cost is :math:`\sum e_t^2 + \lambda \sum w_d^2` on
        standardised data, so it means the same in any units. The intercept is not penalised.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5}, 200)
    >>> lt.fit_lags(y, [1, 2], model=lt.Linear(intercept="mean")).effective_parameters
    2.0
    >>> shrunk = lt.Linear("mean", decay=100)
    >>> lt.fit_lags(y, [1, 2], model=shrunk).effective_parameters < 1.5
    True
    """

    intercept: Literal[True, "mean"] = True
    decay: float = 0.0

    estimators: ClassVar[tuple[str, ...]] = ("fpe", "fper", "nic", "loo")
    accepts_empty_set: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.intercept not in (True, "mean"):
            raise ValueError(f"intercept is {self.intercept!r}; use True or 'mean'.")
        check_range(self.decay, "decay", 0, np.inf, closed=True)

    def fit(
        self,
        dataset: LaggedDataset,
        columns: Columns,
        rows: Rows,
        warm_start: FittedModel | None = None,
        random_state: int = 0,
    ) -> "LinearFit":
        """Solve for the weights. That is exact, so it needs no warm start and no seed."""
        return LinearFit(self, dataset, columns, rows)


class LinearFit(LeastSquaresFit):
    """The weight of each column in order, and then the intercept if the model has one."""

    extrapolates = True

    def __init__(self, model: Linear, dataset: LaggedDataset, columns: Columns, rows: Rows) -> None:
        # A dataset is already centred, so "mean" needs no column.
        constant = () if model.intercept == "mean" else (dataset.constant_column,)
        self.feature_columns = (*columns, *constant)
        decay = np.zeros(len(self.feature_columns))
        decay[: len(columns)] = model.decay
        gram = dataset.compute_gram_matrix((*self.feature_columns, dataset.target_column), rows)
        super().__init__(dataset, columns, rows, gram, dataset.time_count, decay)

    @property
    def slopes(self) -> Array:
        """The weights of the lags."""
        return self.weights[: len(self.columns)]

    @property
    def intercept(self) -> float:
        """The weight of the constant, or 0 if there is none."""
        return float(self.weights[len(self.columns) :].sum())

    def predict(self, inputs: Array) -> Array:
        return inputs @ self.slopes + self.intercept

    def compute_jacobian(self, times: Integers) -> Array:
        return self.dataset.build_lag_matrix(self.feature_columns, times)

    def compute_removal_costs(self) -> Array:
        """Return w² / diag(H⁻¹), which is the exact rise in the cost from removing each lag."""
        variances = self.inverse_hessian.diagonal()[: len(self.columns)]
        return self.slopes**2 / np.where(variances > 0, variances, np.inf)

    def get_parameters(self) -> dict[str, float]:
        """Return the intercept and the coefficients, in the units of the data."""
        dataset = self.dataset
        variable_indices = dataset.column_variables[list(self.columns)]
        slopes = self.slopes * dataset.scales[0] / dataset.scales[variable_indices]
        mean = dataset.means[0] + dataset.scales[0] * self.intercept
        intercept = mean - slopes @ dataset.means[variable_indices]
        labels = map(dataset.get_label, self.columns)
        return {"intercept": intercept, **dict(zip(labels, slopes, strict=True))}
