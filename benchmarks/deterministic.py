"""How often the true lags are found under a trend, a season, a level shift or outliers.

All tools run on the same simulated series. The preprocessing of lagtools was designed on 120 and
500 months with seeds below 1,000, and not on these seeds or on the other settings.
"""

import warnings
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import lagtools as lt
from benchmarks import deterministic_series
from benchmarks.deterministic_peers import run_pipelines, run_untuned_regression
from benchmarks.deterministic_series import Components, Segments, Setting
from benchmarks.recovery import Lags, Trial, score_trials, select_without_limit_warning
from benchmarks.result_files import Row, get_versions

FIRST_SEED = 4_000_000
MAX_LAG = 30
FRASER_MAX_LAGS = (24, 36, 48, 50, 60)
MONTHLY = Setting("500 months", 500, "MS", 12, series_count=200)
SETTINGS = (
    MONTHLY,
    Setting("400 quarters, terms twice the size", 400, "QS", 4, scale=2),
    Setting("1,000 days, terms 3/4 the size", 1000, "D", 7, scale=0.75),
    Setting("1,500 hours", 1500, "h", 24),
    Setting("800 undated values, season=52", 800, None, 52),
)
SECTIONS = {
    "recovery": deterministic_series.RECOVERY_SCENARIOS,
    "false_lags": deterministic_series.NOISE_SCENARIOS,
    "skewed": deterministic_series.SKEWED_SCENARIOS,
}


def _select_by_lagtools(segments: Segments, setting: Setting, **options: Any) -> Lags:
    if setting.frequency is None:
        return select_without_limit_warning(
            segments, MAX_LAG, season=setting.season, **options
        ).lags
    dates = pd.date_range("1900", periods=len(segments[0]), freq=setting.frequency)
    dated_segments = [pd.Series(segment, dates) for segment in segments]
    return select_without_limit_warning(dated_segments, MAX_LAG, **options).lags


def _run_trial(section: str, scenario_name: str, setting: Setting, series_index: int) -> Trial:
    """The seed omits the scenario, so the scenarios of a setting share their autoregressions."""
    random = np.random.default_rng([FIRST_SEED, SETTINGS.index(setting), series_index])
    is_recovery = section == "recovery"
    coefficients = lt.datasets.sparse_coefficients(random) if is_recovery else {}
    scenario = SECTIONS[section][scenario_name]
    segments = scenario.simulate(Components(setting, coefficients, random))
    with warnings.catch_warnings(action="ignore"):
        selected_lags = {"lagtools": _select_by_lagtools(segments, setting)}
        if setting == MONTHLY:
            selected_lags["plain mean"] = _select_by_lagtools(segments, setting, background="mean")
        # abess gets its better penalty for the section: the default is stricter on noise.
        selected_lags |= run_pipelines(
            segments, MAX_LAG, setting.season, scenario.terms, is_tuned=is_recovery
        )
        if is_recovery and setting == MONTHLY:
            selected_lags["known terms, untuned"] = run_untuned_regression(
                segments, MAX_LAG, setting.season, scenario.terms
            )
    true_lags = (1,) if section == "skewed" else tuple(coefficients)
    return Trial(true_lags, selected_lags)


def score_scenario(section: str, scenario_name: str, setting: Setting) -> list[Row]:
    """Return one row of counts for each tool."""
    trials = Parallel()(
        delayed(_run_trial)(section, scenario_name, setting, index)
        for index in range(setting.series_count)
    )
    rows = score_trials(trials)
    print(setting.name, scenario_name, [row["exact"] for row in rows], flush=True)
    return [{"setting": setting.name, "scenario": scenario_name} | row for row in rows]


def compute_results() -> Row:
    """Score every scenario, and select on the Fraser River with several values of `max_lag`."""
    results: Row = {
        "versions": get_versions(["abess", "ruptures", "statsmodels"]),
        "max_lag": MAX_LAG,
        "settings": [asdict(setting) for setting in SETTINGS],
    }
    for section, scenarios in SECTIONS.items():
        results[section] = []
        for setting in SETTINGS if section == "recovery" else [MONTHLY]:
            for scenario_name in scenarios:
                results[section] += score_scenario(section, scenario_name, setting)
    flow = lt.datasets.fraser()
    results["fraser"] = {lag: lt.select_lags(flow, lag).lags for lag in FRASER_MAX_LAGS}
    return results
