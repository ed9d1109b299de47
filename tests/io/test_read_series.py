"""`read_series` returns the values that were written, or raises an error with a remedy."""

from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lagtools.io import read_series

NAN = np.nan
DAYS = ["2021-01-12", "2021-01-13", "2021-01-14"]
FLOW = [1234.5, -2.25, 3.0]
PLAIN_CSV = "date,flow\n2021-01-12,1234.5\n2021-01-13,-2.25\n2021-01-14,3\n"
HEADER, *ROWS = PLAIN_CSV.splitlines(keepends=True)
BODY = "".join(ROWS)


@pytest.fixture
def read_text(tmp_path):
    """A function that writes text to a file, and calls `read_series` on it."""

    def write_and_read(text, *args, file_encoding="utf-8", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(file_encoding))
        return read_series(path, *args, **options)

    return write_and_read


def assert_series_matches(series, expected_values, expected_times=None):
    assert series.dtype == float
    # pandas 2 may parse a float with an error in the last bit.
    # The number parser of pandas 2 loses the last digits of a 17-digit value.
    np.testing.assert_allclose(series, expected_values, rtol=1e-12)
    if expected_times is None:
        assert isinstance(series.index, pd.RangeIndex)
    else:
        labels = [pd.Timestamp(time) if isinstance(time, str) else time for time in expected_times]
        assert list(series.index) == labels


def format_table(times, values=FLOW, header="date,flow", sep=","):
    rows = [f"{time}{sep}{value}\n" for time, value in zip(times, values, strict=True)]
    return header + "\n" + "".join(rows)


EQUIVALENT_LAYOUTS = {
    "clean": PLAIN_CSV,
    "crlf": PLAIN_CSV.replace("\n", "\r\n"),
    "cr": PLAIN_CSV.replace("\n", "\r"),
    "tabs": PLAIN_CSV.replace(",", "\t"),
    "pipes": PLAIN_CSV.replace(",", " | "),
    "aligned": PLAIN_CSV.replace(",", "   "),
    "aligned with decimal commas": PLAIN_CSV.replace(",", "   ").replace(".", ","),
    "decimal commas": format_table(DAYS, ["1.234,5", "−2,25", "3"], "date;flow", ";"),
    "spaced thousands": format_table(DAYS, ["1\xa0234,5", "-2,25", "3"], "date;flow", ";"),
    "accounting format": format_table(DAYS, ['"$1,234.50"', "(2.25)", " 3 "]),
    "quoted": '"' + PLAIN_CSV.replace(",", '","').replace("\n", '"\n"')[:-1],
    "trailing separators": PLAIN_CSV.replace("\n", ",\n"),
    "trailing in the body": HEADER + BODY.replace("\n", ",\n"),
    "title": "Report for 2021\n\nStation,17\nExported,2022-03-04\nRiver,Wye\n" + PLAIN_CSV,
    "units": HEADER + "UTC,m3/s\n" + BODY,
    "sep line": "sep=;\n" + PLAIN_CSV.replace(",", ";"),
    "comments": '# a "note\n' + HEADER + ROWS[0] + "# 1,2,3\n" + ROWS[1] + ROWS[2],
    "commented header": "# " + PLAIN_CSV.replace(",", " "),
    "empty rows": "\n" + HEADER + "\n" + ROWS[0] + ",\n  \n" + ROWS[1] + ROWS[2] + ",\n\n",
    "footer": PLAIN_CSV + "Total,1235.25\n\nSource: survey of 2020, parts 1, 2 and 3\n",
    "newest first": HEADER + "".join(ROWS[::-1]),
    "time last": format_table(FLOW, DAYS, "flow,date"),
    "row numbers": format_table(
        [f"{row},{day}" for row, day in enumerate(DAYS)], header=",date,flow"
    ),
    "line break": 'date,flow,note\n2021-01-12,1234.5,"a\nb"\n2021-01-13,-2.25\n2021-01-14,3,5"\n',
    "fields": format_table(["2021,1,12", "2021,1,13", "2021,1,14"], header="Year,Month,Day,flow"),
}


