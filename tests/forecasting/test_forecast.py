"""Forecasts, prediction intervals, simulations and backtests of a single model."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.api import AutoReg

import lagtools as lt

TRUE_COEFFICIENTS = {1: 0.6, 4: -0.3}
Y = 10 + lt.datasets.autoregression(TRUE_COEFFICIENTS, 5000)
DAYS = pd.date_range("2001-01-01", periods=306)
EXOG = pd.Series(np.random.default_rng(1).standard_normal(306), DAYS, name="u")
RESPONSE = (2 * EXOG + 0.1 * Y[:306]).rename("y")


def test_linear_forecast_matches_autoreg():
    expected = AutoReg(Y, [1, 4]).fit().get_prediction(5000, 5011)
    forecast = lt.fit_lags(Y, [1, 4]).forecast(12, level=0.8)
    np.testing.assert_allclose(forecast["mean"], expected.predicted_mean)
    np.testing.assert_allclose(forecast[["lower", "upper"]], expected.conf_int(0.2), atol=0.15)


@pytest.mark.parametrize(("noise", "horizon"), [("gaussian", 1), ("student", 1), ("gaussian", 3)])
def test_forecast_intervals_have_nominal_coverage(noise, horizon):
    is_covered = []
    for seed in range(60):
        y = lt.datasets.autoregression(TRUE_COEFFICIENTS, 400, noise=noise, random_state=seed)
        selection = lt.select_lags(y, candidates=range(horizon, 10), horizon=horizon)
        for repetition in range(12):
            new_y = lt.datasets.autoregression(
                TRUE_COEFFICIENTS, 20, noise=noise, random_state=100 * seed + repetition + 100
            )
            forecast = selection.forecast(5, y=new_y[:15])
            is_covered.append((forecast.lower < new_y[15:]) & (new_y[15:] < forecast.upper))
    assert np.mean(is_covered, axis=0)[[0, 4]] == pytest.approx(0.95, abs=0.03)


def test_linear_forecast_extrapolates_a_trend():
    forecast = lt.select_lags(3.0 * np.arange(100), 5).forecast(200)
    np.testing.assert_allclose(forecast["mean"], 3.0 * np.arange(100, 300))


def test_polynomial_forecast_is_exact_without_noise_and_bounded_with_it():
    y = lt.datasets.henon(510)
    exact_fit = lt.fit_lags(y[:500], [1, 2], model="polynomial")
    np.testing.assert_allclose(exact_fit.forecast(10)["mean"], y[500:], atol=1e-8)
    noisy_fit = lt.fit_lags(lt.datasets.henon(500, noise=0.2), [1, 2], model="polynomial")
    assert noisy_fit.forecast(200).abs().max(axis=None) < 10


def test_forecast_simulates_a_missing_last_value_and_raises_on_a_short_history():
    fit = lt.fit_lags(Y, [1, 4])
    forecast = fit.forecast(3, y=[*Y[:100], np.nan])
    expected = fit.forecast(4, y=Y[:100]).iloc[1:]
    pd.testing.assert_frame_equal(forecast, expected)
    with pytest.raises(ValueError, match="too short"):
        fit.forecast(1, y=Y[:3])


def test_forecast_accepts_future_exog_in_each_container():
    fit = lt.fit_lags(RESPONSE[:300], [1], exog=EXOG[:300], exog_lags=[0, 2])
    expected = lt.fit_lags(RESPONSE[:300], [1], exog=EXOG, exog_lags=[0, 2]).forecast(6)
    np.testing.assert_allclose(expected["mean"], RESPONSE[300:], atol=0.5)
    future_exog = EXOG[300:]
    for exog in (
        EXOG,
        future_exog,
        future_exog.to_frame(),
        EXOG.to_numpy(),
        list(future_exog),
        pd.DataFrame({"u": list(future_exog)}),
    ):
        pd.testing.assert_frame_equal(fit.forecast(6, exog=exog), expected)
    pd.testing.assert_frame_equal(fit.forecast(6, y=RESPONSE[250:300], exog=EXOG), expected)


def test_predict_matches_unnamed_exog_by_position():
    named_fit = lt.fit_lags(RESPONSE, [1], exog=EXOG, exog_lags=[0])
    unnamed_fit = lt.fit_lags(RESPONSE, [1], exog=EXOG.to_numpy(), exog_lags=[0])
    pd.testing.assert_series_equal(
        named_fit.predict(RESPONSE, EXOG.to_numpy()), unnamed_fit.predict(RESPONSE, EXOG)
    )
    with pytest.raises(ValueError, match="uses the input 'u'"):
        named_fit.predict(RESPONSE, EXOG.rename("v"))


def test_forecast_and_predict_raise_if_required_exog_is_missing():
    fit = lt.fit_lags(RESPONSE[:300], [1], exog=EXOG[:300], exog_lags=[2])
    assert len(fit.forecast(2)) == 2
    with pytest.raises(ValueError, match=r"input 'u' at 2001-10-28.*at most 2 steps"):
        fit.forecast(3)
    with pytest.raises(ValueError, match="uses the input 'u'"):
        fit.predict(RESPONSE)


def test_forecast_aligns_future_exog_or_raises():
    exog = pd.Series(EXOG.to_numpy())
    fit = lt.fit_lags(RESPONSE.to_numpy()[:300], [], exog=exog[:300], exog_lags=[0])
    pd.testing.assert_frame_equal(
        fit.forecast(3, exog=exog[290:]), fit.forecast(3, exog=exog[300:].to_numpy())
    )
    with pytest.raises(ValueError, match="does not begin with the training inputs"):
        fit.forecast(3, exog=np.zeros(400))


def test_forecast_on_the_log_scale_returns_the_lognormal_mean():
    y = np.exp(0.5 * lt.datasets.autoregression({1: 0.8}, 20_000))
    forecast = lt.fit_lags(y, [1], background=lt.Background(log=True)).forecast(60)
    assert forecast["mean"].iloc[-1] == pytest.approx(np.exp(0.25 / 0.36 / 2), rel=0.06)


def test_forecast_is_clipped_at_zero_only_if_the_history_is_non_negative():
    y = np.maximum(60 - np.arange(60) + 2 * Y[:60] - 20, 0)
    for fit in (lt.select_lags(y), lt.fit_lags(y, [1], background={"trend": True})):
        assert fit.forecast(30).min(axis=None) == 0
        assert fit.forecast(30, y=np.append(y, -1.0))["mean"].iloc[-1] < 0


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.15])
def test_forecast_interval_of_sparse_counts_contains_zero(rate):
    y = np.random.default_rng(0).poisson(rate, 1000)
    for fit in (lt.select_lags(y), lt.fit_lags(y, [1, 2])):
        forecast = fit.forecast(5)
        assert (forecast.lower == 0).all()
        assert (forecast.upper >= forecast["mean"]).all()
        assert forecast["mean"].mean() == pytest.approx(rate, rel=0.5)


def test_cubic_forecast_stays_near_the_training_range():
    for seed in range(10):
        y = lt.datasets.autoregression({1: 0.9}, 60, noise="student", random_state=seed)
        forecast = lt.fit_lags(y, [1, 2, 3], model=lt.Polynomial(3)).forecast(100)
        assert forecast["mean"].abs().max() < 1.5 * abs(y).max()


def test_forecast_keeps_the_local_hour_of_a_peak_across_a_daylight_saving_change():
    hours = pd.date_range("2024-02-01", "2024-03-30 23:00", freq="h", tz="Europe/London")
    daily_pattern = 5 * np.exp(-((hours.hour.to_numpy() - 18) ** 2) / 2)
    y = pd.Series(daily_pattern + Y[: len(hours)], hours)
    means = lt.select_lags(y).forecast(95)["mean"]
    peak_times = means.groupby(means.index.date).idxmax()
    assert set(peak_times.dt.hour) == {18}


def test_forecast_widens_only_the_intervals_that_depend_on_a_missing_exog_value():
    y = 2 * EXOG.shift(2) + 0.1 * Y[:306]
    exog_with_gap = EXOG.mask(EXOG.index == DAYS[298])
    expected = lt.fit_lags(y[:300], [], exog=EXOG[:300], exog_lags=[2]).forecast(2)
    for fit in (
        lt.fit_lags(y[:300], [], exog=exog_with_gap[:300], exog_lags=[2]),
        lt.select_lags(y[:300], 6, exog=exog_with_gap[:300], exog_candidates=[2, 3]),
    ):
        forecast = fit.forecast(2)
        np.testing.assert_allclose(forecast.iloc[1], expected.iloc[1], atol=0.15)
        assert forecast.upper.iloc[0] - forecast.lower.iloc[0] == pytest.approx(4 * 1.96, rel=0.2)


def test_simulate_matches_the_recursion():
    fit = lt.fit_lags(RESPONSE, [1], exog=EXOG, exog_lags=[0])
    weights = fit.parameters
    expected = [RESPONSE.iloc[199]]
    for exog_value in EXOG[200:]:
        expected.append(
            weights["intercept"] + weights["y[t-1]"] * expected[-1] + weights["u[t]"] * exog_value
        )
    simulation = fit.simulate(RESPONSE.where(DAYS[200] > DAYS), EXOG, start=DAYS[200])
    assert simulation[:200].isna().all()
    np.testing.assert_allclose(simulation[200:], expected[1:])


def test_backtest_forecasts_each_segment_independently():
    segments = [Y[:200], 8 + Y[200:400], Y[400:600] - 5]
    selection = lt.select_lags([segment[:150] for segment in segments[:2]], 6)
    backtest = selection.backtest(segments, start=150, steps=4, every=20)
    for index, segment in enumerate(segments):
        rows = backtest[(backtest.recording == index) & (backtest.origin == 169)]
        np.testing.assert_allclose(rows["mean"], selection.forecast(4, y=segment[:170])["mean"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 0}, "steps"),
        ({"steps": 30_000}, "at most 20,000"),
        ({"every": 0}, "every"),
        ({"level": 95}, "level"),
        ({"start": 2}, "lags need 4"),
    ],
)
def test_backtest_raises_on_an_invalid_option(options, message):
    arguments = {"start": 4990, "steps": 2} | options
    with pytest.raises(ValueError, match=message):
        lt.fit_lags(Y, [1, 4]).backtest(Y, **arguments)


def test_backtest_reads_future_exog_only_if_lag_zero_is_used():
    y = 2 * EXOG.shift(1) + 0.1 * Y[:306]
    error_stds = []
    for exog_lags in ([0, 1], [1]):
        fit = lt.fit_lags(y, [], exog=EXOG, exog_lags=exog_lags)
        backtest = fit.backtest(y, EXOG, start=100, steps=2)
        errors = backtest.actual - backtest["mean"]
        error_stds.append(errors.groupby(backtest.step).std())
        coverage = backtest.actual.between(backtest.lower, backtest.upper).mean()
        assert coverage == pytest.approx(0.95, abs=0.04)
    np.testing.assert_allclose(error_stds, [[0.13, 0.13], [0.13, 2]], rtol=0.2)
