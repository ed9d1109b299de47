"""Linear peers, each a function from a series and `max_lag` to the selected lags."""

from collections.abc import Callable

import numpy as np
from abess.linear import LinearRegression as Abess
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LassoLarsIC, LinearRegression
from statsmodels.tsa.ar_model import ar_select_order
from statsmodels.tsa.stattools import pacf

from benchmarks import speed_peers
from benchmarks.cache import open_cache
from benchmarks.recovery import Lags

# Of 1, 1.5, 1.75 and 2, this factor had the highest exact recovery on the sparse autoregressions
# of `accuracy` with 200 and 500 values and seeds 0 to 249, which no benchmark scores.
TUNED_BIC_FACTOR = 1.5
TUNED_MAX_LAG_COUNT = 10


def build_standardised_lag_matrix(y: np.ndarray, max_lag: int) -> tuple[np.ndarray, np.ndarray]:
    """Return standardised inputs (column ``d - 1`` holds lag ``d``) and targets."""
    return speed_peers.build_lag_matrix(y / y.std(), max_lag)


def _get_lags(coefficients: np.ndarray) -> Lags:
    return tuple(speed_peers.get_nonzero_lags(coefficients))


def run_abess(segments: list[np.ndarray], max_lag: int, is_tuned: bool) -> Lags:
    """Run best-subset selection on the pooled rows of `segments`, with one mean and one scale.

    By default abess uses the extended BIC. If `is_tuned`, the penalty is `TUNED_BIC_FACTOR` times
    the BIC's, and values before a segment's start are imputed by the mean, so that the first
    `max_lag` values are targets too.
    """
    pooled = np.concatenate(segments)
    segments = [(segment - pooled.mean()) / pooled.std() for segment in segments]
    model = Abess()
    if is_tuned:
        segments = [np.pad(segment, (max_lag - 1, 0)) for segment in segments]
        sizes = range(TUNED_MAX_LAG_COUNT + 1)
        model = Abess(ic_type="bic", ic_coef=TUNED_BIC_FACTOR, support_size=sizes)
    windows = np.vstack([sliding_window_view(segment, max_lag + 1) for segment in segments])
    model.fit(windows[:, -2::-1], windows[:, -1])
    return _get_lags(model.coef_)


@open_cache("abess").cache
def select_by_abess(y: np.ndarray, max_lag: int) -> Lags:
    """Best-subset selection by abess, with its default criterion and range of sizes."""
    return run_abess([y], max_lag, is_tuned=False)


@open_cache("abess").cache
def select_by_tuned_abess(y: np.ndarray, max_lag: int) -> Lags:
    """Best-subset selection by abess, with its penalty tuned on the simulated family."""
    return run_abess([y], max_lag, is_tuned=True)


@open_cache("sysidentpy").cache
def select_by_frols(y: np.ndarray, max_lag: int) -> Lags:
    """Forward orthogonal least squares by sysidentpy, with up to 15 terms chosen by BIC."""
    return tuple(speed_peers.select_by_frols(y, max_lag, degree=1))


@open_cache("scikit-learn").cache
def select_sequentially(y: np.ndarray, max_lag: int) -> Lags:
    """Forward selection by scikit-learn, while the five-fold R² gains at least 0.005."""
    selector = SequentialFeatureSelector(LinearRegression(), tol=0.005, cv=5)
    selector.fit(*build_standardised_lag_matrix(y, max_lag))
    return _get_lags(selector.get_support())


@open_cache("scikit-learn").cache
def select_by_lasso(y: np.ndarray, max_lag: int) -> Lags:
    """The lasso by scikit-learn, with its penalty chosen by BIC."""
    model = LassoLarsIC(criterion="bic").fit(*build_standardised_lag_matrix(y, max_lag))
    return _get_lags(model.coef_)


@open_cache("scikit-learn").cache
def select_by_adaptive_lasso(y: np.ndarray, max_lag: int) -> Lags:
    """The same, with each lag's penalty divided by the size of its least-squares coefficient."""
    inputs, targets = build_standardised_lag_matrix(y, max_lag)
    weights = abs(np.linalg.lstsq(inputs, targets)[0])
    model = LassoLarsIC(criterion="bic").fit(inputs * weights, targets)
    return _get_lags(model.coef_)


def select_by_pacf(y: np.ndarray, max_lag: int) -> Lags:
    """The lags whose partial autocorrelation is outside the 95% band."""
    correlations = pacf(y, max_lag, method="ldb")[1:]
    return _get_lags(abs(correlations) > 1.96 / np.sqrt(len(y)))


@open_cache("statsmodels").cache
def select_order(y: np.ndarray, max_lag: int) -> Lags:
    """Lags 1 to p, with p chosen by statsmodels with BIC."""
    lags = ar_select_order(y, max_lag).ar_lags or ()
    return tuple(map(int, lags))


PEERS: dict[str, Callable[[np.ndarray, int], Lags]] = {
    "abess": select_by_abess,
    "abess, tuned": select_by_tuned_abess,
    "adaptive lasso": select_by_adaptive_lasso,
    "lasso": select_by_lasso,
    "FROLS": select_by_frols,
    "SFS": select_sequentially,
    "PACF": select_by_pacf,
    "ar_select_order": select_order,
}