@pytest.mark.parametrize("layout", EQUIVALENT_LAYOUTS)
def test_equivalent_layouts_give_the_same_series(read_text, layout):
    text = EQUIVALENT_LAYOUTS[layout]
    series = read_text(text, "FLOW")
    assert_series_matches(series, FLOW, DAYS)
    assert series.name == "flow"
    if layout != "row numbers":
        pd.testing.assert_series_equal(read_text(text), series)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_are_decoded(read_text, encoding):
    text = "Rivière mesurée à Besançon\n" + PLAIN_CSV
    assert_series_matches(read_text(text, "flow", file_encoding=encoding), FLOW, DAYS)
    text = PLAIN_CSV.replace("flow", "Débit")
    assert read_text(text, "débit", file_encoding=encoding, encoding=encoding).name == "Débit"


@pytest.mark.parametrize(
    "date_format",
    [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d-%b-%y",
        "%d %B %Y",
        "%a, %b %dth, %Y",
        "%Y年%m月%d日",
    ],
)
def test_date_formats_are_recognised(read_text, date_format):
    quoted_dates = [f'"{day}"' for day in pd.to_datetime(DAYS).strftime(date_format)]
    assert_series_matches(read_text(format_table(quoted_dates)), FLOW, DAYS)


MONTHS = ["2020-11", "2020-12", "2021-01"]
QUARTERS = ["2020-07", "2020-10", "2021-01"]
HOURS = ["2021-01-13 23:00", "2021-01-14 00:00", "2021-01-14 01:00"]
UTC_HOURS = ["2021-03-28 00:00Z", "2021-03-28 01:00Z", "2021-03-28 02:00Z"]


@pytest.mark.parametrize(
    ("header", "cells", "expected_times"),
    [
        ("month", "2020-11|2020-12|2021-01", MONTHS),
        ("month", "Nov-20|Dec-20|Jan-21", MONTHS),
        ("month", "11/2020|12/2020|1/2021", MONTHS),
        ("period", "2020M11|2020M12|2021M01", MONTHS),
        ("date", "202011|202012|202101", MONTHS),
        ("year,month", "2020,November|2020,December|2021,January", MONTHS),
        ("quarter", "2020Q3|2020Q4|2021Q1", QUARTERS),
        ("quarter", "Q3 2020|Q4 2020|Q1 2021", QUARTERS),
        ("year,quarter", "2020,3|2020,4|2021,1", QUARTERS),
        ("year", "2003|2004|2006", [2003, 2004, 2006]),
        ("Jahr", "2003|2004|2006", [2003, 2004, 2006]),
        ("t", "1|2|4", [1, 2, 4]),
        ("time", "0.1|0.2|0.3", [0, 1, 2]),
        ("date", "44208|44209|44210", DAYS),
        ("timestamp", "1616889600|1616893200|1616896800", UTC_HOURS),
        ("date,time", "13/01/2021,23:00|13/01/2021,24:00|14/01/2021,1:00", HOURS),
        ("date,hour", "2021-01-13,23|2021-01-14,0|2021-01-14,1", HOURS),
        ("year,month,day,hour", "2021,1,13,23|2021,1,14,0|2021,1,14,1", HOURS),
        ("time", "1/13/2021 11:00 PM|1/14/2021 12:00 AM|1/14/2021 1:00 AM", HOURS),
        ("time", "13.01.2021 23:00|14.01.2021|14.01.2021 01:00:00", HOURS),
        ("time", "2021-03-28T01:00+01:00|2021-03-28T03:00+02:00|2021-03-28T04:00+02:00", UTC_HOURS),
        ("time", "2021-03-27 20:30-0330|2021-03-27 21:30-0330|2021-03-27 22:30-0330", UTC_HOURS),
        ("day", "2021-01-12 00:00+01:00|2021-01-13 00:00+02:00|2021-01-14 00:00+02:00", DAYS),
        ("date", "30/12/68|31/12/68|01/01/69", ["1968-12-30", "1968-12-31", "1969-01-01"]),
        ("date", "2021-01-12|2021-01-12|2021-01-14", [DAYS[0], DAYS[0], DAYS[2]]),
    ],
)
def test_time_columns_are_parsed(read_text, header, cells, expected_times):
    text = format_table(cells.split("|"), header=header + ",flow")
    assert_series_matches(read_text(text), FLOW, expected_times)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1.5\n2\n3\n", [1.5, 2, 3]),
        ("1.5\n\n3\n\n\n", [1.5, NAN, 3]),
        ('y\n""\n2\n#N/A\n4\nNA\n', [NAN, 2, NAN, 4, NAN]),
        ("y\n" + "NA\n" * 30 + "1\n2\n", [NAN] * 30 + [1, 2]),
        ("Gauge report\n\n1\n\n2\n\n3\n\n4\n\n5\n", [1, 2, 3, 4, 5]),
        ("y\n\n1\nNA\n", [NAN, 1, NAN]),
        ("NaN\n2\n3", [NAN, 2, 3]),
        ("y\n1,5\n2,5\n3,25\n", [1.5, 2.5, 3.25]),
        ("1,5\n2\n3,25\n", [1.5, 2, 3.25]),
        ("12.345\n13.000\n", [12.345, 13]),
        ("river flow\n900\n1 200\n800\nTotal 2900\n", [900, 1200, 800]),
        ("y\n998\n999\n1003\n", [998, 999, 1003]),
    ],
)
def test_single_column_keeps_the_position_of_missing_values(read_text, text, values):
    assert_series_matches(read_text(text), values)


