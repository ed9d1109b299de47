"""Run the chapter Your own data with other values in its `parameters` cell."""

import json
import warnings
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from IPython.display import Markdown
from scipy.signal import lfilter

import lagtools as lt

NOTEBOOK_PATH = Path(__file__).parents[2] / "book" / "your-own-data.ipynb"
# Simulated series, and the records of format 1 that the notebook of commit e515a34 wrote for them.
STORED_DIRECTORY = Path(__file__).parents[1] / "stored"


@pytest.fixture
def run_notebook(tmp_path, monkeypatch):
    """Return a function that runs the notebook in `tmp_path`, and returns its variables."""
    cells = [cell for cell in nbformat.read(NOTEBOOK_PATH, 4).cells if cell.cell_type == "code"]
    assert "parameters" in cells[0].metadata.tags
    displayed = []

    def show():
        plt.gcf().draw_without_rendering()  # invalid mathtext fails only when drawn
        plt.close("all")

    plt.switch_backend("Agg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", show)
    monkeypatch.setattr("IPython.display.display", displayed.append)

    def execute(**settings):
        displayed.clear()
        variables = {}
        exec(cells[0].source, variables)
        assert settings.keys() <= variables.keys()
        variables |= settings
        options = pd.option_context("display.max_colwidth", 50)
        with matplotlib.rc_context(), options, warnings.catch_warnings(action="error"):
            for cell in cells[1:]:
                exec(cell.source, variables)
        prose = "\n\n".join(item.data for item in displayed if isinstance(item, Markdown))
        return variables | {"prose": prose}

    return execute


def load_results(run_name):
    output_directory = Path("lag-results", run_name)
    forecast = pd.read_csv(output_directory / "forecast.csv", index_col="time")
    errors = pd.read_csv(output_directory / "errors.csv", index_col=0)
    return json.loads((output_directory / "result.json").read_text()), forecast, errors


def write_gauge_file(last_rain):
    """Write a USGS file in which the flow depends on the rain at lag 3.

    The last flow is on day 400. `last_rain` is the rain from that day on.
    """
    rng = np.random.default_rng(0)
    rain = rng.exponential(size=400).round(2)
    forcing = 0.5 * np.roll(rain, 3) + rng.normal(0, 0.1, 400)
    flow = np.exp(4 + lfilter([1], [1, -0.6], forcing)).round(1)
    rain = np.append(rain[:-1], last_rain)
    rain[[100, 101, 350]] = np.nan
    table = pd.DataFrame({"agency": "USGS", "day": pd.date_range("2020", periods=len(rain))})
    table = table.assign(flow=pd.Series(flow), flag="A", rain=rain)
    header = (
        "# Simulated\nagency_cd\tdatetime\t1_00060\t1_00060_cd\t2_00045\n5s\t20d\t14n\t10s\t14n\n"
    )
    Path("gauge.rdb").write_text(header + table.to_csv(sep="\t", header=False, index=False))
    return flow, rain


@pytest.mark.parametrize(
    ("last_rain", "known_step_count"), [([1], 3), ([np.nan], 2), ([1, 0, 2], 5)]
)
def test_forecast_uses_exog_only_for_steps_with_known_values(
    run_notebook, last_rain, known_step_count
):
    flow, rain = write_gauge_file(last_rain)
    run_notebook(file="gauge.rdb", target="1_00060", inputs=["2_00045"], steps=7)
    result, forecast, errors = load_results("gauge-1")

    assert (result["lags"], result["input_lags"]) == ([1], {"2_00045": [3]})
    assert list(forecast.inputs) == [True] * known_step_count + [False] * (7 - known_step_count)
    expected = np.exp(4 + 0.6 * (np.log(flow[-1]) - 4) + 0.5 * rain[397])
    assert forecast["mean"]["2021-02-04"] == pytest.approx(expected, rel=0.05)
    assert ((forecast.lower < forecast["mean"]) & (forecast["mean"] < forecast.upper)).all()
    # The backtest uses the same values of the input as the forecast.
    differs = errors.loc["with inputs"] != errors.loc["own past"]
    assert list(differs.drop("all")) == list(forecast.inputs)
    assert errors.loc["naive", "1"] == pytest.approx(np.mean(np.diff(flow)[319:] ** 2) ** 0.5)


