"""Non-linear peers, each a function from a series and `max_lag` to the selected lags."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.linear_model import orthogonal_mp

from benchmarks import gaussian_process, speed_peers
from benchmarks.cache import open_cache
from benchmarks.linear_peers import TUNED_BIC_FACTOR, build_standardised_lag_matrix
from benchmarks.recovery import Lags

THRESHOLD_QUANTILES = np.linspace(0.15, 0.85, 15)
MAX_THRESHOLD_TERM_COUNT = 6
# Of 1.5, 2, 2.5 and 3, this factor had the highest exact recovery on the design threshold process
# with seeds 0 to 39, which no benchmark scores.
THRESHOLD_BIC_FACTOR = 2.5


@open_cache("numpy").cache
def select_by_splines(y: np.ndarray, max_lag: int) -> Lags:
    """Additive linear splines, chosen forward and then backward by BIC.

    This follows the outline of Huang and Yang (2004), and is not their code. Each lag has about
    n^(1/5) knots, evenly spaced between its 2.5% and 97.5% quantiles. Of all the sets on the
    forward and backward paths, the one with the lowest BIC is returned.
    """
    windows = sliding_window_view(y, max_lag + 1)[:, ::-1]
    row_count = len(windows)
    targets = windows[:, 0]
    knot_count = int(np.ceil(row_count**0.2))
    knots = np.linspace(*np.quantile(y, [0.025, 0.975]), knot_count + 2)[1:-1]
    bases = [np.column_stack([x, np.maximum(x[:, None] - knots, 0)]) for x in windows.T]

    def compute_bic(lags: frozenset[int]) -> float:
        design = np.column_stack([np.ones(row_count), *(bases[lag] for lag in lags)])
        residuals = targets - design @ np.linalg.lstsq(design, targets)[0]
        return row_count * np.log(np.mean(residuals**2)) + design.shape[1] * np.log(row_count)

    candidates = frozenset(range(1, max_lag + 1))
    path = [frozenset[int]()]
    while path[-1] != candidates:
        path.append(min((path[-1] | {lag} for lag in candidates - path[-1]), key=compute_bic))
    while path[-1]:
        path.append(min((path[-1] - {lag} for lag in path[-1]), key=compute_bic))
    return tuple(sorted(min(path, key=compute_bic)))


def _score_subsets(
    design: np.ndarray, targets: np.ndarray, penalty: float
) -> list[tuple[float, np.ndarray]]:
    """Return the penalised deviance and the columns of each subset on a matching-pursuit path."""
    row_count = len(targets)
    design = design - design.mean(axis=0)
    design /= np.maximum(np.linalg.norm(design, axis=0), 1e-12)
    path = orthogonal_mp(
        design, targets, n_nonzero_coefs=MAX_THRESHOLD_TERM_COUNT, return_path=True
    )
    subsets = []
    for coefficients in path.reshape(design.shape[1], -1).T:
        columns = np.flatnonzero(coefficients)
        deviance = row_count * np.log(np.mean((targets - design @ coefficients) ** 2))
        subsets.append((deviance + penalty * len(columns), columns))
    return subsets


def _search_threshold_models(y: np.ndarray, max_lag: int, bic_factor: float) -> Lags:
    """A subset self-exciting threshold autoregression (SETAR) with two regimes.

    The search covers every threshold lag and `THRESHOLD_QUANTILES`, the linear model and the empty
    one. A lag can enter in one regime or in both. The penalty is `bic_factor` times the BIC's, and
    the threshold and its lag count as two parameters.
    """
    inputs, targets = build_standardised_lag_matrix(y, max_lag)
    targets = targets - targets.mean()
    row_count = len(targets)
    penalty = bic_factor * np.log(row_count)
    lags = np.arange(1, max_lag + 1)
    models = [(row_count * np.log(np.mean(targets**2)), np.array([], int))]
    for score, columns in _score_subsets(inputs, targets, penalty):
        models.append((score, lags[columns]))
    for threshold_lag in lags:
        regime_variable = inputs[:, [threshold_lag - 1]]
        column_lags = np.append(np.tile(lags, 3), threshold_lag)
        for threshold in np.unique(np.quantile(regime_variable, THRESHOLD_QUANTILES)):
            is_upper = regime_variable > threshold
            design = np.hstack([inputs, inputs * is_upper, inputs * ~is_upper, is_upper])
            for score, columns in _score_subsets(design, targets, penalty):
                model_lags = np.append(column_lags[columns], threshold_lag)
                models.append((score + 2 * penalty, model_lags))
    _, best_lags = min(models, key=lambda model: model[0])
    return tuple(np.unique(best_lags).tolist())


@open_cache("scikit-learn").cache
def select_by_threshold_model(y: np.ndarray, max_lag: int) -> Lags:
    """SETAR, with the penalty of the tuned abess."""
    return _search_threshold_models(y, max_lag, TUNED_BIC_FACTOR)


@open_cache("scikit-learn").cache
def select_by_tuned_threshold_model(y: np.ndarray, max_lag: int) -> Lags:
    """SETAR, with its penalty tuned on a threshold process."""
    return _search_threshold_models(y, max_lag, THRESHOLD_BIC_FACTOR)


@open_cache("scipy").cache
def select_by_gaussian_process(y: np.ndarray, max_lag: int) -> Lags:
    """A Gaussian process with automatic relevance determination, and BIC."""
    return gaussian_process.select_columns(*build_standardised_lag_matrix(y, max_lag))


@open_cache("sysidentpy").cache
def select_by_quadratic_frols(y: np.ndarray, max_lag: int) -> Lags:
    """Forward orthogonal least squares by sysidentpy, on lags and their pairwise products."""
    return tuple(speed_peers.select_by_frols(y, max_lag, degree=2))


@open_cache("scikit-learn").cache
def select_by_neighbours(y: np.ndarray, max_lag: int) -> Lags:
    """Forward selection by scikit-learn, with ten nearest neighbours."""
    return tuple(speed_peers.select_by_neighbours(y, max_lag, job_count=1))


PEERS: dict[str, Callable[[np.ndarray, int], Lags]] = {
    "Gaussian process": select_by_gaussian_process,
    "SETAR": select_by_threshold_model,
    "splines": select_by_splines,
    "FROLS": select_by_quadratic_frols,
    "neighbours": select_by_neighbours,
    "SETAR, tuned": select_by_tuned_threshold_model,
}
