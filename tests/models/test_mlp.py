"""The network, and the ranking of candidates that it shares with the polynomial."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import least_squares

import lagtools as lt
from lagtools.api.assembly import choose_gain_estimator
from lagtools.core import FPE, SearchContext
from lagtools.models.mlp_fit import GRID_RESOLUTION, MLPFit, Network
from tests.oracles import build_dataset

COSINE_MAP = lt.datasets.cosine_map(600, random_state=1)
NOISY_HENON = lt.datasets.henon(400, noise=0.1, random_state=1)


def compute_outputs(weights, inputs):
    """Evaluate the network's formula with NumPy."""
    unit_count = len(weights) // (inputs.shape[1] + 2)
    hidden_weights = weights[: -unit_count - 1].reshape(unit_count, -1)
    unit_values = np.tanh(inputs @ hidden_weights[:, :-1].T + hidden_weights[:, -1])
    return unit_values @ weights[-unit_count - 1 : -1] + weights[-1]


def compute_numerical_jacobian(weights, inputs):
    differences = [
        compute_outputs(weights + step, inputs) - compute_outputs(weights - step, inputs)
        for step in 1e-6 * np.eye(len(weights))
    ]
    return np.column_stack(differences) / 2e-6


def train_network(y, lags, **settings):
    """Return the fitted network, and its standardised inputs and targets."""
    fit = lt.fit_lags(y, lags, model=lt.MLP(**settings)).trained.evaluation.fitted
    inputs = fit.dataset.build_lag_matrix(fit.columns, fit.rows.times)
    return fit, inputs, fit.dataset.values[0, fit.rows.times]


@pytest.mark.parametrize("weight_scale", [0.01, 1, 30])
def test_jacobian_matches_finite_differences(weight_scale):
    dataset = build_dataset(NOISY_HENON, 3)
    columns = dataset.candidate_columns
    rows = dataset.find_rows(columns)
    weights = weight_scale * np.random.default_rng(0).normal(size=21)
    fit = MLPFit(dataset, columns, rows, Network(weights, np.arange(21), 0.1))
    inputs = dataset.build_lag_matrix(columns, rows.times)
    jacobian = fit.compute_jacobian(rows.times)
    predictions = fit.predict(inputs)
    np.testing.assert_allclose(jacobian, compute_numerical_jacobian(weights, inputs), atol=1e-6)
    np.testing.assert_allclose(predictions, compute_outputs(weights, inputs), atol=1e-12)
    np.testing.assert_allclose(jacobian[:, 16:20] @ weights[16:20], predictions - weights[20])


def test_training_reaches_minimum_that_scipy_cannot_improve():
    fit, inputs, targets = train_network(NOISY_HENON, [1, 2], hidden=3, decay=0.5)

    def compute_penalised_residuals(weights):
        return np.append(targets - compute_outputs(weights, inputs), 0.5**0.5 * weights[:-1])

    cost = np.sum(compute_penalised_residuals(fit.weights) ** 2)
    scipy_cost = 2 * least_squares(compute_penalised_residuals, fit.weights).cost
    assert cost < 1.001 * scipy_cost


