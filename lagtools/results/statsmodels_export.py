"""The same model in statsmodels. Importing this module imports statsmodels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.tsa.api import ARDL, AutoReg
from statsmodels.tsa.deterministic import DeterministicProcess, DeterministicTerm

from ..core.dataset import Array, Integers
from ..preprocessing.background import has_deterministic_terms
from ..preprocessing.preprocessor import PreprocessedData
from ..preprocessing.trained import TrainedModel
from ..timeseries import TimeSeriesData
from .export import build_deterministic_columns, name_endog_column


@dataclass(eq=False)
class ExportedTerms(DeterministicTerm):
    """Our deterministic terms from the time `start` on, in the form that statsmodels extends."""

    preprocessed: PreprocessedData
    start: int

    def in_sample(self, index: pd.Index) -> pd.DataFrame:
        """Return the columns at the times of the data."""
        times = self.start + np.arange(len(index))
        columns = build_deterministic_columns(self.preprocessed, times)
        if self.preprocessed.background.always_zero:
            is_zero = np.isin(times, self.preprocessed.closures.zero_times)
            columns["always zero"] = is_zero.astype(float)
        return pd.DataFrame(columns, index)

    def out_of_sample(self, steps: int, index: pd.Index, future: Any = None) -> pd.DataFrame:
        """Return the columns at so many `steps` after the data."""
        segment = self.preprocessed.data.segments[0].extend(steps)
        extended = self.preprocessed.preprocessor.transform([segment], ())
        future_terms = ExportedTerms(extended, self.start + len(index))
        return future_terms.in_sample(self._extend_index(index, steps, future))

    @property
    def _eq_attr(self) -> tuple[Any, ...]:
        return self.preprocessed, self.start

    def __str__(self) -> str:
        return str(self.preprocessed.background)


def build_statsmodels_model(trained: TrainedModel) -> Any:
    """Return the linear model of statsmodels with the same lags, deterministic terms and rows."""
    training = trained.training
    dataset = training.dataset
    row_times = trained.evaluation.rows.times
    max_lag = max((term.lag for term in trained.terms), default=0)
    target_times = np.arange(row_times[0], row_times[-1] + 1)
    check_no_gaps(trained, target_times)

    times = np.arange(row_times[0] - max_lag, row_times[-1] + 1)
    values = fill_missing_values(trained, target_times)[:, times]
    index = build_index(training.data, times)
    name = name_endog_column(training.background, training.data.segments[0].name)
    y = pd.Series(values[0], index, name=name)

    options: dict[str, Any] = {"hold_back": max_lag}
    if has_deterministic_terms(training.background) or training.background.always_zero:
        terms = [ExportedTerms(training, times[0])]
        options["deterministic"] = DeterministicProcess(
            index, constant=True, additional_terms=terms
        )
        options["trend"] = "n"
    columns = trained.evaluation.columns
    lags = list(dataset.get_lags(columns)) or None
    # statsmodels matches future inputs by position, so they keep the user's order.
    input_indices = sorted({term.variable_index for term in trained.terms} - {0})
    if not input_indices:
        return AutoReg(y, lags, **options)
    exog = pd.DataFrame({dataset.names[each]: values[each] for each in input_indices}, index)
    order = {dataset.names[each]: list(dataset.get_lags(columns, each)) for each in input_indices}
    return ARDL(y, lags, exog, order, **options)


def check_no_gaps(trained: TrainedModel, target_times: Integers) -> None:
    """Raise `ValueError` unless the user's data has every value that the `target_times` read."""
    data = trained.training.data
    terms = [(0, 0), *trained.terms]
    has_gaps = any(np.isnan(data.values[index, target_times - lag]).any() for lag, index in terms)
    background = trained.training.background
    if has_gaps or len(data.segments) > 1 or (background.log and background.always_zero):
        raise ValueError(
            "AutoReg and ARDL need one recording with no gaps, and no zeros on a log scale. Use "
            "`X, y = fit.features()` with statsmodels' OLS instead."
        )


def fill_missing_values(trained: TrainedModel, target_times: Integers) -> Array:
    """Return each variable on its scale, with the model's prediction at each masked target.

    Any other missing value, which is a masked input or is read by no row, is filled forward.
    """
    dataset = trained.training.dataset
    decomposition = trained.training.decomposition
    remainders = dataset.values[:-1].copy()
    masked_times = target_times[dataset.missing[0, target_times]]
    if masked_times.size:
        inputs = dataset.build_lag_matrix(trained.evaluation.columns, masked_times)
        remainders[0, masked_times] = trained.evaluation.fitted.predict(inputs)
    unscaled = dataset.means[:, None] + dataset.scales[:, None] * remainders
    filled = decomposition.deterministic + unscaled
    values = np.where(dataset.missing, filled, decomposition.cleaned.values)
    values[0, trained.training.closures.zero_times] = 0
    return values


def build_index(data: TimeSeriesData, times: Integers) -> pd.Index:
    """Return the dates of consecutive `times` with their frequency, or else row numbers."""
    start = int(times[0] - data.spans[0, 0])
    labels = data.segments[0].get_labels(start, start + len(times))
    if isinstance(labels, pd.DatetimeIndex):
        return pd.DatetimeIndex(labels, freq=labels.freq or "infer")
    return labels if isinstance(labels, pd.PeriodIndex) else pd.RangeIndex(len(times))
