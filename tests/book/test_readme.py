"""The README's example runs, and its figures are those of the benchmarks' result files."""

import ast
import re

import pytest

from benchmarks import headlines

README = headlines.README_PATH.read_text(encoding="utf-8")
FIRST_SCREEN_LINE_COUNT = 30


def find_row(rows, **labels):
    (row,) = (row for row in rows if labels.items() <= row.items())
    return row


def get_cells(results, data_prefix):
    lines = headlines.format_table(results).splitlines()
    (line,) = (line for line in lines if line.startswith(f"| {data_prefix}"))
    return line.strip("| ").split(" | ")


def test_example_on_first_screen_prints_lags_and_forecasts(capsys):
    first_screen = "\n".join(README.splitlines()[:FIRST_SCREEN_LINE_COUNT])
    (code,) = re.findall(r"```python\n(.*?)```", first_screen, re.DOTALL)
    namespace = {}
    exec(code, namespace)

    lags = ast.literal_eval(capsys.readouterr().out)
    assert 1 in lags
    forecast = namespace["forecast"]
    assert len(forecast) == 104
    actual = namespace["y"][forecast.index]
    assert actual.between(forecast.lower, forecast.upper).mean() > 0.9


def test_table_matches_result_files():
    expected = headlines.format_table(headlines.load_results())
    assert headlines.TABLE_PATTERN.findall(README) == [expected], (
        "run python -m benchmarks.headlines"
    )


def test_prose_quotes_no_percentage_time_or_error_outside_table():
    prose = headlines.TABLE_PATTERN.sub("", README)
    prose = re.sub(r"```.*?```|\[BSD.*?\]", "", prose, flags=re.DOTALL)
    prose = re.sub(r"Python \d\.\d+ to \d\.\d+", "", prose)
    assert re.findall(r"\d+%|\d+ m?s\b|\d+\.\d+", prose) == []


def test_recovery_row_names_peer_with_most_exact_selections():
    results = headlines.load_results()
    labels = {"process": "sparse", "noise": "gaussian", "length": 200}
    rows = results["accuracy"]["recovery"]
    find_row(rows, tool="lagtools", **labels).update(exact=500)
    find_row(rows, tool="PACF", **labels).update(exact=990, wins=0, losses=490)
    cells = get_cells(results, "Simulated autoregressions, 200")
    assert cells[2:] == ["50%", "99% (PACF)", "peer"]


@pytest.mark.parametrize(
    ("ratio", "expected"), [(0.9, "peer"), (0.99, "level"), (1.01, "level"), (1.1, "`lagtools`")]
)
def test_forecast_row_compares_paired_ratio_with_two_standard_errors(ratio, expected):
    results = headlines.load_results()
    peer = find_row(results["competitions"]["all_series"]["overall"], tool="AutoETS")
    peer.update(mase=0.5, mase_ratio=ratio, mase_ratio_error=0.01)
    assert get_cells(results, "M1, M3 and tourism")[3:] == ["0.50 (AutoETS)", expected]


@pytest.mark.parametrize(("seconds", "expected"), [(1e-6, "`lagtools`"), (1e3, "peer")])
def test_speed_row_names_faster_side(seconds, expected):
    results = headlines.load_results()
    timing = results["speed"]["jobs"]["1,000,000 values, 500 lags"]["lagtools"]["default"]
    timing.update(seconds=seconds, quartiles=[seconds, seconds])
    assert get_cells(results, "A simulated autoregression, a million")[-1] == expected
