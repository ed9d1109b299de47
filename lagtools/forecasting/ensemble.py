r"""Train the ensemble whose forecasts are combined: the selected model, and dense autoregressions.

On the data's scale and on the log scale, a member removes either a trend and the selected seasonal
terms, or neither. Every member keeps the calendar effects, the closures and any very recent level
shift. It may difference the remainder, and then fits all the candidate lags at once, shrunk towards
zero. Its weight is

.. math:: w \propto \exp(-\beta \, c), \qquad c = \log S + 3P/N, \qquad \beta = \max(2, N/50),

with :math:`S` its mean squared error on :math:`N` common rows, and :math:`P` its parameters.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress, product

import numpy as np

from ..core.dataset import Integers, Mask
from ..models.stationarity import is_explosive
from ..preprocessing.persistence import MIN_SHOCK_AGE
from ..preprocessing.preprocessor import PreprocessedData, Preprocessor
from ..preprocessing.spikes import Spikes
from ..preprocessing.trained import TrainedModel
from ..selection.penalty import compute_lag_penalty
from ..timeseries import CycleLengths
from .autoregression import MAX_ROW_COUNT, FittedMember, LagPrior, fit_autoregression
from .level_changes import LevelChangeRule, build_domain_rule, build_error_rule
from .members import EnsembleMember, ErrorDistribution, make_selected_member
from .weights import compute_weight_exponent

#: The prior variance of the weight of lag 1. That of lag d is d times less.
#: Sensitivity: halving it raised the MASE on M3 by 7%, and doubling it lowered that by 1.5%.
FIRST_LAG_PRIOR_VARIANCE = 0.05
#: Lags whose prior variance is over this many times less than that are left out.
MAX_LAG_RANK = 200
#: The penalty of a parameter. AIC's 2 is too little for errors several steps ahead.
#: Sensitivity: at 1 or 6, the MASE on M3 moved by 1% at most.
PARAMETER_PENALTY = 3
#: The lowest weight, from which a member can still recover on later data.
MIN_TRAINING_WEIGHT = 1e-4
#: With fewer common rows, or more examples, the selected model stands alone.
MIN_COMMON_ROW_COUNT = 8
MAX_EXAMPLE_COUNT = 100_000
#: In fewer rows, a series with a unit root can pass for white noise.
MIN_WHITE_NOISE_ROW_COUNT = 100


@dataclass(frozen=True)
class Ensemble:
    """All that a forecast needs from training.

    Attributes
    ----------
    members
        The selected model, and then any others.
    spikes
        The masked outliers that are expected to recur.
    level_change_rule
        Which later values are taken for a change of level.
    random_state
        The seed of the simulated paths.
    """

    members: list[EnsembleMember]
    spikes: Spikes
    level_change_rule: LevelChangeRule
    random_state: int


def build_single_ensemble(trained: TrainedModel) -> Ensemble:
    """Return the ensemble that consists of the `trained` model alone."""
    random_state = trained.evaluation.context.random_state
    members = [make_selected_member(trained)]
    return Ensemble(members, trained.spikes, build_domain_rule(trained), random_state)


def train_ensemble(trained: TrainedModel, cycle_lengths: CycleLengths) -> Ensemble:
    """Return the ensemble of a default selection."""
    members = train_members(trained, cycle_lengths)
    random_state = trained.evaluation.context.random_state
    return Ensemble(members, trained.spikes, build_error_rule(trained), random_state)


def train_members(trained: TrainedModel, cycle_lengths: CycleLengths) -> list[EnsembleMember]:
    """Return the selected model and then the other members, with their weights."""
    selected = make_selected_member(trained)
    evaluation = trained.evaluation
    dataset = trained.training.dataset
    is_exact = evaluation.error <= dataset.error_tolerance
    if evaluation.rows.count > MAX_EXAMPLE_COUNT or is_exact or dataset.is_fir:
        return [selected]

    times = evaluation.rows.times[-MAX_ROW_COUNT:]
    fits = list(fit_members(selected, cycle_lengths, times))
    is_common = ~np.isnan(np.sum([fit.member.errors.sample for fit in fits], axis=0))
    common_times = times[is_common]
    row_count = len(common_times)
    if row_count < MIN_COMMON_ROW_COUNT:
        return [selected]

    members = [selected]
    costs = [compute_selected_cost(trained, selected, is_common, common_times)]
    for member, fraction in fits:
        residuals = member.errors.sample[is_common]
        training_error = float(np.mean(residuals**2))
        costs.append(compute_cost(member.training, training_error, fraction, common_times))
        errors = residuals * np.sqrt((1 + fraction) / max(1 - fraction, 0.5))  # As in FPE.
        members.append(replace(member, errors=ErrorDistribution(errors, np.mean(errors**2))))
    excess_costs = np.subtract(costs, min(costs))
    if is_unpredictable(trained, row_count, excess_costs[0]):
        return [selected]

    weights = np.exp(-compute_weight_exponent(row_count) * excess_costs)
    weights = np.maximum(weights / weights.sum(), MIN_TRAINING_WEIGHT)
    return [replace(member, weight=weight) for member, weight in zip(members, weights, strict=True)]


def fit_members(
    selected: EnsembleMember, cycle_lengths: CycleLengths, error_times: Integers
) -> Iterator[FittedMember]:
    """Fit each preprocessing with each set of differences, at lags that were candidates."""
    training = selected.training
    dataset = training.dataset
    background = training.background
    lags = np.array(dataset.get_lags(dataset.candidate_columns))
    prior = build_lag_prior(lags, selected, cycle_lengths)

    first_lag = int(lags[0])
    plain_differences: list[tuple[int, ...]] = [(), (first_lag,)]
    seasonal_differences: list[tuple[int, ...]] = []
    for lag in find_seasonal_lags(lags, cycle_lengths, dataset.observed_rows.count):
        seasonal_differences += [(lag,), (first_lag, lag)]

    # A shift may be false, so members do without it, unless it is too recent for them to follow.
    shift_ages = training.data.end_step - training.data.parse_labels(background.shifts)
    shifts = tuple(compress(background.shifts, shift_ages <= MIN_SHOCK_AGE))
    can_log = background.log or np.nanmin(training.decomposition.cleaned.values[0]) > 0
    for is_logged, has_terms in product([False, True] if can_log else [False], [True, False]):
        seasons = background.seasons if has_terms else ()
        variant = replace(
            background, log=is_logged, trend=has_terms, seasons=seasons, shifts=shifts
        )
        data = Preprocessor.fit_transform(training.data, variant, (), dataset.horizon)
        for differences in plain_differences + ([] if has_terms else seasonal_differences):
            yield fit_autoregression(data, differences, prior, selected, error_times)


def build_lag_prior(
    lags: Integers, selected: EnsembleMember, cycle_lengths: CycleLengths
) -> LagPrior:
    """Return prior variances that fall with a lag's rank, counted in steps or in whole cycles.

    The selected lags all have rank 1.
    """
    ranks = np.arange(1.0, len(lags) + 1)
    for length in cycle_lengths.values():
        indices = np.flatnonzero(lags % round(length) == 0)
        ranks[indices] = np.minimum(ranks[indices], np.arange(1, len(indices) + 1))
    ranks[lags.searchsorted(selected.lags[selected.variable_indices == 0])] = 1
    is_used = ranks <= MAX_LAG_RANK
    return LagPrior(lags[is_used], FIRST_LAG_PRIOR_VARIANCE / ranks[is_used])


def find_seasonal_lags(lags: Integers, cycle_lengths: CycleLengths, value_count: int) -> list[int]:
    """Return the first of `lags` that is a multiple of each cycle, if the data spans it twice."""
    first_multiples = [lags[lags % round(length) == 0][:1] for length in cycle_lengths.values()]
    multiples = {int(lag) for multiple in first_multiples for lag in multiple}
    return sorted(lag for lag in multiples if lags[0] < lag <= value_count / 2)


def compute_cost(
    training: PreprocessedData, error: float, parameter_fraction: float, times: Integers
) -> float:
    """Return log S + 3P/N in the data's units, which a logarithm reaches through its Jacobian."""
    log_unit = np.log(training.dataset.scales[0])
    if training.background.log:
        log_unit += training.decomposition.cleaned.values[0, times].mean()
    log_error = np.log(error + training.dataset.error_tolerance) + 2 * log_unit
    return float(log_error + PARAMETER_PENALTY * parameter_fraction)