def test_notebook_handles_business_days_and_markup_in_a_column_name(run_notebook):
    name = r"<b>Oil</b> *in* `US` $\per$ barrel"
    days = pd.bdate_range("2022-01-03", periods=400, name="DATE")
    prices = pd.Series(80 + np.random.default_rng(0).normal(size=400).cumsum(), days, name=name)
    prices.iloc[20::45] = np.nan
    prices.to_csv("oil.csv", na_rep=".")
    variables = run_notebook(file="oil.csv", target=name, steps=7)
    result, forecast, _ = load_results("oil-1")

    assert result["column"] == name and "Oil" not in variables["prose"]
    assert list(pd.to_datetime(forecast.index)) == list(pd.bdate_range(days[-1], periods=8)[1:])
    summary = variables["found"][name]
    assert list(summary)[:4] == ["2022-01-03 to 2023-07-14", "1 days to 3 days", "391", "9"]
    backtest = variables["test"].assign(naive=variables["guesses"]["seasonal naive (5)"])
    for (origin, _), time, naive in backtest[["time", "naive"]].itertuples():
        history = prices[:origin].dropna()
        assert naive == pytest.approx(
            history[history.index.day_of_week == time.day_of_week].iloc[-1]
        )


def test_noise_with_gaps_selects_no_lags_and_a_rerun_overwrites_no_file(run_notebook):
    values = np.random.default_rng(0).normal(size=150)
    values[1:-1][np.random.default_rng(1).random(148) < 0.35] = np.nan
    np.savetxt("noise.txt", values)
    run_notebook(file="noise.txt", target=None)
    result, forecast, _ = load_results("noise-1")
    assert result["lags"] == [] and list(forecast.index) == list(range(150, 174))
    np.testing.assert_allclose(forecast["mean"], np.nanmean(values), atol=0.3)

    original_contents = {file: file.read_bytes() for file in Path().rglob("*.*")}
    run_notebook(file="noise.txt", target=None, steps=3)
    assert len(load_results("noise-2")[1]) == 3
    assert {file: file.read_bytes() for file in original_contents} == original_contents


def test_exact_fit_is_forecast_and_saved(run_notebook):
    run_notebook(table=pd.DataFrame({"shift": [1.0, 5, 2, 8] * 30}), target="shift", steps=4)
    np.testing.assert_allclose(load_results("table-1")[1]["mean"], [1, 5, 2, 8])


def test_unknown_target_error_refers_to_the_settings_cell(run_notebook):
    with pytest.raises(ValueError, match=r"(?s)'bikers'.*settings cell, `target`"):
        run_notebook(file=STORED_DIRECTORY / "river.csv")


def test_saved_record_rebuilds_the_model_with_its_preprocessing(run_notebook):
    months = pd.period_range("2001-01", periods=144, freq="M")
    t = np.arange(144)
    noise = lfilter([1], [1, -0.6], np.random.default_rng(0).normal(0, 0.03, 144))
    sales = np.exp(3 + 0.02 * t + 0.4 * np.sin(t * np.pi / 6) + noise)
    sales[50] *= 100
    variables = run_notebook(table=pd.DataFrame({"sales": sales}, months), target="sales", steps=3)
    result, _, _ = load_results("table-1")

    background = lt.Background(**result["background"])
    assert result["format"] == 2 and background.log and background.seasons
    assert [value for _, _, value in background.outliers] == [sales[50]]
    rebuilt = variables["rebuild"](result, variables["data"])
    assert rebuilt.parameters.to_dict() == pytest.approx(result["parameters"])
    with pytest.raises(ValueError, match="formats 1 and 2"):
        variables["rebuild"](result | {"format": 3}, variables["data"])


def test_records_of_format_1_rebuild_their_parameters(run_notebook):
    variables = run_notebook(
        file=STORED_DIRECTORY / "river.csv", target="flow", inputs=["rain", "wind"], steps=2
    )
    for transform in "none", "sqrt", "log":
        result = json.loads((STORED_DIRECTORY / f"{transform}.json").read_text())
        assert "format" not in result and result["settings"]["transform"] == transform
        rebuilt = variables["rebuild"](result, variables["data"])
        assert rebuilt.parameters.to_dict() == pytest.approx(result["parameters"], rel=1e-9)
        assert rebuilt.horizon == result["settings"]["horizon"]

    result = json.loads((STORED_DIRECTORY / "polynomial.json").read_text())
    data = lt.read_series(STORED_DIRECTORY / result["file"]).to_frame()
    rebuilt = variables["rebuild"](result, (data - data.mean()) / data.std(ddof=0))
    assert rebuilt.parameters.to_dict() == pytest.approx(result["parameters"])
