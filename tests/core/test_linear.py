"""The linear model, against statsmodels, scikit-learn and plain least squares."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge

import lagtools as lt
from tests.oracles import (
    add_constant,
    build_lagged_examples,
    compute_least_squares_errors,
    insert_gaps,
)

NOISE = np.random.default_rng(0).standard_normal(3000)
TIMES = np.arange(3000)
Y = 5 + 3 * lt.datasets.autoregression({1: 0.5, 3: -0.2, 12: 0.3}, 3000)
SERIES = {
    "autoregression": Y,
    "3% gaps": insert_gaps(Y, 0.03),
    "30% gaps": insert_gaps(Y, 0.3),
    "trend": TIMES + NOISE,
    "trend with low noise": TIMES + 1e-3 * NOISE,
    "random walk": NOISE.cumsum(),
    "integrated random walk": NOISE.cumsum().cumsum(),
    "sinusoid": np.sin(0.3 * TIMES),
    "sinusoid with low noise": np.sin(0.3 * TIMES) + 1e-5 * NOISE,
    "line": 2.0 * TIMES,
}


def compute_errors_from_features(fit):
    features, targets = fit.features()
    return compute_least_squares_errors(features.to_numpy(), targets.to_numpy())


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("lags", [(), (1,), (1, 2), (1, 2, 3, 12, 40)])
def test_fit_lags_matches_least_squares(name, lags):
    y = SERIES[name]
    inputs, targets, times = build_lagged_examples(y, lags)
    errors = compute_least_squares_errors(inputs, targets)
    fit = lt.fit_lags(y, lags)
    scale = np.nanstd(y)
    assert fit.n_examples == len(targets)
    assert fit.training_error == pytest.approx(np.mean(errors**2), rel=1e-7, abs=1e-20 * scale**2)
    np.testing.assert_allclose(fit.predict(y)[times], targets - errors, rtol=0, atol=1e-9 * scale)
    np.testing.assert_allclose(fit.residuals[times], errors, rtol=0, atol=1e-9 * scale)


def test_fit_lags_matches_autoreg():
    expected = sm.tsa.AutoReg(Y, [1, 3, 12]).fit()
    fit = lt.fit_lags(Y, [12, 1, 3, 3])
    np.testing.assert_allclose(fit.parameters, expected.params)
    assert fit.training_error == pytest.approx(expected.sigma2)
    assert fit.effective_parameters == 4


def test_linear_with_mean_intercept_subtracts_the_training_mean():
    expected = sm.tsa.AutoReg(Y - Y.mean(), [1, 3], trend="n").fit()
    fit = lt.fit_lags(Y, [1, 3], model=lt.Linear(intercept="mean"))
    np.testing.assert_allclose(fit.parameters[1:], expected.params)
    assert fit.effective_parameters == 2


def test_linear_with_weight_decay_matches_ridge():
    inputs, targets, _ = build_lagged_examples(Y, [1, 2, 3])
    ridge = Ridge(alpha=500 * Y.var()).fit(inputs, targets)
    fit = lt.fit_lags(Y, [1, 2, 3], model=lt.Linear(decay=500))
    np.testing.assert_allclose(fit.parameters, [ridge.intercept_, *ridge.coef_])
    assert fit.training_error == pytest.approx(np.mean((targets - ridge.predict(inputs)) ** 2))

    standardised_inputs = (inputs - inputs.mean(axis=0)) / Y.std()
    eigenvalues = np.linalg.svd(standardised_inputs, compute_uv=False) ** 2
    assert fit.effective_parameters == pytest.approx(1 + np.sum(eigenvalues / (eigenvalues + 500)))


def test_fit_lags_matches_least_squares_on_a_long_series_with_exog():
    y, exog = np.random.default_rng(0).standard_normal((2, 200_003)).cumsum(axis=1)
    fit = lt.fit_lags(y, [1, 300], exog=exog, exog_lags=[0, 77])
    errors = compute_errors_from_features(fit)
    assert fit.training_error == pytest.approx(np.mean(errors**2))


def test_fit_lags_matches_least_squares_on_a_long_series_with_gaps():
    y = insert_gaps(lt.datasets.autoregression({1: 0.5}, 70_000), 0.01)
    inputs, targets, _ = build_lagged_examples(y, [1, 2, 700])
    errors = compute_least_squares_errors(inputs, targets)
    assert lt.fit_lags(y, [1, 2, 700]).training_error == pytest.approx(np.mean(errors**2))


def test_fit_lags_with_exog_matches_ols():
    exog = pd.DataFrame({"a": 100 * NOISE, "b": insert_gaps(NOISE[::-1], 0.02)})
    fit = lt.fit_lags(Y, [1], exog=exog, exog_lags={"a": [0, 7], "b": [2]})
    columns = [exog.a, pd.Series(Y).shift(1), exog.b.shift(2), exog.a.shift(7)]
    expected = sm.OLS(Y, add_constant(np.column_stack(columns)), missing="drop").fit()
    np.testing.assert_allclose(fit.parameters, expected.params)
    assert list(fit.parameters.index) == ["intercept", "a[t]", "y[t-1]", "b[t-2]", "a[t-7]"]


def test_fit_lags_matches_least_squares_with_collinear_lags():
    stimulus = (TIMES % 20 < 10).astype(float)
    y = np.roll(stimulus, 3) + NOISE
    fit = lt.fit_lags(y, [], exog=stimulus, exog_lags=range(40))
    inputs, _, times = build_lagged_examples(stimulus, range(40))
    errors = compute_least_squares_errors(inputs, y[times])
    assert fit.training_error == pytest.approx(np.mean(errors**2))
    assert fit.effective_parameters == 11


def test_fit_lags_sums_rows_directly_if_the_correlation_table_is_too_large():
    exog = np.random.default_rng(0).standard_normal((3 * len(Y), 80))
    fit = lt.fit_lags(np.tile(Y, 3), [1, 2000], exog=exog, exog_lags=[1])
    evaluation = fit.trained.evaluation
    assert evaluation.dataset.count_times_to_read(evaluation.rows) == fit.n_examples
    errors = compute_errors_from_features(fit)
    assert fit.training_error == pytest.approx(np.mean(errors**2))
