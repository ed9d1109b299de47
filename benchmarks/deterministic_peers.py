"""Pipelines that remove deterministic terms and outliers, and then select lags with abess."""

import numpy as np
import ruptures
from statsmodels.tsa.seasonal import STL

from benchmarks.cache import open_cache
from benchmarks.deterministic_series import Segments
from benchmarks.linear_peers import run_abess
from benchmarks.recovery import Lags

OUTLIER_IQR_MULTIPLE = 3
REFIT_COUNT = 3


def flag_outliers(residuals: np.ndarray) -> np.ndarray:
    """Flag the residuals more than `OUTLIER_IQR_MULTIPLE` interquartile ranges past a quartile."""
    lower, upper = np.quantile(residuals, [0.25, 0.75])
    margin = OUTLIER_IQR_MULTIPLE * (upper - lower)
    return (residuals < lower - margin) | (residuals > upper + margin)


def compute_stl_remainder(y: np.ndarray, season: int) -> np.ndarray:
    """Return the remainder of a robust STL, with a periodic season and a long trend window."""
    trend_window = len(y) // 2 | 1
    decomposition = STL(
        y,
        season,
        seasonal=10 * trend_window + 1,
        seasonal_deg=0,
        trend=trend_window,
        trend_jump=trend_window // 10,
        robust=True,
    )
    return decomposition.fit().resid


def compute_regression_residuals(y: np.ndarray, season: int, terms: tuple[str, ...]) -> np.ndarray:
    """Regress `y` on exactly the given `terms`, and return the residuals, with 0 at outliers.

    The time of a shift is estimated by ruptures, which is told that there is one change point.
    """
    if "log" in terms:
        y = np.log(y)
    times = np.arange(len(y))
    columns = [np.ones(len(y))]
    if "trend" in terms:
        columns.append(times / len(y))
    if "season" in terms:
        columns += [times % season == phase for phase in range(1, season)]
    if "shift" in terms:
        change_points = ruptures.KernelCPD(kernel="linear").fit(y).predict(n_bkps=1)
        columns.append(times >= change_points[0])
    design = np.column_stack(columns)
    residuals = y - design @ np.linalg.lstsq(design, y)[0]
    if "outliers" not in terms:
        return residuals
    for _ in range(REFIT_COUNT):
        is_inlier = ~flag_outliers(residuals)
        residuals = y - design @ np.linalg.lstsq(design[is_inlier], y[is_inlier])[0]
    return np.where(flag_outliers(residuals), 0, residuals)


@open_cache("abess").cache
def run_pipelines(
    segments: Segments, max_lag: int, season: int, terms: tuple[str, ...], is_tuned: bool
) -> dict[str, Lags]:
    """Return the lags selected by each pipeline. Only "known terms" uses `terms`.

    The STL pipelines take the logarithm of a positive, skewed series.
    """
    is_skewed = all(y.min() > 0 and y.mean() > 1.1 * np.median(y) for y in segments)
    transformed = [np.log(y) for y in segments] if is_skewed else segments
    remainders = [compute_stl_remainder(y, season) for y in transformed]
    preprocessed = {
        "abess alone": segments,
        "STL": remainders,
        "STL + outliers": [np.where(flag_outliers(y), 0, y) for y in remainders],
        "known terms": [compute_regression_residuals(y, season, terms) for y in segments],
    }
    return {name: run_abess(values, max_lag, is_tuned) for name, values in preprocessed.items()}


@open_cache("abess").cache
def run_untuned_regression(
    segments: Segments, max_lag: int, season: int, terms: tuple[str, ...]
) -> Lags:
    """Return the lags of the "known terms" pipeline, with the defaults of abess."""
    residuals = [compute_regression_residuals(y, season, terms) for y in segments]
    return run_abess(residuals, max_lag, is_tuned=False)
