"""Read and write the JSON files in ``benchmarks/results``."""

import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

Row = dict[str, Any]

RESULTS_DIRECTORY = Path(__file__).parent / "results"
SIGNIFICANT_DIGITS = 5


def get_versions(packages: Iterable[str]) -> dict[str, str]:
    """Return the versions of Python, lagtools, NumPy and `packages`."""
    versions = {package: version(package) for package in ("lagtools", "numpy", *packages)}
    return {"python": platform.python_version(), **versions}


def _round_number(literal: str) -> float:
    return float(f"{float(literal):.{SIGNIFICANT_DIGITS}g}")


def format_results(results: Row) -> str:
    """Return `results` as JSON, with floats rounded to `SIGNIFICANT_DIGITS`."""
    rounded = json.loads(json.dumps(results, allow_nan=False), parse_float=_round_number)
    return json.dumps(rounded, indent=1, ensure_ascii=False) + "\n"


def write_results(part: str, results: Row) -> None:
    """Replace the result file of `part`."""
    path = RESULTS_DIRECTORY / f"{part}.json"
    path.write_text(format_results(results), encoding="utf-8")


def read_results(part: str) -> Row:
    """Return the contents of the result file of `part`."""
    return json.loads((RESULTS_DIRECTORY / f"{part}.json").read_bytes())
