"""`Fit`: a trained model as the user sees it, in the units and labels of the data."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.checks import check_integer
from ..forecasting.ensemble import Ensemble, build_single_ensemble
from ..forecasting.forecaster import Forecaster
from ..forecasting.schedule import check_step_count, find_future_offsets
from ..preprocessing.background import Background
from ..preprocessing.trained import TrainedModel
from ..timeseries import Segment, add_future_inputs, build_segment, build_segments, is_segment_list
from .display import Summary, summarise_fit
from .export import build_features

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A model fitted on given lags. Errors are mean squared errors, in the units of `y`.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5, 4: -0.3}, 5000)
    >>> fit = lt.fit_lags(y[:4000], [1, 4])
    >>> fit.lags, fit.n_examples, fit.effective_parameters
    ((1, 4), 3996, 3.0)
    >>> fit.training_error < fit.generalisation_error
    True
    >>> round(fit.validation_error(y, start=4000), 1)
    1.0
    >>> list(fit.forecast(3).index)
    [4000, 4001, 4002]
    """

    trained: TrainedModel
    has_multiple_segments: bool  # whether y was a list of recordings

    @property
    def lags(self) -> tuple[int, ...]:
        """The lags of the series itself, sorted."""
        evaluation = self.trained.evaluation
        return evaluation.dataset.get_lags(evaluation.columns)

    @property
    def exog_lags(self) -> dict[Hashable, tuple[int, ...]]:
        """The lags of each input, with ``()`` for one that is not used."""
        dataset = self.trained.evaluation.dataset
        columns = self.trained.evaluation.columns
        inputs = enumerate(dataset.names[1:], start=1)
        return {name: dataset.get_lags(columns, variable_index) for variable_index, name in inputs}

    @property
    def background(self) -> Background:
        """The preprocessing: the log transform, deterministic terms and outliers."""
        return self.trained.training.background

    @property
    def outliers(self) -> pd.DataFrame:
        """The `input` (or series), `recording` and `value` of each masked outlier, by label."""
        data = self.trained.training.data
        _, variable_indices, times, _ = self.trained.training.decomposition.cleaned
        table = {
            "input": [data.variable_names[index] for index in variable_indices],
            "recording": data.get_segment_indices(times),
            "value": data.values[variable_indices, times],
        }
        return pd.DataFrame(table, data.get_labels(times))

    @property
    def horizon(self) -> int:
        """How many steps ahead the model predicts."""
        return self.trained.evaluation.dataset.horizon

    @property
    def n_examples(self) -> int:
        """The number of training examples, which is all that the lags allow."""
        return self.trained.evaluation.rows.count

    @property
    def effective_parameters(self) -> float:
        """The effective number of parameters; NaN for a scikit-learn regressor."""
        return float(self.trained.evaluation.fitted.effective_parameters)

    @property
    def training_error(self) -> float:
        """The error on the training examples."""
        return float(np.mean(self.trained.compute_residuals() ** 2))

    @property
    def generalisation_error(self) -> float:
        """The estimate of the error on new data."""
        return float(self.losses.mean())

    @property
    def losses(self) -> np.ndarray:
        """The loss of each scored example, then of each spike. Their mean is the estimate."""
        return self.trained.compute_losses()

    @property
    def parameters(self) -> pd.Series:
        """The coefficients, bandwidths or weights by name, then the deterministic terms.

        With a `background`, the lags are those of the remainder, and a logarithm stays one.
        """
        model_parameters = self.trained.evaluation.fitted.get_parameters()
        deterministic_parameters = self.trained.training.preprocessor.get_parameters()
        return pd.Series(model_parameters | deterministic_parameters, dtype=float)

    @property
    def residuals(self) -> Any:
        """The training series minus this one model's predictions, laid out as by `predict`."""
        data = self.trained.training.data
        values = np.full(data.values.shape[1], np.nan)
        values[self.trained.evaluation.rows.times] = self.trained.compute_residuals()
        parts = [
            segment.to_user_layout(values[start:stop])
            for segment, (start, stop) in zip(data.segments, data.spans, strict=True)
        ]
        return parts if self.has_multiple_segments else parts[0]

    def predict(self, y: Any, exog: Any = None) -> Any:
        """Predict each element of `y` from the values at least `horizon` steps before it.

        Returns an array or a Series like `y` (a list for several recordings), with NaN where a
        chosen lag is missing. At horizon 1, each prediction is the `forecast` of one step.
        """
        parts = [
            forecaster.segment.to_user_layout(forecaster.predict())
            for forecaster in self._build_forecasters(self._ensemble, y, exog)
        ]
        return parts if is_segment_list(y) else parts[0]

    def validation_error(self, y: Any, exog: Any = None, *, start: Any) -> float:
        """Return the mean squared error of `predict` on `y` from `start` on.

        `start` is a position or a label of the index, and applies to each recording; the earlier
        values are history. On an index of integers, it is a label if the index has it.
        Examples that lack a value are skipped.
        """
        parts = []
        for forecaster in self._build_forecasters(self._ensemble, y, exog):
            position = forecaster.locate(start) - forecaster.start
            parts.append((forecaster.segment.y - forecaster.predict())[position:])
        errors = np.concatenate(parts)
        if np.isnan(errors).all():
            raise ValueError(f"y has no complete example from {start!r} on; start earlier.")
        return float(np.nanmean(errors**2))

    def forecast(
        self, steps: int, *, y: Any = None, exog: Any = None, level: float = 0.95
    ) -> pd.DataFrame:
        """Return a table of the `mean`, `lower` and `upper` of each of the next `steps` values.

        The model is run forward along 2,000 paths, with errors drawn from its own; a default
        selection divides the paths among its `rivals`. The intervals allow for that noise, for
        their disagreement and roughly for the error of the fit, but not for a change in the
        process. Masked outliers that may recur are added at their rate. Gaps among the last values,
        of the series or an input, are simulated too. A series that has never been negative gets no
        negative forecast. Times that the `background` says are never observed are skipped.

        Parameters
        ----------
        steps
            How many values to forecast, up to 20,000.
        y
            The series to continue, by default the training series.
        exog
            Values of the inputs. With `y`, its inputs from its start on; without, any that the
            training inputs lack. Rows with no time index start after the training series, unless
            they begin with the training inputs.
        level
            The probability that the interval should cover.
        """
        steps = check_step_count(steps)
        segments = self._training_segments
        if is_segment_list(y) or (y is None and len(segments) > 1):
            raise ValueError("There are several recordings; pass the one to continue as y.")
        segment = segments[0] if y is None else build_segment(y, reference=segments[0])
        offsets = find_future_offsets(self.trained.training, segment, steps)
        if exog is not None and y is None:
            segment = add_future_inputs(segment, exog, offsets)
        elif exog is not None:
            segment = build_segment(y, exog, segments[0], offsets)
        return Forecaster(self._ensemble, segment, int(offsets[-1]) + 1).forecast(offsets, level)

    def backtest(
        self,
        y: Any,
        exog: Any = None,
        *,
        start: Any,
        steps: int,
        every: int = 1,
        level: float = 0.95,
    ) -> pd.DataFrame:
        """Return the `forecast` from many origins in `y` beside what happened, with no refit.

        The first forecast is of `start`, a position or a label, and the origin then moves on by
        `every` steps. Each forecast sees `y` up to its origin and stops at the end of `y`. An input
        that was declared known in advance, by a lag below the horizon, keeps its true values. Any
        other is seen only up to the origin, and then decays towards its deterministic terms.

        The table has a row for each origin and step. Its columns are the `origin` (the last time
        seen), the `step`, its `time`, the `actual` value, and the `mean`, `lower` and `upper` of
        the forecast; with several recordings, the number of the `recording` comes first.

        Examples
        --------
        >>> import lagtools as lt
        >>> y = lt.datasets.autoregression({1: 0.8}, 300)
        >>> test = lt.select_lags(y[:200], 5).backtest(y, start=200, steps=3, every=50)
        >>> test.origin.tolist(), test.time.tolist()
        ([199, 199, 199, 249, 249, 249], [200, 201, 202, 250, 251, 252])
        """
        steps = check_step_count(steps)
        every = check_integer(every, "every")
        tables = [
            forecaster.backtest(forecaster.locate(start), steps, every, level)
            for forecaster in self._build_forecasters(self._ensemble, y, exog)
        ]
        table = pd.concat(tables, keys=range(len(tables)), names=["recording", None])
        return table.reset_index(0, drop=not is_segment_list(y)).reset_index(drop=True)

    def simulate(self, y: Any, exog: Any = None, *, start: Any) -> Any:
        """Return the free run from `start` on: no noise, fed its own outputs and the true inputs.

        It is laid out as by `predict`, with NaN before `start`, a position or a label. The values
        of `y` from there on are never read, and may be NaN. A selection runs its selected model.

        Examples
        --------
        >>> import lagtools as lt
        >>> y = [100 * 0.5**t for t in range(20)]
        >>> lt.fit_lags(y, [1]).simulate([8, 0, 0, 0], start=1).round(6).tolist()
        [nan, 4.0, 2.0, 1.0]
        """
        parts = []
        for forecaster in self._build_forecasters(build_single_ensemble(self.trained), y, exog):
            values = forecaster.simulate_free_run(forecaster.locate(start))
            parts.append(forecaster.segment.to_user_layout(values))
        return parts if is_segment_list(y) else parts[0]

    def features(self, y: Any = None, exog: Any = None) -> tuple[pd.DataFrame, pd.Series]:
        """Return the complete examples of `y` (by default, the training ones), for scikit-learn.

        They are a table and the targets, oldest first, in the data's units. The table has the
        lagged values, then a column for each deterministic term. On a log scale, the targets
        and the lags of `y` are logarithms, and their names say so.
        """
        segments = self._training_segments
        if y is not None:
            segments = build_segments(y, exog, segments[0])
        preprocessor = self.trained.training.preprocessor
        return build_features(preprocessor.transform(segments, self.trained.terms))

    def to_statsmodels(self) -> Any:
        """Return an unfitted `AutoReg`, or `ARDL` if inputs are used, with these lags and rows.

        It has our deterministic terms, which it fits along with the lags. It gets
        the logarithm of `y` on a log scale, and the model's prediction for a masked outlier. An
        index that does not hold dates is replaced by row numbers.
        """
        from .statsmodels_export import build_statsmodels_model

        return build_statsmodels_model(self.trained)

    def diagnostics(self) -> pd.DataFrame:
        """Return a table of tests for autocorrelated, heteroscedastic and non-normal residuals.

        The first two are NaN if the examples span fewer than four horizons.
        """
        from ..inference.diagnostics import run_residual_tests

        return run_residual_tests(self.trained)

    def plot_diagnostics(self) -> "Figure":
        """Return a figure of the residuals over time, their autocorrelations and quantiles."""
        from .model_plots import plot_residuals

        return plot_residuals(self.trained)

    def plot_effects(self) -> "Figure":
        """Return a figure of the selected model's prediction against each chosen lag.

        Each thin curve holds the other lags at their values in one example, so curves that are not
        parallel show an interaction. Values are in the data's units, minus any deterministic terms.
        """
        from .model_plots import plot_effects

        return plot_effects(self.trained)

    @cached_property
    def _ensemble(self) -> Ensemble:
        return build_single_ensemble(self.trained)

    @property
    def _training_segments(self) -> list[Segment]:
        return self.trained.training.data.segments

    def _build_forecasters(self, ensemble: Ensemble, y: Any, exog: Any) -> list[Forecaster]:
        segments = build_segments(y, exog, self._training_segments[0])
        return [Forecaster(ensemble, segment) for segment in segments]

    def _summarise(self) -> Summary:
        return summarise_fit(self.trained, self.training_error, self.generalisation_error)

    def __repr__(self) -> str:
        return self._summarise().to_text()

    def _repr_html_(self) -> str:
        return self._summarise().to_html()