def test_tables_without_times_keep_rows_of_empty_cells(read_text):
    frame = read_text("u,y\n1,2\n,\n\n5,6\n", ["y", "u"])
    pd.testing.assert_frame_equal(frame, pd.DataFrame({"y": [2, NAN, 6], "u": [1, NAN, 5]}))


@pytest.mark.parametrize("times", [pd.date_range("2021", periods=3, freq="h"), pd.RangeIndex(3)])
def test_pandas_output_round_trips(read_text, times):
    series = pd.Series(FLOW, times)
    for text in (series.to_csv(), series.to_frame("flow").to_string()):
        np.testing.assert_array_equal(read_text(text), FLOW)
        assert list(read_text(text).index) == list(times)


def format_semicolon_table(*values):
    return format_table(DAYS, values, "date;flow", ";")


TWO_DATE_COLUMNS = format_table(
    [f"{day},{day.replace('-01', '-02')}" for day in DAYS], header="from,to,flow"
)


@pytest.mark.parametrize(
    ("text", "message", "remedy", "values"),
    [
        (
            format_table(["1/2/2021", "1/3/2021"], [1, 2]),
            "Line 2.*dayfirst",
            {"dayfirst": True},
            [1, 2],
        ),
        (
            format_semicolon_table("1.234", 5, 6),
            "Line 2.*'1.234'.*decimal=",
            {"decimal": ","},
            [1234, 5, 6],
        ),
        (format_table(DAYS, [5, '"1,234"', 6]), "Line 3.*decimal=", {"decimal": "."}, [5, 1234, 6]),
        ("987\n1.234\n", "Line 2.*decimal=", {"decimal": ","}, [987, 1234]),
        ("1,5\n2,7\n", "one number or two", {"decimal": ","}, [1.5, 2.7]),
        ("1,5\n2,7\n3,4\n", "one number or two", {"sep": ","}, [5, 7, 4]),
        (
            format_table(DAYS, [1, "-9999.0", 3]),
            "Line 3.*missing=-9999",
            {"missing": -9999},
            [1, NAN, 3],
        ),
        (format_table(DAYS, [1, 999, 3]), "measured=999", {"measured": 999}, [1, 999, 3]),
        (format_table(DAYS, [1, 999, 3]), "missing=999", {"missing": []}, [1, 999, 3]),
        (
            format_table(DAYS, [1, "Ice", 3]),
            "Line 3.*missing='Ice'",
            {"missing": "Ice"},
            [1, NAN, 3],
        ),
        ("1\n#DIV/0!\n3\n", "Line 2", {"missing": "#DIV/0!"}, [1, NAN, 3]),
        ("y\n1\n2\ny\n3\n", r"skip_lines=\[4\]", {"skip_lines": [4]}, [1, 2, 3]),
        ("y\n1\ninf\n3\n", "Line 3.*missing='inf'", {"missing": "inf"}, [1, NAN, 3]),
        ("a,b\n1.5,2\n2.5,4\n", r"\['a', 'b'\] with column=", {"column": 1}, [2, 4]),
        (TWO_DATE_COLUMNS, "time=", {"time": "to"}, FLOW),
        (
            format_table([0.1, 0.2, 0.37], header="t,y"),
            "time=False",
            {"time": False, "column": "y"},
            FLOW,
        ),
        (
            format_table(["2021-012", "2021-013"], [1, 2]),
            "date_format",
            {"date_format": "%Y-%j"},
            [1, 2],
        ),
    ],
)
def test_remedy_in_error_message_reads_the_file(read_text, text, message, remedy, values):
    with pytest.raises(ValueError, match=message):
        read_text(text)
    np.testing.assert_array_equal(read_text(text, **remedy), values)


