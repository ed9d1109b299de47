"""Tests of a model's residuals. Importing this module imports statsmodels."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from statsmodels.stats.stattools import jarque_bera
from statsmodels.tsa.stattools import acf

from ..core.dataset import Array
from ..preprocessing.trained import TrainedModel

#: The Ljung–Box test uses at least this many lags, the usual number for non-seasonal data.
MIN_TESTED_LAG_COUNT = 10


def compute_autocorrelations(trained: TrainedModel, values: Array) -> tuple[Array, Array]:
    """Return the autocorrelations from lag 1 of one value per training row, and their variances.

    No pair is closed up across a gap. They reach as far as the candidates do, if the series is four
    times that long. The variances are those of a correct model, whose errors are correlated only
    within the horizon.
    """
    evaluation = trained.evaluation
    dataset = trained.training.dataset
    if evaluation.fitted.training_error <= dataset.error_tolerance:
        raise ValueError("The residuals are only rounding error, so there is nothing to test.")
    row_count = evaluation.rows.count
    lag_count = max(dataset.max_lag, dataset.horizon - 1 + MIN_TESTED_LAG_COUNT)
    lag_count = max(1, min(lag_count, row_count // 4))

    # Keep the segments further apart than the longest lag.
    times = evaluation.rows.times
    times = times + lag_count * trained.training.data.get_segment_indices(times)
    centred = np.zeros(times[-1] + 1)
    centred[times] = values - values.mean()
    indicator = np.zeros(times[-1] + 1)
    indicator[times] = 1
    power_spectrum = abs(np.fft.rfft(indicator, 2 * len(indicator))) ** 2
    pair_counts = np.fft.irfft(power_spectrum)[1 : lag_count + 1].round()

    correlations = acf(centred, nlags=lag_count, fft=True)[1:]
    bartlett_factor = 1 + 2 * np.sum(correlations[: dataset.horizon - 1] ** 2)
    return correlations, bartlett_factor * pair_counts / (row_count * (row_count + 2))


def run_ljung_box_test(
    trained: TrainedModel, values: Array, fitted_lag_count: int
) -> tuple[float, float]:
    """Return the statistic and p-value of the Ljung–Box test, on lags from the horizon on.

    statsmodels' own test takes neither gaps nor a horizon.
    """
    correlations, variances = compute_autocorrelations(trained, values)
    lags = np.arange(1, len(variances) + 1)
    is_tested = (lags >= trained.training.dataset.horizon) & (variances > 0)
    if not is_tested.any():
        return np.nan, np.nan
    statistic = np.sum(correlations[is_tested] ** 2 / variances[is_tested])
    return statistic, chdtrc(max(is_tested.sum() - fitted_lag_count, 1), statistic)


def run_residual_tests(trained: TrainedModel) -> pd.DataFrame:
    """Return a row for each test: its statistic, its p-value and what a small p-value suggests."""
    evaluation = trained.evaluation
    residuals = evaluation.fitted.residuals
    endog_lag_count = len(evaluation.dataset.get_lags(evaluation.columns))
    tests = {
        "Ljung-Box": (*run_ljung_box_test(trained, residuals, endog_lag_count), "a lag is missing"),
        "McLeod-Li": (*run_ljung_box_test(trained, residuals**2, 0), "the variance changes"),
        "Jarque-Bera": (*jarque_bera(residuals)[:2], "errors are skewed or heavy-tailed"),
    }
    return pd.DataFrame.from_dict(tests, "index", columns=["statistic", "p_value", "if small"])
