"""How often each tool finds the true lags of clean simulated series.

All tools run on the same series, a slow one on only the first few. The seeds, from 6,000,000, were
not used to design or tune any tool.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed

import lagtools as lt
from benchmarks.linear_peers import PEERS
from benchmarks.recovery import Lags, Trial, score_trials, select_without_limit_warning
from benchmarks.result_files import Row, get_versions

FIRST_SEED = 6_000_000
SEEDS_PER_CASE = 5_000
MAX_LAG = 30
FIXED_COEFFICIENTS = {1: 0.4, 2: -0.25, 12: 0.3, 24: 0.2}
PACKAGES = ("scipy", "pandas", "numba", "scikit-learn", "statsmodels", "abess", "sysidentpy")


def _select_by_lagtools(
    y: np.ndarray, max_lag: int, eliminate: bool = False, **options: Any
) -> Lags:
    selection = select_without_limit_warning(y, max_lag, **options)
    return lt.eliminate(selection).lags if eliminate else selection.lags


TOOLS: dict[str, Callable[[np.ndarray, int], Lags]] = {
    "lagtools": _select_by_lagtools,
    "ERD": partial(_select_by_lagtools, method="erd"),
    "ERD + elimination": partial(_select_by_lagtools, method="erd", eliminate=True),
    **PEERS,
}
# The tools that are slow, or far behind, run on at most this many series of a case.
MAX_SERIES_COUNTS = {
    "ERD": 100,
    "ERD + elimination": 100,
    "adaptive lasso": 100,
    "lasso": 100,
    "ar_select_order": 100,
    "FROLS": 50,
    "SFS": 50,
}


@dataclass(frozen=True)
class Case:
    """Simulated series of one kind. The process is "noise", "sparse" or "fixed"."""

    process: str
    noise: str
    length: int
    series_count: int = 500

    def simulate_series(self, seed: int) -> tuple[np.ndarray, Lags]:
        """Return one series and its true lags."""
        random = np.random.default_rng(seed)
        if self.process == "sparse":
            coefficients = lt.datasets.sparse_coefficients(random)
        else:
            coefficients = FIXED_COEFFICIENTS if self.process == "fixed" else {}
        y = lt.datasets.autoregression(
            coefficients, self.length, noise=self.noise, random_state=random
        )
        return y, tuple(sorted(coefficients))


SECTIONS = {
    "false_lags": [Case("noise", noise, 500) for noise in ("gaussian", "student", "garch")],
    "recovery": [
        Case("fixed", "gaussian", 500),
        Case("sparse", "gaussian", 200, series_count=1_000),
        Case("sparse", "gaussian", 500, series_count=1_000),
        Case("sparse", "gaussian", 2_000),
        Case("sparse", "garch", 2_000),
    ],
}


def _run_trial(case: Case, first_seed: int, series_index: int) -> Trial:
    y, true_lags = case.simulate_series(first_seed + series_index)
    selected_lags = {
        tool: select(y, MAX_LAG)
        for tool, select in TOOLS.items()
        if series_index < MAX_SERIES_COUNTS.get(tool, case.series_count)
    }
    return Trial(true_lags, selected_lags)


def score_case(case: Case, first_seed: int) -> list[Row]:
    """Return one row of counts for each tool."""
    print(case, flush=True)
    indices = range(case.series_count)
    trials = Parallel()(delayed(_run_trial)(case, first_seed, index) for index in indices)
    return [asdict(case) | {"first_seed": first_seed} | row for row in score_trials(trials)]


def compute_results() -> Row:
    """Score every case."""
    results: Row = {"versions": get_versions(PACKAGES), "max_lag": MAX_LAG}
    first_seed = FIRST_SEED
    for section, cases in SECTIONS.items():
        results[section] = []
        for case in cases:
            results[section] += score_case(case, first_seed)
            first_seed += SEEDS_PER_CASE
    return results
