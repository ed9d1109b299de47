"""Plain versions of what the library computes, for tests to compare against."""

import numpy as np
import pandas as pd

from lagtools.api.assembly import preprocess
from lagtools.api.candidates import choose_max_lag, list_candidates
from lagtools.datasets import autoregression
from lagtools.preprocessing.background import MEAN_ONLY
from lagtools.timeseries import build_segments


def build_dataset(y, max_lag=None, *, candidates=None, exog=None, exog_candidates=None, horizon=1):
    """Return the library's own dataset, for tests of its inner parts."""
    segments = build_segments(y, exog)
    max_lag = max_lag or choose_max_lag(segments, horizon, ())
    terms = list_candidates(segments, candidates, exog_candidates, horizon, max_lag)
    return preprocess(segments, terms, horizon, MEAN_ONLY, {}).dataset


def build_lagged_examples(y, lags, start=0):
    """Return the complete rows of the lag matrix from `start` on, their targets and their times."""
    y = np.asarray(y, float)
    times = np.arange(max(start, max(lags, default=0)), len(y))
    inputs = np.array([y[times - lag] for lag in lags]).reshape(len(lags), len(times)).T
    is_complete = ~np.isnan(inputs).any(axis=1) & ~np.isnan(y[times])
    return inputs[is_complete], y[times][is_complete], times[is_complete]


def add_constant(inputs):
    return np.column_stack([np.ones(len(inputs)), inputs])


def compute_least_squares_errors(inputs, targets, train=slice(None), test=slice(None)):
    """Return the errors on the `test` rows of least squares, with an intercept, on `train`."""
    features = add_constant(inputs - inputs.mean(axis=0))
    weights = np.linalg.lstsq(features[train], targets[train], rcond=1e-11)[0]
    return targets[test] - features[test] @ weights


def compute_fpe_losses(y, lags, start=0):
    inputs, targets, _ = build_lagged_examples(y, lags, start)
    row_count = len(targets)
    parameter_count = len(lags) + 1
    factor = (row_count + parameter_count) / (row_count - parameter_count)
    return factor * compute_least_squares_errors(inputs, targets) ** 2


def insert_gaps(y, fraction, seed=0):
    return np.where(np.random.default_rng(seed).random(len(y)) < fraction, np.nan, y)


def simulate_dated_series(length, start="2020-01-01", freq="D", *, weight=0.0, seed=0):
    """Return a first-order autoregression with the mean 100 and the standard deviation 5."""
    values = autoregression({1: weight}, length, random_state=seed) * np.sqrt(1 - weight**2)
    return pd.Series(100 + 5 * values, pd.date_range(start, periods=length, freq=freq))
