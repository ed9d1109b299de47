"""The kernel smoother, against statsmodels, plain loops, known lags and paper A."""

import pickle

import numba
import numpy as np
import pandas as pd
import pytest
from statsmodels.nonparametric.kernel_regression import KernelReg

import lagtools as lt
from lagtools import datasets, published
from lagtools.models import jit
from lagtools.models.smoother import Smoother
from tests.oracles import build_dataset, build_lagged_examples

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SHAPES = {
    "gaussian": lambda r: np.exp(-(r**2) / 2),
    "laplace": lambda r: np.exp(-r),
    "epanechnikov": lambda r: np.maximum(1 - r**2, 0),
    "tricube": lambda r: np.maximum(1 - r**3, 0) ** 3,
}
NOISE = np.random.default_rng(0).standard_normal(400)
SERIES = {
    "noisy": datasets.henon(400, noise=0.1),
    "clean": datasets.henon(400),
    "white": NOISE,
    "rounded": np.round(datasets.autoregression({1: 0.8}, 400)),
    "two local minima": np.sin(0.37 * np.arange(400)) + 0.01 * NOISE,
}


def build_smoother_matrix(inputs, times, bandwidths, horizon, shape="gaussian"):
    """Return each example's weight in each prediction. A horizon of 0 leaves nothing out."""
    matrix = np.zeros((len(times), len(times)))
    for row, query, time in zip(matrix, inputs / bandwidths, times, strict=True):
        is_included = abs(times - time) >= horizon
        distances = np.linalg.norm(inputs[is_included] / bandwidths - query, axis=1)
        weights = SHAPES[shape](distances)
        row[is_included] = weights if weights.any() else distances == distances.min()
    return matrix / matrix.sum(axis=1, keepdims=True)


def compute_loo_error(y, lags, bandwidths, horizon=1, shape="gaussian"):
    inputs, targets, times = build_lagged_examples(y, lags)
    matrix = build_smoother_matrix(inputs, times, bandwidths, horizon, shape)
    return np.mean((targets - matrix @ targets) ** 2)


@pytest.mark.parametrize("method", ["ng", "delta"])
def test_kernel_reproduces_paper_a_on_fraser(fraser, method):
    y = np.log(fraser.to_numpy())
    expected = published.result("A", "fraser", "kernel", method)
    if method == "ng":
        fit = lt.select_lags(y[:315], 48, method="ng", model="kernel")
        assert fit.lags == expected.lags
    else:
        fit = lt.fit_lags(y[:315], expected.lags, model="kernel")
    validation_error = fit.validation_error(y, start=315 + max(fit.lags))
    assert fit.training_error == pytest.approx(expected.training, abs=2e-4)
    assert fit.generalisation_error == pytest.approx(expected.estimate, abs=2e-4)
    assert validation_error == pytest.approx(expected.validation, abs=2e-4)


@pytest.mark.parametrize("model", [lt.Kernel(3.0), lt.Kernel(), lt.Kernel(per_input=True)])
@pytest.mark.filterwarnings("ignore:.*entropy:FutureWarning")  # No randomness is used here.
def test_predictions_match_statsmodels(model):
    y = 50 + 10 * datasets.cosine_map(200, random_state=1)
    new_y = 50 + 10 * datasets.cosine_map(200, random_state=2)
    fit = lt.fit_lags(y, [3, 7], model=model)
    inputs, targets, _ = build_lagged_examples(y, [3, 7])
    new_inputs, _, _ = build_lagged_examples(new_y, [3, 7])
    reference = KernelReg(targets, inputs, "cc", "lc", bw=fit.parameters.to_numpy())
    expected, _ = reference.fit(new_inputs)
    assert fit.predict(new_y)[7:] == pytest.approx(expected, rel=1e-9)
    if model.bandwidth:
        assert fit.parameters.tolist() == pytest.approx([3.0, 3.0])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("horizon", "bandwidth"), [(1, 0.15), (1, None), (12, 0.6), (12, None)])
def test_errors_and_trace_match_smoother_matrix(shape, horizon, bandwidth):
    y = datasets.autoregression({1: 0.9}, 200)
    y[[40, 41, 130]] = np.nan
    lags = [horizon, horizon + 2]
    fit = lt.fit_lags(y, lags, model=lt.Kernel(bandwidth, shape=shape), horizon=horizon)
    bandwidths = fit.parameters.to_numpy()
    inputs, targets, times = build_lagged_examples(y, lags)
    matrix = build_smoother_matrix(inputs, times, bandwidths, 0, shape)
    loo_error = compute_loo_error(y, lags, bandwidths, horizon, shape)
    assert fit.generalisation_error == pytest.approx(loo_error)
    assert fit.training_error == pytest.approx(np.mean((targets - matrix @ targets) ** 2))
    assert fit.effective_parameters == pytest.approx(matrix.trace())


