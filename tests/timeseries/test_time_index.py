"""Time indexes: the step is inferred, absent times are gaps, and forecasts continue the index."""

import numpy as np
import pandas as pd
import pytest

import lagtools as lt

VALUES = lt.datasets.autoregression({1: 0.5, 3: 0.3}, 400)
LABEL_COUNT = len(VALUES) + 3


def build_dates(start, freq, **options):
    return pd.date_range(start, periods=LABEL_COUNT, freq=freq, **options)


INDEXES = {
    "month starts": build_dates("1950-01-01", "MS"),
    "month ends": build_dates("1950-01-31", "ME"),
    "mid-month": build_dates("1950-01-15", pd.DateOffset(months=1)),
    "last weekday of the month": build_dates("1950-01-31", "BME"),
    "the 30th": build_dates("1950-01-30", pd.DateOffset(months=1, day=30)),
    "quarters": build_dates("1900-01-01", "QS"),
    "years": build_dates("1700-12-31", "YE"),
    "weeks": build_dates("2000-01-02", "W"),
    "four weeks": build_dates("1980-01-02", "28D"),
    "days": build_dates("2020-01-01 09:00", "D"),
    "weekdays": build_dates("2020-01-01", "B"),
    "Sunday to Thursday": build_dates(
        "2020-01-01", pd.offsets.CDay(weekmask="Sun Mon Tue Wed Thu")
    ),
    "days in a zone": build_dates("2020-01-01", "D", tz="Europe/Copenhagen"),
    "weekdays in a zone": build_dates("2020-01-01", "B", tz="America/Vancouver"),
    "UTC days shown in a zone": build_dates("2020-01-01", "D", tz="UTC").tz_convert(
        "Europe/London"
    ),
    "hours into summer time": build_dates("2020-03-20", "h", tz="Europe/Copenhagen"),
    "hours out of summer time": build_dates("2020-10-20", "h", tz="Europe/Copenhagen"),
    "local six hours": build_dates("2020-03-01", "6h").tz_localize("Europe/Copenhagen"),
    "milliseconds": build_dates("2020-01-01", "4ms"),
    "periods": pd.period_range("1950-01", periods=LABEL_COUNT, freq="M"),
    "weekly periods": pd.period_range("1950-01-01", periods=LABEL_COUNT, freq="W"),
    "durations": pd.timedelta_range(0, periods=LABEL_COUNT, freq="2500ms"),
    "whole years": pd.Index(np.arange(1600, 1600 + LABEL_COUNT)),
    "decades": pd.Index(10 * np.arange(1, LABEL_COUNT + 1)),
    "seconds as floats": pd.Index(0.1 * np.arange(LABEL_COUNT)),
}
ABSENT_ROWS = [5, 100, 101, 102, 250]


@pytest.mark.parametrize("name", INDEXES)
@pytest.mark.parametrize("order", ["oldest first", "newest first"])
@pytest.mark.parametrize("absent_rows", [[], ABSENT_ROWS])
def test_indexed_series_matches_array_with_nan_gaps(name, order, absent_rows):
    index = INDEXES[name]
    array = VALUES.copy()
    array[absent_rows] = np.nan
    rows = np.delete(np.arange(len(VALUES)), absent_rows)
    # Decades in descending order could be row numbers, and raise ValueError.
    if order == "newest first" and name != "decades":
        rows = rows[::-1]
    y = pd.Series(VALUES[rows], index[rows])

    fit = lt.fit_lags(y, [1, 3])
    array_fit = lt.fit_lags(array, [1, 3])
    assert fit.training_error == pytest.approx(array_fit.training_error)
    expected_predictions = pd.Series(array_fit.predict(array)[rows], y.index)
    pd.testing.assert_series_equal(fit.predict(y), expected_predictions, check_names=False)
    np.testing.assert_allclose(fit.forecast(3), array_fit.forecast(3))
    expected_labels = list(index[-3:])
    if index.dtype.kind == "f":
        expected_labels = pytest.approx(expected_labels)
    assert list(fit.forecast(3).index) == expected_labels
    expected_error = array_fit.validation_error(array, start=300)
    assert fit.validation_error(y, start=index[300]) == pytest.approx(expected_error)


