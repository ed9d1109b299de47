"""How time and memory grow, and what each way of calling the library costs."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lagtools as lt
from benchmarks.result_files import Row
from benchmarks.speed_jobs import SEED, select_by_lagtools, simulate_series
from benchmarks.timing import Call, measure_call

BUDGET_SECONDS = 0.3
SIZES = {
    "linear": [1_000, 10_000, 100_000, 1_000_000, 10_000_000],
    "polynomial": [500, 5_000, 50_000],
    "mlp": [1_000, 10_000],
    "kernel": [500, 5_000, 20_000],
    "scikit-learn": [500, 5_000],
    "δ-test": [500, 5_000, 20_000],
    "Lipschitz": [500, 5_000, 20_000],
}


def prepare_growth(name: str, n: int) -> Call:
    """The default selection with one model, or one of the pair-counting tests."""
    if name == "linear":
        return partial(select_by_lagtools, simulate_series("linear", n), 50)
    y = simulate_series("henon", n)
    if name == "δ-test":
        return lambda: list(lt.delta_test(y, 20).lags)
    if name == "Lipschitz":
        return lambda: lt.lipschitz_test(y, 20).order
    if name == "scikit-learn":
        from sklearn.neighbors import KNeighborsRegressor

        return partial(select_by_lagtools, y, 20, model=KNeighborsRegressor(10))
    return partial(select_by_lagtools, y, 20, model=name)


def _add_gaps(y: np.ndarray) -> np.ndarray:
    return np.where(np.random.default_rng(SEED).random(len(y)) < 0.01, np.nan, y)


def _add_time_index(y: np.ndarray) -> pd.Series:
    return pd.Series(y, pd.date_range("2000-01-01", periods=len(y), freq="min", tz="Europe/Paris"))


def _add_inputs(y: np.ndarray, count: int) -> dict[str, Any]:
    exog = np.random.default_rng(SEED + 1).standard_normal((len(y), count))
    return {"y": y, "exog": exog}


# The arguments of select_lags, from the linear series.
FORMS: dict[str, Callable[[np.ndarray], dict[str, Any]]] = {
    "An array": lambda y: {"y": y},
    "An array, with the plain mean": lambda y: {"y": y, "background": "mean"},
    "A trend and an outlier": lambda y: {"y": y + np.linspace(0, 8, len(y)) + 99 * (y == y[99])},
    "A time index with a zone": lambda y: {"y": _add_time_index(y)},
    "1% missing": lambda y: {"y": _add_gaps(y)},
    "1% of the times absent": lambda y: {"y": _add_time_index(_add_gaps(y)).dropna()},
    "100 recordings": lambda y: {"y": np.split(y, 100)},
    "Three inputs": partial(_add_inputs, count=3),
    "Horizon 12": lambda y: {"y": y, "horizon": 12},
    "ERD": lambda y: {"y": y, "method": "erd"},
    "ERD, 1% missing": lambda y: {"y": _add_gaps(y), "method": "erd"},
    "ERD, three inputs": lambda y: _add_inputs(y, 3) | {"method": "erd"},
    "NG": lambda y: {"y": y, "method": "ng"},
    "NG, 1% missing": lambda y: {"y": _add_gaps(y), "method": "ng"},
    "F-inclusion": lambda y: {"y": y, "method": "f-inclusion"},
}


def prepare_form(name: str, n: int, max_lag: int) -> Call:
    """The linear selection on one form of data."""
    return partial(select_by_lagtools, max_lag=max_lag, **FORMS[name](simulate_series("linear", n)))


def prepare_task(name: str, n: int) -> Call:
    """One of the other things that users do, on the linear series."""
    y = simulate_series("linear", n)
    if name == "read_series":
        directory = tempfile.TemporaryDirectory()
        _add_time_index(y).tz_convert(None).rename("y").to_csv(Path(directory.name) / "y.csv")
        return lambda: len(lt.read_series(Path(directory.name) / "y.csv"))
    selection = lt.select_lags(y, 50)
    dense = lt.fit_lags(y, range(1, 51))
    calls: dict[str, Call] = {
        "eliminate, from 50 lags": lambda: list(lt.eliminate(dense).lags),
        "predict": lambda: len(selection.predict(y)),
        "forecast, 100 steps": lambda: len(selection.forecast(100)),
        "stability, 100 resamples": lambda: len(selection.stability().table),
        "select_many, 100 columns": lambda: len(lt.select_many(np.tile(y[:, None], 100), 50)),
    }
    return calls[name]


def prepare_import() -> Call:
    """A new interpreter that imports the library."""
    return partial(subprocess.check_call, [sys.executable, "-c", "import lagtools"])


TASKS = {
    "eliminate, from 50 lags": [1_000, 1_000_000],
    "predict": [1_000, 1_000_000],
    "forecast, 100 steps": [1_000, 1_000_000],
    "stability, 100 resamples": [1_000, 10_000],
    "select_many, 100 columns": [1_000, 100_000],
    "read_series": [1_000, 1_000_000],
}


def time_scaling() -> Row:
    """Time every size, form of data and task."""

    def time_call(prepare: Any, **arguments: Any) -> Row:
        return arguments | measure_call(prepare, *arguments.values(), budget_seconds=BUDGET_SECONDS)

    return {
        "growth": [
            time_call(prepare_growth, name=name, n=n)
            for name, sizes in SIZES.items()
            for n in sizes
        ],
        "forms": [
            time_call(prepare_form, name=name, n=n, max_lag=lag)
            for name in FORMS
            for n, lag in [(10_000, 50), (1_000_000, 500)]
        ],
        "tasks": [
            time_call(prepare_task, name=name, n=n) for name, sizes in TASKS.items() for n in sizes
        ],
        "import": time_call(prepare_import),
    }
