"""How often each tool finds the true lags of simulated non-linear processes.

All tools run on the same series, a slow one on only the first few. The non-linear selection of
lagtools was designed, and the peers were chosen, on the "design" processes with other seeds.
"""

import itertools
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from scipy.signal import detrend

import lagtools as lt
from benchmarks.nonlinear_peers import PEERS
from benchmarks.nonlinear_series import DESIGN, HELD_OUT, LENGTH, NOISES, simulate_noise
from benchmarks.recovery import Lags, Trial, score_trials, select_without_limit_warning
from benchmarks.result_files import Row, get_versions

Simulator = Callable[[np.random.Generator], np.ndarray]

FIRST_SEED = 3_000_000
SEEDS_PER_CASE = 1_000
MAX_LAG = 10
SERIES_COUNT = 100
# The slow peers run on at most this many series, and on more for the threshold processes, which
# the README reports. FROLS and the neighbours always select a lag, so they are not run on noise.
MAX_SERIES_COUNTS = {"Gaussian process": 30, "SETAR": 30, "neighbours": 0, "SETAR, tuned": 0}
MAX_SERIES_COUNTS_BY_KIND = {
    "threshold": {"neighbours": 25},
    "noise": MAX_SERIES_COUNTS | {"FROLS": 0},
}
MODELS = ("kernel", "mlp", "polynomial", "linear")  # the first is the reference of `score_trials`
FRASER_MAX_LAG = 48
FRASER_SEED_COUNTS = {"kernel": 1, "mlp": 3}
FRASER_SPLITS = (("A", 315, "ng"), ("B", 473, "erd"))  # paper, training length, its method


def _run_trial(y: np.ndarray, true_lags: Lags, has_trend: bool, peers: list[str]) -> Trial:
    selected_lags = {
        model: select_without_limit_warning(y, MAX_LAG, model=model).lags for model in MODELS
    }
    peer_input = detrend(y) if has_trend else y  # the peers are told that there is a trend
    with warnings.catch_warnings(action="ignore"):  # collinear columns of rare counts
        selected_lags |= {peer: PEERS[peer](peer_input, MAX_LAG) for peer in peers}
    return Trial(true_lags, selected_lags)


def _list_peers(kind: str, series_index: int) -> list[str]:
    max_counts = MAX_SERIES_COUNTS_BY_KIND.get(kind, MAX_SERIES_COUNTS)
    return [peer for peer in PEERS if series_index < max_counts.get(peer, SERIES_COUNT)]


def score_process(
    simulate: Simulator, true_lags: Lags, first_seed: int, kind: str, has_trend: bool
) -> list[Row]:
    """Return one row of counts for each tool."""
    series = [simulate(np.random.default_rng(first_seed + index)) for index in range(SERIES_COUNT)]
    trials = Parallel()(
        delayed(_run_trial)(y, true_lags, has_trend, _list_peers(kind, index))
        for index, y in enumerate(series)
    )
    rows = score_trials(trials)
    print(true_lags, {row["tool"]: row["exact"] for row in rows}, flush=True)
    return rows


def compute_fraser_errors() -> list[Row]:
    """Score the default and the papers' methods on the papers' splits of the Fraser River."""
    y = np.log(lt.datasets.fraser())
    rows = []
    for paper, training_length, published_method in FRASER_SPLITS:
        select = partial(select_without_limit_warning, y[:training_length], FRASER_MAX_LAG)
        for model, method in itertools.product(FRASER_SEED_COUNTS, ("stepwise", published_method)):
            seeds = range(FRASER_SEED_COUNTS[model])
            fits = [select(model=model, method=method, random_state=seed) for seed in seeds]
            errors = [fit.validation_error(y, start=training_length) for fit in fits]
            row = {"paper": paper, "model": model, "method": method}
            rows.append(row | {"lags": [fit.lags for fit in fits], "validation_errors": errors})
    return rows


def compute_results() -> Row:
    """Score every process and every kind of noise."""
    seeds = itertools.count(FIRST_SEED, SEEDS_PER_CASE)
    groups = {"design": DESIGN, "held out": HELD_OUT, "with a trend": DESIGN[2:4]}
    process_rows = []
    for group, processes in groups.items():
        has_trend = group == "with a trend"
        for process in processes:
            simulate = process.simulate_with_trend if has_trend else process.simulate_series
            labels = {"group": group, "kind": process.kind, "formula": process.formula}
            rows = score_process(simulate, process.lags, next(seeds), process.kind, has_trend)
            process_rows += [labels | row for row in rows]
    noise_rows = []
    for noise in NOISES:
        simulate = partial(simulate_noise, noise)
        rows = score_process(simulate, (), next(seeds), "noise", has_trend=False)
        noise_rows += [{"noise": noise} | row for row in rows]
    return {
        "versions": get_versions(["scipy", "numba", "scikit-learn", "sysidentpy"]),
        "length": LENGTH,
        "max_lag": MAX_LAG,
        "processes": process_rows,
        "noise": noise_rows,
        "fraser": compute_fraser_errors(),
    }
