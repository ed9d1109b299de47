"""`select_many`, which makes one selection for each column."""

import os
import warnings

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client
from sklearn.linear_model import Ridge

import lagtools as lt

FRAME = pd.DataFrame(
    {f"lag {lag}": lt.datasets.autoregression({lag: 0.7}, 400) for lag in (1, 3, 6)}
)
EXPECTED_LAGS = [(1,), (3,), (6,)]


def test_select_many_reports_a_failed_column_and_keeps_the_others():
    table = lt.select_many(FRAME.assign(flat=1.0, text="x"), 6, n_jobs=2)
    assert table.lags.tolist() == [*EXPECTED_LAGS, None, None]
    assert "constant" in table.error["flat"]
    assert "non-numeric" in table.error["text"]
    assert table.warning.dropna().index.tolist() == ["lag 6"]
    expected_error = lt.fit_lags(FRAME["lag 3"], [3]).training_error
    assert table.training_error["lag 3"] == pytest.approx(expected_error)


def test_select_many_accepts_segments_and_forwards_options():
    table = lt.select_many([FRAME[:200], FRAME[200:]], 9, n_jobs=1, method="erd")
    assert table.n_examples.tolist() == [400 - 2 * lag for (lag,) in EXPECTED_LAGS]
    with pytest.raises(TypeError, match="methd"):
        lt.select_many(FRAME, methd="erd")


def test_select_many_handles_more_columns_than_tasks():
    table = lt.select_many(np.tile(FRAME, 100), candidates=iter(range(1, 9)), n_jobs=1)
    assert table.lags.tolist() == EXPECTED_LAGS * 100


@pytest.mark.parametrize(
    "option",
    [{"method": "erdd"}, {"model": "tree"}, {"horizon": 0}, {"candidates": 5}, {"steps": -1}],
)
def test_select_many_raises_on_an_invalid_option(option):
    (value,) = option.values()
    with pytest.raises(ValueError, match=f"{value!r}; (use|give)"):
        lt.select_many(FRAME, n_jobs=1, **option)


def test_select_many_raises_if_max_lag_is_below_the_horizon():
    with pytest.raises(ValueError, match="raise it to the horizon"):
        lt.select_many(FRAME, 3, horizon=4, n_jobs=1)


def test_select_many_selects_a_background_for_each_column():
    frame = FRAME.assign(rising=FRAME["lag 1"] + 0.1 * np.arange(400))
    backgrounds = lt.select_many(frame, 9, n_jobs=1).background
    assert backgrounds["lag 3"] == "the mean"
    assert "trend" in backgrounds["rising"]


def test_select_many_with_steps_returns_the_forecast_of_each_column():
    daily_frame = FRAME.set_axis(pd.date_range("2024", periods=400)).assign(flat=1.0)
    table = lt.select_many(daily_frame, 9, steps=4, n_jobs=1)
    for name in FRAME:
        expected = lt.select_lags(daily_frame[name], 9).forecast(4)
        pd.testing.assert_frame_equal(table.forecast[name], expected)
    assert table.forecast["flat"] is None
    assert "lag 6" in table.to_html()


def test_select_many_requires_a_long_format_table_to_be_pivoted():
    wide_frame = FRAME.set_axis(pd.date_range("2024", periods=400, name="day"))
    long_frame = wide_frame.reset_index().melt("day", var_name="shop", value_name="sales")
    for table in (long_frame, long_frame.set_index("day")):
        with pytest.raises(ValueError, match="pivot"):
            lt.select_many(table, n_jobs=1)
    errors = lt.select_many(long_frame.astype({"day": str}), 9, n_jobs=1).error
    assert "pivot" in errors["shop"]
    pivoted_frame = long_frame.pivot(index="day", columns="shop")
    assert lt.select_many(pivoted_frame, 9, n_jobs=1).lags.tolist() == EXPECTED_LAGS


def test_select_many_keeps_the_column_names_of_a_polars_table():
    table = lt.select_many(pl.DataFrame(FRAME.to_dict("list")), 9, n_jobs=1)
    assert table.lags.to_dict() == dict(zip(FRAME, EXPECTED_LAGS, strict=True))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_select_many_records_each_warning_in_its_row(backend):
    original_filters = list(warnings.filters)
    with joblib.parallel_config(backend=backend, n_jobs=2):
        table = lt.select_many(np.tile(FRAME, 20), 6)
    assert table.warning.notna().tolist() == [False, False, True] * 20
    assert warnings.filters == original_filters
    with pytest.warns(lt.LagLimitWarning):
        lt.select_lags(FRAME["lag 6"], 6)


class ProcessIdRegressor(Ridge):
    """A regressor whose `fit` raises an error that contains the process ID."""

    def fit(self, x, y):
        raise RuntimeError(os.getpid())


def test_select_many_uses_the_n_jobs_of_parallel_config():
    with joblib.parallel_config(n_jobs=1):
        table = lt.select_many(FRAME, 6, model=ProcessIdRegressor())
    assert all(str(os.getpid()) in error for error in table.error)


def test_select_many_runs_on_a_local_dask_cluster():
    local_client = Client(
        processes=False,
        n_workers=1,
        threads_per_worker=2,
        dashboard_address=None,
        host="127.0.0.1",
        protocol="tcp://",
    )
    with local_client as client, joblib.parallel_config(backend="dask"):
        table = lt.select_many(FRAME, 6)
        assert table.lags.tolist() == EXPECTED_LAGS
        assert table.warning.notna().tolist() == [False, False, True]
        assert client.cluster.scheduler.n_tasks > 0
