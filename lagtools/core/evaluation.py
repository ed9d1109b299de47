"""From a set of lags to one loss per example: train the model, and apply the estimator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .dataset import Array, Columns, LaggedDataset, Rows
from .linear import Linear
from .model import FittedModel, Model


class ErrorEstimator(ABC):
    """An estimate Ĝ of the generalisation error that is a mean of one loss per example.

    Each loss is a squared residual times a correction factor.
    """

    #: Whether, among sets of one size, the lowest training error gives the lowest estimate.
    follows_training_error = False

    @abstractmethod
    def compute_residuals(self, evaluation: "SubsetEvaluation") -> Array:
        """Return one signed error for each example that is scored."""

    def compute_correction_factor(self, evaluation: "SubsetEvaluation") -> float:
        """Return the factor that turns squared residuals into losses."""
        return 1.0

    def estimate_error(self, evaluation: "SubsetEvaluation") -> float:
        """Return Ĝ, the mean of the losses. FPE and its relatives have a quicker route to it."""
        return float(np.mean(evaluation.losses))

    def has_same_losses(self, rows: Rows, other_rows: Rows) -> bool:
        """Return whether a set of lags has the same losses on both sets of training rows."""
        return rows.equals(other_rows)


@dataclass(frozen=True)
class SearchContext:
    """What stays fixed during a search: the data, the model and the estimator.

    `random_state` seeds the model's training. `track_progress` wraps each long loop of a selector,
    and is given its items and a label.
    """

    dataset: LaggedDataset
    model: Model
    estimator: ErrorEstimator
    random_state: int = 0
    track_progress: Callable[[Iterable[int], str], Iterable[int]] = lambda items, label: items

    def evaluate(
        self,
        columns: Columns,
        rows: Rows | None = None,
        warm_start: "SubsetEvaluation | None" = None,
    ) -> "SubsetEvaluation":
        """Return the evaluation of `columns` on `rows`, by default all the rows that they allow.

        `warm_start` is the evaluation of a similar set. A network resumes training from it.
        """
        rows = rows or self.dataset.find_rows(columns)
        if warm_start is None:
            return SubsetEvaluation(self, columns, rows)
        if warm_start.columns == columns and self.estimator.has_same_losses(rows, warm_start.rows):
            return warm_start
        return SubsetEvaluation(self, columns, rows, warm_start.latest_fit)

    def train(
        self, columns: Columns, rows: Rows, warm_start: FittedModel | None = None
    ) -> FittedModel:
        """Train the model. With no lags, every model predicts the mean."""
        model = self.model if columns or self.model.accepts_empty_set else Linear()
        return model.fit(self.dataset, columns, rows, warm_start, self.random_state)


@dataclass(eq=False)
class SubsetEvaluation:
    """One set of lags on one set of rows. Each property is computed when it is first read.

    `latest_fit` is the fit from which training starts, if any, and afterwards the trained one.
    """

    context: SearchContext
    columns: Columns
    rows: Rows
    latest_fit: FittedModel | None = None

    @property
    def dataset(self) -> LaggedDataset:
        """The dataset of the search."""
        return self.context.dataset

    @cached_property
    def fitted(self) -> FittedModel:
        """The model, trained on all the rows."""
        self.latest_fit = self.context.train(self.columns, self.rows, self.latest_fit)
        return self.latest_fit

    @cached_property
    def uncorrected_residuals(self) -> Array:
        """The estimator's residuals: training residuals for FPE, held-out ones for folds."""
        return self.context.estimator.compute_residuals(self)

    @cached_property
    def correction_factor(self) -> float:
        """The estimator's correction of the squared residuals: (N + P) / (N - P) for FPE."""
        return self.context.estimator.compute_correction_factor(self)

    @property
    def losses(self) -> Array:
        """One loss per example. Paper B calls them the corrected residuals."""
        return self.correction_factor * self.uncorrected_residuals**2

    @cached_property
    def error(self) -> float:
        """Ĝ, the estimate of the generalisation error, which is the mean of the losses."""
        return self.context.estimator.estimate_error(self)