def test_dayfirst_determines_the_field_order(read_text):
    text = format_table(["01/02/2021", "01/03/2021"], [1, 2])
    assert_series_matches(read_text(text, dayfirst=True), [1, 2], ["2021-02-01", "2021-03-01"])
    assert_series_matches(read_text(text, dayfirst=False), [1, 2], ["2021-01-02", "2021-01-03"])


@pytest.mark.parametrize("row_index", range(3))
@pytest.mark.parametrize(
    "malformed_row",
    [
        "2021-01-13,x",
        "2021-01-13,inf",
        "2021-01-13,1,234.5",
        "2021-13-45,1",
        "2021-0x-13,1",
        "2021-01-13x1",
        ",1",
        '2021-01-13,"1',
    ],
)
def test_malformed_row_raises_with_its_line_number(read_text, row_index, malformed_row):
    rows = list(ROWS)
    rows[row_index] = malformed_row + "\n"
    with pytest.raises(ValueError, match=f"Line {row_index + 2}"):
        read_text(HEADER + "".join(rows), "flow")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        (HEADER, "no rows"),
        ("about 1.5\n2\n3\n", "Line 1"),
        ("inf\n2\n3\n", "Line 1"),
        ("1\n2\nerror\n", "Line 3"),
        (PLAIN_CSV + "unknown,3\n", "Line 5"),
        ("mois;y\nfévr. 2021;1\njanv. 2021;2\n", "Line 2"),
        ("1\n2\n3O.5\n", "Line 3"),
        (HEADER + "2021-01-12,1,5\n2021-01-13,2,5\n", "Line 2.*more than 2 columns"),
        ("date a b\n2021-01-12 1 2\n2021-01-13   2\n2021-01-14 1 2\n", "Line 3"),
        (format_table(["2021-01-12 10:00Z", "2021-01-12 11:00"], [1, 2]), "Line 3"),
        (format_table(["13/01/2021", "01/14/2021", "15/01/2021"]), "Line 3"),
    ],
)
def test_invalid_file_raises(read_text, text, message):
    column = "a" if text.startswith("date a") else None
    with pytest.raises(ValueError, match=message):
        read_text(text, column)


def test_invalid_arguments_raise(read_text, tmp_path):
    with pytest.raises(ValueError, match=r"'rain'.*\['date', 'flow'\]"):
        read_text(PLAIN_CSV, "rain")
    with pytest.raises(ValueError, match="no values"):
        read_text(format_table(DAYS, ["", "NA", ""]), "flow")
    with pytest.raises(ValueError, match="no file"):
        read_series(tmp_path / "absent.csv")
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(ValueError, match="limit"):
        read_series(tmp_path / "huge.csv")


def test_usgs_format(read_text):
    header = "# note\nagency\tsite\tdatetime\t01_60\t01_60_cd\n5s\t15s\t20d\t14n\t10s\n"
    rows = [f"USGS\t0345\t{day}\t{flow}\tA\n" for day, flow in zip(DAYS, FLOW, strict=True)]
    assert_series_matches(read_text(header + "".join(rows), "01_60"), FLOW, DAYS)


def test_environment_canada_format(read_text):
    leading_cells = [f"04J,1,{day.replace('-', '/')}" for day in DAYS]
    flagged_flows = [f"{flow},B" for flow in FLOW]
    text = format_table(leading_cells, flagged_flows, " ID,PARAM,Date,Flow,SYM")
    footer = '\nDISCLAIMER\n"NOTICE: as is, 1, 2"\n'
    assert_series_matches(read_text(text + footer, "Flow"), FLOW, DAYS)


def test_fred_format(read_text):
    text = format_table(DAYS, [1, ".", 3], "DATE,OIL")
    assert_series_matches(read_text(text), [1, NAN, 3], DAYS)


