"""A file that could be misread gives the series that was written, or an error with a remedy."""

import re
from datetime import timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from lagtools import mark_gaps, read_series

VALUES = np.random.default_rng(0).normal(20, 1.5, 400).round(1)
LAYOUTS_PAGE = Path(__file__).parents[2] / "book" / "layouts.md"


@pytest.fixture
def write_file(tmp_path):
    """A function that writes text, or a table as CSV, and returns the path."""

    def write(content, **options):
        path = tmp_path / "data.csv"
        if not isinstance(content, str):
            content = pd.DataFrame(content).to_csv(index=False, **options)
        path.write_text(content)
        return path

    return write


def extract_remedy(error, parameter):
    """Return the first value that an error message suggests for `parameter`, as a keyword."""
    match = re.search(rf"{parameter}=(\[.*?\]|range\(.*?\)|'.*?'|False|-?\d+(\.\d+)?)", str(error))
    return {parameter: eval(match[1])}


def read_with_remedy(path, parameter, *columns, **options):
    """Assert that reading raises, then read with the value that is suggested for `parameter`."""
    with pytest.raises(ValueError) as error:
        read_series(path, *columns, **options)
    options |= extract_remedy(error.value, parameter)
    return read_series(path, *columns, **options)


def assert_series_matches(series, times, values=VALUES):
    np.testing.assert_array_equal(series, values[: len(times)])
    assert list(series.index) == list(times)


def build_columns(times, **formats):
    """Return a column of `times` in each of the named formats, and a column y of values."""
    columns = {name: times.strftime(date_format) for name, date_format in formats.items()}
    columns["y"] = VALUES[: len(times)]
    return columns


DAYS = pd.date_range("2021-01-01", periods=70).delete([5, 6, 40])
MONTHS = pd.date_range("2015-01", periods=48, freq="MS")
HOURS = pd.date_range("2024-03-13", periods=60, freq="h")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("times", "formats"),
    [
        (DAYS, {"YYYYMMDD": "%Y%m%d"}),
        (MONTHS, {"YearMonth": "%Y%m"}),
        (MONTHS, {"Monat": "%m.%Y"}),
        (MONTHS, {"Date": "%Y.%m"}),
        (HOURS, {"MESS_DATUM": "%Y%m%d%H"}),
        (HOURS, {"Date": "%d/%m/%Y", "Time": "%H.%M.%S"}),
        (HOURS, {"Data": "%d/%m/%Y %H.%M.%S"}),
        (HOURS, {"a": "%Y-%m-%d 00:00:00", "b": "%H:%M"}),
        (HOURS, {"a": "%Y%m%d", "b": "%H:%M"}),
    ],
)
def test_time_columns_are_recognised_by_their_values(write_file, times, formats, order):
    frame = pd.DataFrame(build_columns(times, **formats))
    path = write_file(frame[::order])
    assert_series_matches(read_series(path), times)
    assert_series_matches(read_series(path, "y"), times)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("times", "formats"),
    [
        (DAYS, {"YEAR": "%Y", "DOY": "%j"}),
        (MONTHS, {"Jahr": "%Y", "Monat": "%m"}),
        (MONTHS, {"Anno": "%Y", "Mese": "%b"}),
        (DAYS, {"Tag": "%d", "Monat": "%m", "Jahr": "%Y"}),
        (HOURS, {"Datum": "%d.%m.%Y", "Stunde": "%H"}),
        (HOURS, {"Datum": "%d.%m.%Y", "Uhr": "%H.%M"}),
        (HOURS, {"date": "%Y-%m-%d", "hhmm": "%H%M"}),
    ],
)
def test_remedy_names_every_field_of_the_time(write_file, times, formats, order):
    frame = pd.DataFrame(build_columns(times, **formats))
    path = write_file(frame[::order])
    assert_series_matches(read_with_remedy(path, "time", "y"), times)


def test_quarters_with_an_unknown_column_name_are_not_read_as_months(write_file):
    times = pd.date_range("2001", periods=20, freq="QS")
    path = write_file({"an": times.year, "trimestre": times.quarter, "y": VALUES[:20]})
    assert_series_matches(read_with_remedy(path, "time", "y"), times)


