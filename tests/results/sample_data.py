"""Simulated monthly series that the tests of the results share."""

import numpy as np
import pandas as pd

from lagtools.datasets import autoregression

TIMES = np.arange(600)
MONTHS = pd.date_range("1950-01-01", periods=600, freq="MS")
EXOG = pd.DataFrame(np.random.default_rng(1).standard_normal((600, 2)), MONTHS, ["rain", "sun"])
Y = pd.Series(autoregression({1: 0.5, 4: -0.3}, 600), MONTHS, name="flow")
RESPONSE = Y + EXOG.rain.shift(2).fillna(0)
SEASONAL_Y = np.exp(0.1 * Y + np.sin(2 * np.pi * TIMES / 12) + TIMES / 200)
SEASONAL_Y_WITH_OUTLIERS = SEASONAL_Y.mask(np.isin(TIMES, [100, 300]), -999)
