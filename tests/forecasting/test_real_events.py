"""Masking may help to choose lags, but must not hide a real value from a forecast or a score."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagtools as lt
from lagtools.forecasting.level_changes import find_level_changes
from tests.oracles import simulate_dated_series

pytestmark = pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")


def simulate_promotions(length, rate, weight=0.0, seed=0):
    """Return sales, and the flag of the days on which a promotion of varying size raises them."""
    y = simulate_dated_series(length, weight=weight, seed=seed)
    rng = np.random.default_rng(seed + 1)
    flag = pd.Series(rng.random(length) < rate, y.index, float, name="promo")
    return y + flag * rng.uniform(80, 120, length), flag


@pytest.mark.parametrize("weight", [0, 0.7])
@pytest.mark.parametrize("level", [0, 160, 1023])
@pytest.mark.parametrize(("length", "run_length"), [(90, 2), (700, 3), (700, 25), (20_000, 2)])
def test_final_run_of_extreme_values_is_the_new_level(length, run_length, level, weight):
    y = simulate_dated_series(length, freq="h", weight=weight, seed=run_length)
    y.iloc[-run_length:] = level
    selection = lt.select_lags(y, 10)
    assert selection.outliers.empty
    np.testing.assert_allclose(selection.forecast(10)["mean"], level, atol=0.15 * abs(level - 100))


@pytest.mark.parametrize("weight", [0, 0.7])
@pytest.mark.parametrize("value", [0, 300])
def test_interval_after_one_extreme_value_holds_both_levels(value, weight):
    y = simulate_dated_series(400, weight=weight)
    y.iloc[-1] = value
    forecast = lt.select_lags(y, 10).forecast(5)
    assert (forecast.lower <= min(value, 100)).all()
    assert (forecast.upper >= max(value, 100)).all()


@pytest.mark.parametrize("run_length", [2, 60])
def test_final_run_of_a_negative_sentinel_stays_masked(run_length):
    y = simulate_dated_series(500, weight=0.6)
    y.iloc[-run_length:] = -999
    selection = lt.select_lags(y, 10)
    assert len(selection.outliers) == run_length
    assert selection.forecast(5).stack().between(70, 130).all()


@pytest.mark.parametrize(("rate", "weight"), [(0.03, 0), (0.015, 0.6)])
def test_frequent_spikes_are_in_the_mean_the_interval_and_the_estimate(rate, weight):
    y, flag = simulate_promotions(1500, rate, weight)
    selection = lt.select_lags(y, 10)
    assert len(selection.outliers) == flag.sum()
    assert "kept among the forecast's errors" in repr(selection)

    forecast = selection.forecast(30, level=0.99).iloc[10:]
    assert forecast["mean"].mean() == pytest.approx(y.mean(), abs=0.4)
    assert forecast.upper.mean() > y[flag == 1].median()
    assert (y - selection.predict(y)).mean() == pytest.approx(0, abs=0.1)
    error = selection.validation_error(y, start=10)
    assert selection.generalisation_error == pytest.approx(error, rel=0.1)


def test_spikes_on_a_log_scale_are_proportional():
    times = np.arange(1200)
    is_spike = np.random.default_rng(0).random(1200) < 0.03
    noise = 0.05 * lt.datasets.autoregression({}, 1200, random_state=1)
    selection = lt.select_lags(np.exp(times / 300 + noise) * np.where(is_spike, 3, 1), 5)
    assert selection.background.log
    expected = np.exp(4) * (1 + 2 * is_spike.mean())
    assert selection.forecast(1)["mean"].item() == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(("value", "count"), [(-999, 30), (9999, 30), (5000, 1), (1e6, 10)])
def test_sentinels_and_gross_errors_do_not_reach_the_forecast(value, count):
    y = simulate_dated_series(800)
    y.iloc[np.random.default_rng(0).choice(790, count, replace=False)] = value
    selection = lt.select_lags(y, 10)
    assert len(selection.outliers) == count
    assert selection.forecast(5, level=0.99).stack().between(80, 120).all()
    assert selection.generalisation_error < 30


def test_rare_shock_of_plausible_size_is_in_the_estimate():
    y = simulate_dated_series(2000)
    y.iloc[700] -= 90
    selection = lt.select_lags(y, 5)
    assert len(selection.outliers) == 1
    assert selection.generalisation_error == pytest.approx(y.var(), rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_input_at_lag_0_explains_spikes_and_is_displayed(seed):
    y, flag = simulate_promotions(800, 0.03, seed=seed)
    noise = simulate_dated_series(800, seed=99).rename("noise")
    selection = lt.select_lags(y, 10, exog=pd.concat([flag, noise], axis=1))
    assert selection.outliers.empty
    lines = [line for line in repr(selection).splitlines() if "acts at lag 0" in line]
    assert [line.split()[2] for line in lines] == ["promo"]


@pytest.mark.parametrize("lag", [0, 3])
@pytest.mark.parametrize("input_noise", [0, 1])
@pytest.mark.parametrize("sizes", [(60, 12, 10), (300, 11, 14)])
def test_responses_to_pulses_of_any_size_are_not_masked(sizes, input_noise, lag):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        exog = input_noise * rng.standard_normal(400)
        exog[rng.choice(np.arange(20, 390), 3, replace=False)] += sizes
        y = rng.standard_normal(400) + np.roll(exog, lag)
        assert lt.select_lags(y, 8, exog=exog).outliers.empty


@pytest.mark.parametrize("weight", [0, 0.7])
@pytest.mark.parametrize("value", [0, -4])
def test_log_model_scores_and_follows_later_non_positive_values(value, weight):
    y = 20 * np.exp((simulate_dated_series(560, weight=weight) - 100) / 7)
    y.iloc[-25:] = value
    selection = lt.select_lags(y.iloc[:500], 10)
    assert selection.background.log
    for fit in (selection, lt.fit_lags(y.iloc[:500], [1], background=selection.background)):
        errors = (y - fit.predict(y)).iloc[500:]
        assert errors.notna().all()
        assert fit.validation_error(y, start=500) == pytest.approx(np.mean(errors**2))
        np.testing.assert_allclose(fit.forecast(5, y=y)["mean"], value, atol=1e-9)


def test_model_without_lags_follows_a_later_level_shift():
    y = simulate_dated_series(600) - 100
    y.iloc[550:] += 80
    selection = lt.select_lags(y.iloc[:500], 10)
    assert selection.lags == ()
    assert selection.forecast(5, y=y)["mean"].between(60, 100).all()
    assert selection.validation_error(y, start=552) < 100


def test_later_run_of_a_negative_sentinel_is_no_level_shift():
    y = simulate_dated_series(600)
    y.iloc[-10:] = -999
    selection = lt.select_lags(y.iloc[:500], 10)
    assert selection.forecast(5, y=y)["mean"].between(90, 110).all()


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(1, 3), st.integers(320, 380), st.sampled_from([0, 900]))
def test_events_leak_no_later_value(seed, horizon, first_changed, value):
    y, _ = simulate_promotions(400, 0.02, weight=0.5, seed=seed)
    y[y.index.day_of_week == 6] = 0
    selection = lt.select_lags(y.iloc[:300], 9, horizon=horizon)
    changed = y.copy()
    changed.iloc[first_changed:] = value

    known_count = first_changed + horizon
    expected = selection.predict(y).iloc[:known_count]
    np.testing.assert_allclose(selection.predict(changed).iloc[:known_count], expected, rtol=1e-9)
    backtest = selection.backtest(changed, start=first_changed, steps=8, every=400)
    forecast = selection.forecast(8, y=y.iloc[:first_changed])
    np.testing.assert_allclose(backtest[["mean", "lower", "upper"]], forecast, rtol=1e-9)


@pytest.mark.parametrize("run_length", [1, 2, 10])
def test_prediction_equals_the_one_step_forecast_after_extreme_values(run_length):
    y, _ = simulate_promotions(400, 0.03, weight=0.5)
    y.iloc[-1 - run_length :] = 0
    selection = lt.select_lags(y.iloc[:350], 10)
    forecast = selection.forecast(1, y=y.iloc[:-1])["mean"].item()
    assert selection.predict(y).iloc[-1] == pytest.approx(forecast, rel=1e-6, abs=1e-9)


def simulate_hourly_demand(seed):
    """Return demand with deep nightly troughs, and noise between additive and multiplicative."""
    rng = np.random.default_rng(seed)
    times = pd.date_range("2020", periods=700, freq="h")
    noise = pd.Series(rng.normal(size=700)).ewm(alpha=rng.uniform(0.05, 0.9)).mean().to_numpy()
    wave = np.sin(np.arange(700) * np.pi / 12) + rng.uniform(-0.2, 1)
    profile = np.maximum(wave, 0) ** rng.uniform(0.5, 2)
    profile *= np.where(times.day_of_week > 4, rng.uniform(0.2, 1), 1)
    amplitude = 10 ** rng.uniform(1.5, 3.5)
    power = rng.uniform(0, 1)
    mean = amplitude * profile + rng.uniform(0, 10)
    scale = rng.uniform(0.05, 0.3) * amplitude ** (1 - power) * mean**power
    values = np.round(mean + scale * noise / noise.std())
    return pd.Series(np.maximum(values, rng.choice([1, 10])), times)


# With these seeds, the ensemble has errors beyond the thresholds that the selected model gives.
@pytest.mark.parametrize("seed", [40, 96, 134, 195])
def test_ordinary_training_values_are_not_level_changes(seed, monkeypatch):
    results = []

    def record_level_changes(*arguments):
        results.append(find_level_changes(*arguments))
        return results[-1]

    y = simulate_hourly_demand(seed)
    selection = lt.select_lags(y)
    monkeypatch.setattr("lagtools.forecasting.predictor.find_level_changes", record_level_changes)
    selection.predict(y)
    (changes,) = results
    assert selection.outliers.empty
    assert not changes.is_undecided.any()
    assert not changes.is_new_level.any()
