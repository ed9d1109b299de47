"""`FraserExperiment` reproduces the papers' linear results, and validates its arguments."""

import numpy as np
import pytest

import lagtools as lt
from lagtools.experiments import FraserExperiment


@pytest.mark.parametrize("paper", ["A", "B"])
def test_linear_search_reproduces_the_published_lags_and_errors(paper, fraser):
    experiment = FraserExperiment(paper, fraser)
    expected = lt.published.result(paper, "fraser", "linear", experiment.method)
    candidates = experiment.get_candidates("linear")
    [fit] = experiment.run(
        lt.select_lags, "linear", method=experiment.method, candidates=candidates
    )
    training_error, _, validation_error = experiment.compute_errors(fit)

    assert fit.lags == expected.lags
    assert training_error == pytest.approx(expected.training, abs=1.5e-4)
    assert validation_error == pytest.approx(expected.validation, abs=1.5e-4)


def test_unknown_paper_or_model_name_raises_value_error():
    flow = np.ones(946)
    with pytest.raises(ValueError, match="paper is 'C'"):
        FraserExperiment("C", flow)
    with pytest.raises(ValueError, match=r"model_name is 'network'.*'mlp'"):
        FraserExperiment("A", flow).run(lt.fit_lags, "network", lags=[1])
