"""`features` and `to_statsmodels`, against scikit-learn and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import lagtools as lt
from tests.oracles import insert_gaps
from tests.results.sample_data import (
    EXOG,
    MONTHS,
    RESPONSE,
    SEASONAL_Y,
    SEASONAL_Y_WITH_OUTLIERS,
    Y,
)


@pytest.mark.parametrize(
    ("lags", "exog_lags"), [([1, 4], {}), ([1, 4], {"rain": [2, 3]}), ([], {"sun": [0, 2]})]
)
def test_to_statsmodels_and_features_reproduce_the_parameters(lags, exog_lags):
    fit = lt.fit_lags(RESPONSE, lags, exog=EXOG, exog_lags=exog_lags)
    exported = fit.to_statsmodels().fit()
    assert type(exported.model).__name__ == ("ARDL" if exog_lags else "AutoReg")
    np.testing.assert_allclose(np.sort(exported.params), np.sort(fit.parameters))
    features, targets = fit.features()
    np.testing.assert_allclose(LinearRegression().fit(features, targets).coef_, fit.parameters[1:])
    assert targets.equals(RESPONSE[features.index])


def test_to_statsmodels_raises_on_a_series_with_gaps():
    with pytest.raises(ValueError, match="features"):
        lt.fit_lags(insert_gaps(Y, 0.1), [1]).to_statsmodels()


@pytest.mark.parametrize(
    "y", [SEASONAL_Y, SEASONAL_Y_WITH_OUTLIERS, SEASONAL_Y_WITH_OUTLIERS.to_period()]
)
def test_to_statsmodels_and_features_include_the_background(y):
    selection = lt.select_lags(y)
    expected_slopes = selection.parameters[["flow[t-1]", "flow[t-4]"]]
    features, targets = selection.features()
    assert targets.name == "log flow"
    assert features.columns[0] == "log flow[t-1]"
    assert len(features) == selection.n_examples
    regression = LinearRegression().fit(features, targets)
    np.testing.assert_allclose(regression.coef_[:2], expected_slopes, atol=0.005)

    exported = selection.to_statsmodels().fit()
    np.testing.assert_allclose(exported.params[-2:], expected_slopes, atol=0.02)
    expected = lt.fit_lags(y, selection.lags, background=selection.background).forecast(14)
    np.testing.assert_allclose(np.exp(exported.forecast(14)), expected["mean"], rtol=0.02)
    assert exported.forecast(14).index.equals(expected.index)
    assert "trend" in str(exported.summary())


def test_features_include_the_mean_of_each_segment():
    selection = lt.select_lags([Y[:300].to_numpy(), 9 + Y[300:].to_numpy()], 6)
    coefficients = LinearRegression().fit(*selection.features()).coef_
    np.testing.assert_allclose(coefficients[:2], [0.5, -0.3], atol=0.08)


@pytest.mark.parametrize("start", [0, 3, 20])
@pytest.mark.parametrize("index", [MONTHS, pd.RangeIndex(1400, 2000)])
@pytest.mark.parametrize("background", ["mean", {"trend": True}])
def test_to_statsmodels_uses_the_training_rows(start, index, background):
    y = RESPONSE.set_axis(index).iloc[start:]
    exog = EXOG.set_axis(index)
    fit = lt.fit_lags(y, [1], exog=exog, exog_lags={"rain": [2, 9]}, background=background)
    exported = fit.to_statsmodels().fit()
    features, targets = fit.features()
    errors = targets - LinearRegression().fit(features, targets).predict(features)
    assert exported.nobs == fit.n_examples
    assert exported.sigma2 == pytest.approx(np.mean(errors**2))
    assert "rain.L9" in str(exported.summary())


def test_to_statsmodels_keeps_the_exog_column_order_if_the_first_has_the_longer_lag():
    # Neither the lags nor the names of these columns are in ascending order.
    exog = EXOG[["sun", "rain"]]
    y = Y + 3 * exog.sun.shift(3, fill_value=0) - exog.rain.shift(1, fill_value=0)
    fit = lt.fit_lags(y[:590], [1], exog=exog[:590], exog_lags={"sun": [3], "rain": [1]})
    exported = fit.to_statsmodels().fit()
    assert list(exported.model.data.orig_exog.columns) == ["sun", "rain"]

    future_exog = exog[590:]
    expected = fit.forecast(10, exog=future_exog)["mean"]
    np.testing.assert_allclose(exported.forecast(10, exog=future_exog), expected)
