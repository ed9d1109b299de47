"""Invalid input raises an error that names the cause and the remedy."""

import numpy as np
import pandas as pd
import pytest

import lagtools as lt

Y = lt.datasets.autoregression({2: 0.7}, 100)
DAYS = pd.date_range("2020-01-01", periods=100)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([], "empty; give"),
        (pd.Series([], dtype=float), "empty; give"),
        ([3.0] * 50, "constant.*Check the column"),
        ([np.nan] * 50, "0 values"),
        ([*Y, np.inf], "inf at position 100. Replace"),
        ([*Y, "n/a"], "non-numeric value 'n/a' at position 100.*to_numeric"),
        (pd.Series(Y.astype(str)), "non-numeric"),
        (Y + 1j, "non-numeric"),
        (pd.Series(DAYS), "non-numeric"),
        ("flows.csv", "read_series"),
        (None, "NoneType; give a list"),
        (Y.reshape(50, 2), "shape .50, 2.*exog"),
        (Y[:5], "too short.*at least 11 values"),
        (pd.Series(Y, DAYS.delete(3).insert(3, DAYS[2])), "duplicate times.*pivot.*groupby"),
        (pd.Series(Y, DAYS + pd.to_timedelta(4 * Y, "h")), "irregular.*resample"),
        (pd.Series(Y, DAYS.delete(3).insert(3, pd.NaT)), "missing times"),
        (pd.Series(Y, [*range(99), 10**9]), "mistyped time"),
        (pd.Series(Y, [f"row {index}" for index in range(100)]), "to_datetime"),
        (pd.Series(Y)[::-1], "row numbers.*reset_index"),
    ],
)
def test_select_lags_raises_on_an_invalid_series(y, message):
    with pytest.raises(ValueError, match=message):
        lt.select_lags(y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_lag": 0}, "at least 1"),
        ({"max_lag": 2.5}, "integer"),
        ({"max_lag": 10**12}, "largest usable lag is 49"),
        ({"max_lag": 3, "horizon": 4}, "raise it to the horizon"),
        ({"horizon": 0}, "at least 1"),
        ({"candidates": [0, 1]}, "Lag 0 of y is not yet known"),
        ({"candidates": [2, 5], "horizon": 3}, "Lag 2 of y is not yet known"),
        ({"candidates": [-1]}, "at least 0"),
        ({"candidates": 5}, "list of lags"),
        ({"candidates": []}, "no candidates"),
        ({"method": "lasso"}, "'stepwise', 'erd'"),
        ({"model": "tree"}, "'linear'"),
        ({"model": lt.Linear}, "an object such as"),
        ({"estimator": "aic"}, "'fpe'"),
        ({"random_state": -1}, "random_state"),
        ({"exog": 5}, "int; give a list"),
        ({"exog": Y[1:]}, "99 rows and y has 100"),
        ({"exog": np.ones(101)}, "101 rows and y has 100"),
        ({"exog": np.full(100, np.nan)}, "all are missing"),
        ({"exog": pd.DataFrame({"rain": ["wet"] * 100})}, "'rain' holds the non-numeric"),
        ({"exog": Y[::-1], "exog_candidates": {"rain": [1]}}, "no column 'rain'"),
        ({"exog": Y, "exog_candidates": [0, 1]}, "is y itself"),
        ({"exog": np.r_[np.nan, Y[1:]], "exog_candidates": [0]}, "is y itself"),
        ({"exog_candidates": np.arange(4)}, "pass them as exog"),
        ({"horizon": 30, "estimator": lt.RollingOrigin()}, "too few to estimate"),
    ],
)
def test_select_lags_raises_on_an_invalid_option(options, message):
    with pytest.raises(ValueError, match=message):
        lt.select_lags(Y, **options)


@pytest.mark.parametrize(
    "construct",
    [
        lambda: lt.NG(alpha=1.5),
        lambda: lt.NG(patience=0),
        lambda: lt.ERD(level=5),
        lambda: lt.FInclusion(level="0.01"),
        lambda: lt.Stepwise(level=0),
        lambda: lt.Linear(intercept=False),
        lambda: lt.Linear(decay=-1),
        lambda: lt.Polynomial(degree=0),
        lambda: lt.MFold(1),
        lambda: lt.RollingOrigin(initial=1),
    ],
)
def test_constructor_raises_on_an_invalid_setting(construct):
    with pytest.raises(ValueError, match=r"; (give|use)"):
        construct()


def test_select_lags_fit_lags_and_forecast_raise_above_their_size_limits():
    long_y = np.random.default_rng(0).standard_normal(200_000)
    with pytest.raises(ValueError, match=r"limit is 50,000.*candidates="):
        lt.select_lags(long_y, 60_000)
    with pytest.raises(ValueError, match="limit is 5,000"):
        lt.fit_lags(long_y, range(1, 200), model="polynomial")
    with pytest.raises(ValueError, match="at most 20,000"):
        lt.fit_lags(Y, [1]).forecast(10**9)


def test_fit_lags_raises_if_the_lags_leave_too_few_examples():
    with pytest.raises(ValueError, match="too short"):
        lt.fit_lags(Y, range(1, 70))
    with pytest.raises(ValueError, match="Gaps leave 0 complete examples"):
        lt.fit_lags(np.where(np.arange(100) % 2, Y, np.nan), [1])


@pytest.mark.parametrize(
    "convert",
    [
        list,
        tuple,
        pd.Series,
        pd.DataFrame,
        lambda y: y[:, None],
        lambda y: pd.Series(y, dtype="Float64"),
    ],
)
def test_fit_lags_returns_the_same_error_for_each_container(convert):
    assert lt.fit_lags(convert(Y), [2]).training_error == lt.fit_lags(Y, [2]).training_error


def test_fit_lags_treats_masked_none_and_na_values_as_gaps():
    is_missing = np.arange(100) == 40
    for y in (
        np.ma.array(Y, mask=is_missing),
        [*Y[:40], None, *Y[41:]],
        pd.Series(Y, dtype="Float64").mask(is_missing),
    ):
        assert lt.fit_lags(y, [2]).n_examples == 96


def test_fit_lags_neither_mutates_nor_aliases_y():
    y = Y.copy()
    fit = lt.fit_lags(y, [2])
    np.testing.assert_array_equal(y, Y)
    y[:] = 0
    pd.testing.assert_frame_equal(fit.forecast(2), lt.fit_lags(Y, [2]).forecast(2))


def test_fit_lags_raises_above_the_lag_count_limit():
    y = np.random.default_rng(0).standard_normal(100_000)
    with pytest.raises(ValueError, match="one model takes at most 5,000"):
        lt.fit_lags(y, range(1, 30_000))
