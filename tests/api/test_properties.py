"""Seeded property tests: invariance to units, look-ahead leakage, gaps and segments."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagtools as lt
from tests.oracles import compute_least_squares_errors, insert_gaps

SEEDS = st.integers(0, 10_000)
LAG_SETS = st.sets(st.integers(0, 9), min_size=1, max_size=3)
MODELS = st.sampled_from(["linear", "polynomial", "kernel", "mlp"])
METHODS = st.sampled_from(["stepwise", "erd", "ng", "f-inclusion"])


def generate_series(seed, length):
    coefficients = lt.datasets.sparse_coefficients(seed)
    return lt.datasets.autoregression(coefficients, length, random_state=seed)


@settings(max_examples=60)
@given(SEEDS, METHODS, st.sampled_from([(1e-6, 0), (-3, 7), (1e12, 0), (1, 1e9), (1e-100, 0)]))
def test_select_lags_does_not_depend_on_units(seed, method, units):
    scale, offset = units
    y = generate_series(seed, 300)
    exog = np.roll(y, -2) + generate_series(seed + 1, 300)
    options = {"candidates": range(1, 26), "exog_candidates": [1, 2, 3], "method": method}
    original = lt.select_lags(y, exog=exog, **options)
    rescaled = lt.select_lags(scale * y + offset, exog=exog / scale - offset, **options)
    assert rescaled.lags == original.lags
    assert rescaled.exog_lags == original.exog_lags
    assert rescaled.training_error == pytest.approx(scale**2 * original.training_error, rel=1e-5)


@settings(max_examples=30)
@given(SEEDS, MODELS, LAG_SETS, st.integers(1, 4), st.integers(20, 140))
def test_predict_ignores_later_values(seed, model, lag_offsets, horizon, cutoff):
    y = insert_gaps(generate_series(seed, 150), 0.02, seed)
    exog = generate_series(seed + 1, 150)
    lags = [offset + horizon for offset in lag_offsets]
    fit = lt.fit_lags(y, lags, exog=exog, exog_lags=lags[:1], horizon=horizon, model=model)
    perturbation = np.where(np.arange(150) >= cutoff, 1000.0, 0.0)
    expected = fit.predict(y, exog)
    predictions = fit.predict(y + perturbation, exog - perturbation)
    stop = cutoff + horizon
    np.testing.assert_allclose(expected[:stop], predictions[:stop], rtol=1e-12)
    assert np.isfinite(expected).any()


@settings(max_examples=80)
@given(SEEDS, LAG_SETS, st.lists(st.integers(1, 40), max_size=4), st.sampled_from([0, 0.05, 0.15]))
def test_features_has_every_complete_row_within_a_segment(seed, lag_offsets, lengths, gap_fraction):
    # Each value encodes its segment index and its time.
    segments = [
        insert_gaps(1000.0 * index + np.arange(length), gap_fraction, seed + index)
        for index, length in enumerate([*lengths, 80])
    ]
    lags = sorted(offset + 1 for offset in lag_offsets)
    fit = lt.fit_lags(segments, lags, exog=[-segment for segment in segments], exog_lags=lags[:1])
    features, targets = fit.features()
    for lag in lags:
        assert (targets - features[f"y[t-{lag}]"] == lag).all()
    assert (targets + features[f"0[t-{lags[0]}]"] == lags[0]).all()

    values = np.concatenate(segments)
    value_set = set(values)
    expected = [value for value in values if all(value - lag in value_set for lag in lags)]
    assert targets.tolist() == expected
    assert fit.n_examples == len(expected)


@settings(max_examples=40)
@given(SEEDS, METHODS, st.integers(24, 80), st.sampled_from([0, 0.1, 0.3]), st.integers(1, 3))
def test_select_lags_returns_finite_errors_on_short_discrete_series_with_gaps(
    seed, method, length, gap_fraction, horizon
):
    y = insert_gaps(generate_series(seed, length).round(), gap_fraction, seed)
    selection = lt.select_lags(y, candidates=range(3, 6), method=method, horizon=horizon)
    assert 0 <= selection.training_error <= selection.generalisation_error < np.inf


@settings(max_examples=25)
@given(SEEDS, st.integers(1, 3), st.integers(110, 150), st.sampled_from([-1000, 3]), st.booleans())
def test_ensemble_ignores_later_values(seed, horizon, cutoff, perturbation_size, is_new_series):
    times = np.arange(160)
    exog = generate_series(seed + 1, 160)
    y = insert_gaps(30 + generate_series(seed, 160) + np.roll(exog, 3) + times / 40, 0.02, seed)
    options = {"candidates": range(horizon, 9), "exog_candidates": [3, 4], "horizon": horizon}
    selection = lt.select_lags(y[:100], exog=exog[:100], **options)
    if is_new_series:
        y = y + 1
    perturbation = np.where(times >= cutoff, perturbation_size, 0)
    perturbed_y = y + perturbation
    perturbed_exog = exog - perturbation

    expected = selection.predict(y, exog)
    predictions = selection.predict(perturbed_y, perturbed_exog)
    stop = cutoff + horizon
    np.testing.assert_allclose(expected[:stop], predictions[:stop], rtol=1e-9)

    def backtest_before_cutoff(y, exog):
        backtest = selection.backtest(y, exog, start=cutoff - 8, steps=12, every=8)
        return backtest.loc[backtest.origin < cutoff, ["mean", "lower", "upper"]]

    expected_forecasts = backtest_before_cutoff(y, exog)
    forecasts = backtest_before_cutoff(perturbed_y, perturbed_exog)
    np.testing.assert_allclose(expected_forecasts, forecasts, rtol=1e-9)
    assert np.isfinite(expected_forecasts).all(axis=None)

    expected_simulation = selection.simulate(y, exog, start=cutoff)
    simulation = selection.simulate(perturbed_y, exog, start=cutoff)
    np.testing.assert_allclose(expected_simulation, simulation)


@settings(max_examples=15)
@given(SEEDS, st.sampled_from([1e-6, 1e9]))
def test_ensemble_forecast_does_not_depend_on_units(seed, scale):
    y = np.exp(0.1 * generate_series(seed, 100) + np.arange(100) / 100)
    original = lt.select_lags(y, candidates=range(1, 9), season=4).forecast(6)
    rescaled = lt.select_lags(scale * y, candidates=range(1, 9), season=4).forecast(6)
    np.testing.assert_allclose(scale * original, rescaled, rtol=1e-6)


@settings(max_examples=40)
@given(SEEDS, LAG_SETS, LAG_SETS, st.integers(0, 12), st.sampled_from([80, 6000]), st.booleans())
def test_fit_lags_matches_least_squares_on_its_features(
    seed, lag_offsets, exog_lags, margin, length, has_multiple_segments
):
    """`exog` starts `margin` steps before `y`, and ends `margin` steps after it."""
    exog = pd.Series(insert_gaps(5 + generate_series(seed + 1, length), 0.01, seed))
    y = (exog.shift(1) + generate_series(seed, length)).iloc[margin : length - margin]
    if has_multiple_segments:
        y = [y, 2 * y]
        exog = [exog, exog]
    lags = [offset + 1 for offset in lag_offsets]
    fit = lt.fit_lags(y, lags, exog=exog, exog_lags=exog_lags)
    features, targets = fit.features()
    errors = compute_least_squares_errors(features.to_numpy(), targets.to_numpy())
    expected = errors**2 / np.mean(errors**2)
    np.testing.assert_allclose(fit.losses / fit.losses.mean(), expected, rtol=0, atol=1e-7)
