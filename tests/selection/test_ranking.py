"""The ranking of candidates, against refitting by least squares."""

import numpy as np
import pytest

import lagtools as lt
from lagtools.core import FPE, SearchContext
from lagtools.selection.ranking import compute_linear_gains
from tests.oracles import build_dataset, build_lagged_examples, compute_least_squares_errors


@pytest.mark.parametrize("length", [300, 30_000])
def test_compute_linear_gains_matches_refitting_without_gaps(length):
    y = lt.datasets.autoregression({1: 0.5, 3: -0.2, 12: 0.3}, length)
    dataset = build_dataset(y, 15)
    rows = dataset.find_rows((0, 1)).exclude(dataset.warm_up_times)
    evaluation = SearchContext(dataset, lt.Linear(), FPE()).evaluate((0, 1), rows)
    gains = compute_linear_gains(evaluation, rows, np.arange(2, 15))
    for lag, gain in zip(range(3, 16), gains, strict=True):
        inputs, targets, _ = build_lagged_examples(y, [1, 2, lag], start=15)
        cost_before = np.sum(compute_least_squares_errors(inputs[:, :2], targets) ** 2)
        cost_after = np.sum(compute_least_squares_errors(inputs, targets) ** 2)
        assert gain == pytest.approx(len(inputs) * np.log(cost_before / cost_after), abs=1e-6)
