"""Run the benchmarks: ``python -m benchmarks [part ...]``; all the parts by default.

Each part writes ``benchmarks/results/<part>.json``. Run the speed part on an idle machine.
"""

import argparse
import os
import time
from importlib import import_module

from joblib import parallel_config

from benchmarks.result_files import write_results

PARTS = (
    "speed",
    "accuracy",
    "deterministic",
    "nonlinear",
    "competitions",
    "m4",
    "forecasts",
    "sensitivity",
)


def run_part(part: str) -> None:
    """Compute the results of `part`, and write them."""
    start = time.perf_counter()
    module = import_module(f"benchmarks.{part}")
    with parallel_config("loky", n_jobs=-1, inner_max_num_threads=1):
        write_results(part, module.compute_results())
    print(f"{part}: {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if not set(parts) <= set(PARTS):
        parser.error(f"parts must be among {PARTS}, not {parts}")
    os.environ["LAGTOOLS_PROGRESS"] = "0"
    for part in parts:
        run_part(part)
