"""Score forecasts of competition series, and compare each tool with lagtools on the same series."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd

import lagtools as lt
from benchmarks.competition_data import CompetitionSeries
from benchmarks.forecast_peers import combine_forecasts, forecast_with_peer
from benchmarks.result_files import Row

Season = int | list[int] | None

MISS_PROBABILITY = 0.05
MIN_TRAINING_LENGTH = 11  # select_lags raises ValueError on fewer values
ERROR_METRICS = ("mase", "smape", "msis")


def score_forecast(series: CompetitionSeries, forecast: np.ndarray) -> dict[str, float]:
    """Return the MASE, sMAPE and MSIS, as M4 defines them, and the 95% interval's coverage."""
    mean, lower, upper = forecast.T
    actual = series.test
    scale = series.training.diff(series.season).abs().mean()
    errors = abs(actual - mean)
    misses = np.maximum(lower - actual, 0) + np.maximum(actual - upper, 0)
    return {
        "mase": errors.mean() / scale,
        "smape": 200 * np.mean(errors / (abs(actual) + abs(mean))),
        "msis": np.mean(upper - lower + 2 / MISS_PROBABILITY * misses) / scale,
        "coverage": np.mean(misses == 0),
    }


def _forecast_with_lagtools(training: pd.Series, steps: int) -> dict[str, np.ndarray | None]:
    """Return the default forecast, and that of the selected model without its ensemble."""
    if len(training) < MIN_TRAINING_LENGTH:
        return {"lagtools": None, "selected model": None}
    with warnings.catch_warnings(action="ignore", category=lt.LagLimitWarning):
        selection = lt.select_lags(training)
    selected_model = lt.fit_lags(training, selection.lags, background=selection.background)
    return {
        "lagtools": selection.forecast(steps).to_numpy(),
        "selected model": selected_model.forecast(steps).to_numpy(),
    }


def score_series(
    series: CompetitionSeries, series_index: int, peer_seasons: Mapping[str, Season]
) -> list[Row]:
    """Return one row of scores for lagtools, each peer and each combination of the peers.

    A tool that gives no forecast is scored on the naive one, with ``is_fallback`` set.
    """
    steps = len(series.test)
    values = series.training.to_numpy()
    attempts = _forecast_with_lagtools(series.training, steps)
    for peer, season in peer_seasons.items():
        attempts[peer] = forecast_with_peer(peer, values, season, steps)
    naive = forecast_with_peer("Naive", values, None, steps)
    failed_tools = {tool for tool, forecast in attempts.items() if forecast is None}
    forecasts = attempts | dict.fromkeys(failed_tools, naive)
    forecasts |= combine_forecasts(forecasts)
    return [
        {"series_index": series_index, "tool": tool, "is_fallback": tool in failed_tools}
        | score_forecast(series, forecast)
        for tool, forecast in forecasts.items()
    ]


def summarise_scores(scores: pd.DataFrame) -> list[Row]:
    """Return each tool's mean scores, and their ratios to those of lagtools, with standard errors.

    `scores` has the rows of `score_series`. Tools that lack a series of lagtools are omitted.
    """
    reference = scores[scores.tool == "lagtools"].set_index("series_index")
    rows = []
    for tool, tool_scores in scores.set_index("series_index").groupby("tool", sort=False):
        if len(tool_scores) < len(reference):
            continue
        row = {"tool": tool, "series": len(tool_scores)}
        row["fallbacks"] = int(tool_scores.is_fallback.sum())
        for metric in (*ERROR_METRICS, "coverage"):
            row[metric] = tool_scores[metric].mean()
            row[f"{metric}_error"] = tool_scores[metric].sem()
        for metric in ERROR_METRICS:
            reference_mean = reference[metric].mean()
            ratio = row[metric] / reference_mean
            # The delta method, for a ratio of two means over the same series.
            linearised = (tool_scores[metric] - ratio * reference[metric]) / reference_mean
            row[f"{metric}_ratio"] = ratio
            row[f"{metric}_ratio_error"] = linearised.sem()
        rows.append(row)
    return rows
