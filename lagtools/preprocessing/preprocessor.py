"""The fitted transformation from a user's data to a `LaggedDataset`, and back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.dataset import ERROR_TOLERANCE, Array, Integers, Term
from ..models.gram import GramDataset
from ..timeseries import Segment, TimeSeriesData
from .background import Background
from .closures import Closures, fill_closed_times
from .decomposition import Decomposition, decompose, fit_coefficients, mask_values, take_logarithm
from .deterministic import DeterministicCoefficients, get_column_names

#: The exponential of a larger number would overflow.
MAX_LOG_VALUE = 700
#: The fraction is capped so that (1 + f) / (1 - f) stays finite.
MAX_PARAMETER_FRACTION = 0.9
#: A column with fewer degrees of freedom than this repeats others, and is not reported.
MIN_DEGREES_OF_FREEDOM = 1e-3


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """A `Background` with what training found: its coefficients, and the units of the remainder.

    Attributes
    ----------
    coefficients
        Those of the deterministic terms, for each variable; empty if there are no terms.
    means, scales
        The mean and standard deviation of each variable's remainder.
    parameter_fraction
        The number of parameters in the terms of y, besides the mean, over the number of values.
    log_floor
        On a log scale, what a lag reads in place of a later value that is not positive.
    """

    background: Background
    horizon: int
    training_data: TimeSeriesData
    coefficients: list[DeterministicCoefficients]
    means: Array
    scales: Array
    parameter_fraction: float
    log_floor: float

    @classmethod
    def fit_transform(
        cls, data: TimeSeriesData, background: Background, terms: Sequence[Term], horizon: int
    ) -> "PreprocessedData":
        """Fit `background` to the training `data`, and return the dataset of the lags `terms`."""
        cleaned = mask_values(data, background)
        log_floor = 0.0
        if background.log:
            log_floor = compute_log_floor(cleaned.values[0])
            cleaned = take_logarithm(cleaned, log_floor)
        coefficients = fit_coefficients(data, background, cleaned)
        decomposition = decompose(data, background, cleaned, coefficients, horizon)
        remainder = decomposition.compute_remainder()
        means, scales = compute_units(data, remainder, decomposition.peak_to_peak)
        fraction = compute_parameter_fraction(coefficients, cleaned.values[0])
        preprocessor = cls(
            background, horizon, data, coefficients, means, scales, fraction, log_floor
        )
        dataset = preprocessor.build_dataset(data, decomposition, remainder, terms)
        return PreprocessedData(preprocessor, data, decomposition, dataset)

    def transform(self, segments: list[Segment], terms: Sequence[Term]) -> "PreprocessedData":
        """Return the dataset of new `segments`, in the units of the training data."""
        return self.transform_aligned(self.training_data.align_segments(segments), terms)

    def transform_aligned(self, data: TimeSeriesData, terms: Sequence[Term]) -> "PreprocessedData":
        """Return the dataset of new `data` that is already on the time axis of training."""
        cleaned = mask_values(data, self.background)
        if self.background.log:
            cleaned = take_logarithm(cleaned, self.log_floor)
        decomposition = decompose(data, self.background, cleaned, self.coefficients, self.horizon)
        dataset = self.build_dataset(data, decomposition, decomposition.compute_remainder(), terms)
        return PreprocessedData(self, data, decomposition, dataset)

    def build_dataset(
        self,
        data: TimeSeriesData,
        decomposition: Decomposition,
        remainder: Array,
        terms: Sequence[Term],
    ) -> GramDataset:
        """Standardise the `remainder` of a `decomposition`, for the lags `terms`."""
        for variable_index in sorted({term.variable_index for term in terms} - {0}):
            name = data.variable_names[variable_index]
            if name not in data.segments[0].inputs:
                raise ValueError(f"The model uses the input {name!r}; pass it in exog.")
        # Data with a large offset has already been rounded at that offset's precision, and the
        # deterministic terms are fitted to about ten digits.
        offset = abs(self.means[0]) + np.fmax.reduce(abs(decomposition.deterministic[0]))
        rounding_error = 8 * np.spacing(offset) + 1e-10 * decomposition.peak_to_peak[0]
        closures = decomposition.cleaned.closures
        return GramDataset(
            fill_closed_times(remainder, closures),
            terms,
            data.spans,
            non_target_times=closures.times,
            names=data.variable_names,
            means=self.means,
            scales=self.scales,
            horizon=self.horizon,
            error_tolerance=max(ERROR_TOLERANCE, (rounding_error / self.scales[0]) ** 2),
        )

    def get_parameters(self) -> dict[str, float]:
        """Return the coefficients of y's terms. The trend is per step, from the first value."""
        if not self.coefficients:
            return {}
        weights, means, degrees_of_freedom = self.coefficients[0]
        if len(means) > 1:
            parameters = {f"level {index}": mean for index, mean in enumerate(means)}
        else:
            parameters = {"level": means[0]}
        for index, name in enumerate(get_column_names(self.background)):
            if degrees_of_freedom[index] > MIN_DEGREES_OF_FREEDOM:
                parameters[name] = weights[index]
        return parameters


