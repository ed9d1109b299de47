"""Time one call in a process of its own, so that first calls and peak memory are its alone."""

import resource
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

from benchmarks.result_files import Row

Call = Callable[[], Any]

BUDGET_SECONDS = 1.5  # no call is started after the warm calls have taken this long
MAX_CALL_COUNT = 200
MAX_REPEATED_CALL_SECONDS = 25.0  # a first call that takes longer is not repeated


def _should_repeat(durations: list[float], budget_seconds: float) -> bool:
    return (
        durations[0] < MAX_REPEATED_CALL_SECONDS
        and sum(durations[1:]) < budget_seconds
        and len(durations) < MAX_CALL_COUNT
    )


def _time_calls(
    prepare: Callable[..., Call], arguments: tuple[Any, ...], budget_seconds: float
) -> Row:
    warnings.simplefilter("ignore")  # the peers' convergence warnings, and advice on max_lag
    call = prepare(*arguments)
    durations: list[float] = []
    while not durations or _should_repeat(durations, budget_seconds):
        start = time.perf_counter()
        result = call()
        durations.append(time.perf_counter() - start)
    if "joblib" in sys.modules:  # its idle workers would keep this process alive
        from joblib.externals.loky import get_reusable_executor

        get_reusable_executor(reuse=True).shutdown(kill_workers=True)
    peak_memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    warm_durations = durations[1:] or durations
    return {
        "seconds": np.median(warm_durations),
        "quartiles": np.quantile(warm_durations, [0.25, 0.75]).tolist(),
        "first_seconds": durations[0],
        "calls": len(durations),
        "peak_mb": round(peak_memory * bytes_per_unit / 1e6),
        "result": result,
    }


def measure_call(
    prepare: Callable[..., Call], *arguments: Any, budget_seconds: float = BUDGET_SECONDS
) -> Row:
    """Time the call that `prepare` returns: the first, and the median of the later ones.

    The peak memory is that of the whole process, with the interpreter, imports and data.
    """
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        row = pool.submit(_time_calls, prepare, arguments, budget_seconds).result()
    summary = f"{row['seconds']:10.4f} s {row['peak_mb']:6} MB  {arguments}  {row['result']}"
    print(summary, flush=True)
    return row
