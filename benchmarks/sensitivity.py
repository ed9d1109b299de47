"""What each constant that tunes the statistics does when it is halved and when it is doubled.

This is the measurement behind the "Sensitivity" comments. It chooses no value.
"""

import sys
import warnings
from contextlib import ExitStack
from importlib import import_module
from unittest import mock

from benchmarks.result_files import Row, get_versions
from benchmarks.sensitivity_experiments import EXPERIMENTS, Scores

#: For each experiment, the constants that it exercises, by module.
CONSTANTS = {
    "sparse": {
        "selection.penalty": "LOG_SIZE_COEFFICIENT",
        "selection.stepwise": "MAX_SPARSE_SIZE",
        "selection.initial_set": "MIN_ROWS_PER_LAG MIN_ROW_FRACTION",
    },
    "paired": {
        "api.assembly": "PAIRED_SHORTLIST_SIZE PAIRED_MAX_START_SIZE",
    },
    "short": {
        "selection.penalty": "MIN_VALUE_COUNT",
        "preprocessing.eligibility": "MIN_CYCLE_COUNT",
        "preprocessing.auxiliary": "MIN_ROWS_PER_LAG",
    },
    "rare counts": {
        "selection.likelihood_ratio": "RARE_EVENT_INFLATION",
        "preprocessing.outlier_candidates": "EVENT_SEPARATION_RATIO",
    },
    "FIR": {
        "selection.robust_variance": "MIN_WINDOW_COUNT HAC_BIAS_COEFFICIENT",
    },
    "terms": {
        "preprocessing.term_selection": (
            "FURTHER_PARAMETER_PENALTY SHIFT_PENALTY_RATIO PERSISTENT_SHIFT_PENALTY_RATIO"
        ),
    },
    "outliers": {
        "timeseries.extremes": "MIN_EXTREME_Z_SCORE SEPARATION_RATIO",
        "preprocessing.outlier_candidates": "RELATIVE_SIZE_THRESHOLD MAX_UNEXPLAINED_FRACTION",
        "preprocessing.outliers": "INNOVATION_OUTLIER_THRESHOLD MIN_PREDICTED_FRACTION",
    },
    "calendar": {
        "preprocessing.calendar_effects": "LEVEL_WINDOW_DAYS SCALE_WINDOW_DAYS",
    },
    "polynomial": {
        "selection.lagrange_multiplier": "GAIN_SIGNIFICANCE_LEVEL DEGREES_OF_FREEDOM_PENALTY",
    },
    "network": {
        "models.mlp": "RESTART_COUNT RESTART_MIN_IMPROVEMENT SCREENING_STEP_COUNT INITIAL_DECAY",
    },
    "M3": {
        "forecasting.ensemble": "FIRST_LAG_PRIOR_VARIANCE PARAMETER_PENALTY",
        "forecasting.weights": "MIN_WEIGHT_EXPONENT ROWS_PER_EXPONENT MIN_ACTIVE_WEIGHT",
    },
}


def run_with_constant(experiment: str, name: str, value: float, new_value: float) -> Scores:
    """Run `experiment` with `new_value` in each module whose constant `name` is `value`."""
    modules = [module for key, module in sys.modules.items() if key.startswith("lagtools.")]
    with ExitStack() as stack:
        for module in modules:
            if getattr(module, name, None) is value:
                stack.enter_context(mock.patch.object(module, name, new_value))
        return EXPERIMENTS[experiment]()


def measure_constant(experiment: str, module_name: str, name: str) -> Row:
    """Return the scores with the constant halved and doubled. An integer stays an integer."""
    value = getattr(import_module(f"lagtools.{module_name}"), name)
    halved = value // 2 if isinstance(value, int) else value / 2
    return {
        "constant": f"{module_name}.{name}",
        "value": value,
        "halved": run_with_constant(experiment, name, value, halved),
        "doubled": run_with_constant(experiment, name, value, 2 * value),
    }


def compute_results() -> Row:
    """Return each experiment's scores as the library stands, and with each constant changed."""
    results: Row = {"versions": get_versions([])}
    with warnings.catch_warnings(action="ignore"):  # The advice on max_lag does not apply.
        for experiment, names_by_module in CONSTANTS.items():
            rows = [
                measure_constant(experiment, module_name, name)
                for module_name, names in names_by_module.items()
                for name in names.split()
            ]
            results[experiment] = {"unchanged": EXPERIMENTS[experiment](), "constants": rows}
            print(experiment, flush=True)
    return results
