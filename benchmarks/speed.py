"""The time that lagtools and the fastest peers take, on the same series with the same threads."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

import lagtools as lt
from benchmarks import scaling
from benchmarks.result_files import Row, get_versions
from benchmarks.speed_jobs import (
    AUTOREGRESSIONS,
    JOBS,
    prepare_job,
    select_by_lagtools,
    simulate_series,
)
from benchmarks.timing import Call, measure_call

PACKAGES = (
    *("scipy", "pandas", "numba", "scikit-learn", "statsmodels"),
    *("sysidentpy", "fastcan", "tigramite", "statsforecast"),
)
NEW_PROCESS_CODE = {
    "lagtools": "import lagtools as lt; lt.select_lags(y, 36).forecast(12)",
    "statsmodels": "from statsmodels.tsa.ar_model import ar_select_order; "
    "ar_select_order(y, 36).model.fit().get_prediction(600, 611).conf_int()",
}
NEW_PROCESS_RUN_COUNT = 5
MONTHLY_TOOLS = ("lagtools", "AutoETS", "AutoTheta")
MONTHLY_SERIES_COUNT = 20


def describe_machine() -> Row:
    """Return the hardware, and the number of threads that every tool may use."""
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    processors = [line.split(": ")[1] for line in lines if "model name" in line]
    blas = threadpool_info()[0]
    return {
        "processor": processors[0] if processors else platform.processor(),
        "cores": os.cpu_count(),
        "memory_gb": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30),
        "system": f"{platform.system()} {platform.machine()}",
        "blas": f"{blas['internal_api']}, {blas.get('architecture')} kernels",
        "blas_threads": blas["num_threads"],
    }


def time_job(job_name: str) -> Row:
    """Time each call of lagtools and each peer on one job."""
    job = JOBS[job_name]
    return {
        "true_lags": list(AUTOREGRESSIONS.get(job.process, [])),
        "lagtools": {name: measure_call(prepare_job, job_name, name) for name in job.calls},
        "peers": {name: measure_call(prepare_job, job_name, name) for name in job.peers},
    }


def _forecast_months(tool: str, y: pd.Series) -> None:
    if tool == "lagtools":
        lt.select_lags(y).forecast(18)
        return
    from statsforecast import models

    getattr(models, tool)(season_length=12).forecast(y.to_numpy(), 18, level=[95])


def _prepare_monthly_forecasts(tool: str) -> Call:
    from benchmarks.competition_data import load_set

    all_series = [series.training for series in load_set("M3 monthly")]
    eligible = [y for y in all_series if 110 <= len(y) <= 130]
    sample = eligible[:: len(eligible) // MONTHLY_SERIES_COUNT][:MONTHLY_SERIES_COUNT]
    return lambda: len([_forecast_months(tool, y) for y in sample])


def time_monthly_forecasts() -> dict[str, float]:
    """Return the mean seconds to fit and forecast one M3 series of about 120 months."""
    return {
        tool: measure_call(_prepare_monthly_forecasts, tool)["seconds"] / MONTHLY_SERIES_COUNT
        for tool in MONTHLY_TOOLS
    }


def _prepare_lag_count(process: str) -> Call:
    y = simulate_series(process, 300_000)
    return lambda: len(select_by_lagtools(y, 500))


def time_dense_selection() -> Row:
    """Time a series that needs many of 500 candidates, beside one that needs two."""
    processes = ("differenced", "two lags")
    return {process: measure_call(_prepare_lag_count, process) for process in processes}


def time_new_process() -> dict[str, float]:
    """Return the median seconds for a new process to import, select and forecast."""
    setup_code = f"import numpy as np; y = np.array({simulate_series('linear', 600).tolist()}); "
    durations: dict[str, list[float]] = {tool: [] for tool in NEW_PROCESS_CODE}
    for tool, code in [*NEW_PROCESS_CODE.items()] * NEW_PROCESS_RUN_COUNT:
        with tempfile.TemporaryDirectory() as empty_cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": empty_cache}
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", setup_code + code], env=environment, check=True)
            durations[tool].append(time.perf_counter() - start)
    return {tool: np.median(seconds) for tool, seconds in durations.items()}


def _prepare_first_call(model: str) -> Call:
    return partial(select_by_lagtools, simulate_series("henon", 1_000), 20, model=model)


def time_compilation() -> dict[str, float]:
    """Return the seconds of each model's first call, when numba's cache is empty."""
    seconds = {}
    for model in "linear", "kernel", "mlp":
        with (
            tempfile.TemporaryDirectory() as empty_cache,
            mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty_cache),
        ):
            timing = measure_call(_prepare_first_call, model, budget_seconds=0)
        seconds[model] = timing["first_seconds"]
    return seconds


def compute_results() -> Row:
    """Time everything."""
    return {
        "machine": describe_machine(),
        "versions": get_versions(PACKAGES),
        "compilation": time_compilation(),
        "new_process": time_new_process(),
        "jobs": {job_name: time_job(job_name) for job_name in JOBS},
        "monthly_forecast": time_monthly_forecasts(),
        "dense": time_dense_selection(),
        **scaling.time_scaling(),
    }
