"""The alternative to a trend or a level shift: a persistent series, with no deterministic drift.

It is the local level model, a random walk observed with noise, whose prediction is an exponentially
weighted mean of the past. A few lags cannot represent that, so a trend would otherwise win.
"""

import numpy as np
import pandas as pd

from ..core.dataset import Array
from .auxiliary import AuxiliaryAutoregression
from .deterministic import TermSubset

#: The weights of the latest value that are tried. 1 is a random walk with no noise.
SMOOTHING_WEIGHTS = (1.0, 0.6, 0.35, 0.2, 0.1)
#: A jump with fewer values after it has had no time to decay, and so is the current level.
MIN_SHOCK_AGE = 30


def beats_cost_as_persistent(
    auxiliary: AuxiliaryAutoregression,
    subset: TermSubset,
    max_cost: float,
    penalty: float,
    shock_times: list[int],
    shock_penalty: float,
) -> bool:
    """Return whether a local level model of what `subset` leaves costs less than `max_cost`.

    Its errors may be autocorrelated, or depend on inputs, at the screened lags. At the
    `shock_times` it may have innovational outliers, or large shocks, at `shock_penalty` each.
    """
    lags = auxiliary.screened_lags
    times = auxiliary.find_times(lags)
    is_endog = lags[:, 0] == 0
    regressors = auxiliary.build_remainders(lags, times, subset)
    is_shock = np.isin(times, shock_times) & (times <= times[-1] - MIN_SHOCK_AGE)
    no_constant = np.zeros((1, len(times)))

    remainder = auxiliary.compute_remainder(0, subset, auxiliary.missing[0])
    observed = pd.Series(np.where(auxiliary.missing[0], np.nan, remainder))
    lagged_times = times - lags[is_endog, 1:]
    lagged_values = observed.to_numpy().take(lagged_times)
    for weight in SMOOTHING_WEIGHTS:
        levels = observed.ewm(alpha=weight).mean().to_numpy()
        errors = lagged_values - levels.take(lagged_times - 1)
        regressors[is_endog] = np.where(np.isnan(errors), 0.0, errors)
        data = np.concatenate([no_constant, regressors[1:], regressors[:1]])
        if has_lower_cost(auxiliary, data, penalty, max_cost):
            return True
        if is_shock.any():
            data[:, is_shock] = 0  # A shock's own parameter fits its row exactly.
            if has_lower_cost(auxiliary, data, penalty, max_cost - shock_penalty * is_shock.sum()):
                return True
    return False


def has_lower_cost(
    auxiliary: AuxiliaryAutoregression, data: Array, penalty: float, max_cost: float
) -> bool:
    """Return whether a regression costs less than `max_cost`."""
    if auxiliary.compute_regression_cost(data, penalty=0) >= max_cost:  # A quick lower bound.
        return False
    return auxiliary.compute_regression_cost(data, penalty) < max_cost