def test_bandwidth_of_long_series_is_tuned_on_all_examples():
    y = datasets.cosine_map(2100)
    fit = lt.fit_lags(y, [3, 7], model="kernel")
    bandwidth = fit.parameters.iloc[0]
    loo_error = compute_loo_error(y, [3, 7], bandwidth)
    assert fit.generalisation_error == pytest.approx(loo_error, rel=1e-9)
    for factor in 0.9, 1.1:
        perturbed_fit = lt.fit_lags(y, [3, 7], model=lt.Kernel(factor * bandwidth))
        assert perturbed_fit.generalisation_error > fit.generalisation_error


def test_loo_on_bootstrap_resample_excludes_duplicates():
    dataset = build_dataset(datasets.cosine_map(200), 7, horizon=3)
    resample = dataset.resample(np.r_[20:90, 50:120, 60:100, 150:200])
    rows = resample.find_rows((0, 4))
    assert len(set(rows.times)) < rows.count
    fit = lt.Kernel().fit(resample, (0, 4), rows)
    inputs = resample.build_lag_matrix((0, 4), rows.times)
    targets = resample.values[0, rows.times]
    matrix = build_smoother_matrix(inputs, rows.times, np.exp(fit.log_bandwidth), 3)
    assert fit.compute_loo_residuals() == pytest.approx(targets - matrix @ targets, abs=1e-7)


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("lags", [[1], [2, 6], [2, 5, 6, 8]])
def test_tuned_bandwidth_is_as_good_as_grid_search(name, lags):
    y = SERIES[name]
    bandwidths = y.std() * np.geomspace(1e-3, 30, 40)
    fits = (lt.fit_lags(y, lags, model=lt.Kernel(bandwidth)) for bandwidth in bandwidths)
    lowest_error = min(fit.generalisation_error for fit in fits)
    assert lt.fit_lags(y, lags, model="kernel").generalisation_error < 1.002 * lowest_error


@pytest.mark.parametrize("shape", SHAPES)
def test_gradient_matches_finite_differences(shape):
    dataset = build_dataset(datasets.cosine_map(150), 7, horizon=2)
    smoother = Smoother(dataset, (1, 2, 5), dataset.find_rows((1, 2, 5)), shape)
    log_bandwidths = np.log([0.5, 1.5, 0.7])
    expected = []
    for step in 1e-6 * np.eye(3):
        above = smoother.evaluate_bandwidth(log_bandwidths + step).log_error
        below = smoother.evaluate_bandwidth(log_bandwidths - step).log_error
        expected.append((above - below) / 2e-6)
    assert smoother.evaluate_bandwidth(log_bandwidths).gradient == pytest.approx(expected, rel=1e-4)


def test_per_input_gives_irrelevant_input_a_wide_bandwidth_in_its_own_units():
    y = datasets.cosine_map(400)
    exog = pd.DataFrame({"u": 1000 * NOISE[::-1]})
    per_input = lt.fit_lags(y, [3, 7], exog=exog, exog_lags=[1], model=lt.Kernel(per_input=True))
    common = lt.fit_lags(y, [3, 7], exog=exog, exog_lags=[1], model=lt.Kernel(per_input=False))
    assert per_input.generalisation_error < 0.8 * common.generalisation_error
    assert per_input.parameters["bandwidth u[t-1]"] > 1000
    ratio = common.parameters["bandwidth u[t-1]"] / common.parameters["bandwidth y[t-3]"]
    assert ratio == pytest.approx(exog["u"].std(ddof=0) / y.std(), rel=0.01)


def test_irrelevant_lags_do_not_lower_estimate_at_long_horizon():
    series = [datasets.autoregression({1: 0.95}, 600, random_state=seed) for seed in range(8)]

    def compute_mean_estimate(lags, horizon):
        fits = [lt.fit_lags(y, lags, model="kernel", horizon=horizon) for y in series]
        return np.mean([fit.generalisation_error for fit in fits])

    one_lag_estimate = compute_mean_estimate([12], horizon=12)
    assert compute_mean_estimate(range(12, 19), horizon=12) > one_lag_estimate
    # Leaving out only the example itself does leak the target.
    assert compute_mean_estimate(range(12, 19), horizon=1) < 0.9 * one_lag_estimate


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("magnitude", [1e3, 1e140])
def test_prediction_far_from_data_is_nearest_target(shape, magnitude):
    y = np.tile([1.0, 2.0, 5.0, 3.0], 10)
    fit = lt.fit_lags(y, [1], model=lt.Kernel(0.01, shape=shape))
    assert fit.predict([magnitude, -magnitude, 4.2, 0.0])[1:] == pytest.approx([3.0, 2.0, 3.0])


