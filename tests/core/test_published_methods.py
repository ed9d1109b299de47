"""NG, ERD, F-inclusion and backward elimination, against SciPy, statsmodels and plain loops."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import signal, stats

import lagtools as lt
from tests.oracles import (
    add_constant,
    build_lagged_examples,
    compute_fpe_losses,
    compute_least_squares_errors,
    insert_gaps,
)

TRUE_COEFFICIENTS = {1: 0.4, 2: -0.25, 12: 0.3, 24: 0.2}
Y = lt.datasets.autoregression(TRUE_COEFFICIENTS, 1500)
CANDIDATES = range(1, 31)


def iterate_decisions(selection):
    """Yield the lags that were selected before each row of `selection.path`, and that row."""
    selected_lags = []
    for decision in selection.path.itertuples():
        yield list(selected_lags), decision
        if decision.action == "add":
            selected_lags.append(decision.lag)
    assert tuple(selected_lags) == selection.lags


def test_ng_compares_each_estimate_with_the_stored_minimum():
    selection = lt.select_lags(Y, candidates=CANDIDATES, method="ng")
    min_error = Y.var()
    for selected_lags, decision in iterate_decisions(selection):
        estimate = compute_fpe_losses(Y, [*selected_lags, decision.lag]).mean()
        assert decision.error_before == pytest.approx(min_error)
        assert decision.error_after == pytest.approx(estimate)
        assert (decision.action == "add") == (estimate < 0.99 * min_error)
        if decision.action == "add":
            min_error = estimate


def test_erd_matches_the_paired_t_test_of_scipy():
    selection = lt.select_lags(Y, candidates=CANDIDATES, method="erd")
    for selected_lags, decision in iterate_decisions(selection):
        losses_before = compute_fpe_losses(Y, selected_lags, start=decision.lag)
        losses_after = compute_fpe_losses(Y, [*selected_lags, decision.lag], start=decision.lag)
        expected = stats.ttest_rel(losses_before, losses_after, alternative="greater")
        assert decision.rows == len(Y) - decision.lag
        assert decision.first_row == decision.lag
        assert (decision.action == "add") == (expected.pvalue < 0.025)
        if losses_after.mean() < losses_before.mean():
            assert decision.statistic == pytest.approx(expected.statistic)
            assert decision.p_value == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("model", ["linear", lt.Polynomial(degree=1)])
def test_erd_first_statistic_matches_scipy_on_a_long_series_with_gaps(model):
    y = insert_gaps(lt.datasets.autoregression({2: 0.03}, 100_000), 0.001)
    decision = lt.select_lags(y, candidates=[2], method="erd", model=model).path.iloc[0]
    _, targets, _ = build_lagged_examples(y, [2])
    row_count = len(targets)
    losses_before = (targets - targets.mean()) ** 2 * (row_count + 1) / (row_count - 1)
    expected = stats.ttest_rel(losses_before, compute_fpe_losses(y, [2]))
    assert decision.statistic == pytest.approx(expected.statistic)


def test_f_inclusion_matches_the_f_test_of_statsmodels():
    selection = lt.select_lags(Y, candidates=CANDIDATES, method="f-inclusion")
    for selected_lags, decision in iterate_decisions(selection):
        inputs, targets, _ = build_lagged_examples(Y, [*selected_lags, decision.lag])
        restricted = sm.OLS(targets, add_constant(inputs[:, :-1])).fit()
        unrestricted = sm.OLS(targets, add_constant(inputs)).fit()
        expected_statistic, expected_p_value, _ = unrestricted.compare_f_test(restricted)
        assert decision.statistic == pytest.approx(expected_statistic, abs=1e-7)
        assert decision.p_value == pytest.approx(expected_p_value, abs=1e-7)
        assert (decision.action == "add") == (decision.p_value < 0.01)


def test_f_inclusion_keeps_its_significance_level_with_overlapping_errors():
    false_positive_counts = []
    for seed in range(200):
        y = np.convolve(np.random.default_rng(seed).standard_normal(600), np.ones(12))
        selection = lt.select_lags(y, candidates=[12], horizon=12, method=lt.FInclusion(0.05))
        false_positive_counts.append(len(selection.lags))
    assert np.mean(false_positive_counts) < 0.12


@pytest.mark.parametrize("selector_class", [lt.NG, lt.ERD, lt.FInclusion])
def test_forward_selector_stops_at_max_count_patience_or_target_error(selector_class):
    def run_selector(**stop_conditions):
        return lt.select_lags(Y, candidates=CANDIDATES, method=selector_class(**stop_conditions))

    unlimited = run_selector()
    assert run_selector(max_count=2).lags == unlimited.lags[:2]

    action_initials = "".join(unlimited.path.action.str[0])
    expected_decision_count = action_initials.index("rrrr") + 4
    assert len(run_selector(patience=4).path) == expected_decision_count < len(action_initials)

    third_error = unlimited.path.query("action == 'add'").error_after.iloc[2]
    assert run_selector(target_error=1.0001 * third_error).lags == unlimited.lags[:3]


@pytest.mark.parametrize("method", ["ng", "erd"])
def test_eliminate_matches_a_plain_loop(method):
    lags = [1, 2, 3, 7, 11, 12, 13, 24, 27, 30]
    selection = lt.eliminate(lt.fit_lags(Y, lags), method=method)
    while True:
        full_losses = compute_fpe_losses(Y, lags)
        losses_without = {
            lag: compute_fpe_losses(Y, sorted(set(lags) - {lag}), max(lags)) for lag in lags
        }
        weakest_lag = min(losses_without, key=lambda lag: losses_without[lag].mean())
        reduced_losses = losses_without[weakest_lag]
        if method == "ng":
            is_needed = reduced_losses.mean() > full_losses.mean()
        else:
            p_value = stats.ttest_rel(reduced_losses, full_losses, alternative="greater").pvalue
            is_needed = p_value < 0.025
        if is_needed:
            break
        lags.remove(weakest_lag)
    assert selection.lags == tuple(lags)
    assert len(lags) < 10


@pytest.mark.parametrize("seed", range(5))
def test_eliminate_after_erd_recovers_a_sparse_fir_filter(seed):
    rng = np.random.default_rng(seed)
    coefficients = np.zeros(20)
    coefficients[[2, 7, 15]] = [1, -0.7, 0.5]
    exog = [
        lt.datasets.autoregression({1: 0.7}, 500, random_state=10 * seed + index)
        for index in range(4)
    ]
    y = [signal.lfilter(coefficients, 1, segment) + rng.standard_normal(500) for segment in exog]
    forward = lt.select_lags(y, candidates=[], exog=exog, exog_candidates=range(20), method="erd")
    assert len(forward.exog_lags[0]) > 3
    assert lt.eliminate(forward).exog_lags == {0: (2, 7, 15)}


def test_erd_tests_candidates_by_lag_and_then_by_variable():
    exog = np.random.default_rng(0).standard_normal((len(Y), 2))
    selection = lt.select_lags(
        Y, candidates=[1, 2], exog=exog, exog_candidates=[0, 1], method="erd"
    )
    tested_terms = list(zip(selection.path.lag, selection.path.input, strict=True))
    assert tested_terms == [(0, 0), (0, 1), (1, "y"), (1, 0), (1, 1), (2, "y")]


def test_ng_excludes_rows_with_a_missing_candidate_from_both_estimates():
    y = insert_gaps(Y, 0.05)
    selection = lt.select_lags(y, candidates=CANDIDATES, method="ng")
    for selected_lags, decision in iterate_decisions(selection):
        inputs, targets, times = build_lagged_examples(y, selected_lags)
        is_included = (times < decision.lag) | ~np.isnan(y[times - decision.lag])
        row_count = is_included.sum()
        parameter_count = len(selected_lags) + 1
        ols = sm.OLS(targets[is_included], add_constant(inputs[is_included])).fit()
        correction_factor = (row_count + parameter_count) / (row_count - parameter_count)
        expected = correction_factor * ols.ssr / row_count
        if not selected_lags:
            expected = min(expected, np.nanvar(y))
        assert decision.error_before == pytest.approx(expected)


@pytest.mark.parametrize("padding", [(0, 1), (3, 0)])
def test_ng_ignores_leading_and_trailing_missing_values(fraser, padding):
    y = np.log(fraser.to_numpy()[:315])
    padded_y = np.pad(y, padding, constant_values=np.nan)
    expected = lt.select_lags(y, 50, method="ng")
    selection = lt.select_lags(padded_y, 50, method="ng")
    assert selection.lags == expected.lags
    assert len(selection.lags) == 19


def test_eliminate_applies_alpha_and_raises_on_max_count():
    fit = lt.fit_lags(lt.datasets.autoregression({1: 0.8, 4: -0.2}, 2000), [1, 4])
    assert lt.eliminate(fit, method="ng").lags == (1, 4)
    assert lt.eliminate(fit, method=lt.NG(alpha=0.5)).lags == (1,)
    with pytest.raises(ValueError, match="no use for max_count"):
        lt.eliminate(fit, method=lt.ERD(max_count=1))


class LocalMinimumModel(lt.Linear):
    """A model that underfits lag 1 alone, unless `warm_start` has more columns."""

    def fit(self, dataset, columns, rows, warm_start=None, random_state=0):
        starts_from_larger_set = warm_start is not None and len(warm_start.columns) > 1
        decay = 2000 if columns == (0,) and not starts_from_larger_set else 0
        return lt.Linear(decay=decay).fit(dataset, columns, rows, warm_start, random_state)


@pytest.mark.parametrize("method", ["ng", "erd", "f-inclusion"])
def test_forward_selector_rejects_a_lag_that_only_improves_convergence(method):
    y = lt.datasets.autoregression({1: 0.8}, 2000)
    assert lt.select_lags(y, 4, method=method, model=LocalMinimumModel()).lags == (1,)


@pytest.mark.parametrize("gap_fraction", [0, 0.01])
def test_erd_second_statistic_matches_scipy_on_a_long_series(gap_fraction):
    y = insert_gaps(lt.datasets.autoregression({1: 0.5, 9: 0.1}, 30_000), gap_fraction)
    path = lt.select_lags(y, candidates=[1, 9], method="erd").path
    inputs, targets, _ = build_lagged_examples(y, [1, 9])
    row_count = len(targets)
    losses = []
    for lag_count in (1, 2):
        errors = compute_least_squares_errors(inputs[:, :lag_count], targets)
        losses.append(errors**2 * (row_count + lag_count + 1) / (row_count - lag_count - 1))
    assert path.statistic[1] == pytest.approx(stats.ttest_rel(*losses).statistic)
