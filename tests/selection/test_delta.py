"""The δ-test, against brute-force counts and maps whose lags are known."""

import runpy
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from lagtools import datasets, delta_test
from lagtools.core.delta import EDGES

REFERENCE_IMPLEMENTATION = Path(__file__).parents[2] / "benchmarks" / "plain_delta.py"


def simulate_noisy_henon(length):
    return np.array(datasets.henon(length, lags=(2, 4), noise=0.1, random_state=0))


def count_pairs_by_brute_force(segments, max_lag, lags):
    scale = np.nanstd(np.concatenate(segments))
    windows = [y[t - max_lag : t + 1][::-1] for y in segments for t in range(max_lag, len(y))]
    rows = np.array([window for window in windows if not np.isnan(window).any()]) / scale
    output_distances = pdist(rows[:, :1], "chebyshev")
    input_distances = pdist(rows[:, lags], "chebyshev")
    edges = [*EDGES, np.inf]

    def count_pairs(epsilon, delta):
        return np.count_nonzero((output_distances <= epsilon) & (input_distances <= delta))

    return [[count_pairs(epsilon, delta) for delta in edges] for epsilon in edges]


@pytest.mark.parametrize("case", ["plain", "gaps", "segments", "ties", "outliers"])
def test_pair_counts_match_brute_force(case):
    y = simulate_noisy_henon(260)
    segments = {
        "plain": [y],
        "gaps": [np.where(np.isin(np.arange(260), [0, 40, 43, 99, *range(150, 170)]), np.nan, y)],
        "segments": [y[:90], y[90:110], y[110:]],
        "ties": [np.round(3 * y)],
        "outliers": [np.where(np.arange(260) % 90 == 50, 6.0, y)],
    }[case]
    result = delta_test(segments, 7)
    assert result.lags
    for lag in range(1, 8):
        shorter_lags = [kept_lag for kept_lag in result.lags if kept_lag < lag]
        expected = count_pairs_by_brute_force(segments, 7, [*shorter_lags, lag])
        np.testing.assert_array_equal(result.counts(lag), expected)
    assert result.counts().equals(result.counts(result.lags[-1]))


def test_indices_match_reference_implementation():
    plain_delta_test = runpy.run_path(str(REFERENCE_IMPLEMENTATION))["plain_delta_test"]
    y = simulate_noisy_henon(600)
    expected_lags, expected_indices = plain_delta_test(y, 20)
    result = delta_test(y, 20)
    assert result.lags == expected_lags
    np.testing.assert_allclose(result.indices, expected_indices, atol=1e-3)


@pytest.mark.parametrize(
    ("simulate", "length", "options", "expected_indices", "min_correct_count"),
    [
        (datasets.logistic, 500, {}, {1: 0.99}, 20),
        (datasets.henon, 500, {"lags": (1, 2)}, {1: 0.81, 2: 0.15}, 20),
        (datasets.henon, 1000, {"lags": (2, 4)}, {2: 0.82, 4: 0.16}, 20),
        (datasets.henon, 1000, {"lags": (2, 4), "noise": 0.2}, {2: 0.41, 4: 0.07}, 14),
    ],
)
def test_delta_test_selects_lags_of_known_maps(
    simulate, length, options, expected_indices, min_correct_count
):
    series = [simulate(length, random_state=seed, **options) for seed in range(20)]
    results = [delta_test(y, 10) for y in series]
    selections = [result.lags for result in results]
    assert selections.count(tuple(expected_indices)) >= min_correct_count
    for lag, expected_index in expected_indices.items():
        mean_index = np.mean([result.indices[lag] for result in results])
        assert mean_index == pytest.approx(expected_index, abs=0.02)


@pytest.mark.parametrize("distribution", ["standard_normal", "poisson"])
def test_white_noise_has_no_lags_and_full_noise_variance(distribution):
    for seed in range(20):
        y = getattr(np.random.default_rng(seed), distribution)(size=500)
        result = delta_test(y, 10)
        assert result.lags == ()
        assert result.noise_variance == pytest.approx(y.var(), rel=0.2)


def test_heavy_tails_and_rare_events_give_few_false_positives():
    generator = np.random.default_rng(0)
    heavy_tailed = generator.standard_cauchy((20, 500))
    rare_events = (generator.random((20, 500)) < 0.05).astype(float)
    for series in heavy_tailed, rare_events:
        selections = [delta_test(y, 10).lags for y in series]
        assert selections.count(()) >= 15


