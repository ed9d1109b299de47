"""Optimal Brain Surgeon."""

import numpy as np
import pytest

import lagtools as lt
from lagtools.models._mlp_loops import evaluate_network
from lagtools.models.mlp_fit import build_training_matrix

SERIES = lt.datasets.henon(3000, noise=0.05, random_state=2)
TRAINING_SERIES = SERIES[:400]


@pytest.fixture(scope="module")
def fit():
    return lt.fit_lags(TRAINING_SERIES, [1, 2, 9], model=lt.MLP(hidden=4))


@pytest.mark.parametrize("removed_indices", [[0], [17], [1, 5, 9, 13]])
def test_step_and_saliency_match_refit_of_linearised_network(removed_indices):
    fit = lt.fit_lags(TRAINING_SERIES, [1, 2, 9], model=lt.MLP(4, decay=0.3))
    network = fit.trained.evaluation.fitted
    weights = network.weights
    data = build_training_matrix(network.dataset, network.columns, network.rows.times)
    jacobian = evaluate_network(weights, data, True)[:-1].T
    design_matrix = np.vstack([jacobian, np.diag(np.sqrt(network.decay))])
    # Residuals for which these weights are exactly the minimum, as the method assumes.
    residuals = np.linalg.lstsq(jacobian.T, network.decay * weights, rcond=1e-10)[0]
    targets = np.append(jacobian @ weights + residuals, np.zeros(len(weights)))
    free_indices = np.setdiff1d(np.arange(len(weights)), removed_indices)
    expected_weights = np.zeros(len(weights))
    expected_weights[free_indices] = np.linalg.lstsq(design_matrix[:, free_indices], targets)[0]
    new_residuals = residuals - jacobian @ (expected_weights - weights)
    expected_saliency = np.sum(new_residuals**2) - np.sum(residuals**2)

    step, saliency = network.compute_obs_update(np.array(removed_indices))
    np.testing.assert_allclose(weights + step, expected_weights, atol=1e-5)
    assert saliency == pytest.approx(expected_saliency, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("by", ["weight", "input"])
def test_path_ends_at_mean_and_keeps_lowest_estimate(fit, by):
    pruned = lt.prune(fit, by=by)
    steps = pruned.steps
    assert steps.estimate.iloc[0] == pytest.approx(fit.generalisation_error)
    assert (steps.weights.diff().dropna() < 0).all()
    assert steps.weights.iloc[0] == 21
    assert steps.weights.iloc[-1] == 1
    assert steps.training_error.iloc[-1] == pytest.approx(TRAINING_SERIES[9:].var())
    (kept,) = steps[steps.kept].itertuples()
    assert kept.estimate == steps.estimate.min() == pytest.approx(pruned.generalisation_error)
    assert kept.weights == len(pruned.parameters)
    assert kept.inputs == len(pruned.lags)


def test_prune_removes_irrelevant_lag_and_returns_usable_fit(fit):
    pruned = lt.prune(fit, by="input")
    assert pruned.steps.removed[1] == "y[t-9]"
    assert pruned.lags == (1, 2)
    unpruned_error = fit.validation_error(SERIES, start=400)
    assert pruned.validation_error(SERIES, start=400) < 1.05 * unpruned_error
    assert pruned.forecast(1)["mean"].item() == pytest.approx(pruned.predict(SERIES)[400])
    assert lt.eliminate(pruned).lags == (1, 2)


def test_eliminate_after_prune_trains_unpruned_networks(fit):
    pruned = lt.prune(fit)
    expected = lt.eliminate(lt.fit_lags(TRAINING_SERIES, pruned.lags, model=lt.MLP(hidden=4)))
    assert lt.eliminate(pruned).parameters.equals(expected.parameters)


def test_predictions_use_only_remaining_weights(fit):
    pruned = lt.prune(fit)
    weights = pruned.parameters
    assert len(weights) < len(fit.parameters)
    mean = TRAINING_SERIES.mean()
    scale = TRAINING_SERIES.std()
    standardised = (SERIES - mean) / scale
    values = {"bias": 1.0} | {f"y[t-{lag}]": standardised[500 - lag] for lag in pruned.lags}

    def compute_activation(node):
        return sum(weights.get(f"{name} → {node}", 0) * value for name, value in values.items())

    units = [f"unit {number}" for number in range(1, 5)]
    values |= {unit: np.tanh(compute_activation(unit)) for unit in units}
    assert pruned.predict(SERIES)[500] == pytest.approx(mean + scale * compute_activation("output"))


def test_cross_validation_evaluates_pruned_network():
    fit = lt.fit_lags(TRAINING_SERIES, [1, 2], model=lt.MLP(hidden=3), estimator=lt.MFold(3))
    steps = lt.prune(fit).steps
    assert steps.estimate.to_numpy() == pytest.approx(steps.training_error.to_numpy(), rel=0.3)


def test_network_without_lags_is_unchanged():
    pruned = lt.prune(lt.fit_lags(TRAINING_SERIES, [], model="mlp"))
    assert pruned.lags == ()
    assert len(pruned.steps) == 1


def test_invalid_arguments_raise_value_error_with_remedy(fit):
    for invalid_fit in lt.fit_lags(TRAINING_SERIES, [1]), TRAINING_SERIES:
        with pytest.raises(ValueError, match="model='mlp'"):
            lt.prune(invalid_fit)
    with pytest.raises(ValueError, match="'weight', 'input'"):
        lt.prune(fit, by="unit")


def test_too_many_weights_raise_value_error(fit, monkeypatch):
    monkeypatch.setattr("lagtools.selection.pruning.MAX_WEIGHT_COUNT", 20)
    with pytest.raises(ValueError, match=r"21 weights.*by='input'"):
        lt.prune(fit)
