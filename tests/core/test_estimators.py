"""Each error estimator, against its formula or a refitting loop."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

import lagtools as lt
from lagtools.core.hac import compute_hac_variance, compute_hac_variances
from tests.oracles import (
    add_constant,
    build_lagged_examples,
    compute_fpe_losses,
    compute_least_squares_errors,
    insert_gaps,
)

Y = 10 + 2 * lt.datasets.autoregression({1: 0.6, 4: -0.3}, 204, noise="garch")
LAGS = [3, 4]


def test_fit_lags_returns_fpe_losses_by_default():
    fit = lt.fit_lags(Y, LAGS)
    np.testing.assert_allclose(fit.losses, compute_fpe_losses(Y, LAGS))
    assert fit.generalisation_error == pytest.approx(fit.losses.mean())


@pytest.mark.parametrize("decay", [0, 40])
@pytest.mark.parametrize("estimator", ["fpe", "gpe", "fper", "nic"])
def test_analytic_estimator_matches_its_formula(estimator, decay):
    inputs, targets, _ = build_lagged_examples((Y - Y.mean()) / Y.std(), LAGS)
    row_count = len(inputs)
    jacobian = add_constant(inputs)
    gram = jacobian.T @ jacobian
    inverse_hessian = np.linalg.inv(gram + np.diag([0, decay, decay]))
    residuals = targets - jacobian @ inverse_hessian @ jacobian.T @ targets
    training_error = np.mean(residuals**2)

    shrinkage = gram @ inverse_hessian
    trace = np.trace(shrinkage)
    trace_of_square = np.trace(shrinkage @ shrinkage)
    gradient_covariance = jacobian.T @ np.diag(residuals**2) @ jacobian
    correction_factors = {
        "fpe": (row_count + trace) / (row_count - trace),
        "gpe": (row_count + trace) / (row_count - trace),
        "fper": (row_count + trace_of_square) / (row_count - 2 * trace + trace_of_square),
        "nic": 1 + 2 * np.trace(gradient_covariance @ inverse_hessian) / training_error / row_count,
    }
    expected = training_error * correction_factors[estimator] * Y.var()

    fit = lt.fit_lags(Y, LAGS, model=lt.Linear(decay=decay), estimator=estimator)
    assert fit.generalisation_error == pytest.approx(expected)


@pytest.mark.parametrize("y", [Y, insert_gaps(Y, 0.05), np.arange(204) + Y, Y.cumsum()])
@pytest.mark.parametrize("horizon", [1, 3])
def test_leave_one_out_losses_match_refitting(y, horizon):
    inputs, targets, times = build_lagged_examples(y, LAGS)
    errors = []
    for time in times:
        is_training = abs(times - time) >= horizon
        errors.extend(compute_least_squares_errors(inputs, targets, is_training, times == time))
    fit = lt.fit_lags(y, LAGS, estimator="loo", horizon=horizon)
    np.testing.assert_allclose(fit.losses, np.square(errors), rtol=1e-6)


@pytest.mark.parametrize("horizon", [1, 3])
@pytest.mark.parametrize("is_rolling", [False, True])
def test_cross_validation_losses_match_refitting(is_rolling, horizon):
    inputs, targets, _ = build_lagged_examples(Y, LAGS)
    row_indices = np.arange(200)
    errors = []
    for start in range(40 if is_rolling else 0, 200, 40):
        is_training = row_indices <= start - horizon
        if not is_rolling:
            is_training |= row_indices >= start + 39 + horizon
        fold = slice(start, start + 40)
        errors.extend(compute_least_squares_errors(inputs, targets, is_training, fold))
    estimator = lt.RollingOrigin(4, initial=0.2) if is_rolling else lt.MFold(5)
    fit = lt.fit_lags(Y, LAGS, estimator=estimator, horizon=horizon)
    np.testing.assert_allclose(fit.losses, np.square(errors))


def test_mfold_with_a_fold_per_example_equals_leave_one_out():
    fit = lt.fit_lags(Y[:60], LAGS, estimator=lt.MFold(1000))
    expected = lt.fit_lags(Y[:60], LAGS, estimator="loo")
    np.testing.assert_allclose(fit.losses, expected.losses)


def test_validation_set_returns_the_mean_squared_error_on_its_series():
    validation_y = 10 + 2 * lt.datasets.autoregression({1: 0.6, 4: -0.3}, 3000, random_state=1)
    fit = lt.fit_lags(Y, LAGS, estimator=lt.ValidationSet(validation_y))
    inputs, targets, _ = build_lagged_examples(validation_y, LAGS)
    errors = targets - add_constant(inputs) @ fit.parameters
    assert fit.generalisation_error == pytest.approx(np.mean(errors**2))
    assert lt.select_lags(Y, 8, estimator=lt.ValidationSet(validation_y)).lags == (1, 4)


def test_default_estimator_avoids_the_bias_of_fpe_at_a_long_horizon():
    default_estimates = []
    fpe_estimates = []
    validation_errors = []
    for seed in range(150):
        y = lt.datasets.autoregression({1: 0.9}, 3400, random_state=seed)
        default_fit = lt.fit_lags(y[:400], range(12, 40, 4), horizon=12, estimator=None)
        fpe_fit = lt.fit_lags(y[:400], range(12, 40, 4), horizon=12, estimator="fpe")
        default_estimates.append(default_fit.generalisation_error)
        fpe_estimates.append(fpe_fit.generalisation_error)
        validation_errors.append(default_fit.validation_error(y, start=400))
    true_error = np.mean(validation_errors)
    assert abs(np.mean(default_estimates) - true_error) < 0.1 * true_error
    assert true_error - np.mean(fpe_estimates) > 0.1 * true_error


def test_compute_hac_variance_sums_every_pair_within_the_bandwidth():
    terms = np.convolve(np.random.default_rng(0).standard_normal(90), np.ones(4))
    indices = np.arange(len(terms))
    is_within_bandwidth = abs(indices[:, None] - indices) < 4
    expected = terms @ is_within_bandwidth @ terms
    assert compute_hac_variance(terms, 4) == pytest.approx(expected)
    chunks = np.split(terms[None], [2, 3, 50], axis=1)
    assert compute_hac_variances(chunks, 4) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("model", "estimator", "supported"),
    [
        ("kernel", "fpe", "'loo', MFold"),
        ("mlp", "loo", "'nic'"),
        (KNeighborsRegressor(), "loo", "MFold"),
    ],
)
def test_fit_lags_raises_on_an_unsupported_estimator_and_lists_others(model, estimator, supported):
    with pytest.raises(ValueError, match=f"cannot supply.*{supported}"):
        lt.fit_lags(Y, LAGS, model=model, estimator=estimator)
