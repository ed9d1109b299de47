"""The exact test for rare events, against SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lagtools.selection.likelihood_ratio import compute_fisher_statistic


def test_compute_fisher_statistic_gives_the_p_value_of_fisher_exact():
    y = np.zeros(500)
    y[[3, 4, 5, 90, 91, 200, 333, 334, 400]] = 1
    expected = stats.fisher_exact(pd.crosstab(y[1:], y[:-1]), alternative="greater").pvalue
    statistic = compute_fisher_statistic(y[1:], y[:-1])
    assert stats.chi2.sf(statistic, 1) == pytest.approx(expected)
