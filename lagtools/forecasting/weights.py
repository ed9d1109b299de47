"""The weights of an ensemble's members, and how they adapt to data after the training data."""

import numpy as np

from ..core.dataset import Array, Integers
from .autoregression import MAX_ROW_COUNT
from .members import EnsembleMember

#: The exponent β is this at least, and otherwise one for every so many rows.
#: Sensitivity: halving or doubling either moved the MASE on M3 by under 0.5%; doubling the first
#: lowered the coverage from 96% to 94%.
MIN_WEIGHT_EXPONENT = 2
ROWS_PER_EXPONENT = 50
#: A member with a smaller fraction of the weight is not worth simulating.
#: Sensitivity: halving or doubling it moved the MASE on M3 by 0.1% at most.
MIN_ACTIVE_WEIGHT = 0.01
#: The members count as tied on this many earlier rows, so that a few new ones cannot decide.
PRIOR_ROW_COUNT = 10
#: Keeps a sum positive.
SMALLEST_POSITIVE = 1e-300


def compute_weight_exponent(row_counts: Integers | int) -> Array:
    """Return β. The best fit is partly chance, so the weights are much flatter than likelihoods."""
    return np.maximum(MIN_WEIGHT_EXPONENT, np.divide(row_counts, ROWS_PER_EXPONENT))


def normalise_weights(weights: Array) -> Array:
    """Return weights that sum to 1 down each column, with the negligible ones set to 0."""
    weights = np.where(weights >= MIN_ACTIVE_WEIGHT * weights.sum(axis=0), weights, 0.0)
    return weights / weights.sum(axis=0)


class AdaptiveWeights:
    """The weight of each of the `members` at any time, from what is known by then.

    After the training data the weights follow the rule of training, with the squared mean absolute
    error for S, so that one outlier does not decide. This retires a trend or a seasonal pattern
    that no longer holds. `times` are those at which the selected model can predict.
    """

    def __init__(self, members: list[EnsembleMember], times: Integers) -> None:
        selected = members[0]
        self.horizon = selected.data.dataset.horizon
        # The other members have zero weight while they lack history.
        self.first_times = np.array([[0], *([other.first_complete_time] for other in members[1:])])
        self.history = np.array([[member.weight] for member in members])
        self.update_times = times[:0]
        if len(members) > 1:
            self.update_times = self._find_update_times(selected, times)
        if self.update_times.size:
            self.history = np.hstack([self.history, self._compute_updates(members)])

    def _find_update_times(self, selected: EnsembleMember, times: Integers) -> Integers:
        data = selected.data.data
        is_new = data.time_steps[times] >= selected.training.data.end_step
        is_scorable = (times >= self.first_times.max()) & ~np.isnan(data.values[0, times])
        is_scorable &= ~np.isin(times, selected.data.closures.times)
        return times[is_new & is_scorable][:MAX_ROW_COUNT]

    def _compute_updates(self, members: list[EnsembleMember]) -> Array:
        """Return the weights after each of the update times."""
        actual = members[0].data.data.values[0, self.update_times]
        errors = [member.predict(self.update_times) - actual for member in members]
        error_sums = np.abs(errors).cumsum(axis=1) + SMALLEST_POSITIVE
        row_counts = np.arange(1, len(actual) + 1)
        best_sums = error_sums.min(axis=0)
        prior_sums = PRIOR_ROW_COUNT * best_sums / row_counts
        ratios = (best_sums + prior_sums) / (error_sums + prior_sums)
        updated = self.history * ratios ** (2 * compute_weight_exponent(row_counts))
        return updated + SMALLEST_POSITIVE

    def get_weights(self, times: Integers) -> Array:
        """Return the weight of each member (row) at each of `times` (column)."""
        update_counts = self.update_times.searchsorted(times - self.horizon, "right")
        weights = self.history.take(update_counts, axis=1)
        return normalise_weights(np.where(times >= self.first_times, weights, 0.0))