def compute_selected_cost(
    trained: TrainedModel, selected: EnsembleMember, is_common: Mask, common_times: Integers
) -> float:
    """Return the cost of the selected model, which is infinite if it is explosive.

    It may be of any kind, so its own estimator supplies most of the penalty of its lags.
    """
    if is_explosive_member(selected):
        return np.inf
    evaluation = trained.evaluation
    tolerance = evaluation.dataset.error_tolerance
    error = np.mean(evaluation.fitted.residuals[-MAX_ROW_COUNT:][is_common] ** 2) + tolerance
    error *= evaluation.error / (evaluation.fitted.training_error + tolerance)
    lag_fraction = len(selected.lags) / (PARAMETER_PENALTY * evaluation.rows.count)
    fraction = trained.training.preprocessor.parameter_fraction + lag_fraction
    return compute_cost(trained.training, error, fraction, common_times)


def is_explosive_member(member: EnsembleMember) -> bool:
    """Return whether a linear member is explosive. Its weights are its responses to unit inputs."""
    is_endog = member.variable_indices == 0
    if not (member.model.extrapolates and is_endog.any()):
        return False
    responses = member.model.predict(np.eye(len(is_endog) + 1, len(is_endog)))
    weights = responses[:-1] - responses[-1]
    return is_explosive(member.lags[is_endog], weights[is_endog], 1 / len(member.errors.sample))


def is_unpredictable(trained: TrainedModel, row_count: int, excess_cost: float) -> bool:
    """Return whether there are no lags, the mean is constant, and no member gains one penalty.

    `excess_cost` is the cost of the selected model minus that of the best member.
    """
    background = trained.training.background
    if trained.evaluation.columns or background.trend or background.shifts:
        return False
    is_long_enough = row_count >= MIN_WHITE_NOISE_ROW_COUNT
    return is_long_enough and row_count * excess_cost < compute_lag_penalty(row_count)
