"""The polynomial model: least squares on products of lags."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import ClassVar

import numpy as np

from ..core.checks import check_integer, check_range
from ..core.dataset import Array, Columns, Integers, LaggedDataset, Rows, split_into_chunks
from ..core.least_squares import LeastSquaresFit
from ..core.model import FittedModel, Model

#: The Gram matrix of this many monomials takes 200 MB.
MAX_MONOMIAL_COUNT = 5_000

#: The sorted indices of the inputs that are multiplied: (0, 0, 2) is x₀²x₂, and () is 1.
Monomial = tuple[int, ...]


@dataclass(frozen=True)
class Polynomial(Model):
    r"""Every product of up to `degree` lags, fitted by least squares.

    .. math:: f(\mathbf{x}) = w_0 + \sum_i w_i x_i + \sum_{i \le j} w_{ij} x_i x_j + \dots

    Parameters
    ----------
    degree
        The largest number of factors in a product. At most 5,000 products are fitted.
    decay
        The weight decay, as in `Linear`: it acts on the products of standardised lags. A fit's
        `parameters` are in the units of the data.

    Examples
    --------
    >>> import lagtools as lt
    >>> lt.select_lags(lt.datasets.henon(500), 10, model=lt.Polynomial(degree=2)).lags
    (1, 2)
    """

    degree: int = 2
    decay: float = 0.0

    estimators: ClassVar[tuple[str, ...]] = ("fpe", "fper", "nic", "loo")

    def __post_init__(self) -> None:
        check_integer(self.degree, "degree")
        check_range(self.decay, "decay", 0, np.inf, closed=True)

    def fit(
        self,
        dataset: LaggedDataset,
        columns: Columns,
        rows: Rows,
        warm_start: FittedModel | None = None,
        random_state: int = 0,
    ) -> "PolynomialFit":
        """Solve for the weights. That is exact, so it needs no warm start and no seed."""
        monomial_count = math.comb(len(columns) + self.degree, self.degree)
        if monomial_count > MAX_MONOMIAL_COUNT:
            raise ValueError(
                f"{len(columns)} lags make {monomial_count:,} products of degree {self.degree}, "
                f"and the limit is {MAX_MONOMIAL_COUNT:,}. Use fewer lags, a lower degree, or "
                "model='mlp'."
            )
        return PolynomialFit(self, dataset, columns, rows)


class PolynomialFit(LeastSquaresFit):
    """The weight of each of the `monomials`, in order of degree, from the constant up."""

    def __init__(
        self, model: Polynomial, dataset: LaggedDataset, columns: Columns, rows: Rows
    ) -> None:
        self.monomials = [
            monomial
            for degree in range(model.degree + 1)
            for monomial in combinations_with_replacement(range(len(columns)), degree)
        ]
        decay = np.full(len(self.monomials), float(model.decay))
        decay[0] = 0.0  # The intercept is not penalised.

        target_monomial = (len(columns),)
        gram = np.zeros((len(self.monomials) + 1, len(self.monomials) + 1))
        for times in split_into_chunks(rows.times):
            examples = dataset.build_lag_matrix((*columns, dataset.target_column), times)
            features = evaluate_monomials(examples, [*self.monomials, target_monomial])
            gram += features.T @ features
        super().__init__(dataset, columns, rows, gram, rows.count, decay)

    def predict(self, inputs: Array) -> Array:
        return evaluate_monomials(inputs, self.monomials) @ self.weights

    def compute_jacobian(self, times: Integers) -> Array:
        inputs = self.dataset.build_lag_matrix(self.columns, times)
        return evaluate_monomials(inputs, self.monomials)

    def get_parameters(self) -> dict[str, float]:
        """Return the coefficient of each monomial, in the units of the data."""
        dataset = self.dataset
        variable_indices = dataset.column_variables[list(self.columns)]
        means = dataset.means[variable_indices]
        scales = dataset.scales[variable_indices]

        coefficients = dict.fromkeys(self.monomials, 0.0)
        coefficients[()] = dataset.means[0]
        for monomial, weight in zip(self.monomials, self.weights * dataset.scales[0], strict=True):
            for term, coefficient in expand_monomial(monomial, means, scales).items():
                coefficients[term] += weight * coefficient
        return {self._get_label(monomial): value for monomial, value in coefficients.items()}

    def _get_label(self, monomial: Monomial) -> str:
        labels = [self.dataset.get_label(self.columns[index]) for index in monomial]
        return " ".join(labels) or "intercept"


def evaluate_monomials(inputs: Array, monomials: list[Monomial]) -> Array:
    """Return a matrix with a row for each row of `inputs`, and a column for each monomial."""
    features = np.ones((len(monomials), len(inputs)))
    for feature, monomial in zip(features, monomials, strict=True):
        for index in monomial:
            feature *= inputs[:, index]
    return features.T


def expand_monomial(monomial: Monomial, means: Array, scales: Array) -> dict[Monomial, float]:
    """Return a product of factors (x - mean) / scale as coefficients of monomials in x."""
    expansion: dict[Monomial, float] = {(): 1.0}
    for index in monomial:
        product: dict[Monomial, float] = defaultdict(float)
        for term, coefficient in expansion.items():
            product[*term, index] += coefficient / scales[index]
            product[term] -= coefficient * means[index] / scales[index]
        expansion = product
    return expansion
