"""Irregular indexes and unusual containers are aligned, or raise an error with a remedy."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lagtools as lt
from lagtools.timeseries import build_segment, locate_start

VALUE_COUNT = 120
VALUES = lt.datasets.autoregression({1: 0.5}, VALUE_COUNT)
INPUT_VALUES = np.random.default_rng(1).standard_normal(VALUE_COUNT + 70)
RNG = np.random.default_rng(2)
MONTHS = pd.date_range("2010-01-01", periods=VALUE_COUNT, freq="MS")
DAYS = pd.date_range("2024-02-01", periods=VALUE_COUNT)
MINUTES = pd.date_range("2024-01-01", periods=VALUE_COUNT, freq="min")


def add_jitter(times, low, high, unit):
    return times + pd.to_timedelta(RNG.integers(low, high + 1, len(times)), unit)


def convert_to_utc(times, zone):
    return times.tz_localize(zone).tz_convert("UTC")


def evaluate_remedy(function, code_prefix, **variables):
    """Assert that `function` raises, and evaluate the code in its message that has the prefix."""
    with pytest.raises(ValueError) as error:
        function()
    pattern = re.escape(code_prefix) + r".*?[)\]](?=[.,;]?( [a-z]+ | [A-Z]|$))"
    code = re.search(pattern, str(error.value))[0]
    return eval(code, {"pd": pd, **variables})


def get_aligned_input(y, exog):
    return build_segment(y, exog).get_input("u", 0, len(y))


NEARLY_REGULAR = {
    "a logger's jitter": add_jitter(MINUTES, -2, 2, "s"),
    "jitter in milliseconds": add_jitter(MINUTES, -9000, 9000, "ms"),
    "a slow clock": MINUTES + pd.to_timedelta(713 * np.arange(VALUE_COUNT), "ms"),
    "a formula's drift": pd.date_range("2024", periods=VALUE_COUNT, freq="h")
    - pd.to_timedelta(np.arange(VALUE_COUNT) // 40, "ms"),
    "morning readings": add_jitter(DAYS, 7 * 60, 11 * 60, "min"),
    "either side of midnight": add_jitter(DAYS, -90, 90, "min"),
    "weekday closes": add_jitter(pd.bdate_range("2024", periods=VALUE_COUNT), 950, 970, "min"),
    "a meter": add_jitter(MONTHS, 0, 5, "D"),
    "a meter either side of the first": add_jitter(MONTHS, -2, 2, "D"),
    "a quarterly meter": add_jitter(
        pd.date_range("1990", periods=VALUE_COUNT, freq="QS"), 0, 12, "D"
    ),
    "first Fridays": pd.date_range("2010", periods=VALUE_COUNT, freq="WOM-1FRI"),
    "last trading days": pd.date_range("2010", periods=VALUE_COUNT, freq="BME")
    - pd.to_timedelta(3 * (np.arange(VALUE_COUNT) % 12 == 4), "D"),
    "Berlin's days in UTC": convert_to_utc(DAYS, "Europe/Berlin"),
    "London's days in UTC": convert_to_utc(DAYS, "Europe/London"),
    "London's weekdays in UTC": convert_to_utc(
        pd.bdate_range("2024-02-01", periods=VALUE_COUNT), "Europe/London"
    ),
    "London's months in UTC": convert_to_utc(MONTHS, "Europe/London"),
    "New York's months in UTC": convert_to_utc(MONTHS, "America/New_York"),
    "Unix seconds": pd.Index(
        1_700_000_000 + 60 * np.arange(VALUE_COUNT) + RNG.integers(-2, 3, VALUE_COUNT)
    ),
}


@pytest.mark.parametrize("name", NEARLY_REGULAR)
@pytest.mark.parametrize("absent_rows", [[], [7, 50, 51, 52]])
def test_nearly_regular_times_are_regularised(name, absent_rows):
    times = NEARLY_REGULAR[name]
    array = VALUES.copy()
    array[absent_rows] = np.nan
    y = pd.Series(array, times).dropna()
    regular = lt.mark_gaps(y)
    np.testing.assert_array_equal(regular, array)
    assert abs(regular.index - times).max() < (times[1] - times[0]) / 3
    exog = pd.Series(INPUT_VALUES[:VALUE_COUNT], times, name="u")
    np.testing.assert_array_equal(build_segment(y, exog).get_input("u", 0, VALUE_COUNT), exog)

    fit = lt.fit_lags(y.iloc[:100], [1])
    expected_error = fit.validation_error(array, start=110)
    assert fit.validation_error(y, start=times[110]) == pytest.approx(expected_error)
    assert fit.predict(y).index.equals(y.index)


def test_labels_outside_the_series_follow_local_time():
    hours = pd.date_range("2024-03-01", "2024-11-30", freq="h", tz="Europe/Berlin")
    for times, start in (hours, 2000), (hours[hours.hour == 9], 80):
        segment = build_segment(pd.Series(VALUES, times[start : start + VALUE_COUNT]))
        assert list(segment.get_labels(-start, len(times) - start)) == list(times)


@pytest.mark.parametrize("freq", ["MS", "ME", "BME", "SMS", "bh", "W", "QE", "D"])
def test_forecast_keeps_the_index_frequency(freq):
    times = pd.date_range("1990", periods=VALUE_COUNT + 2, freq=freq)
    future = lt.fit_lags(pd.Series(VALUES, times[:VALUE_COUNT]), [1]).forecast(2).index
    assert list(future) == list(times[VALUE_COUNT:])
    assert future.freq == times.freq


def test_nanosecond_index_spanning_centuries_does_not_overflow():
    days = pd.date_range("1700", "2024", unit="s").as_unit("ns").delete(9)
    regular = lt.mark_gaps(pd.Series(1.0, days))
    assert list(regular.index[regular.isna()]) == [pd.Timestamp("1700-01-10")]


def test_fit_on_month_starts_forecasts_month_ends():
    fit = lt.fit_lags(pd.Series(VALUES, MONTHS), [1])
    month_ends = pd.Series(VALUES, MONTHS + pd.offsets.MonthEnd())
    assert fit.forecast(1, y=month_ends).index[0] == pd.Timestamp("2020-01-31")


@pytest.mark.parametrize(
    "times",
    [
        MINUTES,
        DAYS,
        pd.bdate_range("2024", periods=VALUE_COUNT),
        pd.date_range("2024", periods=VALUE_COUNT, freq="7D"),
        MONTHS,
        pd.timedelta_range(0, periods=VALUE_COUNT, freq="5s"),
        pd.Index(10 * np.arange(VALUE_COUNT), name="t"),
    ],
)
@pytest.mark.parametrize("offset_in_steps", [0.1, 0.5])
def test_two_values_in_one_step_raise_with_remedy(times, offset_in_steps):
    extra_time = times[43] + (times[44] - times[43]) * offset_in_steps
    y = pd.Series([*VALUES, VALUES[43]], times.insert(VALUE_COUNT, extra_time)).sort_index()
    code_prefix = "y.groupby" if times.name else "y.resample"
    corrected = evaluate_remedy(lambda: lt.mark_gaps(y), code_prefix, y=y)
    np.testing.assert_array_equal(lt.mark_gaps(corrected), VALUES)


def test_duplicate_and_missing_times_raise_with_remedy():
    for extra_time, code_prefix in (DAYS[5], "y.groupby"), (pd.NaT, "y["):
        y = pd.Series([*VALUES, VALUES[5]], DAYS.insert(VALUE_COUNT, extra_time))
        corrected = evaluate_remedy(lambda y=y: lt.mark_gaps(y), code_prefix, y=y)
        np.testing.assert_array_equal(lt.mark_gaps(corrected), VALUES)


@pytest.mark.parametrize(
    ("freq", "date_format"),
    [
        ("MS", "%Y%m"),
        ("ME", "%Y%m%d"),
        ("D", "%Y%m%d"),
        ("D", "%Y%j"),
        ("W-MON", "%G%V"),
        ("h", "%Y%m%d%H"),
        ("10min", "%Y%m%d%H%M"),
        ("QS", None),
    ],
)
@pytest.mark.parametrize("dtype", [int, float])
def test_integer_date_codes_raise_with_remedy(freq, date_format, dtype):
    times = pd.date_range("1980-12-01", periods=VALUE_COUNT, freq=freq)
    codes = times.strftime(date_format) if date_format else 10 * times.year + times.quarter
    y = pd.Series(VALUES, codes.astype(dtype).rename("date"))
    corrected = evaluate_remedy(lambda: lt.select_lags(y), "y.set_axis", y=y)
    assert list(lt.mark_gaps(corrected).items()) == list(zip(times, VALUES, strict=True))


@pytest.mark.parametrize("start", [0, 1, 381])
def test_row_numbers_after_sorting_raise_with_remedy(start):
    y = pd.Series(VALUES, np.arange(start, start + VALUE_COUNT)[::-1])
    corrected = evaluate_remedy(lambda: lt.select_lags(y), "y.reset_index", y=y)
    np.testing.assert_array_equal(lt.mark_gaps(corrected), VALUES)


@pytest.mark.parametrize("group_count", [2, 3, 10])
def test_row_numbers_after_filtering_raise_with_remedy(group_count):
    table = pd.DataFrame(
        {"day": DAYS.repeat(group_count), "shop": np.tile(range(group_count), VALUE_COUNT)}
    )
    table = table.assign(sales=VALUES.repeat(group_count)).sample(frac=1, random_state=0)
    table = table.sort_values("day", kind="stable", ignore_index=True)
    y = table.sales[table.shop == 1]
    with pytest.raises(ValueError, match=r"row numbers.*pivot"):
        lt.select_lags(y)
    wide = table.pivot(index="day", columns="shop")
    np.testing.assert_array_equal(lt.mark_gaps(wide["sales", 1]), VALUES)
    reindexed = evaluate_remedy(lambda: lt.select_lags(y), "y.reindex", y=y)
    observed = lt.mark_gaps(reindexed).dropna()
    pd.testing.assert_series_equal(observed, y, check_names=False, check_index_type=False)


@pytest.mark.parametrize("distant_time", ["1970-01-01", "2042-01-01 00:00:27"])
def test_distant_time_is_named_in_the_error(distant_time):
    times = pd.date_range("2024", periods=50_000, freq="min").insert(0, pd.Timestamp(distant_time))
    y = pd.Series(np.resize(VALUES, len(times)), times)
    with pytest.raises(ValueError, match=distant_time):
        lt.select_lags(y)
    segments = evaluate_remedy(lambda: lt.select_lags(y), "[y.sort_index", y=y)
    assert lt.fit_lags(segments, [1]).n_examples == 49_999


def test_every_exog_container_is_aligned_by_time():
    y = pd.Series(VALUES, DAYS)
    early_input = pd.Series(INPUT_VALUES[:VALUE_COUNT], DAYS - pd.Timedelta(days=3), name="u")
    for exog in (
        early_input,
        early_input.to_frame(),
        {"u": early_input},
        {"v": INPUT_VALUES[:VALUE_COUNT], "u": early_input.iloc[::-1]},
    ):
        np.testing.assert_array_equal(get_aligned_input(y, exog), early_input.reindex(DAYS))
    with pytest.raises(ValueError, match="different indexes"):
        lt.select_lags(VALUES, exog={"u": early_input, "v": y**2})


def test_polars_input_matches_pandas():
    table = pd.DataFrame({"a": INPUT_VALUES[:VALUE_COUNT], "b": INPUT_VALUES[-VALUE_COUNT:]})
    y = (VALUES + 3 * table.a).rename("flow").mask(table.index == 9)
    expected = lt.fit_lags(y, [1], exog=table, exog_lags=[0])
    polars_y = pl.Series("flow", y.to_numpy(), nan_to_null=True)
    polars_exog = pl.DataFrame(dict(table))
    fit = lt.fit_lags(polars_y, [1], exog=polars_exog, exog_lags=[0])
    pd.testing.assert_series_equal(fit.parameters, expected.parameters)
    predictions = fit.predict(polars_y.to_frame(), polars_exog.select("b", "a"))
    np.testing.assert_array_equal(predictions, expected.predict(y, table))
    single_input_fit = lt.fit_lags(polars_y, [], exog=polars_exog["b"], exog_lags=[1])
    assert single_input_fit.exog_lags == {"b": (1,)}


def test_categorical_input_raises_with_get_dummies_remedy():
    category = pd.Series(pd.Categorical(RNG.integers(1, 4, VALUE_COUNT)), name="kind")
    category_means = np.array([0, 0, 5, 1])
    y = category_means[category.astype(int)] + 0.01 * VALUES
    for exog in category, category.to_frame(), {"kind": category.array}:
        dummies = evaluate_remedy(
            lambda exog=exog: lt.select_lags(y, exog=exog), "pd.get_d", exog=exog
        )
        fit = lt.fit_lags(y, [], exog=dummies, exog_lags=[0])
        np.testing.assert_allclose(fit.parameters, [0, 5, 1], atol=0.01)


MONTH_ENDS = MONTHS + pd.offsets.MonthEnd()
QUARTERS = pd.period_range("1990", periods=VALUE_COUNT, freq="Q")
MONTHLY_INDEXES = [
    MONTHS,
    MONTH_ENDS,
    MONTHS.to_period().to_timestamp(how="end"),
    NEARLY_REGULAR["a meter"],
    NEARLY_REGULAR["last trading days"],
    MONTHS + pd.Timedelta(days=14),
    MONTHS.to_period(),
]


@pytest.mark.parametrize(
    ("y_index", "exog_index"),
    [
        *permutations(MONTHLY_INDEXES, 2),
        (QUARTERS.to_timestamp(), QUARTERS.to_timestamp(how="end").normalize()),
        (DAYS, DAYS + pd.Timedelta(hours=22)),
        (DAYS.tz_localize("America/New_York"), DAYS.tz_localize("UTC")),
        (convert_to_utc(DAYS, "Europe/Berlin"), DAYS.tz_localize("Europe/Berlin")),
        (MINUTES, add_jitter(MINUTES, 1, 2, "s")),
    ],
)
def test_input_is_aligned_by_calendar_period(y_index, exog_index):
    y = pd.Series(VALUES, y_index)
    exog = {"u": pd.Series(INPUT_VALUES[:VALUE_COUNT], exog_index)}
    np.testing.assert_array_equal(get_aligned_input(y, exog), INPUT_VALUES[:VALUE_COUNT])


@pytest.mark.parametrize(
    ("y_index", "exog_freq"),
    [
        (DAYS + pd.Timedelta(hours=9), "h"),
        (pd.bdate_range("2024", periods=VALUE_COUNT), "h"),
        (MONTH_ENDS, "D"),
        (MONTHS.to_period(), "D"),
        (QUARTERS.to_timestamp(), "MS"),
        (pd.date_range("2024", periods=VALUE_COUNT, freq="W"), "D"),
        (pd.date_range("2024-01-03", periods=VALUE_COUNT, freq="7D"), "D"),
        (pd.date_range("2024-01-01 00:30", periods=VALUE_COUNT, freq="h"), "10min"),
    ],
)
def test_resampling_remedy_for_input_does_not_leak_the_future(y_index, exog_freq):
    y = pd.Series(VALUES, y_index)
    y_times = y_index.to_timestamp() if isinstance(y_index, pd.PeriodIndex) else y_index
    exog_times = pd.date_range(y_times[0], y_times[-1], freq=exog_freq)
    # Each value is its own timestamp, so an average shows which times it came from.
    exog = pd.Series(exog_times.asi8.astype(float), exog_times, name="u")
    resampled = evaluate_remedy(
        lambda: lt.select_lags(y, exog=exog), "exog.resample", y=y, exog=exog
    )
    aligned = get_aligned_input(y, resampled)
    timestamps = y_times.as_unit(exog_times.unit).asi8
    assert (aligned[:-1] < timestamps[1:]).all()
    assert (aligned[1:] > timestamps[:-1]).all()


def test_segment_with_longer_step_raises_with_remedy():
    hourly = pd.Series(INPUT_VALUES, pd.date_range("2024", periods=len(INPUT_VALUES), freq="h"))
    y = pd.Series(VALUES, DAYS)
    daily = evaluate_remedy(lambda: lt.fit_lags([hourly, y], [1]), "other.resample", other=hourly)
    assert lt.fit_lags([daily, y], [1]).n_examples == 7 + VALUE_COUNT - 1


@pytest.mark.parametrize(
    ("input_values", "step_counts"),
    [(INPUT_VALUES, (63, 60, 12)), ((INPUT_VALUES > 0).astype(float), (63, 60))],
    ids=["continuous", "binary"],
)
def test_training_inputs_given_as_future_inputs_raise(input_values, step_counts):
    training_exog = input_values[:60]
    y = 3 * training_exog + 0.01 * VALUES[:60]
    fit = lt.fit_lags(y, [], exog=training_exog, exog_lags=[0])
    for steps in step_counts:
        with pytest.raises(ValueError, match=f"training inputs. Give the next {steps} rows"):
            fit.forecast(steps, exog=input_values[:steps])
        future_exog = input_values[60 : 60 + steps]
        for exog in future_exog, input_values[: 60 + steps]:
            forecast = fit.forecast(steps, exog=exog)["mean"]
            np.testing.assert_allclose(forecast, 3 * future_exog, atol=0.05)


def test_future_of_periodic_input_may_equal_its_past():
    hour = np.arange(VALUE_COUNT + 24) % 24.0
    fit = lt.fit_lags(
        hour[:VALUE_COUNT] + 0.01 * VALUES, [], exog=hour[:VALUE_COUNT], exog_lags=[0]
    )
    np.testing.assert_allclose(
        fit.forecast(24, exog=hour[VALUE_COUNT:])["mean"], hour[VALUE_COUNT:], atol=0.05
    )


@pytest.mark.parametrize(
    "times",
    [QUARTERS, pd.period_range("2020", periods=VALUE_COUNT, freq="W"), *NEARLY_REGULAR.values()],
    ids=["quarters", "weeks", *NEARLY_REGULAR],
)
def test_background_with_outlier_labels_round_trips(times):
    y = pd.Series(VALUES.copy(), times)
    y.iloc[30] += 40
    selection = lt.select_lags(y, 3)
    rebuilt = lt.fit_lags(y, selection.lags, background=selection.background.to_dict())
    assert y.max() in rebuilt.outliers.value.tolist()
    assert rebuilt.training_error == pytest.approx(selection.training_error)


def test_integer_start_is_a_label_or_a_position_unambiguously():
    numbered = build_segment(pd.Series(np.resize(VALUES, 600), range(100, 700)))
    assert [locate_start(numbered, start) for start in (100, 101, 650, -1)] == [0, 1, 550, 599]
    with pytest.raises(ValueError, match="label from 100 to 699"):
        locate_start(numbered, 99)
    yearly = build_segment(pd.Series(VALUES, range(1900, 1900 + VALUE_COUNT)))
    assert [locate_start(yearly, start) for start in (1950, 50, -70)] == [50, 50, 50]
