"""The robust variances of the linear model's weights, against statsmodels."""

import numpy as np
import statsmodels.api as sm

import lagtools as lt
from lagtools.selection.robust_variance import compute_variance_inflation
from tests.oracles import add_constant, build_lagged_examples, insert_gaps


def test_compute_variance_inflation_matches_hc2():
    y = lt.datasets.autoregression({1: 0.5}, 20_000, noise="garch")
    inputs, targets, _ = build_lagged_examples(y, [1, 5])
    classical_errors = sm.OLS(targets, add_constant(inputs)).fit(cov_type="nonrobust").bse[1:]
    robust_errors = sm.OLS(targets, add_constant(inputs)).fit(cov_type="HC2").bse[1:]
    expected = (robust_errors / classical_errors) ** 2 - 2 / np.sqrt(len(inputs))

    fitted = lt.fit_lags(y, [1, 5]).trained.evaluation.fitted
    np.testing.assert_allclose(compute_variance_inflation(fitted), expected)


def test_compute_variance_inflation_includes_hac_terms_up_to_the_horizon():
    y = insert_gaps(lt.datasets.autoregression({1: 0.9}, 1500), 0.02)
    inputs, targets, _ = build_lagged_examples(y, [7, 30])
    row_count = len(inputs)
    ols = sm.OLS(targets, add_constant(inputs)).fit()
    diagnostics = ols.get_influence()
    influences = diagnostics.dfbeta[:, 1:] * np.sqrt(1 - diagnostics.hat_matrix_diag[:, None])
    indices = np.arange(row_count)
    is_within_bandwidth = abs(indices[:, None] - indices) < 7
    robust_variances = np.diag(influences.T @ is_within_bandwidth @ influences)
    excess = robust_variances / ols.bse[1:] ** 2 - 1
    expected = 1 + excess / (1 - 6 * 7 / row_count) - 2 / np.sqrt(row_count)

    fitted = lt.fit_lags(y, [7, 30], horizon=7).trained.evaluation.fitted
    np.testing.assert_allclose(compute_variance_inflation(fitted), expected)
