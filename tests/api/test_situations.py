"""Common use cases of `select_lags`, for every model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import lagtools as lt
from tests.oracles import insert_gaps

MODELS = ["linear", "polynomial", "kernel", "mlp", Ridge(1e-12)]
Y = lt.datasets.autoregression({1: 0.5, 4: -0.45}, 800)
NOISE = np.random.default_rng(1).standard_normal((800, 3))
DAYS = pd.date_range("2001-01-01", periods=800)
pytestmark = pytest.mark.parametrize("model", MODELS, ids=lambda model: str(model)[:5])


@pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")
@pytest.mark.parametrize("method", ["stepwise", "erd", "ng", "f-inclusion"])
def test_select_lags_and_eliminate_keep_the_true_lags_with_each_method(model, method):
    selection = lt.select_lags(Y[:500], 5, method=method, model=model)
    assert {1, 4} <= set(selection.lags)
    assert {1, 4} <= set(lt.eliminate(selection).lags) <= set(selection.lags)
    assert selection.validation_error(Y, start=500) < 0.8 * Y.var()


def test_select_lags_returns_no_lags_for_white_noise(model):
    selection = lt.select_lags(5 + NOISE[:, 0], 10, model=model)
    assert selection.lags == ()
    np.testing.assert_allclose(selection.forecast(2)["mean"], 5 + NOISE[:, 0].mean())


def test_select_lags_raises_if_max_lag_is_too_large_for_the_series(model):
    with pytest.raises(ValueError, match="largest usable lag is 19"):
        lt.select_lags(Y[:40], 20, model=model)
    assert lt.select_lags(Y[:40], candidates=range(1, 20), model=model).n_examples > 20


def test_select_lags_fits_a_noise_free_sinusoid_with_few_lags(model):
    y = np.sin(0.37 * np.arange(500))
    selection = lt.select_lags(y, candidates=range(1, 13), model=model)
    assert 2 <= len(selection.lags) <= (3 if model in ("kernel", "mlp") else 2)
    assert selection.training_error < 1e-3


def test_select_lags_finds_the_lags_among_sparse_candidates(model):
    y = lt.datasets.autoregression({2: 0.45, 256: 0.45}, 1500)
    assert lt.select_lags(y, candidates=2 ** np.arange(10), model=model).lags == (2, 256)


def test_select_lags_uses_every_complete_row_of_a_series_with_gaps(model):
    y = insert_gaps(lt.datasets.autoregression({1: 0.45, 150: 0.45}, 1500), 0.05)
    selection = lt.select_lags(y, 200, model=model)
    assert selection.lags == (1, 150)
    assert selection.n_examples == np.isfinite(y[150:] + y[149:-1] + y[:-150]).sum()


def test_select_lags_treats_absent_dates_as_gaps(model):
    y = pd.Series(insert_gaps(Y, 0.1), DAYS)
    with_absent_dates = lt.select_lags(y.dropna(), 6, model=model)
    with_nan = lt.select_lags(y, 6, model=model)
    assert with_absent_dates.lags == with_nan.lags == (1, 4)
    assert with_absent_dates.n_examples == (y + y.shift(1) + y.shift(4)).count()


def test_select_lags_pools_segments_and_forecast_requires_one(model):
    selection = lt.select_lags(np.split(Y, 10), 6, model=model)
    assert selection.lags == (1, 4)
    assert selection.n_examples == 10 * 76
    with pytest.raises(ValueError, match="pass the one to continue"):
        selection.forecast(1)
    assert list(selection.forecast(2, y=Y[:50]).index) == [50, 51]


def test_select_lags_aligns_exog_and_rejects_an_irrelevant_variable(model):
    exog = pd.DataFrame(NOISE[:, :2], DAYS, ["cause", "other"])
    y = (exog.cause.shift(5) + 0.5 * NOISE[:, 2]).iloc[30:700]
    selection = lt.select_lags(y, 8, exog=exog.iloc[11:], model=model)
    assert selection.lags == ()
    assert selection.exog_lags == {"cause": (5,), "other": ()}


def test_select_lags_tests_no_lag_below_the_horizon(model):
    y = lt.datasets.autoregression({1: 0.3, 20: 0.6}, 3000)
    selection = lt.select_lags(y[:1200], 24, horizon=16, model=model)
    assert selection.path.lag.min() >= 16
    assert 20 in selection.lags
    assert selection.generalisation_error > 0.7 * selection.validation_error(y, start=1200)


def test_select_lags_warns_if_max_lag_is_selected(model):
    with pytest.warns(lt.LagLimitWarning, match="larger max_lag"):
        lt.select_lags(Y, 4, model=model)


def test_select_lags_compares_both_sets_on_the_same_rows(model):
    decision = lt.select_lags(Y, 6, model=model, estimator=lt.MFold(2)).path.iloc[0]
    assert decision.rows == 800 - decision.lag
    assert decision.first_row == decision.lag
    empty_fit = lt.fit_lags(Y[decision.lag :], [], estimator=lt.MFold(2))
    assert decision.error_before == pytest.approx(empty_fit.generalisation_error)


def test_select_lags_does_not_depend_on_scale_or_offset(model):
    for y in (Y * 1e-6, Y + 1e9):
        assert lt.select_lags(y, 6, model=model).lags == (1, 4)


def test_forecast_interval_matches_the_noise_and_widens_with_the_step(model):
    forecast = lt.fit_lags(Y, [1, 4], model=model).forecast(6)
    width = forecast.upper - forecast.lower
    assert width.iloc[0] == pytest.approx(2 * 1.96, rel=0.12)
    assert width.iloc[5] > 1.1 * width.iloc[0]
