"""Spikes: masked outliers that may well be real, and so belong in a forecast's errors.

Masking them helps to choose the lags. They have no effect on later values, so a forecast adds them
to its paths afterwards, at the rate at which they occurred.
"""

from dataclasses import dataclass

import numpy as np

from ..core.dataset import Array, Integers
from ..core.evaluation import SubsetEvaluation
from .outlier_candidates import flag_sentinels
from .preprocessor import PreprocessedData

#: Outliers that are this frequent recur, whatever their size. The fraction is one tail of a 99%
#: interval.
MIN_FREQUENT_COUNT = 5
MIN_FREQUENT_FRACTION = 0.005
#: But a value this many times the largest ordinary one is a gross error, however frequent.
GROSS_ERROR_RATIO = 20


@dataclass(frozen=True, eq=False)
class Spikes:
    """The `actual` value of y and the model's `predictions` at the `times` of the spikes.

    `rate` is their fraction of the values. On a log scale they are `multiplicative`.
    """

    times: Integers
    actual: Array
    predictions: Array
    rate: float
    multiplicative: bool

    def add_to_mean(self, means: Array) -> Array:
        """Return the mean of values that have these `means` without spikes."""
        if not self.times.size:
            return means
        if self.multiplicative:
            return means * (1 + self.rate * np.mean(self.actual / self.predictions - 1))
        return means + self.rate * np.mean(self.actual - self.predictions)

    def add_to_paths(self, paths: Array, rng: np.random.Generator) -> Array:
        """Return `paths`, one a row, with a resampled spike in the same fraction of every step."""
        if not self.times.size:
            return paths
        path_count, step_count = paths.shape
        path_indices = rng.permuted(np.tile(np.arange(path_count)[:, None], step_count), axis=0)
        path_indices = path_indices[: round(self.rate * path_count)]
        spike_indices = rng.integers(len(self.times), size=path_indices.shape)
        cells = (path_indices, np.arange(step_count))
        paths = paths.copy()
        if self.multiplicative:
            paths[cells] *= (self.actual / self.predictions)[spike_indices]
        else:
            paths[cells] += (self.actual - self.predictions)[spike_indices]
        return paths


def find_spikes(training: PreprocessedData, evaluation: SubsetEvaluation) -> Spikes:
    """Return the masked outliers of y, without the sentinels and the gross errors.

    A rare outlier is a gross error if it would move the mean by more than its standard error.
    """
    y = training.data.values[0]
    dataset = training.dataset
    ordinary_rows = dataset.observed_rows
    times = training.decomposition.cleaned.endog_outlier_times
    if times.size:
        ordinary_values = y[ordinary_rows.mask]
        is_gross = abs(y[times]) > GROSS_ERROR_RATIO * abs(ordinary_values).max()
        times = times[~is_gross & ~flag_sentinels(y[times], ordinary_values)]
    if not times.size:
        return Spikes(times, y[times], y[times], 0.0, training.background.log)

    remainders = evaluation.fitted.predict(dataset.build_lag_matrix(evaluation.columns, times))
    predictions = training.inverse_transform(remainders, times, evaluation.error)
    if len(times) < max(MIN_FREQUENT_COUNT, MIN_FREQUENT_FRACTION * ordinary_rows.count):
        residuals = evaluation.fitted.residuals
        errors = training.unscale_residuals(residuals, evaluation.rows.times, evaluation.error)
        is_plausible = (y[times] - predictions) ** 2 <= errors @ errors
        times = times[is_plausible]
        predictions = predictions[is_plausible]
    rate = len(times) / (len(times) + ordinary_rows.count)
    return Spikes(times, y[times], predictions, rate, training.background.log)
