"""Calendar effects and closed times, on simulated series."""

import json

import numpy as np
import pandas as pd
import pytest

import lagtools as lt
from tests.oracles import simulate_dated_series

pytestmark = pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")


def flag_date(index, month, day):
    return (index.month == month) & (index.day == day)


def simulate_office_hours(week_count, first_hour=9, last_hour=16, seed=0):
    y = simulate_dated_series(168 * week_count, "2024-01-01", "h", weight=0.8, seed=seed)
    is_open = (y.index.day_of_week < 5) & (y.index.hour >= first_hour) & (y.index.hour <= last_hour)
    return y[is_open]


@pytest.mark.parametrize("weight", [0, 0.6])
@pytest.mark.parametrize(
    ("slot", "flag_slot", "length", "freq", "size"),
    [
        ("day 1", lambda index: index.day == 1, 1096, "D", 100),
        ("day 15", lambda index: index.day == 15, 400, "D", -30),
        ("last day", lambda index: index.is_month_end, 900, "D", 12),
        ("24 December", lambda index: flag_date(index, 12, 24), 1096, "D", 100),
        ("4 July", lambda index: flag_date(index, 7, 4), 1826, "D", -60),
        ("day 25", lambda index: index.day == 25, 24 * 250, "h", 40),
    ],
)
def test_recurring_event_is_a_term_and_is_forecast(slot, flag_slot, length, freq, size, weight):
    y = simulate_dated_series(length, freq=freq, weight=weight, seed=length)
    selection = lt.select_lags(y + size * flag_slot(y.index), 10)
    assert selection.background.calendar == (slot,)
    assert selection.outliers.empty
    assert f"calendar effects ({slot})" in repr(selection)

    forecast = selection.forecast(366 if freq == "D" else 24 * 31)["mean"]
    is_event = flag_slot(forecast.index)
    effect = forecast[is_event].mean() - forecast[~is_event].mean()
    assert effect == pytest.approx(size, abs=8)


def test_calendar_coefficient_equals_least_squares():
    y = simulate_dated_series(500)
    fit = lt.fit_lags(y, [], background=lt.Background(calendar=["Day 3"]))
    is_slot = y.index.day == 3
    assert fit.parameters["day 3"] == pytest.approx(y[is_slot].mean() - y[~is_slot].mean())
    features, _ = fit.features()
    np.testing.assert_array_equal(features["day 3"], is_slot)


@pytest.mark.parametrize(("length", "noise"), [(200, "gaussian"), (1100, "student")])
def test_noise_seldom_gets_a_calendar_effect(length, noise):
    index = pd.date_range("2001", periods=length)
    draws = (
        lt.datasets.autoregression({}, length, noise=noise, random_state=k) for k in range(100)
    )
    backgrounds = [lt.select_lags(pd.Series(draw, index), 3).background for draw in draws]
    assert sum(bool(background.calendar) for background in backgrounds) <= 2


def test_one_outlier_is_no_calendar_effect():
    y = simulate_dated_series(1100)
    y["2021-12-24"] = 5000
    assert str(lt.select_lags(y, 5).background) == "the mean; 1 value set aside"


@pytest.mark.parametrize(
    ("freq", "length", "flag_closed", "first_slot"),
    [
        ("D", 700, lambda index: index.day_of_week == 6, "Sunday"),
        ("D", 1900, lambda index: flag_date(index, 12, 25), "25 December"),
        ("h", 1500, lambda index: (index.hour < 7) | (index.hour > 19), "00:00"),
        ("MS", 400, lambda index: index.month == 8, "August"),
    ],
)
def test_structural_zeros_have_no_noise(freq, length, flag_closed, first_slot):
    y = simulate_dated_series(length + 400, "1980", freq, weight=0.5, seed=length)
    y[flag_closed(y.index)] = 0
    selection = lt.select_lags(y.iloc[:length], 10)
    assert selection.background.always_zero[0] == first_slot
    assert selection.outliers.empty

    backtest = selection.backtest(y, start=length, steps=20, every=20)
    is_closed = backtest.actual == 0
    assert is_closed.any()
    assert not backtest.loc[is_closed, ["mean", "lower", "upper"]].to_numpy().any()
    assert 0.9 < backtest.actual.between(backtest.lower, backtest.upper)[~is_closed].mean() < 0.995
    assert not selection.predict(y)[y == 0].any()