@pytest.mark.parametrize("name", INDEXES)
def test_inputs_are_aligned_by_time(name):
    index = INDEXES[name]
    input_values = np.random.default_rng(1).standard_normal(LABEL_COUNT)
    values = np.roll(input_values, 5) + 0.1 * np.resize(VALUES, LABEL_COUNT)
    y = pd.Series(values[20:-3], index[20:-3])
    exog = pd.Series(input_values, index, name="u")
    if name != "decades":
        exog = exog.iloc[::-1]
    fit = lt.fit_lags(y, [], exog=exog, exog_lags=[5])
    assert fit.parameters["u[t-5]"] == pytest.approx(1, abs=0.03)
    assert fit.n_examples == len(y)  # the input's earlier values serve as history


def test_daily_input_aligns_with_business_day_series():
    days = pd.date_range("2020-01-01", periods=len(VALUES))
    exog = pd.Series(VALUES, days, name="u")
    y = (2 * exog)[days.day_of_week < 5]
    fit = lt.fit_lags(y, [], exog=exog, exog_lags=[0])
    assert fit.parameters["u[t]"] == pytest.approx(2)


def test_input_in_another_time_zone_is_aligned():
    y = pd.Series(VALUES, INDEXES["hours into summer time"][:-3])
    fit = lt.fit_lags(y, [], exog=(3 * y).tz_convert("Asia/Tokyo"), exog_lags=[0])
    assert fit.parameters.iloc[1] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (pd.RangeIndex(LABEL_COUNT), "same kind of index"),
        (build_dates("2020-01-01", "D", tz="UTC"), "time zone"),
        (build_dates("2020-01-01", "h"), r"between the steps.*exog\.resample"),
        (build_dates("1990-01-01", "D"), "overlap"),
    ],
)
def test_incompatible_input_index_raises(index, message):
    y = pd.Series(VALUES, build_dates("2020-01-01", "D")[:-3])
    with pytest.raises(ValueError, match=message):
        lt.select_lags(y, 5, exog=pd.Series(np.arange(LABEL_COUNT), index))


def test_iso_strings_and_date_objects_are_parsed():
    days = build_dates("2020-01-01", "D")[:-3]
    for index in days.strftime("%Y-%m-%d"), days.date:
        fit = lt.fit_lags(pd.Series(VALUES, index).iloc[::-1], [1])
        assert fit.training_error == lt.fit_lags(VALUES, [1]).training_error


def test_rounded_decimal_years_are_regular():
    y = pd.Series(VALUES, np.round(1950 + np.arange(len(VALUES)) / 12, 2))
    for start in range(3):
        assert lt.fit_lags(y.iloc[start:], [1]).n_examples == len(VALUES) - start - 1


def test_default_max_lag_allows_many_short_segments():
    segments = [lt.datasets.autoregression({4: 0.6}, 10, random_state=seed) for seed in range(200)]
    assert lt.select_lags(segments).lags == (4,)


@pytest.mark.parametrize(("freq", "minimum"), [("MS", 37), ("W", 53), ("h", 169), ("B", 25)])
def test_default_max_lag_exceeds_the_seasonal_period(freq, minimum):
    index = pd.date_range("1950-01-01", periods=900, freq=freq)
    y = pd.Series(np.random.default_rng(0).standard_normal(900), index)
    assert minimum <= lt.select_lags(y, method="erd").path.lag.max() <= 225


def test_segments_with_different_steps_raise():
    daily = pd.Series(VALUES, INDEXES["days"][:-3]).to_period().to_timestamp()
    monthly = pd.Series(VALUES, INDEXES["month starts"][:-3]).to_period().to_timestamp()
    with pytest.raises(ValueError, match="longer step"):
        lt.select_lags([daily, monthly[:50]], 5)


@pytest.mark.parametrize(
    ("y", "expected"), [(VALUES[:11], 1), (np.r_[VALUES[:60], np.full(500, np.nan)], 29)]
)
def test_default_max_lag_is_limited_by_the_observed_values(y, expected):
    assert lt.select_lags(y).max_lag == expected


def test_mark_gaps_sorts_and_inserts_absent_times():
    y = pd.Series(VALUES, INDEXES["weekdays"][:-3])
    incomplete = y.drop(y.index[ABSENT_ROWS])
    result = lt.mark_gaps(incomplete.iloc[::-1])
    pd.testing.assert_series_equal(result, incomplete.reindex(y.index), check_names=False)
