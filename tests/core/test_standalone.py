"""The core runs on plain arrays, with nothing else of the library."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lagtools as lt
from lagtools import core
from tests.oracles import insert_gaps

PROGRAM = """
import sys
import numpy as np
from lagtools.core import ERD, FPE, LaggedDataset, Linear, SearchContext

y = np.log(np.loadtxt("flow.txt"))
dataset = LaggedDataset.from_series(y[:473], max_lag=48)
result = ERD().select(SearchContext(dataset, Linear(intercept="mean"), FPE()))
print(dataset.get_lags(result.columns))
assert not {"pandas", "numba", "statsmodels", "matplotlib"} & set(sys.modules)
"""
Y = 3 + 2 * lt.datasets.autoregression({1: 0.5, 4: -0.3, 9: 0.15}, 700)


def test_core_alone_reproduces_the_linear_fraser_lags_of_paper_b(fraser, tmp_path):
    # A package that holds only the core hides the installed library.
    shutil.copytree(Path(core.__file__).parent, tmp_path / "lagtools" / "core")
    (tmp_path / "lagtools" / "__init__.py").touch()
    np.savetxt(tmp_path / "flow.txt", fraser)
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True)
    assert output.strip() == str(lt.published.result("B", "fraser", "linear", "erd").lags)


@pytest.mark.parametrize("y", [Y, insert_gaps(Y, 0.03)], ids=["complete", "gaps"])
@pytest.mark.parametrize("selector", [core.ERD(), core.NG(), core.FInclusion()], ids=repr)
@pytest.mark.parametrize(
    "estimator", [core.FPE(), core.FPER(), core.NIC(), core.LeaveOneOut(), core.MFold(3)], ids=str
)
def test_select_lags_makes_the_decisions_of_the_plain_core(y, selector, estimator):
    dataset = core.LaggedDataset.from_series(y, max_lag=12)
    expected = selector.select(core.SearchContext(dataset, core.Linear(), estimator))
    selection = lt.select_lags(y, 12, method=selector, estimator=estimator)

    assert selection.lags == dataset.get_lags(expected.columns)
    assert selection.path.rows.tolist() == [decision.row_count for decision in expected.path]
    expected_errors = [np.nanvar(y) * decision.error_after for decision in expected.path]
    np.testing.assert_allclose(selection.path.error_after, expected_errors)
    expected_statistics = [decision.test_result.statistic for decision in expected.path]
    np.testing.assert_allclose(selection.path.statistic, expected_statistics, atol=1e-7)


def test_backward_elimination_runs_on_the_plain_dataset():
    dataset = core.LaggedDataset.from_series(Y, max_lag=6)
    context = core.SearchContext(dataset, core.Linear(), core.FPE())
    result = core.BackwardElimination(core.ERD().criterion).select(context)
    assert dataset.get_lags(result.columns) == (1, 4)