@dataclass(frozen=True, eq=False)
class PreprocessedData:
    """Some `data` at each stage: as given, as a `decomposition`, and as a lagged `dataset`."""

    preprocessor: Preprocessor
    data: TimeSeriesData
    decomposition: Decomposition
    dataset: GramDataset

    @property
    def background(self) -> Background:
        """The specification of the preprocessing."""
        return self.preprocessor.background

    @property
    def closures(self) -> Closures:
        """The times at which y is closed."""
        return self.decomposition.cleaned.closures

    def to_model_scale(self, values: Array) -> Array:
        """Return `values` of y, or their floored logarithms if y is logged."""
        if not self.background.log:
            return values
        return np.log(np.where(values <= 0, self.preprocessor.log_floor, values))

    def with_terms(self, terms: Sequence[Term]) -> "PreprocessedData":
        """Return the same data with other candidate lags, which reach no further back."""
        remainder = self.decomposition.compute_remainder()
        dataset = self.preprocessor.build_dataset(self.data, self.decomposition, remainder, terms)
        return replace(self, dataset=dataset)

    def inverse_transform(
        self, values: Array, times: Integers, variance: Array | float = 0.0
    ) -> Array:
        """Return standardised `values` of y at some `times`, in the units of the data.

        On a log scale, that is the mean of a log-normal value whose error has this `variance`.
        """
        scale = self.dataset.scales[0]
        deterministic = self.decomposition.deterministic[0].take(times, mode="clip")
        values = deterministic + self.dataset.means[0] + scale * values
        if not self.background.log:
            return values
        return np.exp(np.minimum(values + scale**2 * variance / 2, MAX_LOG_VALUE))

    def unscale_residuals(self, residuals: Array, times: Integers, variance: float) -> Array:
        """Return standardised `residuals` as the errors of what `inverse_transform` predicts."""
        if not self.background.log:
            return self.dataset.scales[0] * residuals
        predictions = self.dataset.values[0, times] - residuals
        return self.data.values[0, times] - self.inverse_transform(predictions, times, variance)

    @cached_property
    def first_negative_time(self) -> float:
        """The first time at which y is negative and is no outlier, or infinity."""
        is_negative = self.data.values[0] < 0
        is_negative[self.decomposition.cleaned.endog_outlier_times] = False
        return int(is_negative.argmax()) if is_negative.any() else np.inf

    @cached_property
    def data_range(self) -> float:
        """The highest minus the lowest value of y, without outliers and closed times."""
        return float(np.ptp(self.data.values[0, self.dataset.observed_rows.mask]))

    @cached_property
    def zero_fraction(self) -> float:
        """The fraction of the same values that are zero."""
        return float(np.mean(self.data.values[0, self.dataset.observed_rows.mask] == 0))

    @cached_property
    def remainder_range(self) -> tuple[float, float]:
        """The lowest and the highest standardised value of y."""
        return self.dataset.values[0].min(), self.dataset.values[0].max()

    @cached_property
    def autocorrelations(self) -> list[float]:
        """The lag-1 autocorrelation of each variable's remainder, or 0 if it is negative."""
        autocorrelations = []
        for values, missing in zip(self.dataset.values[:-1], self.dataset.missing, strict=True):
            observed = values[~missing]
            covariance = max(observed[1:] @ observed[:-1], 0)
            autocorrelations.append(covariance / max(observed @ observed, 1))
        return autocorrelations


def compute_log_floor(y: Array) -> float:
    """Return half the lowest value of `y`, or raise `ValueError` if that has no logarithm."""
    lowest = float(np.nanmin(y))
    if lowest <= 0:
        raise ValueError(f"y holds {lowest}, which has no logarithm; use log=False.")
    return lowest / 2


def compute_parameter_fraction(coefficients: list[DeterministicCoefficients], y: Array) -> float:
    """Return the number of parameters in the terms of `y`, besides the mean, for each value."""
    if not coefficients:
        return 0.0
    parameter_count = coefficients[0].degrees_of_freedom.sum() + len(coefficients[0].means) - 1
    return min(parameter_count / np.count_nonzero(~np.isnan(y)), MAX_PARAMETER_FRACTION)


def compute_units(
    data: TimeSeriesData, remainder: Array, peak_to_peak: Array
) -> tuple[Array, Array]:
    """Return the mean and the standard deviation of each variable's `remainder`.

    `peak_to_peak` is the range of its deterministic terms. A constant input gets the scale 1.
    """
    means = np.zeros(len(remainder))
    scales = np.ones(len(remainder))
    for index, values in enumerate(remainder):
        observed = values[data.get_observed_mask(values)]
        if not observed.size:
            raise ValueError(
                f"{data.variable_names[index]!r} has no values at the times of y: all are "
                "missing. Check the column, and that its times overlap those of y."
            )
        if peak_to_peak[index] or (observed != observed[0]).any():
            means[index] = observed.mean()
            observed -= means[index]
            standard_deviation = np.sqrt(np.square(observed, out=observed).mean())
            # If the deterministic terms explain everything, do not magnify their rounding error.
            scales[index] = max(standard_deviation, 1e-6 * peak_to_peak[index])
        elif index > 0:
            means[index] = observed[0]
        else:
            value = data.values[0, ~np.isnan(values)][0]
            raise ValueError(
                f"y is constant (every value is {value}), so there is nothing to predict. "
                "Check the column, or use a slice in which it varies."
            )
    if not scales.all():
        raise ValueError("The values are too small to square (below 1e-150); rescale them.")
    return means, scales
