"""Deterministic terms as regression columns: trend, shifts, calendar effects and seasons."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Integers, split_into_chunks
from ..core.least_squares import solve_normal_equations
from ..timeseries import Cycle, TimeSeriesData, format_cycle, is_harmonic_of, locate_slots
from .background import Background

TREND_COLUMN = 0
#: The weight decay of a harmonic, as a fraction of one observation. Without it, the seasonal
#: pattern would be undetermined at a phase that has no values.
HARMONIC_DECAY = 0.01


class TermSubset(NamedTuple):
    """Some columns, and whether each segment has its own mean."""

    columns: tuple[int, ...]
    has_segment_means: bool


class DeterministicCoefficients(NamedTuple):
    """A weight for each column, and one mean or one for each segment.

    `degrees_of_freedom` is 1 for a free weight, and less for a column that repeats others.
    """

    weights: Array
    means: Array
    degrees_of_freedom: Array


class FourierTerms(NamedTuple):
    """The harmonics of one cycle. Their values at time t are ``table[phase_indices[t]]``."""

    columns: range
    phase_indices: Integers
    table: Array


class SufficientStatistics(NamedTuple):
    """The sums from which any subset of the columns can be fitted to one variable.

    `gram` is the Gram matrix of the columns and the variable, and `sums` and `counts` have a row
    for each segment. The variable is measured from `origin`, so that an offset costs no digits.
    """

    gram: Array
    sums: Array
    counts: Integers
    origin: float
    standard_deviation: float


class DeterministicTerms:
    """The terms of a series that depend on time alone, and their least-squares regression.

    The columns are the trend, the level shifts, the calendar effects, and then the harmonics of
    each cycle in turn.

    Parameters
    ----------
    data
        The data at whose times the terms are evaluated.
    shift_steps
        The first time step after each level shift.
    seasons
        The number of harmonics of each cycle.
    calendar
        The calendar slots that have an indicator.
    """

    def __init__(
        self,
        data: TimeSeriesData,
        shift_steps: Sequence[float],
        seasons: dict[Cycle, int],
        calendar: Sequence[str],
    ) -> None:
        self.data = data
        self.shift_steps = shift_steps
        self.seasons = seasons
        self.calendar = calendar
        self.calendar_times = locate_slots(data, calendar)
        self.calendar_columns = range(1 + len(shift_steps), 1 + len(shift_steps) + len(calendar))
        self.column_count = self.calendar_columns.stop
        self.fourier_terms: list[FourierTerms] = []
        for cycle in seasons:
            self._add_fourier_terms(cycle)
        self.decay = np.zeros(self.column_count)
        self.decay[self.calendar_columns.stop :] = HARMONIC_DECAY
        self.full_model = TermSubset(tuple(range(self.column_count)), len(data.segments) > 1)

    @classmethod
    def from_background(cls, data: TimeSeriesData, background: Background) -> "DeterministicTerms":
        """Return the columns that `background` names, and the trend whether it is named or not."""
        shift_steps = data.parse_labels(background.shifts).tolist()
        return cls(data, shift_steps, dict(background.seasons), background.calendar)

    def _add_fourier_terms(self, cycle: Cycle) -> None:
        phase_indices, angles = self.data.get_phases(cycle)
        orders = range(1, self.seasons[cycle] + 1)
        harmonics = np.exp(1j * np.outer(angles, orders))
        for order in orders:  # A harmonic that a shorter cycle has too belongs to that cycle.
            if any(is_harmonic_of(other, cycle, order) for other in self.seasons):
                harmonics[:, order - 1] = 0
        cosines_and_sines = harmonics.view(float)
        columns = range(self.column_count, self.column_count + 2 * len(orders))
        self.fourier_terms.append(FourierTerms(columns, phase_indices, cosines_and_sines))
        self.column_count = columns.stop

    def build_columns(self, times: Integers) -> Array:
        """Return the value of each column, with a row for each of `times`."""
        steps = self.data.time_steps[times, None]
        harmonics = [terms.table[terms.phase_indices[times]] for terms in self.fourier_terms]
        indicators = [np.isin(times, slot_times)[:, None] for slot_times in self.calendar_times]
        return np.hstack([steps, steps >= self.shift_steps, *indicators, *harmonics])

    def compute_statistics(self, values: Array, times: Integers) -> SufficientStatistics:
        """Return the sums for fitting the columns to `values` at the sorted `times`."""
        segment_count = len(self.data.segments)
        segment_indices = self.data.get_segment_indices(times)
        counts = np.bincount(segment_indices, minlength=segment_count)
        origin = values[times[0]] if len(times) else 0.0
        gram = np.zeros((self.column_count + 1, self.column_count + 1))
        sums = np.zeros((segment_count, self.column_count + 1))
        chunks = zip(split_into_chunks(times), split_into_chunks(segment_indices), strict=True)
        for chunk_times, chunk_segments in chunks:
            matrix = np.column_stack(
                [self.build_columns(chunk_times), values[chunk_times] - origin]
            )
            gram += matrix.T @ matrix
            present = np.arange(chunk_segments[0], chunk_segments[-1] + 1)
            present = present[counts[present] > 0]
            sums[present] += np.add.reduceat(matrix, chunk_segments.searchsorted(present))

        value_count = max(len(times), 1)
        variance = gram[-1, -1] / value_count - (sums[:, -1].sum() / value_count) ** 2
        standard_deviation = math.sqrt(variance) if variance > 0 else 1.0
        return SufficientStatistics(gram, sums, counts, origin, standard_deviation)

    def fit(
        self, statistics: SufficientStatistics, subset: TermSubset
    ) -> DeterministicCoefficients:
        """Fit a `subset` of the columns, centred within each segment if it has its own mean."""
        columns = list(subset.columns)
        indices = [*columns, -1]
        sums = statistics.sums[:, indices]
        counts = statistics.counts
        if not subset.has_segment_means:
            sums = sums.sum(axis=0, keepdims=True)
            counts = counts.sum(keepdims=True)
        column_means = sums / np.maximum(counts, 1)[:, None]

        weights = np.zeros(self.column_count)
        degrees_of_freedom = np.zeros(self.column_count)
        if columns:
            centred_gram = statistics.gram[indices][:, indices] - sums.T @ column_means
            decay = self.decay[columns]
            solution = solve_normal_equations(centred_gram, counts.sum() + 1, decay)
            weights[columns] = solution.weights
            degrees_of_freedom[columns] = 1 - decay * solution.inverse_hessian.diagonal()
        means = statistics.origin + column_means[:, -1] - column_means[:, :-1] @ weights[columns]
        return DeterministicCoefficients(weights, means, degrees_of_freedom)

    def evaluate(self, coefficients: DeterministicCoefficients) -> Array:
        """Return the sum of the terms at each time of the data."""
        weights, means, _ = coefficients
        steps = self.data.time_steps
        values = weights[TREND_COLUMN] * steps
        values += means[self.data.segment_indices] if len(means) > 1 else means[0]
        for shift_step, weight in zip(self.shift_steps, weights[1:], strict=False):
            if weight:
                np.add(values, weight, out=values, where=steps >= shift_step)
        for column, slot_times in zip(self.calendar_columns, self.calendar_times, strict=True):
            values[slot_times] += weights[column]
        for terms in self.fourier_terms:
            values += (terms.table @ weights[terms.columns])[terms.phase_indices]
        return values

    def remove(self, coefficients: DeterministicCoefficients, values: Array) -> Array:
        """Return `values` minus the sum of the terms."""
        fitted_values = self.evaluate(coefficients)
        return np.subtract(values, fitted_values, out=fitted_values)


def get_column_names(background: Background) -> list[str]:
    """Return a name for each column of `DeterministicTerms.from_background`."""
    shift_names = [f"shift at {label}" for label in background.shifts]
    harmonic_names = [
        f"{format_cycle(cycle)} {function} {order}"
        for cycle, harmonic_count in background.seasons
        for order in range(1, harmonic_count + 1)
        for function in ("cos", "sin")
    ]
    return ["trend", *shift_names, *background.calendar, *harmonic_names]