@pytest.mark.parametrize("is_noaa_format", [True, False])
def test_yearly_rows_are_stacked_into_months(read_text, is_noaa_format):
    values = np.r_[np.arange(35) + 0.5, -99.99].reshape(3, 12)
    months = pd.date_range("1948", periods=36, freq="MS")
    frame = pd.DataFrame(values, [1948, 1949, 1950], months.strftime("%b")[:12])
    if is_noaa_format:
        text = f" 1948 1950\n{frame.to_string(header=False)}\n -99.99\n Nino 3.4 index by us\n"
    else:
        text = frame.replace(-99.99, NAN).assign(Annual=1).to_csv()
    assert_series_matches(read_text(text), [*values.flat[:-1], NAN], months)
    with pytest.raises(ValueError, match="one row a year"):
        read_text(text, 1)


def test_workbook_sheet_is_chosen_by_column_or_name(tmp_path):
    path = tmp_path / "book.xlsx"
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the survey of 2021"])
    for title, name in (("River", "flow"), ("Sky", "rain")):
        sheet = workbook.create_sheet(title)
        for row in (["Report"], [], [None, "date", name]):
            sheet.append(row)
        for day, value in zip(DAYS, [1.234, None, 5], strict=True):
            sheet.append([None, datetime.fromisoformat(day), value])
    workbook.save(path)
    assert_series_matches(read_series(path, "flow"), [1.234, NAN, 5], DAYS)
    assert read_series(path, sheet="sky").name == "rain"
    with pytest.raises(ValueError, match=r"Sky.*sheet="):
        read_series(path)
    path.write_text(PLAIN_CSV)
    with pytest.raises(ValueError, match="not an xlsx"):
        read_series(path)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    values=st.lists(st.floats(-1e9, 1e9) | st.just(NAN), min_size=2, max_size=20),
    start=st.dates(datetime(1900, 1, 1).date(), datetime(2100, 1, 1).date()),
    step=st.sampled_from(["15min", "D", "MS"]),
    date_format=st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%b %d, %Y %I:%M %p"]),
    style=st.tuples(st.sampled_from(",;\t|"), st.sampled_from(".,"), st.sampled_from(["", "NA"])),
    order=st.sampled_from([1, -1]),
    title=st.sampled_from(["", "Gauge 12, daily\n\n", "# 1;2\n"]),
)
def test_generated_series_round_trips(
    tmp_path_factory, values, start, step, date_format, style, order, title
):
    times = pd.date_range(start, periods=len(values) + 1, freq=step, name="when")
    series = pd.Series([*values, 0.5], times, name="y")
    sep, decimal, marker = style
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    text = series[::order].to_csv(sep=sep, decimal=decimal, na_rep=marker, date_format=date_format)
    path.write_text(title + text)
    assert_series_matches(read_series(path, dayfirst=True, missing=[]), series, times)


@pytest.mark.parametrize(
    "text",
    [
        "x1,y\n4,1.5\n2,2.5\n7,0.5\n",
        "inflation,y\nerror,1.5\n2,2.5\n7,0.5\n",
        "u,y,flag\n,1.5,E\n2,2.5,1\n1,0.5,1\nTotal,4.5,2\n",
        "statistic,y\nMean,1.5\nMean,2.5\nMean,0.5\n",
        "y,note\n1.5,max on record\n2.5,\n0.5,min on record\n",
    ],
)
def test_first_and_last_rows_are_not_taken_for_header_or_footer(read_text, text):
    assert_series_matches(read_text(text, "y"), [1.5, 2.5, 0.5])


def test_years_are_recognised_without_a_header(read_text):
    series = read_text("1993 5.5\n1992 6.5\n1990 7.5\n")
    assert_series_matches(series, [7.5, 6.5, 5.5], [1990, 1992, 1993])


def test_cells_outside_the_sample_are_validated(read_text):
    values = [str(value) for value in range(1000, 3000)]
    times = pd.date_range("2021", periods=2000, freq="h")
    values[1234] = "1.234"
    with pytest.raises(ValueError, match=r"Line 1236.*decimal="):
        read_text(format_table(times, values, "date;flow", ";"))
    values[1234] = "−1.234,5"
    series = read_text(format_table(times, values, "date;flow", ";"))
    assert series[times[1234]] == -1234.5
