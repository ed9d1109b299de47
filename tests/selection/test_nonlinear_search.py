"""The stepwise search with non-linear models: its test, its pairs, and the plot of effects."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import chi2
from sklearn.linear_model import PoissonRegressor

import lagtools as lt
from lagtools.selection.lagrange_multiplier import LagrangeMultiplierTest
from tests.oracles import build_dataset, insert_gaps

pytestmark = pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")


def simulate_series(compute_mean, seed, length=250, noise=1.0):
    """Return a series whose mean is a function of `past`, where ``past[d]`` is its lag d."""
    y = noise * np.random.default_rng(seed).standard_normal(length + 100)
    for t in range(10, len(y)):
        y[t] += compute_mean(y[t::-1])
    return y[100:]


def compute_threshold_mean(past):
    return 0.7 * past[1] if past[3] < 0 else -0.6 * past[1]


def build_lagrange_multiplier_test(y, exog, columns):
    dataset = build_dataset(y, candidates=[], exog=exog, exog_candidates=[0])
    fit = lt.Linear().fit(dataset, columns, dataset.find_rows(columns))
    return LagrangeMultiplierTest(fit, fit.residuals)


def test_pair_statistic_matches_statsmodels_on_observed_rows():
    generator = np.random.default_rng(0)
    exog = generator.normal(size=(500, 3))
    y = 0.3 * exog[:, 1] * exog[:, 2] + (1 + abs(exog[:, 1])) * generator.normal(size=500)
    exog[generator.random(500) < 0.1, 2] = np.nan
    test = build_lagrange_multiplier_test(y, exog, (0,))

    is_observed = ~np.isnan(exog[:, 2])
    row_count = is_observed.sum()
    standardised = (exog - np.nanmean(exog, axis=0)) / np.nanstd(exog, axis=0)
    bounded = standardised / np.sqrt(2 + standardised**2)
    current, first, second = (bounded - np.nanmean(bounded, axis=0))[is_observed].T
    null_terms = np.vander(current, 4)
    residuals = sm.OLS(test.residuals[is_observed], null_terms).fit().resid
    product = sm.OLS(first * second, null_terms).fit().resid
    # Wooldridge's form of the robust statistic.
    statistic = row_count - sm.OLS(np.ones(row_count), residuals * product).fit().ssr
    expected = (statistic, 2 * chi2.sf(statistic, 1))
    assert test.test_columns((1, 2), 1) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("noise", ["homoscedastic", "heteroscedastic", "rare", "autocorrelated"])
def test_lagrange_multiplier_test_keeps_its_significance_level(noise):
    generator = np.random.default_rng(1)
    bandwidth = 5 if noise == "autocorrelated" else 1
    p_values = []
    for _ in range(150):
        innovations = pd.DataFrame(generator.normal(size=(304, 3)))
        values = innovations.rolling(bandwidth).sum().to_numpy()[4:]
        if noise == "rare":
            values = (values > 1.7).astype(float)
        y = values[:, 2]
        if noise == "heteroscedastic":
            y = y * values[:, 1] ** 2
        test = build_lagrange_multiplier_test(y, values[:, :2], (0,))
        _, p_value = test.test_columns((1,), bandwidth)
        p_values.append(p_value)
    assert np.mean(np.array(p_values) < 0.05) < 0.075


@pytest.mark.parametrize("model", ["kernel", "mlp", "polynomial"])
@pytest.mark.parametrize(
    ("compute_mean", "noise", "expected_lags"),
    [
        (compute_threshold_mean, 1, (1, 3)),
        (lambda past: np.tanh(2 * past[2] * past[5]), 0.5, (2, 5)),
        (lambda past: 0.5 * past[1] + 0.4 * past[2], 1, (1, 2)),
    ],
)
def test_search_selects_true_lags_of_short_series(model, compute_mean, noise, expected_lags):
    series = [simulate_series(compute_mean, seed, noise=noise) for seed in range(5)]
    selections = [lt.select_lags(y, 10, model=model).lags for y in series]
    assert selections.count(expected_lags) >= 4


def test_search_selects_band_whose_lag_product_is_uncorrelated_with_y():
    def compute_band_mean(past):
        return 0.7 * past[1] if abs(past[3]) < 0.9 else -0.7 * past[1]

    y = simulate_series(compute_band_mean, seed=0, length=500)
    assert lt.select_lags(y, 10, model="kernel").lags == (1, 3)


def test_search_selects_pair_among_hundreds_of_exog_lags():
    generator = np.random.default_rng(0)
    exog = pd.DataFrame(generator.normal(size=(600, 6)), columns=list("abcdef"))
    y = exog.b.shift(40) * exog.e.shift(7) + generator.normal(size=600)
    selection = lt.select_lags(y, 60, exog=exog, model="kernel")
    assert selection.lags == ()
    selected_exog_lags = {name: lags for name, lags in selection.exog_lags.items() if lags}
    assert selected_exog_lags == {"b": (40,), "e": (7,)}


def test_many_pairs_give_few_false_positives_on_white_noise():
    series = np.random.default_rng(0).standard_t(5, (30, 500))
    false_positives = [y for y in series if lt.select_lags(y, 100, model="kernel").lags]
    assert len(false_positives) <= 1


@pytest.mark.parametrize("model", ["kernel", "mlp"])
def test_search_selects_threshold_lags_despite_trend_and_outlier(model):
    y = simulate_series(compute_threshold_mean, seed=0, length=400) + np.linspace(0, 10, 400)
    y[200] = 500
    assert lt.select_lags(y, 10, model=model).lags == (1, 3)


def test_search_selects_only_lag_1_of_noise_free_logistic_map():
    series = (lt.datasets.logistic(500, random_state=seed) for seed in range(6))
    assert {lt.select_lags(y, 10, model="kernel").lags for y in series} == {(1,)}


@pytest.mark.parametrize(("length", "method"), [(315, "ng"), (473, "erd")])
def test_stepwise_kernel_has_lower_fraser_error_than_published_method(fraser, length, method):
    y = np.log(fraser)
    stepwise = lt.select_lags(y[:length], 48, model="kernel", method="stepwise")
    published = lt.select_lags(y[:length], 48, model="kernel", method=method)
    assert stepwise.validation_error(y, start=length) < published.validation_error(y, start=length)


def test_regressor_receives_counts_that_have_a_trend():
    y = np.random.default_rng(0).poisson(np.linspace(1, 9, 200))
    assert lt.select_lags(y, 2, model=PoissonRegressor()).lags


def test_plot_effects_draws_parabola_and_line_of_henon_map():
    figure = lt.fit_lags(lt.datasets.henon(300), [1, 2], model="polynomial").plot_effects()
    curves = [axes.lines[-1].get_data() for axes in figure.axes]
    plt.close(figure)
    lag_1, lag_2 = (np.polyfit(inputs, effects, 2)[:2] for inputs, effects in curves)
    assert lag_1 == pytest.approx([-1.4, 0], abs=1e-6)
    assert lag_2 == pytest.approx([0, 0.3], abs=1e-6)
    with pytest.raises(ValueError, match="No lags"):
        lt.fit_lags(lt.datasets.henon(300), []).plot_effects()


def test_pair_search_selects_band_in_short_series():
    def compute_band_mean(past):
        return (0.7 if abs(past[2]) < 0.8 else -0.6) * past[1]

    series = [simulate_series(compute_band_mean, seed) for seed in range(10)]
    selections = [lt.select_lags(y, 10, model="kernel").lags for y in series]
    assert selections.count((1, 2)) >= 6


@pytest.mark.parametrize("model", ["kernel", "polynomial"])
def test_search_selects_threshold_lags_despite_gaps(model):
    y = insert_gaps(simulate_series(compute_threshold_mean, seed=0, length=600), 0.1)
    assert lt.select_lags(y, 10, model=model).lags == (1, 3)
