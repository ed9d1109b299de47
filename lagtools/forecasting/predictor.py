"""Predictions one horizon ahead: the weighted average of an ensemble, applied to one segment."""

from functools import cached_property
from typing import Any

import numpy as np

from ..core.dataset import Array, Integers, Rows, Term, split_into_chunks
from ..timeseries import Segment, locate_start
from .ensemble import Ensemble
from .level_changes import LevelChanges, find_level_changes
from .schedule import predict_zero_slots
from .weights import AdaptiveWeights


class EnsemblePredictor:
    """An `ensemble`, which may be a single model, applied to one `segment`.

    The segment is alone in its dataset, so that no other segment's later values can reach its
    forecasts. It lies from `start` to `stop` there, and `future_step_count` missing values follow.
    """

    def __init__(self, ensemble: Ensemble, segment: Segment, future_step_count: int = 0) -> None:
        selected, *others = ensemble.members
        self.ensemble = ensemble
        self.segment = segment
        self.training = selected.training
        terms = list(map(Term, selected.lags.tolist(), selected.variable_indices.tolist()))
        extended_segment = segment.extend(future_step_count)
        self.preprocessed = self.training.preprocessor.transform([extended_segment], terms)
        self.data = self.preprocessed.data
        self.dataset = self.preprocessed.dataset
        self.start = int(self.data.spans[0, 0])
        self.stop = self.start + len(segment.y)

        preprocessors = {member.training.preprocessor for member in others}
        transformed = {each: each.transform_aligned(self.data, ()) for each in preprocessors}
        self.members = [selected.apply_to(self.preprocessed)]
        self.members += [
            other.apply_to(transformed[other.training.preprocessor]) for other in others
        ]

    @cached_property
    def _predictable_times(self) -> Integers:
        """The times of the segment at which the selected model has all its lags."""
        all_times = Rows(np.ones(self.dataset.time_count, bool))
        rows = self.dataset.find_rows(self.dataset.candidate_columns, within=all_times)
        return self.start + np.flatnonzero(rows.mask[self.start : self.stop])

    @cached_property
    def weights(self) -> AdaptiveWeights:
        """The weights of the members at any time."""
        return AdaptiveWeights(self.members, self._predictable_times)

    def locate(self, start: Any) -> int:
        """Return the time of `start`, a position or a label, if every lag has history there."""
        position = locate_start(self.segment, start)
        for lag, variable_index in self.dataset.terms:
            first_position = 0
            if variable_index > 0:
                positions, _ = self.segment.inputs[self.data.variable_names[variable_index]]
                first_position = positions.min(initial=0)
            if position - lag < first_position:
                raise ValueError(
                    f"start is {start!r}, which leaves {position} steps of history, and the lags "
                    f"need {self.dataset.max_lag}. Start later, or include the earlier values in y."
                )
        return self.start + position

    def predict(self) -> Array:
        """Return the mean at each time of the segment; NaN where the selected model lacks a lag."""
        horizon = self.dataset.horizon
        times = self._predictable_times
        predictions = np.full(self.dataset.time_count, np.nan)
        for chunk in split_into_chunks(times):
            predictions[chunk] = self.combine_predictions(chunk)

        changes = self.classify_errors(self.scored_times, predictions[self.scored_times])
        predictions = self.ensemble.spikes.add_to_mean(predictions)
        if changes.is_new_level.any():
            latest_indices = self.scored_times.searchsorted(times - horizon, "right") - 1
            is_naive = changes.is_new_level[latest_indices] & (latest_indices >= 0)
            latest_times = self.scored_times[latest_indices[is_naive]]
            predictions[times[is_naive]] = self.data.values[0, latest_times]

        zero_times = self.preprocessed.closures.zero_times
        _, slot_values = predict_zero_slots(self.preprocessed, zero_times, zero_times - horizon)
        predictions[zero_times] = slot_values
        segment_times = np.arange(self.start, self.stop)
        return self.clip_negative_forecasts(predictions[self.start : self.stop], segment_times)

    @cached_property
    def scored_times(self) -> Integers:
        """The times at which y is observed and open, and the selected model has history."""
        is_scorable = ~np.isnan(self.data.values[0])
        is_scorable[self.preprocessed.closures.times] = False
        is_scorable[: self.members[0].first_complete_time] = False
        return np.flatnonzero(is_scorable)

    def combine_predictions(self, times: Integers) -> Array:
        """Return the weighted mean of the members' predictions at the sorted `times`."""
        if len(self.members) == 1:
            return self.members[0].predict(times)
        weights = self.weights.get_weights(times)
        active_indices = np.flatnonzero(weights.any(axis=1))
        means = np.array([self.members[index].predict(times) for index in active_indices])
        return combine_means(means, weights[active_indices], self.training.data_range)

    def classify_errors(self, times: Integers, predictions: Array) -> LevelChanges:
        """Return which values at consecutive scored `times` are far from their `predictions`.

        The thresholds describe the errors of the selected model, and the ensemble's can be larger.
        So an error is the distance from the interval between the two predictions.
        """
        if len(self.members) > 1:
            selected_predictions = np.empty(len(times))
            for indices in split_into_chunks(np.arange(len(times))):
                selected_predictions[indices] = self.members[0].predict(times[indices])
            actual = self.data.values[0, times]
            lower = np.minimum(predictions, selected_predictions)
            upper = np.maximum(predictions, selected_predictions)
            predictions = actual.clip(lower, upper)
        rule = self.ensemble.level_change_rule
        return find_level_changes(self.preprocessed, times, predictions, rule)

    def clip_negative_forecasts(self, values: Array, times: Integers | int) -> Array:
        """Raise negative `values` to 0, if y was never negative as far as is known at `times`."""
        if self.training.first_negative_time < np.inf:
            return values
        was_never_negative = times < self.preprocessed.first_negative_time + self.dataset.horizon
        return np.where((values < 0) & was_never_negative, 0.0, values)


def combine_means(means: Array, weights: Array, max_distance: float) -> Array:
    """Return the weighted mean of the rows, each clipped to `max_distance` from their median."""
    if (np.ptp(means, axis=0) > max_distance).any():
        order = means.argsort(axis=0)
        cumulative_weights = np.take_along_axis(weights, order, 0).cumsum(axis=0)
        median_ranks = (cumulative_weights < 0.5).sum(axis=0, keepdims=True)
        medians = np.take_along_axis(means, np.take_along_axis(order, median_ranks, 0), 0)
        means = means.clip(medians - max_distance, medians + max_distance)
    return (weights * means).sum(axis=0)
