"""What to forecast when the latest values are far from anything that the model predicted.

One such value may be an outlier or a new level, so the interval is widened to hold it. After two
on the same side, the model has broken down, and the naive forecast replaces it until it recovers.
"""

from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Integers, Mask
from ..preprocessing.outlier_candidates import SENTINEL_RATIO
from ..preprocessing.preprocessor import PreprocessedData
from ..preprocessing.trained import TrainedModel
from ..timeseries import MIN_EXTREME_Z_SCORE, SEPARATION_RATIO


class LevelChangeRule(NamedTuple):
    """Which values are extreme, and which of those are sentinels.

    Attributes
    ----------
    min_error, max_error
        The range of ordinary errors, on the model's scale.
    min_level
        A lower value that repeats is a negative sentinel, such as -999, and is never the level.
    """

    min_error: float
    max_error: float
    min_level: float


class LevelChanges(NamedTuple):
    """For each of some observed times in a row, whether its value is a first or a later extreme."""

    is_undecided: Mask
    is_new_level: Mask


def build_domain_rule(trained: TrainedModel) -> LevelChangeRule:
    """Return the rule by which only values that have no logarithm are extreme, on a log scale."""
    return LevelChangeRule(-np.inf, np.inf, -SENTINEL_RATIO * trained.training.data_range / 2)


def build_error_rule(trained: TrainedModel) -> LevelChangeRule:
    """Return the rule by which an error is extreme too, as an outlier is in training.

    That is many standard deviations out, and twice as far out as any ordinary error.
    """
    evaluation = trained.evaluation
    dataset = evaluation.dataset
    residuals = evaluation.fitted.residuals
    min_size = MIN_EXTREME_Z_SCORE * np.sqrt(max(evaluation.error, dataset.error_tolerance))
    min_error = dataset.scales[0] * min(SEPARATION_RATIO * residuals.min(), -min_size)
    max_error = dataset.scales[0] * max(SEPARATION_RATIO * residuals.max(), min_size)
    return build_domain_rule(trained)._replace(min_error=min_error, max_error=max_error)


def find_level_changes(
    data: PreprocessedData, times: Integers, predictions: Array, rule: LevelChangeRule
) -> LevelChanges:
    """Classify the values of y at consecutive observed `times`, by the errors of `predictions`."""
    actual = data.data.values[0, times]
    errors = data.to_model_scale(actual) - data.to_model_scale(predictions)
    sides = np.zeros(len(times), np.int8)
    sides[errors > rule.max_error] = 1
    sides[errors < rule.min_error] = -1
    if data.background.log:
        sides[actual <= 0] = -1
    is_extreme = sides != 0
    if not is_extreme.any():
        return LevelChanges(is_extreme, is_extreme)
    previous_sides = np.append(np.int8(0), sides[:-1])
    is_new_level = is_extreme & (previous_sides == sides)

    # A constant run that is far below zero, or that training masked, is no level.
    indices = np.flatnonzero(is_new_level)
    is_sentinel = (actual[indices] < rule.min_level) & (actual[indices] == actual[indices - 1])
    is_masked = np.isin(times[indices], data.decomposition.cleaned.endog_outlier_times)
    is_new_level[indices[is_sentinel | is_masked]] = False
    return LevelChanges(is_extreme & (previous_sides == 0), is_new_level)
