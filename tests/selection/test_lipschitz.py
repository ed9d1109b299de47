"""The Lipschitz index, against a brute-force calculation and maps whose order is known."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import gmean

from lagtools import datasets, lipschitz_test


def compute_indices_by_brute_force(segments, max_order):
    windows = [y[t - max_order : t + 1][::-1] for y in segments for t in range(max_order, len(y))]
    rows = np.array([window for window in windows if not np.isnan(window).any()])
    quotient_count = max(len(rows) // 50, 10)
    output_distances = pdist(rows[:, :1])
    indices = []
    for order in range(1, max_order + 1):
        input_distances = pdist(rows[:, 1 : order + 1])
        is_distinct = input_distances > 0
        quotients = np.sort(output_distances[is_distinct] / input_distances[is_distinct])
        indices.append(order**0.5 * gmean(quotients[-quotient_count:]))
    return np.array(indices)


@pytest.mark.parametrize("case", ["plain", "short", "gaps", "segments", "ties"])
def test_indices_match_brute_force(case):
    y = np.array(datasets.henon(800, lags=(2, 4), noise=0.02, random_state=0))
    segments = {
        "plain": [y],
        "short": [y[:60]],
        "gaps": [np.where(np.arange(800) % 97 < 3, np.nan, y)],
        "segments": [y[:300], y[300:320], y[320:]],
        "ties": [np.round(10 * y)],
    }[case]
    result = lipschitz_test(segments, 5)
    expected = compute_indices_by_brute_force(segments, 6)
    np.testing.assert_allclose(result.indices, expected[:-1], rtol=1e-7)
    np.testing.assert_allclose(result.ratios, expected[1:] / expected[:-1], rtol=1e-7)


@pytest.mark.parametrize(("length", "lags"), [(500, (1, 2)), (1000, (2, 4))])
def test_lipschitz_test_finds_order_of_henon_map(length, lags):
    series = [datasets.henon(length, lags=lags, random_state=seed) for seed in range(20)]
    assert [lipschitz_test(y, 8).order for y in series] == [lags[-1]] * 20


def test_order_can_equal_max_order_and_is_none_beyond_it():
    y = datasets.henon(1000, lags=(2, 4), random_state=0)
    assert lipschitz_test(y, 4).order == 4
    assert lipschitz_test(y, 3).order is None


@pytest.mark.parametrize(("factor", "offset"), [(1e-6, 0), (1, 1e9), (-0.1, 0.7)])
def test_result_is_invariant_to_units(factor, offset):
    y = np.round(datasets.henon(500, lags=(1, 2), random_state=0), 3)
    original = lipschitz_test(y, 5)
    rescaled = lipschitz_test(factor * y + offset, 5)
    assert rescaled.order == original.order
    np.testing.assert_allclose(rescaled.indices, original.indices, rtol=1e-3)


def test_inputs_that_differ_by_rounding_error_are_excluded():
    y = np.sin(2 * np.pi * np.arange(240) / 12)
    exactly_periodic = np.round(y, 10)
    expected = compute_indices_by_brute_force([exactly_periodic], 4)[:-1]
    np.testing.assert_allclose(lipschitz_test(y, 3).indices, expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("y", "max_order", "message"),
    [
        (np.arange(100.0), 0, "max_order"),
        (np.arange(100_001.0), 3, "at most 100,000 values.*select_lags"),
        (np.arange(100.0) == 50, 3, "Fewer than 10 pairs"),
    ],
)
def test_invalid_arguments_raise_value_error(y, max_order, message):
    with pytest.raises(ValueError, match=message):
        lipschitz_test(y.astype(float), max_order)


@pytest.mark.parametrize("max_order", [3, 6])
def test_repr_and_plot(max_order):
    result = lipschitz_test(datasets.henon(500, lags=(2, 4), random_state=0), max_order)
    assert f"order={result.order}" in repr(result)
    (axes,) = result.plot().axes
    np.testing.assert_array_equal(axes.lines[0].get_ydata(), result.indices)
    assert len(axes.lines) == (1 if result.order is None else 2)
