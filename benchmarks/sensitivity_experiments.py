"""Small experiments, each of which exercises some of the constants that tune the statistics.

The simulated ones use seeds below 1,000, and the forecasts a sample of M3. All are design data.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

import lagtools as lt
from benchmarks.competition_data import load_set, sample_indices
from lagtools.datasets import autoregression

Scores = dict[str, float]
Experiment = Callable[[], Scores]
Trial = Callable[[np.random.Generator], dict[str, Any]]


def average_trials(trial: Trial, count: int) -> Experiment:
    """Return the experiment that averages `trial` over `count` seeds."""

    def run() -> Scores:
        results = [trial(np.random.default_rng(seed)) for seed in range(count)]
        return pd.DataFrame(results).mean().to_dict()

    return run


def select_sparse_lags(rng: np.random.Generator, length: int, **options: Any) -> dict[str, Any]:
    """Select the lags of a sparse autoregression about its mean."""
    weights = lt.datasets.sparse_coefficients(rng)
    y = autoregression(weights, length, random_state=rng)
    lags = set(lt.select_lags(y, 30, background="mean", **options).lags)
    return {"exact": lags == set(weights), "false lags": len(lags - set(weights))}


def select_on_short_series(rng: np.random.Generator) -> dict[str, Any]:
    """Select on 40 values of a first-order autoregression, and of a seasonal pattern."""
    y = autoregression({1: 0.6}, 40, random_state=rng)
    seasonal = rng.standard_normal(40) + 5 * np.tile(rng.standard_normal(12), 4)[:40]
    selection = lt.select_lags(seasonal, season=12)
    return {
        "exact": lt.select_lags(y, 13).lags == (1,),
        "false seasonal lag": bool(selection.background.seasons and 12 in selection.lags),
    }


def select_on_rare_counts(rng: np.random.Generator) -> dict[str, Any]:
    """Select on rare counts that cluster, and on skewed events that do not."""
    counts = np.zeros(600)
    for time in range(1, len(counts)):
        counts[time] = rng.poisson(0.03 + 0.4 * counts[time - 1])
    events = rng.lognormal(0, 1.5, 600) * (rng.random(600) < 0.05)
    return {
        "lag 1 found": 1 in lt.select_lags(counts, 10).lags,
        "events masked": len(lt.select_lags(events, 10).outliers),
    }


def select_fir_lags(rng: np.random.Generator) -> dict[str, Any]:
    """Select a FIR filter under autocorrelated noise, with no effect and with one at lag 3."""
    exog = autoregression({1: 0.8}, 300, random_state=rng)
    noise = autoregression({1: rng.uniform(0.3, 0.95)}, 300, random_state=rng)
    noise /= noise.std()
    select = partial(lt.select_lags, candidates=[], exog=exog, max_lag=10, background="mean")
    return {
        "false input": bool(select(noise).exog_lags[0]),
        "exact": select(noise + 0.3 * np.roll(exog, 3)).exog_lags[0] == (3,),
    }


def select_terms(rng: np.random.Generator) -> dict[str, Any]:
    """Select on 150 values with a weak pattern, with a shift, and from a noisy random walk."""
    times = np.arange(150)
    z = autoregression({1: 0.5}, 150, random_state=rng)
    pattern = 0.5 * rng.standard_normal(12)[times % 12]
    walk = lt.select_lags(rng.standard_normal(150).cumsum() + 4 * rng.standard_normal(150), 12)
    return {
        "weak pattern found": bool(lt.select_lags(z + pattern, 14, season=12).background.seasons),
        "shift found": len(lt.select_lags(z + 2.5 * (times > 60), 12).background.shifts) == 1,
        "false trend or shift": walk.background.trend or bool(walk.background.shifts),
    }


def mask_outliers(rng: np.random.Generator) -> dict[str, Any]:
    """Mask five additive outliers of mixed sizes, and none of an autoregression's heavy tail."""
    y = autoregression({1: 0.6}, 400, random_state=rng)
    times = rng.choice(390, 5, replace=False)
    y[times] += rng.choice([-1, 1], 5) * np.array([9, 10, 14, 30, 300])
    heavy_tailed = autoregression({1: 0.6}, 400, noise="student", random_state=rng)
    return {
        "outliers masked": np.isin(times, lt.select_lags(y, 10).outliers.index).mean(),
        "real values masked": len(lt.select_lags(heavy_tailed, 10).outliers),
    }


def find_calendar_effect(rng: np.random.Generator) -> dict[str, Any]:
    """Find a three-day holiday in four years of days, and none in a seasonal variance."""
    days = pd.date_range("2001", periods=1461)
    z = pd.Series(autoregression({1: 0.5}, len(days), random_state=rng), days)
    is_holiday = (days.month == 12) & (days.day >= 24) & (days.day <= 26)
    stormy = z * np.where(days.month <= 2, 4, 1)
    return {
        "holidays found": len(lt.select_lags(z + 6 * is_holiday, 5).background.calendar) / 3,
        "false effect": bool(lt.select_lags(stormy, 5).background.calendar),
    }


def select_nonlinear_lags(rng: np.random.Generator, model: str) -> dict[str, Any]:
    """Select the lags of a product of two lags, which matter only together."""
    y = 0.7 * rng.standard_normal(250)
    for time in range(5, len(y)):
        y[time] += 0.7 * np.tanh(2 * y[time - 2] * y[time - 5])
    selection = lt.select_lags(y[50:], 8, model=model, background="mean")
    return {"exact": selection.lags == (2, 5), "estimate": selection.generalisation_error}


@cache
def load_m3_sample() -> list[Any]:
    """Return 40 series of each of M3's three sets."""
    sets = [load_set(f"M3 {frequency}") for frequency in ("yearly", "quarterly", "monthly")]
    return [series[index] for series in sets for index in sample_indices(len(series), 40)]


def forecast_m3() -> Scores:
    """Return the mean MASE and the coverage of 95% intervals."""
    rows = []
    for series in load_m3_sample():
        forecast = lt.select_lags(series.training).forecast(len(series.test))
        scale = series.training.diff(series.season).abs().mean()
        is_covered = (forecast.lower <= series.test) & (series.test <= forecast.upper)
        rows.append([abs(forecast["mean"] - series.test).mean() / scale, is_covered.mean()])
    return dict(zip(["MASE", "coverage"], np.mean(rows, axis=0), strict=True))


EXPERIMENTS: dict[str, Experiment] = {
    "sparse": average_trials(partial(select_sparse_lags, length=500), 200),
    "paired": average_trials(partial(select_sparse_lags, length=800, estimator="loo"), 40),
    "short": average_trials(select_on_short_series, 100),
    "rare counts": average_trials(select_on_rare_counts, 100),
    "FIR": average_trials(select_fir_lags, 200),
    "terms": average_trials(select_terms, 60),
    "outliers": average_trials(mask_outliers, 60),
    "calendar": average_trials(find_calendar_effect, 30),
    "polynomial": average_trials(partial(select_nonlinear_lags, model="polynomial"), 60),
    "network": average_trials(partial(select_nonlinear_lags, model="mlp"), 20),
    "M3": forecast_m3,
}
