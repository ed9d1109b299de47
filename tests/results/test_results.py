"""The predictions, errors, diagnostics and stability of a result."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from statsmodels.stats.diagnostic import acorr_ljungbox

import lagtools as lt
from tests.oracles import insert_gaps
from tests.results.sample_data import EXOG, MONTHS, RESPONSE, Y


def test_predict_returns_nan_only_where_a_lagged_value_is_missing():
    y = Y.to_numpy().copy()
    y[100] = np.nan
    predictions = lt.fit_lags(Y, [1, 4]).predict(y)
    assert np.flatnonzero(np.isnan(predictions)).tolist() == [0, 1, 2, 3, 101, 104]


def test_validation_error_accepts_an_index_or_a_label_and_raises_on_an_invalid_start():
    fit = lt.fit_lags(Y[:400], [1, 4])
    expected = ((Y - fit.predict(Y))[400:] ** 2).mean()
    for start in (400, -200, "1983-05", "1983-04-15", MONTHS[400]):
        assert fit.validation_error(Y, start=start) == pytest.approx(expected)
    with pytest.raises(ValueError, match="3 steps of history, and the lags need 4"):
        fit.validation_error(Y, start=3)
    for start in (600, "2100", "soon", None, 0.7):
        with pytest.raises(ValueError, match="from -600 to -1"):
            fit.validation_error(Y, start=start)
    with pytest.raises(ValueError, match="lags need 9"):
        lt.fit_lags(Y, [1], exog=EXOG, exog_lags=[9]).validation_error(Y, EXOG, start=5)


def test_selection_matches_the_fit_of_its_lags_and_can_be_pickled():
    selection = lt.select_lags(RESPONSE, 8, exog=EXOG)
    fit = lt.fit_lags(RESPONSE, selection.lags, exog=EXOG, exog_lags=selection.exog_lags)
    assert selection.generalisation_error == pytest.approx(fit.generalisation_error)
    assert all(type(lag) is int for lag in selection.lags)
    restored = pickle.loads(pickle.dumps(selection))
    pd.testing.assert_frame_equal(restored.forecast(1), selection.forecast(1))


def test_parameters_have_distinct_labels_if_exog_has_the_name_of_y():
    fit = lt.fit_lags(Y, [1], exog=EXOG.rain.rename("flow"), exog_lags=[1])
    assert list(fit.parameters.index) == ["intercept", "flow (target)[t-1]", "flow[t-1]"]


def test_diagnostics_match_statsmodels_and_detect_misspecification():
    correct_fit = lt.fit_lags(Y, [1, 4])
    expected = acorr_ljungbox(correct_fit.residuals.dropna(), [10], model_df=2).iloc[0]
    assert list(correct_fit.diagnostics().iloc[0, :2]) == pytest.approx(list(expected))

    misspecified_fit = lt.fit_lags(Y, [1])
    assert misspecified_fit.diagnostics().p_value["Ljung-Box"] < 1e-3

    heteroscedastic_y = lt.datasets.autoregression({1: 0.5}, 2000, noise="garch")
    assert lt.fit_lags(heteroscedastic_y, [1]).diagnostics().p_value["McLeod-Li"] < 1e-3

    persistent_y = insert_gaps(lt.datasets.autoregression({1: 0.9}, 2000), 0.05)
    multi_step_fit = lt.fit_lags(persistent_y, [6], horizon=6)
    assert multi_step_fit.diagnostics().p_value["Ljung-Box"] > 0.01


@pytest.mark.parametrize(
    "options", [{}, {"method": "erd"}, {"model": "kernel"}, {"estimator": lt.MFold()}]
)
def test_stability_separates_true_lags_from_irrelevant_ones(options):
    y = insert_gaps(lt.datasets.autoregression({1: 0.5, 2: -0.6}, 600), 0.02)
    selection = lt.select_lags(y, 8, **options)
    table = selection.stability(12).table
    assert table.share[table.lag <= 2].min() > 0.9
    assert table.share[table.lag > 2].mean() < 0.2
    assert tuple(table.lag[table.chosen]) == selection.lags


def test_linear_fit_on_a_resample_matches_least_squares_on_its_repeated_rows():
    dataset = lt.fit_lags(insert_gaps(Y, 0.05), [1, 4]).trained.evaluation.dataset
    resampled = dataset.resample(np.r_[20:200, 50:300, 50:120])
    columns = resampled.candidate_columns
    rows = resampled.find_rows(columns)
    assert len(set(rows.times)) < rows.count
    inputs = resampled.build_lag_matrix(columns, rows.times)
    targets = resampled.values[0, rows.times]
    expected = LinearRegression().fit(inputs, targets)
    fitted = lt.Linear().fit(resampled, columns, rows)
    np.testing.assert_allclose(fitted.weights[:2], expected.coef_)
