"""The forecast combination of a default selection."""

import pickle

import numpy as np
import pandas as pd
import pytest

import lagtools as lt
from lagtools.models.stationarity import is_explosive
from tests.oracles import insert_gaps


def generate_sales(length=132, seed=0):
    """Return a monthly series with exponential growth and a multiplicative season."""
    times = np.arange(length)
    noise = lt.datasets.autoregression({1: 0.7}, length, random_state=seed)
    values = np.exp(4 + 0.01 * times + 0.2 * np.sin(2 * np.pi * times / 12) + 0.04 * noise)
    return pd.Series(values, pd.date_range("2000-01-01", periods=length, freq="MS"), name="sales")


def generate_random_walk(length, seed):
    return np.random.default_rng(seed).standard_normal(length).cumsum()


def flag_covered_values(forecast, actual):
    return ((forecast.lower <= actual) & (actual <= forecast.upper)).to_numpy()


def test_select_lags_builds_an_ensemble_only_with_the_default_method_and_background():
    y = generate_sales()
    selection = lt.select_lags(y)
    members = selection.rivals
    assert members.weight.sum() == pytest.approx(1)
    assert (members.weight > 0).sum() > 3
    assert members.background["leading"] == str(selection.background)

    restored = pickle.loads(pickle.dumps(selection))
    pd.testing.assert_frame_equal(restored.forecast(3), selection.forecast(3))

    single_fit = lt.fit_lags(y, selection.lags, background=selection.background)
    pd.testing.assert_series_equal(single_fit.parameters, selection.parameters)
    pd.testing.assert_series_equal(y - single_fit.predict(y), selection.residuals)
    for options in (
        {"method": "erd"},
        {"background": "mean"},
        {"background": single_fit.background},
    ):
        assert lt.select_lags(y, **options).rivals.weight.tolist() == [1]


@pytest.mark.parametrize("options", [{}, {"horizon": 3}, {"model": "polynomial"}])
def test_backtest_matches_forecast_predict_and_validation_error(options):
    y = generate_sales()
    selection = lt.select_lags(y[:96], **options)
    backtest = selection.backtest(y, start=96, steps=5, every=7)
    for origin, rows in backtest.groupby("origin"):
        forecast = selection.forecast(len(rows), y=y[:origin])
        np.testing.assert_allclose(rows[list(forecast)], forecast)
        assert rows.time.tolist() == forecast.index.tolist()
        assert rows.actual.tolist() == y[rows.time].tolist()

    one_step = selection.backtest(y, start=96, steps=1)
    np.testing.assert_allclose(one_step["mean"], selection.predict(y)[96:])
    expected_error = ((one_step.actual - one_step["mean"]) ** 2).mean()
    assert selection.validation_error(y, start=96) == pytest.approx(expected_error)


def test_ensemble_backtest_matches_predict_on_a_series_with_gaps():
    y = insert_gaps(generate_random_walk(300, 0), 0.05)
    selection = lt.select_lags(y[:200])
    backtest = selection.backtest(y, start=200, steps=1)
    predictions = selection.predict(y)[200:]
    is_predicted = np.isfinite(predictions)
    assert is_predicted.sum() > 70
    assert backtest["mean"].notna().all()
    np.testing.assert_allclose(backtest["mean"][is_predicted], predictions[is_predicted])


def test_ensemble_has_lower_error_than_the_selected_model_on_short_random_walks():
    ensemble_errors = []
    single_errors = []
    is_covered = []
    for seed in range(150):
        y = generate_random_walk(50, seed)
        selection = lt.select_lags(y[:30], candidates=range(1, 8))
        single_fit = lt.fit_lags(y[:30], selection.lags, background=selection.background)
        forecast = selection.forecast(20)
        ensemble_errors.append(abs(forecast["mean"] - y[30:]).mean())
        single_errors.append(abs(single_fit.forecast(20)["mean"] - y[30:]).mean())
        is_covered.append(flag_covered_values(forecast, y[30:]))
    assert np.mean(ensemble_errors) < np.mean(single_errors)
    assert np.mean(is_covered, axis=0)[[0, -1]].min() > 0.85


def test_ensemble_intervals_have_nominal_coverage_under_exponential_growth():
    is_covered = []
    for seed in range(20):
        y = np.exp(0.03 * np.arange(170) + 0.05 * generate_random_walk(170, seed))
        backtest = lt.select_lags(y[:150]).backtest(y, start=150, steps=1)
        is_covered.append(flag_covered_values(backtest, backtest.actual))
    assert np.mean(is_covered) == pytest.approx(0.95, abs=0.03)


def test_ensemble_downweights_a_trend_that_has_ended():
    y = np.minimum(np.arange(900), 300) / 30 + np.random.default_rng(0).standard_normal(900)
    selection = lt.select_lags(y[:300])
    single_fit = lt.fit_lags(y[:300], selection.lags, background=selection.background)
    assert selection.validation_error(y, start=400) < 1.4
    assert single_fit.validation_error(y, start=400) > 50


def test_is_explosive_matches_the_characteristic_roots():
    rng = np.random.default_rng(0)
    for weights in rng.normal(0, 0.35, (200, 6)):
        spectral_radius = abs(np.roots([1, *-weights])).max()
        assert is_explosive(np.arange(1, 7), weights, 1 / 50) == (spectral_radius > np.exp(1 / 50))


def test_ensemble_usually_has_one_member_for_white_noise():
    series = np.random.default_rng(0).standard_normal((20, 200))
    assert sum(len(lt.select_lags(y).rivals) == 1 for y in series) >= 17


def test_ensemble_intervals_include_estimation_error_on_short_random_walks():
    random_walks = np.random.default_rng(0).standard_normal((150, 50)).cumsum(axis=1)
    selections = (lt.select_lags(y[:30], candidates=range(1, 8)) for y in random_walks)
    last_steps = pd.concat([selection.forecast(20).tail(1) for selection in selections])
    assert flag_covered_values(last_steps, random_walks[:, -1]).mean() >= 0.91
