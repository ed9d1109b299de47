"""Score selected lags against the true lags of simulated series."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

import lagtools as lt
from benchmarks.result_files import Row

Lags = tuple[int, ...]


@dataclass(frozen=True)
class Trial:
    """The true lags of one series, and the lags selected by each tool that ran on it."""

    true_lags: Lags
    selected_lags: dict[str, Lags]


def select_without_limit_warning(y: Any, max_lag: int, **options: Any) -> lt.Selection:
    """Call `select_lags`. All tools get the same `max_lag`, so the advice to raise it is moot."""
    with warnings.catch_warnings(action="ignore", category=lt.LagLimitWarning):
        return lt.select_lags(y, max_lag, **options)


def _score_tool(trials: list[Trial], tool: str, reference_tool: str) -> Row:
    expected = [set(trial.true_lags) for trial in trials]
    selected = [set(trial.selected_lags[tool]) for trial in trials]
    reference = [set(trial.selected_lags[reference_tool]) for trial in trials]
    false_counts = np.array([*map(len, map(set.difference, selected, expected))])
    missed_counts = np.array([*map(len, map(set.difference, expected, selected))])
    is_exact = np.equal(selected, expected)
    is_reference_exact = np.equal(reference, expected)
    counts = {
        "series": len(trials),
        "exact": is_exact.sum(),
        "non_empty": sum(map(bool, selected)),
        "false_lags": false_counts.sum(),
        "false_lags_squared": np.sum(false_counts**2),
        "missed_lags": missed_counts.sum(),
        "wins": np.sum(is_reference_exact & ~is_exact),
        "losses": np.sum(~is_reference_exact & is_exact),
    }
    return {"tool": tool} | {name: int(count) for name, count in counts.items()}


def score_trials(trials: list[Trial]) -> list[Row]:
    """Return one row of counts for each tool, over the trials in which it ran.

    The first tool is the reference. ``wins`` counts the series on which the reference was exact
    and the row's tool was not, and ``losses`` the reverse. They give the paired difference and its
    standard error.
    """
    tools = list(trials[0].selected_lags)
    rows = []
    for tool in tools:
        tool_trials = [trial for trial in trials if tool in trial.selected_lags]
        rows.append(_score_tool(tool_trials, tool, reference_tool=tools[0]))
    return rows
