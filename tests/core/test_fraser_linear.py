"""The papers' linear results on the Fraser River."""

import numpy as np
import pytest

import lagtools as lt

PUBLISHED_MODEL = lt.Linear(intercept="mean")
TRAINING_LENGTHS = {"A": 315, "B": 473}
pytestmark = pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")


def assert_matches_published_result(fit, y, paper, method):
    expected = lt.published.result(paper, "fraser", "linear", method)
    validation_error = fit.validation_error(y, start=TRAINING_LENGTHS[paper] + max(fit.lags))
    assert fit.lags == expected.lags
    assert fit.training_error == pytest.approx(expected.training, abs=1e-4)
    assert validation_error == pytest.approx(expected.validation, abs=1e-4)
    if paper == "A":
        assert fit.generalisation_error == pytest.approx(expected.estimate, abs=1e-4)


@pytest.mark.parametrize("max_lag", [49, 50, 60])
@pytest.mark.parametrize(("paper", "method"), [("A", "ng"), ("B", "erd")])
def test_select_lags_reproduces_the_published_lags_and_errors(fraser, paper, method, max_lag):
    y = np.log(fraser)
    training_y = y[: TRAINING_LENGTHS[paper]]
    selection = lt.select_lags(training_y, max_lag, method=method, model=PUBLISHED_MODEL)
    assert_matches_published_result(selection, y, paper, method)


@pytest.mark.parametrize("paper", ["A", "B"])
def test_fit_lags_reproduces_the_published_errors_of_the_delta_test_lags(fraser, paper):
    y = np.log(fraser)
    training_y = y[: TRAINING_LENGTHS[paper]]
    fit = lt.fit_lags(training_y, lt.published.FRASER_DELTA_LAGS, model=PUBLISHED_MODEL)
    assert_matches_published_result(fit, y, paper, "delta")


@pytest.mark.parametrize(("paper", "method"), [("A", "ng"), ("B", "erd")])
def test_select_lags_with_a_fitted_intercept_returns_the_published_lags(fraser, paper, method):
    training_y = np.log(fraser)[: TRAINING_LENGTHS[paper]]
    selection = lt.select_lags(training_y, 50, method=method)
    assert selection.lags == lt.published.result(paper, "fraser", "linear", method).lags
