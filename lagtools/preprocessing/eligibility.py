"""Which candidates the stepwise search may select, given the data and its preprocessing."""

import numpy as np

from ..core.dataset import Array, LaggedDataset, Mask
from .preprocessor import PreprocessedData

#: An input that is observed at a smaller fraction of the times would leave the lags of y too few
#: rows.
MIN_COVERAGE = 0.25
#: A seasonal mean fitted to k cycles leaves a false autocorrelation of -1/k one cycle back.
#: Sensitivity: halving or doubling it changed no score.
MIN_CYCLE_COUNT = 5


def compute_coverage(dataset: LaggedDataset) -> Array:
    """Return the fraction of the observed times of y at which each variable is observed."""
    is_observed = ~dataset.missing & dataset.observed_rows.mask
    return np.count_nonzero(is_observed, axis=1) / dataset.observed_rows.count


def flag_eligible_candidates(training: PreprocessedData) -> Mask:
    """Mark the candidates, except those of sparse inputs and false seasonal lags."""
    dataset = training.dataset
    variable_indices = dataset.column_variables[: len(dataset.terms)]
    lags = dataset.column_lags[: len(dataset.terms)]
    is_eligible = np.ones(len(dataset.terms), bool)
    if variable_indices.any() and not dataset.is_fir:
        is_eligible &= compute_coverage(dataset)[variable_indices] >= MIN_COVERAGE
    for cycle, _ in training.background.seasons:
        _, angles = training.data.get_phases(cycle)
        cycle_length = len(angles)
        if dataset.observed_rows.count < MIN_CYCLE_COUNT * cycle_length:
            is_eligible &= (lags != cycle_length) | (variable_indices > 0)
    return is_eligible
