"""Settings shared by the tests, the doctests and the notebooks that nbval runs."""

import os
import tempfile

import pytest
from hypothesis import settings

from lagtools import datasets

settings.register_profile("lagtools", derandomize=True, deadline=None)
settings.load_profile("lagtools")

os.environ["LAGTOOLS_PROGRESS"] = "0"  # a slow machine must not change a notebook's output

NOTEBOOKS_NEEDING_FRASER = {"background.ipynb", "fraser.ipynb", "scorecard.ipynb"}


def pytest_configure(config):
    if not config.getoption("nbval", default=False):
        return
    from nbval.kernel import RunningKernel

    # nbval keeps cells out of IPython's history, which is where IPython looks for the final
    # semicolon that silences a cell. Run them as Jupyter does, each worker with its own history.
    def execute_cell_input(kernel, source, allow_stdin=None):
        return kernel.kc.execute(source, allow_stdin=allow_stdin, stop_on_error=False)

    RunningKernel.execute_cell_input = execute_cell_input
    ipython_directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(ipython_directory.cleanup)
    os.environ["IPYTHONDIR"] = ipython_directory.name


def load_fraser_or_skip():
    try:
        return datasets.fraser()
    except datasets.DataUnavailableError as error:
        reason = str(error)
    if os.environ.get("CI"):
        pytest.fail(f"CI may not skip this. {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture
def fraser():
    """The Fraser River's flows in m³/s, not logged."""
    return load_fraser_or_skip()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    # Notebook cells and doctests cannot ask for a fixture.
    if item.path.name in NOTEBOOKS_NEEDING_FRASER or item.name.endswith(".loaders.fraser"):
        load_fraser_or_skip()
