"""A trained model together with its preprocessing, whose errors are in the units of the data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.cross_validation import ValidationEstimator
from ..core.dataset import Array, Term
from ..core.estimators import AnalyticEstimator
from ..core.evaluation import SubsetEvaluation
from ..core.model import ParametricFit
from .preprocessor import PreprocessedData
from .spikes import Spikes, find_spikes


class AdjustedEstimator(AnalyticEstimator):
    """An analytic estimator that also counts the parameters of the deterministic terms.

    They were fitted to every value, so they lower the training error as any parameters do. Their
    number is `parameter_fraction` of the values, and the correction is FPE's.
    """

    def __init__(self, estimator: AnalyticEstimator, parameter_fraction: float) -> None:
        self.estimator = estimator
        self.parameter_fraction = parameter_fraction
        self.name = estimator.name
        self.follows_training_error = estimator.follows_training_error

    def apply_formula(self, fit: ParametricFit, row_count: int) -> float:
        factor = self.estimator.apply_formula(fit, row_count)
        return factor * (1 + self.parameter_fraction) / (1 - self.parameter_fraction)


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """The `evaluation` of a set of lags on the `training` data.

    `scored_data` is what the estimator scores: a validation set, or else the training data.
    """

    evaluation: SubsetEvaluation
    training: PreprocessedData
    scored_data: PreprocessedData

    @property
    def terms(self) -> list[Term]:
        """The lags that the model reads."""
        return [self.training.dataset.terms[column] for column in self.evaluation.columns]

    @cached_property
    def spikes(self) -> Spikes:
        """The masked outliers that are expected to recur."""
        return find_spikes(self.training, self.evaluation)

    def compute_residuals(self) -> Array:
        """Return the residuals on the training rows, in the units of the data."""
        evaluation = self.evaluation
        residuals = evaluation.fitted.residuals
        return self.training.unscale_residuals(residuals, evaluation.rows.times, evaluation.error)

    def compute_losses(self) -> Array:
        """Return one loss for each example that was scored, and each spike, in the data's units."""
        evaluation = self.evaluation
        estimator = evaluation.context.estimator
        rows = evaluation.rows
        if isinstance(estimator, ValidationEstimator):
            rows = estimator.find_rows(rows)
        residuals = evaluation.uncorrected_residuals
        times = rows.times[-len(residuals) :]  # A rolling origin scores only the later rows.
        errors = self.scored_data.unscale_residuals(residuals, times, evaluation.error)
        losses = evaluation.correction_factor * errors**2
        if self.scored_data is not self.training:
            return losses
        spike_errors = self.spikes.actual - self.spikes.predictions
        return np.append(losses, spike_errors[self.spikes.times >= times[0]] ** 2)
