"""Choose a `Background`: its terms compete with the lags, at a penalty, on the same rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..core.dataset import Integers, Mask, Term
from ..models.sampling import subsample_evenly
from ..selection.penalty import compute_lag_penalty
from ..timeseries import (
    Cycle,
    CycleLengths,
    TimeSeriesData,
    has_daily_resolution,
    list_calendar_fields,
)
from .auxiliary import AuxiliaryAutoregression, LagTable
from .background import MEAN_ONLY, Background
from .calendar_effects import find_calendar_effects
from .closures import find_closed_slots
from .decomposition import mask_values
from .deterministic import TREND_COLUMN, DeterministicTerms, TermSubset
from .outliers import flag_additive_outliers
from .persistence import beats_cost_as_persistent
from .scale_selection import choose_scale
from .shifts import find_level_shifts

#: The logarithm, the trend, and the first two parameters of a season or of the segment means each
#: have the penalty of a lag. Each further parameter has this one.
#: Sensitivity: a weak pattern in 150 values is found in 38%; halved, which is below AIC's 2, in
#: 73%; doubled, in 3%.
FURTHER_PARAMETER_PENALTY = 2.5
#: The penalty of a level shift, in lags. It is the best of as many as there are values.
#: Sensitivity: a weak shift in 150 values is found in 28%; at 1, 52%; at 6, never.
SHIFT_PENALTY_RATIO = 3
#: The same against a persistent series, which follows any step itself, so that less is needed.
#: Sensitivity: 8% of noisy random walks get a false trend or shift; halved, 17%; doubled, 3%, but a
#: weak real shift is then lost.
PERSISTENT_SHIFT_PENALTY_RATIO = 2
#: A limit on the time. In a longer series, the lags alone tell a unit root from a trend.
MAX_PERSISTENCE_TEST_SIZE = 100_000
#: Enough harmonics for each hour of the week, and for each week of the year.
MAX_HARMONIC_COUNT = 84
MAX_YEARLY_HARMONIC_COUNT = 26
#: The auxiliary autoregression has the first lags, whatever the horizon, and so many candidates.
AUXILIARY_ORDER = 30
MAX_CANDIDATE_COUNT = 2000
#: A shorter series gets only its mean.
MIN_VALUE_COUNT = 12
#: A FIR model gets segment means if their standard deviation is this fraction of the series'.
FIR_SEGMENT_MEAN_THRESHOLD = 0.25
#: The sample of a long series has at least this many values, plus so many for each column, plus
#: so many from the start of each segment and from the end.
MIN_SAMPLE_SIZE = 3000
SAMPLE_SIZE_PER_COLUMN = 40
SEGMENT_EDGE_LENGTH = 20


class TermChoice(NamedTuple):
    """One option for each kind of deterministic term."""

    trend_and_shift_columns: tuple[int, ...]
    harmonic_counts: tuple[int, ...]
    calendar_effect_count: int
    has_segment_means: bool

    def get_shift_times(self, candidate_times: list[int]) -> list[int]:
        """Return the sorted times of the chosen shifts, given the time of each candidate."""
        columns = set(self.trend_and_shift_columns) - {TREND_COLUMN}
        return sorted(candidate_times[column - 1] for column in columns)


def choose_background(
    data: TimeSeriesData, candidates: Sequence[Term], cycle_lengths: CycleLengths
) -> Background:
    """Return the preprocessing with the lowest penalised cost on the training `data`."""
    # 1. Mask the times at which the series is closed.
    always_zero, never_observed = find_closed_slots(data, list_calendar_fields(data, cycle_lengths))
    closed = Background(always_zero=always_zero, never_observed=never_observed)
    values = mask_values(data, closed).values
    observed_times = np.flatnonzero(~np.isnan(values[0]))
    if len(observed_times) < MIN_VALUE_COUNT:
        return MEAN_ONLY

    # 2. List the seasons and calendar effects, so that no recurring event is taken for an outlier.
    penalty = compute_lag_penalty(len(observed_times))
    seasons = count_harmonics(data, cycle_lengths, len(observed_times))
    calendar = find_calendar_effects(data, values[0]) if has_daily_resolution(data) else ()
    terms = DeterministicTerms(data, (), seasons, calendar)

    # 3. Keep the scale that fits better, and mask the additive outliers on it.
    times = sample_times(terms, observed_times, penalty)
    is_logged, auxiliary = choose_scale(terms, values, times, build_lag_table(candidates), penalty)
    is_outlier = flag_additive_outliers(auxiliary)
    if is_logged:
        is_outlier[0] |= values[0] <= 0

    # 4. Find where the level may shift, without a trend and with one.
    flat_shifts, trending_shifts = find_shift_candidates(auxiliary, penalty)
    shift_times = flat_shifts + trending_shifts
    if shift_times:
        shift_steps = data.time_steps[shift_times].tolist()
        auxiliary.set_terms(DeterministicTerms(data, shift_steps, seasons, calendar))

    # 5. From the full model, try the other options for each term in turn.
    options = list_trend_and_shift_options(len(flat_shifts), len(trending_shifts))
    choice = minimise_criterion(auxiliary, options, penalty)
    if all(term.variable_index > 0 for term in candidates):
        # A FIR model has no lags of y to absorb segment means or persistence.
        spread = auxiliary.fit_terms(auxiliary.terms.full_model).means.std()
        if spread > FIR_SEGMENT_MEAN_THRESHOLD * auxiliary.standard_deviation:
            choice = choice._replace(has_segment_means=True)
    elif is_better_as_persistent(auxiliary, choice, shift_times, penalty):
        choice = choice._replace(trend_and_shift_columns=())

    chosen_seasons = zip(seasons, choice.harmonic_counts, strict=True)
    return replace(
        closed,
        log=is_logged,
        trend=TREND_COLUMN in choice.trend_and_shift_columns,
        seasons=tuple((cycle, count) for cycle, count in chosen_seasons if count > 0),
        shifts=data.serialise_labels(choice.get_shift_times(shift_times)),
        levels=choice.has_segment_means,
        outliers=list_outliers(data, is_outlier),
        calendar=calendar[: choice.calendar_effect_count],
    )


def count_harmonics(
    data: TimeSeriesData, cycle_lengths: CycleLengths, value_count: int
) -> dict[Cycle, int]:
    """Return the most harmonics of each cycle that `data` spans twice.

    Together they have at most one parameter for every two values.
    """
    seasons = {}
    remaining_count = value_count // 4
    for cycle, length in cycle_lengths.items():
        max_count = MAX_YEARLY_HARMONIC_COUNT if cycle == "yearly" else MAX_HARMONIC_COUNT
        count = min(int(length / 2), remaining_count, max_count)
        if count > 0 and np.diff(data.spans).sum() >= 2 * length:
            seasons[cycle] = count
            remaining_count -= count
    return seasons


def sample_times(terms: DeterministicTerms, observed_times: Integers, penalty: float) -> Integers:
    """Return enough of a long series to find any term for which a lag would be a proxy.

    A term with a fraction v of the variance has a likelihood ratio of N v, and a proxy lag N v².
    The first values of each segment are taken for its mean, and the last for the current level.
    """
    size = max(MIN_SAMPLE_SIZE, int(2 * math.sqrt(len(observed_times) * penalty)))
    size += SAMPLE_SIZE_PER_COLUMN * terms.column_count
    if len(observed_times) <= size:
        return observed_times
    first_indices = observed_times.searchsorted(terms.data.spans[:, :1])
    prefixes = observed_times.take(first_indices + np.arange(SEGMENT_EDGE_LENGTH), mode="clip")
    edges = np.append(prefixes, observed_times[-SEGMENT_EDGE_LENGTH:])
    return np.union1d(subsample_evenly(observed_times, size), edges)


def build_lag_table(candidates: Sequence[Term]) -> LagTable:
    """Return the lags of the auxiliary autoregression, sorted by variable."""
    lags = {(term.variable_index, term.lag) for term in candidates[:MAX_CANDIDATE_COUNT]}
    lags |= {(0, lag) for lag in range(AUXILIARY_ORDER + 1)}
    return np.array(sorted(lags))


def list_outliers(data: TimeSeriesData, is_outlier: Mask) -> tuple[tuple[Any, Any, float], ...]:
    """Return the name of the input (None for y), the label and the value of each outlier."""
    variable_indices, times = np.divmod(np.flatnonzero(is_outlier), is_outlier.shape[1])
    names = [str(data.variable_names[index]) if index else None for index in variable_indices]
    values = data.values[variable_indices, times].tolist()
    return tuple(zip(names, data.serialise_labels(times), values, strict=True))


def find_shift_candidates(
    auxiliary: AuxiliaryAutoregression, penalty: float
) -> tuple[list[int], list[int]]:
    """Return the times of candidate level shifts without a trend, and those with one."""
    terms = auxiliary.terms
    if terms.full_model.has_segment_means:  # Segments have their own means instead.
        return [], []
    coefficients = auxiliary.fit_terms(terms.full_model)
    remainder = terms.remove(coefficients, auxiliary.values[0])
    shift_penalty = SHIFT_PENALTY_RATIO * penalty

    def scan(times: Integers) -> tuple[list[int], list[int]]:
        steps = terms.data.time_steps[times]
        deseasonalised = remainder[times] + coefficients.weights[TREND_COLUMN] * steps
        deseasonalised /= auxiliary.standard_deviation
        flat_indices = find_level_shifts(deseasonalised, shift_penalty)
        trending_indices = find_level_shifts(deseasonalised, shift_penalty, trend=steps)
        return times[flat_indices].tolist(), times[trending_indices].tolist()

    shifts = scan(auxiliary.times)
    if any(shifts) and np.count_nonzero(~auxiliary.missing[0]) > len(auxiliary.times):
        return scan(np.flatnonzero(~auxiliary.missing[0]))  # A sample cannot date them exactly.
    return shifts


def list_trend_and_shift_options(flat_count: int, trending_count: int) -> list[tuple[int, ...]]:
    """Return the columns of the strongest 0, 1, 2… shifts, without the trend and then with it."""
    flat_columns = tuple(range(1, flat_count + 1))
    trending_columns = tuple(range(flat_count + 1, flat_count + trending_count + 1))
    options = [flat_columns[:count] for count in range(flat_count + 1)]
    options += [(TREND_COLUMN, *trending_columns[:count]) for count in range(trending_count + 1)]
    return options


def minimise_criterion(
    auxiliary: AuxiliaryAutoregression,
    trend_and_shift_options: list[tuple[int, ...]],
    penalty: float,
) -> TermChoice:
    """Return the best terms, by one round of coordinate descent from the full model."""
    terms = auxiliary.terms
    times = auxiliary.find_times(auxiliary.screened_lags)

    @cache
    def compute_cost(choice: TermChoice) -> float:
        subset, term_penalty = build_penalised_subset(auxiliary, choice, penalty)
        return term_penalty + auxiliary.compute_cost(subset, times, penalty)

    max_counts = tuple(terms.seasons.values())
    best = TermChoice(
        (TREND_COLUMN,), max_counts, len(terms.calendar), terms.full_model.has_segment_means
    )
    choices = [
        best._replace(calendar_effect_count=count) for count in range(len(terms.calendar) + 1)
    ]
    best = min(choices, key=compute_cost)
    best = min(best._replace(has_segment_means=False), best, key=compute_cost)
    for index in reversed(range(len(max_counts))):
        powers_of_two = [2**power for power in range(max_counts[index].bit_length() - 1)]
        counts = list(best.harmonic_counts)
        choices = []
        for count in (0, *powers_of_two, max_counts[index]):
            counts[index] = count
            choices.append(best._replace(harmonic_counts=tuple(counts)))
        best = min(choices, key=compute_cost)
    choices = [best._replace(trend_and_shift_columns=option) for option in trend_and_shift_options]
    return min(choices, key=compute_cost)


def is_better_as_persistent(
    auxiliary: AuxiliaryAutoregression, choice: TermChoice, shift_times: list[int], penalty: float
) -> bool:
    """Return whether a persistent series has a lower cost than the trend and shifts of `choice`."""
    if not choice.trend_and_shift_columns or auxiliary.values.shape[1] > MAX_PERSISTENCE_TEST_SIZE:
        return False
    subset, term_penalty = build_penalised_subset(auxiliary, choice, penalty)
    times = auxiliary.find_times(auxiliary.screened_lags)
    cost = term_penalty + auxiliary.compute_cost(subset, times, penalty)

    alternative = choice._replace(trend_and_shift_columns=())
    subset, term_penalty = build_penalised_subset(auxiliary, alternative, penalty)
    shock_times = choice.get_shift_times(shift_times)
    shock_penalty = PERSISTENT_SHIFT_PENALTY_RATIO * penalty
    cost -= len(shock_times) * (SHIFT_PENALTY_RATIO * penalty - shock_penalty)
    max_cost = cost - term_penalty
    return beats_cost_as_persistent(
        auxiliary, subset, max_cost, penalty, shock_times, shock_penalty
    )


def build_penalised_subset(
    auxiliary: AuxiliaryAutoregression, choice: TermChoice, penalty: float
) -> tuple[TermSubset, float]:
    """Return the columns of a `choice`, and their total penalty if that of a lag is `penalty`."""
    cycles = zip(auxiliary.terms.fourier_terms, choice.harmonic_counts, strict=True)
    harmonic_columns = [terms.columns[: 2 * count] for terms, count in cycles]
    calendar_columns = tuple(auxiliary.terms.calendar_columns[: choice.calendar_effect_count])
    columns = sum(map(tuple, harmonic_columns), choice.trend_and_shift_columns + calendar_columns)
    subset = TermSubset(columns, choice.has_segment_means)

    coefficients = auxiliary.fit_terms(subset)
    group_sizes = [coefficients.degrees_of_freedom[group].sum() for group in harmonic_columns]
    group_sizes.append(len(coefficients.means) - 1)
    total = penalty * len(calendar_columns)
    for size in group_sizes:
        total += penalty * min(size, 2) + FURTHER_PARAMETER_PENALTY * max(size - 2, 0)
    for column in choice.trend_and_shift_columns:
        total += penalty if column == TREND_COLUMN else SHIFT_PENALTY_RATIO * penalty
    return subset, total
