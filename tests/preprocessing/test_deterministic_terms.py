"""The selection of deterministic terms and the log scale. The benchmark has the full figures."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import lagtools as lt
from lagtools.datasets import autoregression
from tests.oracles import insert_gaps
from tests.preprocessing.scenarios import (
    LENGTH,
    MONTHLY_PATTERN,
    MONTHS,
    SCENARIOS,
    TIMES,
    TRUE_COEFFICIENTS,
    generate_noise,
    generate_noise_series,
    generate_series,
)

pytestmark = pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_select_lags_recovers_the_lags_and_the_background(scenario):
    is_exact = []
    for seed in range(10):
        selection = lt.select_lags(generate_series(scenario, seed))
        is_exact.append(selection.lags == (1, 5) and str(selection.background) == scenario)
    assert sum(is_exact) >= 8


def test_fit_lags_deterministic_coefficients_match_ols():
    y = generate_series("log scale, trend, monthly pattern")
    background = lt.Background(log=True, trend=True, seasons=[("monthly", 6)], shifts=["1985"])
    month_indicators = pd.get_dummies(MONTHS.month, dtype=float)
    design_matrix = month_indicators.assign(trend=TIMES, shift=1.0 * (TIMES >= 300))
    ols = sm.OLS(np.log(y.to_numpy()), design_matrix).fit()
    residual_model = sm.tsa.AutoReg(ols.resid.to_numpy(), 1).fit()
    expected = [ols.params["trend"], ols.params["shift"], residual_model.params[1]]

    fit = lt.fit_lags(y, [1], background=background)
    coefficients = fit.parameters[["trend", "shift at 1985", "y[t-1]"]]
    np.testing.assert_allclose(coefficients, expected, rtol=1e-3)
    errors = y.iloc[1:] * (1 - np.exp(-residual_model.resid))
    assert fit.training_error == pytest.approx(np.mean(errors**2), rel=0.02)


@pytest.mark.parametrize("scenario", ["trend", "monthly pattern", "shift at 1985-01-01"])
def test_select_lags_finds_few_lags_in_noise_with_deterministic_terms(scenario):
    series = (generate_noise_series(scenario, seed) for seed in range(40))
    assert sum(len(lt.select_lags(y).lags) for y in series) <= 2


def test_select_lags_fits_hourly_seasons_in_local_time():
    hours = pd.date_range("2024-02-01", periods=2400, freq="h", tz="America/New_York")
    daily_pattern = 6.0 * (hours.hour == 8)
    weekly_pattern = 3 * np.sin(2 * np.pi * (hours.day_of_week + hours.hour / 24) / 7)
    seasonal_pattern = daily_pattern + weekly_pattern
    y = pd.Series(autoregression(TRUE_COEFFICIENTS, 2400) + seasonal_pattern, hours)
    selection = lt.select_lags(y)
    assert selection.lags == (1, 5)
    assert str(selection.background) == "daily pattern, weekly pattern"


def test_select_lags_locates_a_shift_and_an_outlier_exactly_in_a_subsampled_series():
    times = np.arange(200_000)
    y = autoregression(TRUE_COEFFICIENTS, len(times)) + 9 * (times >= 123_457) + 50 * (times == 5)
    selection = lt.select_lags(y)
    assert selection.lags == (1, 5)
    assert selection.background.shifts == (123_457,)
    assert list(selection.outliers.index) == [5]


@pytest.mark.parametrize("horizon", [1, 3])
def test_select_lags_finds_the_terms_with_gaps_at_each_horizon(horizon):
    complete_y = generate_series("trend, monthly pattern; 1 value set aside")
    y = pd.Series(insert_gaps(complete_y, 0.05), MONTHS)
    selection = lt.select_lags(y, 20, horizon=horizon)
    assert selection.background.terms == ["trend", "monthly pattern"]
    assert 5 in selection.lags
    assert 12 not in selection.lags


def test_published_methods_and_fit_lags_default_to_the_mean_background():
    y = generate_series("monthly pattern")
    assert lt.select_lags(y, 12, method="erd").background == lt.Background()
    assert lt.select_lags(y, 12, background="mean").background == lt.Background()
    assert lt.fit_lags(y, [1]).background == lt.Background()
    selection = lt.select_lags(y, 12, method="ng", background="auto")
    assert str(selection.background) == "monthly pattern"
    assert max(selection.lags) == 5


def test_select_lags_adds_no_shift_term_if_exog_explains_the_shift():
    step_input = 1.0 * (TIMES >= 300)
    selection = lt.select_lags(generate_noise(0) + 8 * (TIMES >= 304), 8, exog=step_input)
    assert 4 in selection.exog_lags[0]
    assert selection.background.shifts == ()


@pytest.mark.parametrize("scenario", ["trend", "monthly pattern"])
def test_select_lags_rejects_exog_that_shares_only_deterministic_terms(scenario):
    is_false_positive = []
    for index in range(20):
        y = generate_noise_series(scenario, 2 * index)
        exog = generate_noise_series(scenario, 2 * index + 1)
        is_false_positive.append(bool(lt.select_lags(y, 12, exog=exog).exog_lags[0]))
    assert sum(is_false_positive) <= 2


@pytest.mark.parametrize(
    ("length", "frequency", "expected"), [(30, "MS", 13), (120, "W", 53), (60, "h", 25)]
)
def test_default_max_lag_is_one_more_than_the_seasonal_period(length, frequency, expected):
    index = pd.date_range("2020", periods=length, freq=frequency)
    y = pd.Series(generate_noise(0, length), index)
    assert lt.select_lags(y).max_lag == expected


def test_select_lags_on_fraser_does_not_depend_on_max_lag(fraser):
    lag_sets = {lt.select_lags(fraser, max_lag).lags for max_lag in (24, 36, 48, 50, 60)}
    assert lag_sets == {(1,)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"background": "linear"}, "'mean', 'auto', a Background"),
        ({"background": {"slope": True}}, "'mean', 'auto', a Background"),
        ({"background": lt.Background(log=True)}, "no logarithm"),
        ({"background": lt.Background(seasons=[("weekly", 1)])}, "no dates"),
        ({"background": lt.Background(shifts=["2020-01-01"])}, "kind of index"),
        ({"season": 1}, "season is 1"),
    ],
)
def test_select_lags_raises_on_an_invalid_background_or_season(options, message):
    with pytest.raises(ValueError, match=message):
        lt.select_lags(generate_noise(0), **options)


@settings(max_examples=40)
@given(
    st.sampled_from([*SCENARIOS]),
    st.integers(0, 999),
    st.sampled_from([1e-6, 3, 1e12]),
    st.booleans(),
)
def test_selected_background_does_not_depend_on_units(scenario, seed, scale, has_offset):
    y = generate_series(scenario, seed)
    # The log transform is not invariant to an offset.
    offset = 1e6 * scale if has_offset and "log" not in scenario else 0
    original = lt.select_lags(y, 15)
    rescaled = lt.select_lags(scale * y + offset, 15)
    assert rescaled.lags == original.lags
    assert str(rescaled.background) == str(original.background)
    assert original.outliers.index.equals(rescaled.outliers.index)
    assert rescaled.training_error == pytest.approx(scale**2 * original.training_error, rel=1e-5)


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([0, 0, 1, 2, 2.5, -999, 1e6, np.nan]), min_size=14, max_size=60),
    st.booleans(),
)
def test_select_lags_on_a_short_series_returns_finite_errors_or_raises(values, has_dates):
    y = pd.Series(values, MONTHS[: len(values)] if has_dates else None)
    try:
        selection = lt.select_lags(y)
    except ValueError as error:
        assert any(cause in str(error) for cause in ("too short", "constant", "no values"))
    else:
        assert 0 <= selection.training_error <= selection.generalisation_error < np.inf


@pytest.mark.parametrize("length", [30, 42])
def test_select_lags_rarely_adds_seasons_to_a_short_persistent_series(length):
    selections = []
    for seed in range(40):
        y = pd.Series(autoregression({1: 0.7}, length, random_state=seed), MONTHS[:length])
        selections.append(lt.select_lags(y))
    assert sum(bool(selection.background.seasons) for selection in selections) <= 3
    assert sum(selection.lags == (1,) for selection in selections) >= 20


def test_select_lags_adds_no_seasonal_lag_to_a_pattern_fitted_to_few_cycles():
    for seed in range(20):
        y = pd.Series(generate_noise(seed, 30) + 5 * MONTHLY_PATTERN[:30], MONTHS[:30])
        selection = lt.select_lags(y)
        assert not (selection.background.seasons and 12 in selection.lags)


def test_select_lags_does_not_log_transform_an_exact_recurrence():
    selection = lt.select_lags(np.tile([1.0, 5, 2, 8], 30))
    assert selection.lags == (4,)
    assert selection.background == lt.Background()


def test_select_lags_takes_weekly_zeros_as_structural():
    days = pd.date_range("2020", periods=LENGTH)
    y = pd.Series((100 + generate_noise(0)) * (days.day_of_week < 6), days)
    selection = lt.select_lags(y)
    assert selection.lags == ()
    assert str(selection.background) == "always zero (Sunday)"


def test_select_lags_recovers_the_lags_with_both_a_trend_and_a_shift():
    times = np.arange(300)
    is_exact = []
    for seed in range(20):
        stationary_y = autoregression(TRUE_COEFFICIENTS, 300, random_state=seed)
        y = stationary_y + times / 37 - 4 * (times > 90)
        is_exact.append(lt.select_lags(y, 20).lags == (1, 5))
    assert sum(is_exact) >= 16


def test_select_lags_finds_the_lag_of_a_short_seasonal_autoregression():
    series = (autoregression({12: 0.6}, 60, random_state=seed) for seed in range(100))
    assert sum(lt.select_lags(y, season=12).lags == (12,) for y in series) >= 50