def test_ambiguous_time_column_raises(write_file):
    steps = np.r_[1:20, 25:36]
    path = write_file({"scan": steps[::-1], "y": VALUES[:30][::-1]})
    assert_series_matches(read_with_remedy(path, "time", "y"), steps)
    assert_series_matches(read_series(path, "y", time=False), range(30), VALUES[:30][::-1])
    path = write_file({"": range(30), "serial": 44_000 - steps, "y": VALUES[:30]})
    assert_series_matches(
        read_with_remedy(path, "time", "y"), 44_000 - steps[::-1], VALUES[:30][::-1]
    )
    for ambiguous_column in (np.arange(30) // 5, 44_000 + np.arange(30) / 24):
        path = write_file({"x": ambiguous_column, "y": VALUES[:30]})
        with pytest.raises(ValueError, match="time=False"):
            read_series(path, "y")
    path = write_file({"label": [f"wk {week}" for week in range(30)], "y": VALUES[:30]})
    assert_series_matches(read_with_remedy(path, "time"), range(30))


def test_year_and_quarter_as_a_decimal_raises(write_file):
    times = [year + quarter / 10 for year in range(2000, 2005) for quarter in range(1, 5)]
    path = write_file({"t": times, "y": VALUES[:20]})
    assert_series_matches(read_with_remedy(path, "time", "y"), range(20))


def test_time_zone_column_is_applied_if_it_changes(write_file):
    times = pd.date_range("2023-11-05 03:00", periods=30, freq="15min", tz="UTC")
    local_times = times.tz_convert("America/New_York")
    frame = pd.DataFrame(build_columns(local_times, datetime="%Y-%m-%d %H:%M", tz_cd="%Z"))
    assert_series_matches(read_series(write_file(frame, sep="\t")), times)
    assert_series_matches(
        read_series(write_file(frame[:8], sep="\t")), local_times[:8].tz_localize(None)
    )


@pytest.mark.parametrize("sep", [",", " ", "\t"])
def test_r_row_names_are_skipped(write_file, sep):
    lines = [f'"date"{sep}"v"\n']
    for index, time in enumerate(HOURS):
        lines.append(f'"{index + 1}"{sep}"{time}"{sep}{VALUES[index]}\n')
    path = write_file("".join(lines))
    assert_series_matches(read_series(path), HOURS)


def test_workbook_with_time_of_day_and_formatted_empty_cell(tmp_path):
    path = tmp_path / "book.xlsx"
    workbook = openpyxl.Workbook()
    workbook.active.append(["Date", "Time", "v"])
    for timestamp, value in zip(HOURS, VALUES, strict=False):
        workbook.active.append([timestamp.normalize(), timestamp.time(), value])
    workbook.active["F9"].number_format = "0.00"
    workbook.save(path)
    assert_series_matches(read_series(path), HOURS)
    assert_series_matches(read_series(path, time=["Date", "Time"]), HOURS)


def test_drifting_workbook_times_are_regularised(tmp_path):
    path = tmp_path / "book.xlsx"
    workbook = openpyxl.Workbook()
    for index, timestamp in enumerate(HOURS):
        # A formula that is filled down a column accumulates rounding error.
        drift = timedelta(milliseconds=index // 20)
        workbook.active.append([timestamp - drift, VALUES[index]])
    workbook.save(path)
    np.testing.assert_array_equal(mark_gaps(read_series(path)), VALUES[:60])


def test_jittered_times_are_regularised(write_file):
    rng = np.random.default_rng(1)
    minutes = pd.date_range("2024", periods=48, freq="min")
    for times, unit, min_jitter in ((minutes, "s", -1), (MONTHS, "D", 0)):
        jitter = pd.to_timedelta(rng.integers(min_jitter, 4, 48), unit)
        path = write_file({"when": times + jitter, "y": VALUES[:48]})
        np.testing.assert_array_equal(mark_gaps(read_series(path)), VALUES[:48])


RNG = np.random.default_rng(2)
MEASUREMENTS = {
    "level": VALUES,
    "flow": RNG.lognormal(6, 1, 400).round(),
    "rain": (RNG.exponential(5, 400) * (RNG.random(400) < 0.1)).round(1),
    "orders": RNG.normal(100, 3, 400).round() * (RNG.random(400) < 0.2),
    "switch": RNG.integers(0, 2, 400).astype(float),
    "three settings": RNG.choice([0.0, 5, 100], 400),
    "signs": RNG.choice([-1.0, 1.0], 400),
    "two regimes": np.r_[VALUES[:370], VALUES[370:] + 200].round(1),
    "one spike": np.r_[VALUES[:399], 250],
}


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_measurements_are_not_reported_as_sentinels(write_file, name):
    path = write_file({"y": MEASUREMENTS[name]})
    assert_series_matches(read_series(path), range(400), MEASUREMENTS[name])


@pytest.mark.parametrize("count", [2, 40, 300])
@pytest.mark.parametrize("sentinel", [-200, -9999, 77777])
@pytest.mark.parametrize("name", ["level", "flow", "rain", "orders", "switch"])
def test_repeated_extreme_value_is_reported_as_a_sentinel(write_file, name, sentinel, count):
    is_missing = np.arange(400) < count
    path = write_file({"y": np.where(is_missing, sentinel, MEASUREMENTS[name])})
    expected = np.where(is_missing, np.nan, MEASUREMENTS[name])
    assert_series_matches(read_with_remedy(path, "missing"), range(400), expected)
    assert (read_with_remedy(path, "measured") == sentinel).sum() == count


def test_declaring_one_sentinel_still_reports_another(write_file):
    path = write_file({"y": np.r_[VALUES[:50], -9999, -9999, -777, -777]})
    for known_sentinels in (None, -9999, [-777]):
        series = read_with_remedy(path, "missing", missing=known_sentinels)
        assert_series_matches(series, range(54), np.r_[VALUES[:50], [np.nan] * 4])
    assert read_with_remedy(path, "measured", missing=-9999).min() == -777


def test_remedy_lists_every_missing_value_marker(write_file):
    path = write_file({"y": [*VALUES[:9], "Ice", "Eqp", -9999, 20]})
    assert_series_matches(
        read_with_remedy(path, "missing", missing=-9999),
        range(13),
        np.r_[VALUES[:9], [np.nan] * 3, 20],
    )


def test_boolean_words_are_read_as_zero_and_one(write_file):
    flags = {"promo": ["no", "Yes", "", "no"], "holiday": [False, True, True, False]}
    path = write_file(build_columns(DAYS[:4], date="%F") | flags)
    frame = read_series(path, ["promo", "holiday"])
    np.testing.assert_array_equal(frame, [[0, 0], [1, 1], [np.nan, 1], [0, 0]])


def wrap_values(values, width):
    """Return text with `width` values on each line, until the lines hold at least 60."""
    rows = [values[start : start + width] for start in range(0, 60, width)]
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


WEEKS = pd.date_range("2020-06-01", periods=60, freq="7D")
QUARTERS = pd.period_range("2000", periods=60, freq="Q")
YEARS_THEN_QUARTERS = "Title,Output\nUnit,m\n" + "".join(
    f"{label},{value}\n"
    for label, value in zip(
        [*range(2000, 2015), *QUARTERS.strftime("%Y Q%q")], [*[80] * 15, *VALUES[:60]], strict=True
    )
)
TRANSPOSED = pd.DataFrame([VALUES[60:120], VALUES[:60]], ["Peru", "Chile"], range(1960, 2020))
SHOPS = {"date": HOURS.repeat(2), "shop": ["North", "South"] * 60, "sales": VALUES[:60].repeat(2)}
WEATHER = {"date": HOURS, "sales": VALUES[:60], "weather": ["sun", "rain", "fog"] * 20}
UNSUPPORTED_LAYOUTS = {
    "Times across": (TRANSPOSED.to_csv(index_label="Country"), None, "across", range(1960, 2020)),
    "One series wrapped": ("Title\n" + wrap_values(VALUES, 6), 0, "wrapped", range(60)),
    "Years, then": (YEARS_THEN_QUARTERS, None, "quarters and years", QUARTERS),
    "Year and week": (
        WEEKS.isocalendar()[["year", "week"]].assign(cases=VALUES[:60]),
        "cases",
        "weeks",
        WEEKS,
    ),
    "Several series": (SHOPS, "sales", "pivot|duplicate|one step", HOURS),
    "Categories": (WEATHER, "weather", "get_dummies", HOURS),
}


@pytest.mark.parametrize("layout", UNSUPPORTED_LAYOUTS)
def test_book_recipe_reshapes_each_unsupported_layout(write_file, layout):
    content, column, message, times = UNSUPPORTED_LAYOUTS[layout]
    path = write_file(content)
    with pytest.raises(ValueError, match=message):
        mark_gaps(read_series(path, column))

    recipes = re.findall(r"(?m)^\| (.*?) \|.*`(.*)`<br>`(.*)` \|$", LAYOUTS_PAGE.read_text("utf-8"))
    assert len(recipes) == len(UNSUPPORTED_LAYOUTS)
    code_lines = next(lines for title, *lines in recipes if title.startswith(layout))
    namespace = {"pd": pd, "path": path}
    exec("\n".join(code_lines), namespace)
    assert_series_matches(mark_gaps(namespace["y"]), times)


def test_wrapped_series_raises(write_file):
    for text in (wrap_values(VALUES[:60], 8), wrap_values(np.arange(60) ** 1.5, 6)):
        with pytest.raises(ValueError, match="wrapped"):
            read_series(write_file(text), 0)
    path = write_file(wrap_values(VALUES, 6))
    assert_series_matches(read_with_remedy(path, "time", 0), range(10), VALUES[::6])


def test_timestamps_across_columns_raise(write_file):
    path = write_file(TRANSPOSED.set_axis(HOURS, axis=1).to_csv())
    with pytest.raises(ValueError, match="across"):
        read_series(path, 1)


def test_mixed_frequencies_raise_with_the_lines_to_skip(write_file):
    interleaved_lines = []
    for quarter, value in zip(QUARTERS, VALUES, strict=False):
        interleaved_lines.append(f"{quarter},{value}\n")
        if quarter.quarter == 4:
            interleaved_lines.append(f"{quarter.year},80\n")
    path = write_file("".join(interleaved_lines))
    assert_series_matches(read_with_remedy(path, "skip_lines"), QUARTERS.to_timestamp())

    path = write_file(YEARS_THEN_QUARTERS)
    assert_series_matches(read_with_remedy(path, "skip_lines"), QUARTERS.to_timestamp())
    with pytest.raises(ValueError, match="quarters and years"):
        read_series(path, "Output", time=False)


FORMATS_BY_FREQUENCY = {
    "h": ["%F %T", "%d/%m/%Y|%H:%M", "%Y%m%d%H", "%m/%d/%Y %I:%M %p", "%F|%H", "%d.%m.%Y|%H.%M.%S"],
    "D": ["%F", "%Y%m%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y|%m|%d", "%Y|%j", "%Y-%j"],
    "MS": ["%Y-%m", "%Y%m", "%b-%y", "%YM%m", "%m/%Y", "%Y|%m", "%Y|%B", "%d.%m.%Y"],
}
COLUMN_NAMES = ["date", "time", "when", "Zeitpunkt", "id", "x", "period", "obs", "key 1", "été"]


@settings(max_examples=80, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(st.data())
def test_generated_file_round_trips_or_raises(tmp_path_factory, data):
    def draw_from(*options):
        return data.draw(st.sampled_from(options))

    rng = np.random.default_rng(draw_from(*range(50)))
    frequency = draw_from(*FORMATS_BY_FREQUENCY)
    start = pd.Timestamp("1985") + pd.Timedelta(days=int(rng.integers(12_000)))
    times = pd.date_range(start, periods=draw_from(30, 75, 250), freq=frequency).delete([7, 8, 20])
    mean = draw_from(0, 50, 2000)
    scale = draw_from(3, 10)
    values = (mean + scale * rng.normal(size=len(times))).round(draw_from(0, 1, 3))
    values[rng.choice(len(times), 3, replace=False)] = np.nan
    sentinel = draw_from(np.nan, -9999, -700, 88888)

    names = data.draw(st.permutations(COLUMN_NAMES))
    field_formats = draw_from(*FORMATS_BY_FREQUENCY[frequency]).split("|")
    columns = build_columns(times, **dict(zip(names, field_formats, strict=False)))
    columns["y"] = np.nan_to_num(values, nan=sentinel)
    frame = pd.DataFrame(columns)
    order = draw_from("oldest first", "newest first", "shuffled")
    if order == "newest first":
        frame = frame[::-1]
    elif order == "shuffled":
        frame = frame.sample(frac=1, random_state=0)
    frame = frame.reset_index(drop=True)

    sep, decimal = draw_from(",.", ";,", "\t.", "\t,", "|.")
    marker = draw_from("", "NA")
    text = frame.to_csv(sep=sep, decimal=decimal, na_rep=marker, index=draw_from(False, True))
    title = draw_from("", "Gauge 12, daily\n\n", "# 1;2\n")
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(title + text, "utf-8")

    options = {}
    for _ in range(3):
        try:
            series = read_series(path, "y", **options)
        except ValueError as error:
            if "looks like a code" in str(error):
                options |= extract_remedy(error, "missing")
            elif "could hold the time" in str(error) and order != "shuffled":
                options |= extract_remedy(error, "time")
            else:
                return
        else:
            break
    assert_series_matches(series, times, values)
