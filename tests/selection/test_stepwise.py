"""The stepwise search, on series whose lags are known. The benchmark has the full-size figures."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter

import lagtools as lt
from lagtools.datasets import autoregression, sparse_coefficients
from tests.oracles import add_constant, build_lagged_examples, insert_gaps

CANDIDATES = range(1, 31)
TIMES = np.arange(1000.0)


def find_lags(y, **options):
    return lt.select_lags(y, candidates=CANDIDATES, **options).lags


@pytest.mark.parametrize("noise", ["gaussian", "student", "garch"])
def test_stepwise_selects_few_false_positives_in_noise(noise):
    series = (autoregression({}, 500, noise=noise, random_state=seed) for seed in range(400))
    assert np.mean([len(find_lags(y)) for y in series]) <= 0.05


@pytest.mark.parametrize(
    "options", [{"estimator": "loo"}, {"estimator": lt.RollingOrigin()}, {"model": "polynomial"}]
)
def test_stepwise_paired_test_controls_the_family_wise_error_rate(options):
    series = (autoregression({}, 300, random_state=seed) for seed in range(100))
    assert np.mean([bool(find_lags(y, **options)) for y in series]) <= 0.03


@pytest.mark.parametrize(
    ("length", "noise", "gap_fraction", "min_recovery_rate"),
    [
        (500, "gaussian", 0, 0.8),
        (2000, "gaussian", 0, 0.97),
        (2000, "garch", 0, 0.93),
        (2000, "gaussian", 0.05, 0.95),
    ],
)
def test_stepwise_recovers_sparse_lags(length, noise, gap_fraction, min_recovery_rate):
    is_exact = []
    for seed in range(200):
        coefficients = sparse_coefficients(seed)
        complete_y = autoregression(coefficients, length, noise=noise, random_state=seed + 500)
        y = insert_gaps(complete_y, gap_fraction, seed)
        is_exact.append(find_lags(y) == tuple(sorted(coefficients)))
    assert np.mean(is_exact) >= min_recovery_rate


@pytest.mark.parametrize(
    ("y", "expected_lags"),
    [
        (np.sin(0.3 * TIMES), (1, 2)),
        (np.sin(0.3 * TIMES).astype(np.float32), (1, 2)),
        (1e9 + np.sin(0.3 * TIMES), (1, 2)),
        (np.sin(0.3 * TIMES) + np.sin(0.77 * TIMES), (1, 2, 3, 4)),
        (TIMES**2, (1, 2)),
        (0.99**TIMES, (1,)),
        (TIMES % 7, (7,)),
    ],
)
def test_stepwise_selects_the_minimal_lags_of_an_exact_recurrence(y, expected_lags):
    assert find_lags(y) == expected_lags


def test_stepwise_restart_finds_lags_that_are_only_jointly_significant():
    coefficients = {1: 1.6, 2: -0.8, 12: 0.5, 13: -0.8, 14: 0.4}
    series = (autoregression(coefficients, 500, random_state=seed) for seed in range(30))
    selections = [lt.select_lags(y, candidates=CANDIDATES) for y in series]
    assert np.mean([selection.lags == tuple(coefficients) for selection in selections]) > 0.8
    assert any("start" in set(selection.path.action) for selection in selections)


def test_stepwise_path_replays_to_the_selected_lags():
    for seed in range(150):
        y = autoregression(sparse_coefficients(seed), 120, random_state=seed)
        selection = lt.select_lags(y, candidates=CANDIDATES)
        selected_lags = set()
        for decision in selection.path.itertuples():
            if decision.action != "reject":
                assert (decision.lag in selected_lags) == (decision.action == "remove")
                selected_lags ^= {decision.lag}
        assert tuple(sorted(selected_lags)) == selection.lags


def test_stepwise_statistic_is_a_likelihood_ratio_deflated_by_hc2():
    y = autoregression({3: 0.5}, 2000, noise="garch")
    inputs, targets, _ = build_lagged_examples(y, [3])
    classical = sm.OLS(targets, add_constant(inputs)).fit(cov_type="nonrobust")
    robust = sm.OLS(targets, add_constant(inputs)).fit(cov_type="HC2")
    variance_inflation = (robust.bse[1] / classical.bse[1]) ** 2 - 2 / np.sqrt(len(inputs))
    expected = classical.df_resid * np.log1p(classical.ess / classical.ssr / variance_inflation)
    assert variance_inflation > 1
    assert lt.select_lags(y, 10).path.statistic[0] == pytest.approx(expected)


def test_stepwise_path_with_explicit_fpe_equals_the_default():
    y = autoregression(sparse_coefficients(3), 300)
    explicit_path = lt.select_lags(y, 30, estimator="fpe").path
    default_path = lt.select_lags(y, 30, estimator=None).path
    pd.testing.assert_frame_equal(explicit_path, default_path)


def test_stepwise_selects_more_lags_at_a_higher_significance_level():
    y = lfilter([1, 0.9], 1, np.random.default_rng(0).standard_normal(1000))
    lag_counts = [len(find_lags(y, method=lt.Stepwise(level))) for level in (1e-8, 0.01, 0.9)]
    assert lag_counts[0] < lag_counts[1] < lag_counts[2]


def test_stepwise_selects_few_false_exog_lags_in_autocorrelated_noise():
    stimulus = (np.arange(360) % 72 < 36).astype(float)
    is_false_positive = []
    for seed in range(100):
        y = autoregression({1: 0.8}, 360, random_state=seed)
        selection = lt.select_lags(y, candidates=[], exog=stimulus, exog_candidates=range(1, 25))
        is_false_positive.append(bool(selection.exog_lags[0]))
    assert np.mean(is_false_positive) < 0.08


def test_stepwise_recovers_the_lags_of_each_exog_variable():
    expected_exog_lags = {"a": (5,), "b": (2, 3), "c": ()}
    is_exact = []
    for seed in range(40):
        columns = {
            name: autoregression({1: 0.6}, 1000, random_state=3 * seed + index)
            for index, name in enumerate("abc")
        }
        exog = pd.DataFrame(columns)
        noise = autoregression({}, 1000, random_state=seed + 500)
        forcing = exog.a.shift(5) + 0.5 * exog.b.diff().shift(2) + noise
        y = lfilter([1], [1, -0.5, 0.2], forcing.fillna(0))
        selection = lt.select_lags(y, 20, exog=exog)
        is_exact.append(selection.lags == (1, 2) and selection.exog_lags == expected_exog_lags)
    assert np.mean(is_exact) >= 0.85


def test_stepwise_finds_a_large_lag_among_sparse_candidates_in_a_long_series():
    y = lfilter([1], [1, -0.5], np.random.default_rng(0).standard_normal(300_000))
    y[2**16 :] += 0.5 * y[: -(2**16)].copy()
    assert {1, 2**16} <= set(lt.select_lags(y, candidates=2 ** np.arange(18)).lags)


@pytest.mark.parametrize("outlier_size", [20, 60])
def test_stepwise_recovers_the_lag_despite_an_additive_outlier(outlier_size):
    for seed in range(10):
        y = autoregression({1: 0.9}, 2000, random_state=seed)
        y[300] += outlier_size
        assert find_lags(y) == (1,)


def test_stepwise_ignores_irrelevant_exog_that_is_mostly_missing():
    is_exact = []
    for seed in range(60):
        exog = np.r_[np.full(675, np.nan), np.random.default_rng(seed).standard_normal(25)]
        y = autoregression({1: 0.5, 7: -0.35}, 700, random_state=seed + 99)
        selection = lt.select_lags(y, 10, exog=exog)
        is_exact.append(selection.lags == (1, 7) and selection.exog_lags == {0: ()})
    assert np.mean(is_exact) > 0.9


def test_stepwise_with_kernel_selects_few_false_positives_in_sparse_counts():
    series = (np.random.default_rng(seed).poisson(0.05, 600) for seed in range(20))
    assert sum(bool(find_lags(y, model="kernel")) for y in series) <= 1
