"""The jobs on which lagtools is timed beside the fastest peers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import lagtools as lt
from benchmarks import speed_peers as peers
from benchmarks.plain_delta import plain_delta_test
from benchmarks.timing import Call

Tool = Callable[[np.ndarray, Any], Any]

SEED = 2_000_000  # used nowhere in tuning
AUTOREGRESSIONS = {
    "linear": {1: 0.4, 2: -0.25, 12: 0.3, 24: 0.2},
    "persistent": {1: 0.9, 7: 0.3, 8: -0.35, 100: 0.1},
    "two lags": {1: 0.5, 2: -0.3},
}


def simulate_series(process: str, length: int) -> np.ndarray:
    """Return an autoregression, differenced noise, or the noisy Hénon map with lags 2 and 4."""
    if process in AUTOREGRESSIONS:
        return lt.datasets.autoregression(AUTOREGRESSIONS[process], length, random_state=SEED)
    if process == "differenced":
        return np.diff(np.random.default_rng(SEED).standard_normal(length + 1))
    return lt.datasets.henon(length, lags=(2, 4), noise=0.2, random_state=SEED)


def select_by_lagtools(y: np.ndarray, max_lag: int, **options: Any) -> list[int]:
    """Return the lags that `select_lags` chooses."""
    return list(lt.select_lags(y, max_lag, **options).lags)


def _fit_lagtools_smoother(y: np.ndarray, lags: list[int]) -> float:
    return lt.fit_lags(y, lags, model=lt.Kernel(per_input=True)).generalisation_error


def _run_lagtools_delta_test(y: np.ndarray, max_lag: int) -> list[int]:
    return list(lt.delta_test(y, max_lag).lags)


def _run_plain_delta_test(y: np.ndarray, max_lag: int) -> list[int]:
    lags, _ = plain_delta_test(y, max_lag)
    return list(lags)


def _vary_job_count(name: str, tool: Callable[..., Any]) -> dict[str, Tool]:
    return {f"{name}, n_jobs={count}": partial(tool, job_count=count) for count in (1, -1)}


def _get_linear_calls(*names: str) -> dict[str, Tool]:
    return {name: partial(select_by_lagtools, **LINEAR_OPTIONS[name]) for name in names}


@dataclass(frozen=True)
class Job:
    """One series, with the `calls` of lagtools and the `peers` that are timed on it.

    Each tool gets the series and `lags`, which is the largest lag or the list of lags to fit.
    """

    process: str
    length: int
    lags: int | list[int]
    calls: dict[str, Tool]
    peers: dict[str, Tool]


LINEAR_OPTIONS: dict[str, dict[str, str]] = {
    "default": {},
    'background="mean"': {"background": "mean"},
    "ERD": {"method": "erd"},
    "NG": {"method": "ng"},
}
DEFAULT_CALLS = _get_linear_calls("default", 'background="mean"')
PAPER_CALLS = _get_linear_calls("ERD", "NG")
KERNEL_CALLS = {"kernel": partial(select_by_lagtools, model="kernel")}
AUTOCOVARIANCE_PEERS = {
    "autocovariance": peers.select_by_autocovariance,
    "autocovariance + BIC": peers.select_by_autocovariance_bic,
}
NEIGHBOUR_PEERS = {
    "k-d tree": peers.select_by_kd_tree,
    **_vary_job_count("SFS with neighbours", peers.select_by_neighbours),
}
JOBS = {
    "1,000 values, 50 lags": Job(
        "linear",
        1_000,
        50,
        DEFAULT_CALLS,
        AUTOCOVARIANCE_PEERS | {"OMP + CV": peers.select_by_omp_cv, "PCMCI": peers.select_by_pcmci},
    ),
    "100,000 values, 200 lags": Job(
        "linear",
        100_000,
        200,
        DEFAULT_CALLS,
        AUTOCOVARIANCE_PEERS | {"OMP": peers.select_by_omp, "fastcan": peers.select_by_fastcan},
    ),
    "1,000,000 values, 500 lags": Job(
        "linear",
        1_000_000,
        500,
        DEFAULT_CALLS | PAPER_CALLS,
        AUTOCOVARIANCE_PEERS | {"OMP": peers.select_by_omp},
    ),
    "1,000,000 persistent values, 500 lags": Job(
        "persistent",
        1_000_000,
        500,
        _get_linear_calls("default") | PAPER_CALLS,
        AUTOCOVARIANCE_PEERS,
    ),
    "Kernel, 1,000 values, 20 lags": Job("henon", 1_000, 20, KERNEL_CALLS, NEIGHBOUR_PEERS),
    "Kernel, 5,000 values, 20 lags": Job("henon", 5_000, 20, KERNEL_CALLS, NEIGHBOUR_PEERS),
    "Network, 1,000 values, 20 lags": Job(
        "henon",
        1_000,
        20,
        {"network": partial(select_by_lagtools, model="mlp")},
        {
            "permutation importance": peers.select_by_permutation_importance,
            "SFS with a network": partial(peers.select_by_network, job_count=-1),
        },
    ),
    "Polynomial, 5,000 values, 20 lags": Job(
        "henon",
        5_000,
        20,
        {"polynomial": partial(select_by_lagtools, model="polynomial")},
        {"quadratic OMP + BIC": peers.select_by_quadratic_omp, "FROLS": peers.select_by_frols},
    ),
    "One kernel fit, 1,000 values, 3 bandwidths": Job(
        "henon",
        1_006,
        [2, 4, 6],
        {"kernel": _fit_lagtools_smoother},
        {"NumPy + L-BFGS": peers.fit_numpy_smoother, "KernelReg": peers.fit_kernel_reg},
    ),
    "δ-test, 5,000 values, 20 lags": Job(
        "henon", 5_000, 20, {"δ-test": _run_lagtools_delta_test}, {"NumPy": _run_plain_delta_test}
    ),
}


def prepare_job(job_name: str, tool_name: str) -> Call:
    """Return the call of one tool on one job's series."""
    job = JOBS[job_name]
    tool = (job.calls | job.peers)[tool_name]
    return partial(tool, simulate_series(job.process, job.length), job.lags)
