"""The steps that split each variable into outliers, deterministic terms and a remainder."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Integers
from ..timeseries import RELATIVE_TOLERANCE, TimeSeriesData
from .background import Background, has_deterministic_terms
from .closures import Closures, locate_closures
from .deterministic import DeterministicCoefficients, DeterministicTerms, TermSubset


class CleanedValues(NamedTuple):
    """The `values`, with y on its scale and NaN at outliers and closures, and where those are."""

    values: Array
    outlier_variables: Integers
    outlier_times: Integers
    closures: Closures

    @property
    def endog_outlier_times(self) -> Integers:
        """The times of the outliers of y."""
        return self.outlier_times[self.outlier_variables == 0]


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Cleaned values, and the sum of their deterministic terms.

    Attributes
    ----------
    deterministic
        A row for each variable, and a column for each time. With no terms besides the mean, it is
        a single column of zeros.
    expanding_mean
        The part of the deterministic values of y that comes from its own earlier values.
    """

    cleaned: CleanedValues
    deterministic: Array
    expanding_mean: Array

    @cached_property
    def peak_to_peak(self) -> Array:
        """The range of the deterministic values of each variable."""
        highest = np.fmax.reduce(self.deterministic, axis=1)
        return highest - np.fmin.reduce(self.deterministic, axis=1)

    def compute_remainder(self) -> Array:
        """Return the cleaned values minus the deterministic ones. The caller must not modify it."""
        if self.deterministic.shape[1] == 1:
            return self.cleaned.values
        return self.cleaned.values - self.deterministic


def mask_values(data: TimeSeriesData, background: Background) -> CleanedValues:
    """Mask the outliers and the closed times of `background`."""
    variables, times = locate_outliers(data, background)
    closures = locate_closures(data, background)
    if not times.size and not closures.times.size:
        return CleanedValues(data.values, variables, times, closures)
    values = data.values.copy()
    values[variables, times] = np.nan
    values[0, closures.times] = np.nan
    return CleanedValues(values, variables, times, closures)


def take_logarithm(masked: CleanedValues, log_floor: float) -> CleanedValues:
    """Return the values with the logarithm of y, which is raised to `log_floor` if not positive."""
    values = masked.values.copy()
    values[0] = np.log(np.where(values[0] <= 0, log_floor, values[0]))
    return masked._replace(values=values)


def locate_outliers(data: TimeSeriesData, background: Background) -> tuple[Integers, Integers]:
    """Return the variables and times at which `data` holds the outliers of `background`."""
    if not background.outliers:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    names, labels, values = zip(*background.outliers, strict=True)
    exog_indices = {str(name): index for index, name in enumerate(data.variable_names) if index}
    variables = np.array([exog_indices.get(str(name), 0) for name in names])
    # A row for each segment, as segments may cover the same labels.
    times = data.parse_labels(labels) - data.time_offsets[:, None]
    times = times.clip(0, data.values.shape[1] - 1)
    is_match = np.isclose(data.values[variables, times], values, rtol=RELATIVE_TOLERANCE, atol=0)
    return variables[is_match.nonzero()[1]], times[is_match]


def fit_coefficients(
    data: TimeSeriesData, background: Background, cleaned: CleanedValues
) -> list[DeterministicCoefficients]:
    """Fit the terms of `background` to each variable. With none, the list is empty."""
    if not has_deterministic_terms(background):
        return []
    terms = DeterministicTerms.from_background(data, background)
    first_column = 0 if background.trend else 1
    subset = TermSubset(tuple(range(first_column, terms.column_count)), background.levels)
    coefficients = []
    for values in cleaned.values:
        times = np.flatnonzero(data.get_observed_mask(values))
        coefficients.append(terms.fit(terms.compute_statistics(values, times), subset))
    return coefficients


def decompose(
    data: TimeSeriesData,
    background: Background,
    cleaned: CleanedValues,
    coefficients: list[DeterministicCoefficients],
    horizon: int,
) -> Decomposition:
    """Evaluate the deterministic terms of each variable at the times of `data`.

    A segment for which training has no mean gets the mean of its own earlier values.
    """
    if not has_deterministic_terms(background):
        return Decomposition(cleaned, np.zeros((len(cleaned.values), 1)), np.zeros(1))
    terms = DeterministicTerms.from_background(data, background)
    deterministic = np.empty_like(cleaned.values)
    expanding_means = np.zeros(cleaned.values.shape)
    for index, variable_coefficients in enumerate(coefficients):
        means = find_segment_means(data, background, variable_coefficients)
        known_part = variable_coefficients._replace(means=np.nan_to_num(means))
        deterministic[index] = terms.evaluate(known_part)
        delay = horizon if index == 0 else 0
        for start, stop in data.padded_spans[np.broadcast_to(np.isnan(means), len(data.segments))]:
            remainder = cleaned.values[index, start:stop] - deterministic[index, start:stop]
            expanding_means[index, start:stop] = compute_expanding_mean(remainder, delay)
            deterministic[index, start:stop] += expanding_means[index, start:stop]
    return Decomposition(cleaned, deterministic, expanding_means[0])


def find_segment_means(
    data: TimeSeriesData, background: Background, coefficients: DeterministicCoefficients
) -> Array:
    """Return the trained mean of each segment, or the one mean of all; NaN where it is unknown."""
    if background.levels:
        matches = data.matching_training_segments
        return np.array(
            [np.nan if index is None else coefficients.means[index] for index in matches]
        )
    return np.array([np.nan]) if data.has_unknown_offset else coefficients.means


def compute_expanding_mean(values: Array, delay: int) -> Array:
    """Return the mean of the values at least `delay` steps before each; NaN if there are none."""
    delayed = np.roll(values, delay)
    delayed[:delay] = np.nan
    counts = np.cumsum(~np.isnan(delayed))
    return np.nancumsum(delayed) / np.where(counts > 0, counts, np.nan)