@pytest.mark.parametrize(
    "model", [lt.Kernel(per_input=True), *(lt.Kernel(shape=shape) for shape in SHAPES)]
)
def test_periodic_series_selects_only_lags_that_determine_it(model):
    y = np.tile([0.0, 1.0, 0.0, 2.0, 7.0], 40)
    selection = lt.select_lags(y, candidates=[1, 2, 3], model=model)
    assert selection.generalisation_error < 1e-10
    assert selection.forecast(5)["mean"].tolist() == pytest.approx(y[:5], abs=1e-4)
    assert len(selection.lags) <= 2


@pytest.mark.parametrize("bandwidth", [1e-300, 1e300])
def test_extreme_bandwidths_give_nearest_neighbour_or_mean(bandwidth):
    inputs, targets, _ = build_lagged_examples(NOISE, [1])
    fit = lt.fit_lags(NOISE, [1], model=lt.Kernel(bandwidth))
    expected = (0, len(inputs)) if bandwidth < 1 else (targets.var(), 1)
    assert (fit.training_error, fit.effective_parameters) == pytest.approx(expected)


@pytest.mark.parametrize(("noise", "max_lag"), [(0.1, 30), (0.3, 20), (0.5, 10)])
def test_stepwise_search_selects_non_linear_lags(noise, max_lag):
    series = (datasets.cosine_map(1000, noise=noise, random_state=seed) for seed in range(4))
    assert {lt.select_lags(y, max_lag, model="kernel").lags for y in series} == {(3, 7)}


def test_stepwise_search_rarely_selects_lags_of_white_noise():
    series = np.random.default_rng(1).standard_normal((20, 500))
    false_positives = [y for y in series if lt.select_lags(y, 20, model="kernel").lags]
    assert len(false_positives) <= 1


def test_selection_with_gaps_segments_and_exog():
    generator = np.random.default_rng(2)
    y_segments = []
    exog_segments = []
    for length in 400, 500:
        values = generator.standard_normal((length, 3))
        exog = pd.DataFrame(values, columns=["relevant", "irrelevant", "sparse"])
        exog["constant"] = 4.0
        y = 0.2 * generator.standard_normal(length)
        for t in range(3, length):
            y[t] += np.cos(2 * exog["relevant"][t - 2]) + np.sin(2 * y[t - 3])
        y[generator.random(length) < 0.05] = np.nan
        exog.loc[generator.random(length) < 0.2, "relevant"] = np.nan
        exog.loc[5:, "sparse"] = np.nan
        y_segments.append(y)
        exog_segments.append(exog)
    selection = lt.select_lags(y_segments, 6, exog=exog_segments, model="kernel")
    assert selection.lags == (3,)
    assert selection.exog_lags == {"relevant": (2,), "irrelevant": (), "sparse": (), "constant": ()}


def test_selection_is_invariant_to_units_and_equals_pickled_direct_fit():
    y = datasets.henon(600, noise=0.1)
    selection = lt.select_lags(y, 8, model="kernel")
    scaled = lt.select_lags(1e-6 * y + 1, 8, model="kernel")
    assert scaled.lags == selection.lags
    assert 1e12 * scaled.generalisation_error == pytest.approx(selection.generalisation_error)
    fit = lt.fit_lags(y, selection.lags, model="kernel")
    restored = pickle.loads(pickle.dumps(fit))
    assert restored.parameters.tolist() == pytest.approx(selection.parameters.tolist(), rel=1e-9)


def test_results_are_independent_of_thread_count(monkeypatch):
    y = datasets.cosine_map(500)
    monkeypatch.setattr(jit, "MIN_PAIRS_PER_THREAD", 1000)
    results = []
    for thread_count in 1, 3:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", thread_count)
        fit = lt.fit_lags(y, [3, 7], model=lt.Kernel(per_input=True))
        results.append((fit.generalisation_error, *fit.predict(y)[7:]))
    assert results[0] == results[1]


def test_too_many_values_raise_value_error():
    with pytest.raises(ValueError, match=r"100,001 values.*at most 100,000.*'mlp'"):
        lt.select_lags(np.resize(NOISE, 100_001), 5, model="kernel")


@pytest.mark.parametrize(
    "settings",
    [
        {"bandwidth": 0},
        {"bandwidth": np.nan},
        {"bandwidth": [1, 2]},
        {"bandwidth": 1, "per_input": True},
        {"per_input": "yes"},
        {"shape": "box"},
    ],
)
def test_invalid_settings_raise_value_error(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        lt.Kernel(**settings)
