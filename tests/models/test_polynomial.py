"""The polynomial model, against scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures

import lagtools as lt
from tests.oracles import build_lagged_examples


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_polynomial_predictions_match_scikit_learn(degree):
    y = lt.datasets.henon(9000, noise=0.1)
    inputs, targets, times = build_lagged_examples(y, [1, 2, 5])
    features = PolynomialFeatures(degree).fit_transform(inputs)
    expected = LinearRegression().fit(features, targets).predict(features)
    fit = lt.fit_lags(y, [1, 2, 5], model=lt.Polynomial(degree))
    np.testing.assert_allclose(fit.predict(y)[times], expected, atol=1e-8)
    assert fit.effective_parameters == features.shape[1]
