"""What the library imports and prints."""

import subprocess
import sys

import pandas as pd

import lagtools as lt
from lagtools.selection import progress


def test_progress_bar_appears_only_after_the_delay_and_if_enabled(monkeypatch, capsys):
    months = pd.date_range("1950-01-01", periods=600, freq="MS")
    y = pd.Series(lt.datasets.autoregression({1: 0.5, 4: -0.3}, 600), months, name="flow")
    monkeypatch.delenv("LAGTOOLS_PROGRESS", raising=False)
    for delay, setting, expects_bar in [(1e6, "1", False), (-1, "1", True), (-1, "0", False)]:
        monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
        monkeypatch.setenv("LAGTOOLS_PROGRESS", setting)
        assert len(lt.select_lags(y, 9, method="erd").path) == 9
        assert ("Trying lags" in capsys.readouterr().err) == expects_bar


def test_importing_lagtools_loads_no_slow_dependency():
    slow_modules = "{'matplotlib', 'statsmodels', 'sklearn', 'numba', 'joblib', 'scipy.stats'}"
    program = f"import sys, lagtools; print({slow_modules} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
