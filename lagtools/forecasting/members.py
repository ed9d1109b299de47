"""One model of an ensemble, and its predictions on any data from the same process."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..core.dataset import Array, Integers
from ..core.model import FittedModel
from ..preprocessing.preprocessor import PreprocessedData
from ..preprocessing.trained import TrainedModel

#: How far a non-linear model may go outside the range seen so far, as a fraction of that range:
#: from observed values, and from its own predictions, with which it could diverge.
EXTRAPOLATION_MARGIN = 0.5
FEEDBACK_MARGIN = 0.1


@dataclass(frozen=True)
class LinearFilter:
    """A weighted sum of lags."""

    weights: Array
    extrapolates = True

    def predict(self, inputs: Array) -> Array:
        """Return one prediction for each row of a lag matrix."""
        return inputs @ self.weights


@dataclass(frozen=True, eq=False)
class ErrorDistribution:
    """A `sample` of standardised errors like those expected on new data, and their `variance`."""

    sample: Array
    variance: float

    @cached_property
    def sorted_indices(self) -> Integers:
        """The indices of the sample, from the lowest error up."""
        return self.sample.argsort()


@dataclass(frozen=True, eq=False)
class EnsembleMember:
    """A `model` of the standardised remainder of y, applied to some `data`.

    Attributes
    ----------
    training, data
        The data that the model learnt from, and the data that it predicts.
    lags, variable_indices
        The lag and the variable of each of the model's inputs.
    weight
        The member's weight at the end of the training data.
    differences
        The lags at which the model differences the remainder.
    """

    training: PreprocessedData
    data: PreprocessedData
    lags: Integers
    variable_indices: Integers
    model: FittedModel | LinearFilter
    errors: ErrorDistribution
    weight: float = 1.0
    differences: tuple[int, ...] = ()

    def apply_to(self, data: PreprocessedData) -> Self:
        """Return the same model on one segment of other `data`, from the same preprocessor."""
        return replace(self, data=data)

    @cached_property
    def max_lag(self) -> int:
        """The largest lag that the model reads."""
        return int(self.lags.max(initial=0))

    @property
    def first_complete_time(self) -> int:
        """The first time of the data that has the full history."""
        return int(self.data.dataset.spans[0, 0]) + self.max_lag

    @cached_property
    def used_variables(self) -> list[int]:
        """The index of y, and of each input that the model reads."""
        return sorted({0, *self.variable_indices.tolist()})

    @cached_property
    def closed_times(self) -> frozenset[int]:
        """The times of the data at which the remainder just repeats the one before."""
        return frozenset(self.data.closures.times.tolist())

    @cached_property
    def _last_observed_times(self) -> Integers:
        missing = self.data.dataset.missing
        return np.maximum.accumulate(np.where(missing, 0, np.arange(missing.shape[1])), axis=1)

    def impute_input(
        self, variable_index: int, times: Integers, last_known_time: int | None = None
    ) -> tuple[Array, Array]:
        """Return an input's values at `times`, and the standard deviation of each one's error.

        In a gap, or after `last_known_time`, the input is forecast as a first-order autoregression.
        """
        last_times = self._last_observed_times[variable_index, times.clip(0, last_known_time)]
        retained = self.training.autocorrelations[variable_index] ** (times - last_times)
        values = retained * self.data.dataset.values[variable_index, last_times]
        return values, np.sqrt(1 - retained**2)

    @cached_property
    def imputed_values(self) -> Array:
        """The values of each variable, with gaps filled from the past."""
        return self._impute_values()

    def _impute_values(self) -> Array:
        dataset = self.data.dataset
        values = dataset.values[:-1].copy()
        for variable_index in self.used_variables[1:]:
            values[variable_index], _ = self.impute_input(variable_index, np.arange(len(values.T)))
        return values

    @cached_property
    def _running_range(self) -> tuple[Array, Array]:
        values = self.data.dataset.values[0]
        training_low, training_high = self.training.remainder_range
        lows = np.minimum(np.minimum.accumulate(values), training_low)
        return lows, np.maximum(np.maximum.accumulate(values), training_high)

    def predict_step(self, inputs: Array, times: Integers | int, margin: float) -> Array:
        """Predict from a lag matrix. Only a linear model may go beyond the `margin`."""
        predictions = self.model.predict(inputs)
        if self.model.extrapolates:
            return predictions
        last_known_times = np.maximum(times - self.data.dataset.horizon, 0)
        lows, highs = self._running_range
        low = lows[last_known_times]
        high = highs[last_known_times]
        return predictions.clip(low - margin * (high - low), high + margin * (high - low))

    def predict(self, times: Integers) -> Array:
        """Return the mean of y at the sorted `times`, from the values a horizon or more before."""
        remainders = self._predict_remainders(times)
        return self.data.inverse_transform(remainders, times, self.errors.variance)

    def _predict_remainders(self, times: Integers) -> Array:
        dataset = self.data.dataset
        inputs = dataset.build_lag_matrix(dataset.candidate_columns, times)
        return self.predict_step(inputs, times, EXTRAPOLATION_MARGIN)


@dataclass(frozen=True, eq=False)
class AutoregressionMember(EnsembleMember):
    """A member with so many lags that it must predict through gaps, by its own forecasts."""

    model: LinearFilter

    def _impute_values(self) -> Array:
        values = super()._impute_values()
        dataset = self.data.dataset
        offsets = self.variable_indices * dataset.time_count - self.lags
        gap_times = dataset.missing_times[0]
        is_needed = (gap_times >= self.first_complete_time) & (gap_times < dataset.spans[0, 1])
        for time in gap_times[is_needed].tolist():
            if time in self.closed_times:
                values[0, time] = values[0, time - 1]
            else:
                values[0, time] = values.take(offsets + time) @ self.model.weights
        return values

    def _predict_remainders(self, times: Integers) -> Array:
        """Convolve each variable with its weights, which needs no lag matrix."""
        remainders = np.zeros(len(times))
        start = max(times[0] - self.max_lag, 0)
        for variable_index in self.used_variables:
            weights = np.where(self.variable_indices == variable_index, self.model.weights, 0.0)
            history = self.imputed_values[variable_index, start : times[-1] + 1]
            remainders += np.convolve(history, np.bincount(self.lags, weights))[times - start]
        return remainders


def make_selected_member(trained: TrainedModel) -> EnsembleMember:
    """Return the member for the model that was selected or fitted."""
    evaluation = trained.evaluation
    lags, variable_indices = np.array(trained.terms, int).reshape(-1, 2).T
    sample = evaluation.uncorrected_residuals * np.sqrt(evaluation.correction_factor)
    errors = ErrorDistribution(sample, evaluation.error)
    training = trained.training
    return EnsembleMember(training, training, lags, variable_indices, evaluation.fitted, errors)
