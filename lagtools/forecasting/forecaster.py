"""Forecasts of several steps, with intervals, and backtests of them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ..core.checks import check_range
from ..core.dataset import Array, Integers, Mask
from ..selection.progress import track_progress
from .paths import compute_path_mean, draw_shocks, inverse_transform_paths, simulate_paths
from .predictor import EnsemblePredictor, combine_means
from .schedule import MAX_STEP_COUNT, predict_zero_slots

#: With 2,000 paths, a 95% bound has a simulation error of about 6% of a standard deviation.
PATH_COUNT = 2000
MIN_MEMBER_PATH_COUNT = 20
#: A limit on the memory: a very long forecast follows fewer paths.
MAX_STATE_SIZE = 20_000_000
#: A series that is zero this often consists of rare events, and its intervals include zero.
INTERMITTENT_ZERO_FRACTION = 0.75
FORECAST_COLUMNS = ["mean", "lower", "upper"]


class Forecaster(EnsemblePredictor):
    """A predictor that also runs its members forward, along paths of their own errors."""

    def forecast(self, offsets: Integers, coverage: float) -> pd.DataFrame:
        """Return the mean and the central interval at `offsets` from the end of the segment."""
        self._check_future_inputs(self.stop + offsets)
        table = self._forecast_from(self.stop, self.stop + offsets, coverage)
        length = len(self.segment.y)
        labels = self.segment.get_labels(length, length + int(offsets[-1]) + 1)
        if len(offsets) < len(labels):
            labels = labels[offsets]
        return pd.DataFrame(table, labels, FORECAST_COLUMNS)

    def backtest(self, start: int, step_count: int, stride: int, coverage: float) -> pd.DataFrame:
        """Forecast from the time `start`, and from every `stride` times after it."""
        candidates = self.training.dataset.terms
        known = {term.variable_index for term in candidates if term.lag < self.dataset.horizon}
        hidden = {term.variable_index for term in candidates} - known
        # The time before the segment is the origin of a forecast of its first value.
        all_times = np.arange(self.start - 1, self.stop)
        times = all_times[~np.isin(all_times, self.preprocessed.closures.skipped_times)]
        first_indices = range(times.searchsorted(start), len(times), stride)
        tables = []
        for index in track_progress(first_indices, "Origins"):
            origin = times[index - 1] + 1
            target_times = times[index : index + step_count]
            tables.append(self._forecast_from(origin, target_times, coverage, hidden))

        origin_indices = np.repeat(first_indices, [len(table) for table in tables]) - 1
        steps = np.concatenate([np.arange(1, len(table) + 1) for table in tables])
        outcomes = {
            "origin": self.data.get_labels(times[origin_indices]),
            "step": steps,
            "time": self.data.get_labels(times[origin_indices + steps]),
            "actual": self.data.values[0, times[origin_indices + steps]],
        }
        forecasts = pd.DataFrame(np.concatenate(tables), columns=FORECAST_COLUMNS)
        return pd.DataFrame(outcomes).join(forecasts)

    def simulate_free_run(self, start: int) -> Array:
        """Return the selected model's output from `start` on, fed back with no noise."""
        selected = self.members[0]
        times = self._find_unknown_times(start, self.stop - start)
        path = simulate_paths(selected, times, start, np.zeros((len(times), 1)))
        values = inverse_transform_paths(selected, path, start)[0]
        run_times = np.arange(start, self.stop)
        indices, slot_values = predict_zero_slots(self.preprocessed, run_times, start - 1)
        values[indices] = slot_values
        history = np.full(start - self.start, np.nan)
        return np.append(history, self.clip_negative_forecasts(values, start))

    def _forecast_from(
        self, origin: int, times: Integers, coverage: float, hidden_variables: Collection[int] = ()
    ) -> Array:
        """Return the mean and the bounds at `times`, from the values before `origin`."""
        tail_probability = (1 - check_range(coverage, "level", 0, 1)) / 2
        mean, paths = self._simulate_ensemble(origin, times, hidden_variables)
        sorted_paths = np.sort(paths.T.copy(), axis=1)
        tail_count = int(tail_probability * len(paths))
        lower = sorted_paths[:, tail_count]
        upper = sorted_paths[:, -1 - tail_count]
        table = self._apply_level_change(np.column_stack([mean, lower, upper]), origin)
        if self.training.zero_fraction >= INTERMITTENT_ZERO_FRACTION:
            widen_intervals(table, 0.0)
            table[:, 2] = np.maximum(table[:, 2], table[:, 0])

        indices, slot_values = predict_zero_slots(self.preprocessed, times, origin - 1)
        margins = np.where(slot_values[:, None] == 0, 0.0, table[indices] - table[indices, :1])
        table[indices] = slot_values[:, None] + margins
        return self.clip_negative_forecasts(table, origin)

    def _apply_level_change(self, table: Array, origin: int) -> Array:
        """Return a `table` of forecasts that allows for extreme values just before `origin`."""
        scored_count = self.scored_times.searchsorted(origin)
        latest_times = self.scored_times[max(scored_count - 2, 0) : scored_count]
        if not latest_times.size:
            return table
        changes = self.classify_errors(latest_times, self.combine_predictions(latest_times))
        latest_value = self.data.values[0, latest_times[-1]]
        if changes.is_new_level[-1]:
            return table - table[:, :1] + latest_value
        if changes.is_undecided[-1]:
            widen_intervals(table, latest_value)
        return table

    def _simulate_ensemble(
        self, origin: int, target_times: Integers, hidden_variables: Collection[int]
    ) -> tuple[Array, Array]:
        """Return the mean at `target_times`, and paths, one a row, that members share by weight."""
        offsets = target_times - origin
        step_count = int(offsets[-1]) + 1
        times = self._find_unknown_times(origin, step_count)
        if len(times) - step_count + len(offsets) > 2 * MAX_STEP_COUNT:
            raise ValueError(f"y ends in a gap of over {MAX_STEP_COUNT:,} steps; cut that off.")
        selected = self.members[0]
        path_size = (times[-1] - times[0] + selected.max_lag + 1) * len(selected.used_variables)
        total_path_count = min(PATH_COUNT, MAX_STATE_SIZE // path_size)

        weights = self.weights.get_weights(np.array([origin]))[:, 0]
        rng = np.random.default_rng(self.ensemble.random_state)
        member_means = []
        member_paths = []
        for index in np.flatnonzero(weights):
            member = self.members[index]
            path_count = max(round(weights[index] * total_path_count), MIN_MEMBER_PATH_COUNT)
            member_times = times[times >= min(member.first_complete_time, origin)]
            shocks = draw_shocks(member, len(member_times), path_count, rng.spawn(1)[0])
            paths = simulate_paths(member, member_times, origin, shocks, hidden_variables)
            member_means.append(compute_path_mean(member, paths, shocks[-step_count:], origin))
            member_paths.append(inverse_transform_paths(member, paths, origin))

        active_weights = weights[weights > 0, None]
        mean = combine_means(np.array(member_means), active_weights, self.training.data_range)
        spikes = self.ensemble.spikes
        all_paths = np.concatenate(member_paths)
        if len(offsets) < step_count:
            all_paths = all_paths[:, offsets]
        return spikes.add_to_mean(mean[offsets]), spikes.add_to_paths(all_paths, rng)

    def _find_unknown_times(self, origin: int, step_count: int) -> Integers:
        """Return the times to simulate: those ahead, and the gaps among the last values before."""
        dataset = self.dataset
        max_endog_lag = max(dataset.get_lags(dataset.candidate_columns), default=0)
        observed_stop = find_observed_stop(dataset.missing[0, :origin])
        first_complete_time = self.start + max_endog_lag
        if max_endog_lag and (origin < first_complete_time or observed_stop < self.start):
            raise ValueError(
                f"y is too short to forecast with lags up to {max_endog_lag}. Give a y with "
                f"{max_endog_lag} values in a row before the first forecast."
            )
        recent = np.arange(max(observed_stop - 2 * max_endog_lag, first_complete_time), origin)
        return np.concatenate([recent[dataset.missing[0, recent]], origin + np.arange(step_count)])

    def _check_future_inputs(self, times: Integers) -> None:
        """Raise `ValueError` if the forecast needs an input after its last given value."""
        stops = [max(find_observed_stop(missing), self.stop) for missing in self.dataset.missing]
        for lag, variable_index in self.dataset.terms:
            possible_count = times.searchsorted(stops[variable_index] + lag)
            if variable_index > 0 and possible_count < len(times):
                name = self.data.variable_names[variable_index]
                label = self.data.get_labels(np.array([stops[variable_index]]))[0]
                raise ValueError(
                    f"The forecast needs the input {name!r} at {label}, which is not given. Pass "
                    f"it in exog; without it, at most {possible_count} steps are possible."
                )


def widen_intervals(table: Array, value: float) -> None:
    """Move the bounds in a `table` of forecasts outwards as far as is needed to include `value`."""
    table[:, 1] = np.minimum(table[:, 1], value)
    table[:, 2] = np.maximum(table[:, 2], value)


def find_observed_stop(missing: Mask) -> int:
    """Return the time after the last observed value, or 0 if there is none."""
    return missing.tobytes().rfind(0) + 1  # NumPy has no search from the end.
