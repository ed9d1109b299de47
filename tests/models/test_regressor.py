"""A scikit-learn regressor as the model."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import lagtools as lt


def test_fit_lags_with_linear_regression_matches_the_linear_model():
    y = 5 + 3 * lt.datasets.autoregression({1: 0.5, 3: -0.2, 12: 0.3}, 3000)
    expected = lt.fit_lags(y, [1, 3], estimator=lt.RollingOrigin())
    fit = lt.fit_lags(y, [1, 3], model=LinearRegression())
    assert fit.generalisation_error == pytest.approx(expected.generalisation_error)
    np.testing.assert_allclose(fit.forecast(3)["mean"], expected.forecast(3)["mean"], atol=1e-3)