def test_structural_zeros_need_no_dates():
    times = np.arange(480)
    y = np.where(times % 12 < 5, 0, simulate_dated_series(480).to_numpy())
    forecast = lt.select_lags(y, 6, season=12).forecast(12)
    assert (forecast.upper == 0).tolist() == [True] * 5 + [False] * 7


def test_intermittent_series_has_no_structural_zeros():
    index = pd.date_range("2020", periods=800)
    counts = (np.random.default_rng(seed).poisson(0.2, 800) for seed in range(20))
    assert not any(lt.select_lags(pd.Series(y, index), 3).background.always_zero for y in counts)


def test_slot_that_opens_later_is_followed_from_then_on():
    y = simulate_dated_series(400, "2024-01-01")
    y[(y.index.day_of_week == 6) & (y.index < "2024-12-01")] = 0
    selection = lt.select_lags(y[:"2024-10"], 10)
    predictions = selection.predict(y)
    assert predictions["2024-12-01"] == 0
    assert predictions["2024-12-08"] == y["2024-12-01"]
    assert selection.forecast(7, y=y).lower.min() > 70


@pytest.mark.parametrize(("week_count", "first_hour", "last_hour"), [(4, 9, 16), (30, 7, 18)])
def test_forecast_skips_times_that_are_never_observed(week_count, first_hour, last_hour):
    y = simulate_office_hours(week_count + 1, first_hour, last_hour)
    step_count = len(y) // (week_count + 1)
    selection = lt.select_lags(y.iloc[:-step_count])
    assert "never observed" in repr(selection)
    assert selection.n_examples >= len(y) - step_count - max(selection.lags)
    forecast = selection.forecast(step_count)
    assert forecast.index.equals(y.index[-step_count:])

    backtest = selection.backtest(y, start=-step_count, steps=step_count, every=step_count)
    assert backtest.origin.iloc[0] == y.index[-step_count - 1]
    np.testing.assert_allclose(backtest[["mean", "lower", "upper"]], forecast)


def test_lag_across_a_closure_reads_the_last_open_value():
    y = simulate_office_hours(8)
    never_observed = lt.select_lags(y).background.never_observed
    fit = lt.fit_lags(y, [1], background=lt.Background(never_observed=never_observed))
    expected = lt.fit_lags(y.to_numpy(), [1])
    np.testing.assert_allclose(fit.parameters, expected.parameters)
    np.testing.assert_allclose(fit.predict(y), expected.predict(y.to_numpy()))
    np.testing.assert_allclose(fit.features()[0], expected.features()[0])


def test_future_input_rows_are_for_the_observable_times():
    exog = simulate_office_hours(9, seed=1)
    y = (simulate_office_hours(9) + 3 * exog).iloc[:-40]
    selection = lt.select_lags(y, 4, exog=exog.iloc[:-40], exog_candidates=[0, 1])
    expected = selection.forecast(12, exog=exog)
    by_row = selection.forecast(12, exog=exog.to_numpy()[-40:-28])
    pd.testing.assert_frame_equal(by_row, expected)


def test_stored_background_rebuilds_calendar_terms():
    y = simulate_dated_series(900, weight=0.5)
    y += 50 * (y.index.day == 1)
    y[y.index.day_of_week == 6] = 0
    selection = lt.select_lags(y[~flag_date(y.index, 1, 2)], 10)
    background = selection.background
    assert background.calendar and background.always_zero and background.never_observed
    stored = json.loads(json.dumps(background.to_dict()))
    fit = lt.fit_lags(y[~flag_date(y.index, 1, 2)], selection.lags, background=stored)
    assert fit.background == background
    pd.testing.assert_series_equal(fit.parameters, selection.parameters)


def test_statsmodels_export_keeps_structural_zeros():
    y = simulate_dated_series(700, weight=0.5)
    y[y.index.day_of_week == 6] = 0
    fit = lt.fit_lags(y, [], background=lt.Background(always_zero=["Sunday"]))
    forecast = fit.to_statsmodels().fit().forecast(7)
    np.testing.assert_allclose(forecast, fit.forecast(7)["mean"], atol=0.1)


@pytest.mark.parametrize("name", ["Caturday", "day 32", "step 7 of 7", 3])
def test_invalid_slot_raises_value_error(name):
    with pytest.raises(ValueError, match="not a calendar slot; use a name such as"):
        lt.Background(calendar=[name])


def test_calendar_slot_needs_dates():
    with pytest.raises(ValueError, match="no dates"):
        lt.fit_lags(np.arange(50.0), [1], background=lt.Background(calendar=["day 1"]))