def test_noise_variance_of_autoregression():
    y = np.random.default_rng(0).normal(scale=3, size=3000)
    for t in range(1, len(y)):
        y[t] += 0.9 * y[t - 1]
    result = delta_test(y, 3)
    assert result.lags == (1,)
    assert result.noise_variance == pytest.approx(9, rel=0.1)


def test_deterministic_symbol_sequence_has_zero_noise_variance():
    # Lag 1 does not determine which symbol follows a 0; lag 2 does.
    result = delta_test([0, 1, 0, 2] * 100, 5)
    assert result.lags == (1, 2)
    assert result.noise_variance == 0


@pytest.mark.parametrize(("factor", "offset"), [(1e-6, 0), (1, 1e9), (-0.1, 0.7)])
def test_result_is_invariant_to_units(factor, offset):
    # This series has a standard deviation of 1, so that some distances are exactly the last edge.
    discrete = np.random.default_rng(0).permutation([-2.0, 2, 0, 0, 0, 0, 0, 0] * 40)
    for y in simulate_noisy_henon(400), discrete:
        original = delta_test(y, 5)
        rescaled = delta_test(factor * y + offset, 5)
        assert rescaled.lags == original.lags
        np.testing.assert_allclose(rescaled.indices, original.indices, atol=1e-4)
        expected_variance = factor**2 * original.noise_variance
        assert rescaled.noise_variance == pytest.approx(expected_variance, rel=1e-3)


def test_absent_dates_are_gaps():
    y = pd.Series(simulate_noisy_henon(300), pd.date_range("2020-01-01", periods=300))
    assert delta_test(y.drop(y.index[100]), 4).n_examples == 300 - 4 - 5


def test_default_and_explicit_thresholds():
    y = simulate_noisy_henon(500)
    assert delta_test(y[:105], 5).threshold == pytest.approx(0.1)
    assert delta_test(y, 5, threshold=0.3).lags == (2,)
    assert delta_test(y, 5, threshold=1).lags == ()


def test_peak_memory_is_far_below_one_byte_per_pair():
    y = simulate_noisy_henon(10_000)
    delta_test(y[:100], 4)  # Compilation is not measured.
    tracemalloc.start()
    delta_test(y, 4)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 0.1 * len(y) ** 2 / 2


@pytest.mark.parametrize(
    ("length", "max_lag", "options", "message"),
    [
        (100, 0, {}, "max_lag"),
        (100, 2.5, {}, "max_lag"),
        (100, 3, {"threshold": np.nan}, "threshold"),
        (100, 3, {"threshold": "high"}, "threshold"),
        (21, 2, {}, "Only 19 values.*at least 20"),
        (100_001, 3, {}, "at most 100,000 values.*select_lags"),
        (50_001, 400, {}, "at most 50,000 values"),
    ],
)
def test_invalid_arguments_raise_value_error(length, max_lag, options, message):
    with pytest.raises(ValueError, match=message):
        delta_test(np.random.default_rng(0).normal(size=length), max_lag, **options)


def test_constant_targets_raise_value_error():
    with pytest.raises(ValueError, match="constant"):
        delta_test([1.0] + [0.0] * 99, 3)


@pytest.mark.parametrize("threshold", [None, 1])
def test_repr_html_and_plot(threshold):
    result = delta_test(simulate_noisy_henon(500), 6, threshold=threshold)
    assert f"lags={result.lags}" in repr(result)
    assert ("none" in result._repr_html_()) == (not result.lags)
    probability_axes, index_axes = result.plot().axes
    assert len(probability_axes.lines) == 1 + len(result.lags)
    assert [bar.get_height() for bar in index_axes.patches] == list(result.indices)
    with pytest.raises(ValueError, match="1 to 6"):
        result.probabilities(7)
    with pytest.raises(ValueError, match="epsilon"):
        result.plot(epsilon=0)


def test_counts_are_independent_of_thread_count(monkeypatch):
    y = datasets.henon(400, noise=0.05)
    monkeypatch.setattr("lagtools.models.jit.MIN_PAIRS_PER_THREAD", 1000)
    counts = []
    for thread_count in 1, 3:
        monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", thread_count)
        counts.append(delta_test(y, 4).counts(4))
    assert counts[0].equals(counts[1])
