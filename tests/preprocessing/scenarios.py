"""Simulated monthly series whose lags, deterministic terms and outliers are known."""

import numpy as np
import pandas as pd

from lagtools.datasets import autoregression

TRUE_COEFFICIENTS = {1: 0.5, 5: -0.3}
LENGTH = 600
TIMES = np.arange(LENGTH)
MONTHS = pd.date_range("1960-01", periods=LENGTH, freq="MS")
MONTHLY_PATTERN = 2 * np.random.default_rng(0).standard_normal(12)[TIMES % 12]

#: Each function adds terms or outliers to a stationary series. Its key is the expected
#: `str(selection.background)`.
SCENARIOS = {
    "the mean": lambda y: y,
    "trend": lambda y: y + TIMES / 50,
    "monthly pattern": lambda y: y + MONTHLY_PATTERN,
    "shift at 1985-01-01": lambda y: y + 8 * (TIMES >= 300),
    "shift at 1970-01-01, shift at 1995-01-01": lambda y: y + 8 * ((TIMES >= 120) & (TIMES < 420)),
    "log scale, trend, monthly pattern": lambda y: np.exp((y + MONTHLY_PATTERN) / 10 + TIMES / 200),
    "the mean; 1 value set aside": lambda y: y + 100 * (TIMES == 77),
    "the mean; 8 values set aside": lambda y: y - 15 * (TIMES % 83 == 3 + TIMES // 83 % 3),
    "the mean; 60 values set aside": lambda y: np.where((TIMES >= 200) & (TIMES < 260), -999, y),
    "trend, monthly pattern; 1 value set aside": (
        lambda y: y + TIMES / 50 + MONTHLY_PATTERN + 1e30 * (TIMES == 9)
    ),
    "log scale, trend; 1 value set aside": lambda y: np.exp(y / 5 + TIMES / 100) * (TIMES != 500),
}


def generate_noise(seed, length=LENGTH):
    return np.random.default_rng(seed).standard_normal(length)


def generate_series(scenario, seed=0):
    """Return an autoregression with the terms and outliers of `scenario`."""
    stationary_y = autoregression(TRUE_COEFFICIENTS, LENGTH, random_state=seed)
    return pd.Series(SCENARIOS[scenario](stationary_y), MONTHS)


def generate_noise_series(scenario, seed):
    """Return white noise with the terms and outliers of `scenario`."""
    return pd.Series(SCENARIOS[scenario](generate_noise(seed)), MONTHS)