def test_effective_parameters_and_decay_match_their_formulae():
    fit, inputs, targets = train_network(NOISY_HENON, [1, 2], hidden=4)
    rounded_inputs = np.rint(inputs * GRID_RESOLUTION) / GRID_RESOLUTION
    jacobian = compute_numerical_jacobian(fit.weights, rounded_inputs)
    curvature = jacobian.T @ jacobian
    effective_parameters = np.trace(np.linalg.solve(curvature + np.diag(fit.decay), curvature))
    assert fit.effective_parameters == pytest.approx(effective_parameters, rel=1e-6)
    noise_variance = np.sum(fit.residuals**2) / (len(targets) - effective_parameters)
    expected_decay = (effective_parameters - 1) * noise_variance / np.sum(fit.weights[:-1] ** 2)
    assert fit.network.decay == pytest.approx(expected_decay, rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_training_from_random_starts_reaches_noise_variance(seed):
    y = lt.datasets.cosine_map(3000, noise=0.3, random_state=seed)
    fit = lt.fit_lags(y[:1000], [3, 7], model="mlp", random_state=seed)
    assert fit.validation_error(y, start=1000) == pytest.approx(0.09, rel=0.12)


def test_long_series_is_trained_on_all_examples():
    fit, _, _ = train_network(lt.datasets.cosine_map(10_000), [3, 7], hidden=8, starts=3)
    gradient = fit.residuals @ fit.compute_jacobian(fit.rows.times) - fit.decay * fit.weights
    # Over the training error, the decrease from one more Newton step is on the scale of a χ².
    newton_decrease = gradient @ fit.inverse_hessian @ gradient
    assert newton_decrease < 10 * fit.training_error


@pytest.mark.parametrize("seed", range(3))
def test_spare_units_do_not_overfit_many_inputs(seed):
    y = lt.datasets.autoregression({1: 0.4, 2: -0.25, 12: 0.3}, 3000, random_state=seed)
    fit = lt.fit_lags(y[:500], range(1, 16), model=lt.MLP(starts=3))
    assert fit.validation_error(y, start=500) < 1.2


def test_restart_escapes_warm_start_with_zero_weights():
    dataset = build_dataset(COSINE_MAP, 10)
    rows = dataset.find_rows((0, 2))
    warm_start = MLPFit(dataset, (0,), rows, Network(np.zeros(31), np.arange(31), 25.0))
    assert lt.MLP().fit(dataset, (0, 2), rows, warm_start).training_error < 0.6


@pytest.mark.parametrize("method", ["stepwise", "ng", "erd"])
def test_noise_free_maps_gain_no_lags_from_longer_training(method):
    options = {"model": lt.MLP(hidden=5), "method": method}
    assert lt.select_lags(lt.datasets.henon(500, lags=(2, 4)), 8, **options).lags == (2, 4)
    assert lt.select_lags(lt.datasets.logistic(500), 8, **options).lags == (1,)


@pytest.mark.parametrize("noise", [0.1, 0.2, 0.3, 0.5])
def test_stepwise_search_selects_lags_of_cosine_map(noise):
    y = lt.datasets.cosine_map(1000, noise=noise, random_state=11)
    assert lt.select_lags(y, 20, model="mlp").lags == (3, 7)


def test_stepwise_search_selects_no_lags_of_white_noise():
    series = np.random.default_rng(0).normal(size=(10, 300))
    assert {lt.select_lags(y, 20, model="mlp").lags for y in series} == {()}


@pytest.mark.parametrize("method", ["stepwise", "erd", "f-inclusion"])
def test_selection_with_gaps_exog_and_horizon(method):
    generator = np.random.default_rng(0)
    exog = pd.DataFrame(generator.normal(size=(500, 2)), columns=["u", "v"])
    y = exog.u.shift(4) ** 2 + 0.3 * generator.normal(size=500)
    y = y.mask(generator.random(500) < 0.05)
    selection = lt.select_lags(y, 5, exog=exog, horizon=2, model=lt.MLP(hidden=4), method=method)
    assert selection.lags == ()
    assert selection.exog_lags == {"u": (4,), "v": ()}


def test_elimination_keeps_true_lags():
    assert lt.eliminate(lt.fit_lags(COSINE_MAP, [1, 3, 6, 7], model="mlp")).lags == (3, 7)


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1, 1e9)])
def test_selection_is_invariant_to_units(scale, offset):
    original = lt.select_lags(COSINE_MAP, 8, model="mlp")
    rescaled = lt.select_lags(scale * COSINE_MAP + offset, 8, model="mlp")
    assert rescaled.lags == original.lags == (3, 7)
    expected_error = pytest.approx(original.generalisation_error, rel=1e-3)
    assert rescaled.generalisation_error / scale**2 == expected_error


def test_weights_are_invariant_to_units():
    original = lt.fit_lags(NOISY_HENON, range(1, 7), model=lt.MLP(5))
    rescaled = lt.fit_lags(3.7e-6 * NOISY_HENON, range(1, 7), model=lt.MLP(5))
    assert original.parameters.equals(rescaled.parameters)


def test_validation_error_of_fraser_delta_lags(fraser):
    y = np.log(fraser)
    for model in lt.MLP(hidden=5), lt.MLP():
        fit = lt.fit_lags(y[:315], lt.published.FRASER_DELTA_LAGS, model=model)
        assert fit.validation_error(y, start=315 + 11) <= 0.053


@pytest.mark.parametrize("settings", [{"hidden": 0}, {"starts": 1.5}, {"decay": -1}])
def test_invalid_settings_raise_value_error(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        lt.MLP(**settings)


def test_too_many_weights_raise_value_error():
    with pytest.raises(ValueError, match="1,201 weights, and the limit is 1,000"):
        lt.fit_lags(NOISY_HENON, [1, 2], model=lt.MLP(hidden=300))


def compute_exog_gains(model, y, exog):
    """Return the gain of each other input, when the first is in the model."""
    dataset = build_dataset(y, candidates=[], exog=exog, exog_candidates=[0])
    current = SearchContext(dataset, model, FPE()).evaluate((0,))
    estimate_gains = choose_gain_estimator(model)
    return estimate_gains(current, current.rows, np.array(dataset.candidate_columns[1:]))


@pytest.mark.parametrize(
    ("model", "effect"),
    [
        (lt.MLP(), lambda a, b: np.cos(3 * b)),
        (lt.MLP(), lambda a, b: b**2),
        (lt.MLP(), lambda a, b: a * b),
        (lt.Polynomial(), lambda a, b: b**2),
        (lt.Polynomial(), lambda a, b: a * b),
        (lt.Polynomial(3), lambda a, b: a * (b**2 - 1)),
    ],
)
def test_ranking_detects_even_effects_and_interactions_despite_gaps(model, effect):
    generator = np.random.default_rng(0)
    exog = generator.normal(size=(600, 8))
    y = exog[:, 0] + effect(exog[:, 0], exog[:, 4]) + generator.normal(size=600)
    exog[:, 1:][generator.random((600, 7)) < 0.2] = np.nan
    gains = compute_exog_gains(model, y, exog)
    assert gains[3] > 3 * np.delete(gains, 3).max()
