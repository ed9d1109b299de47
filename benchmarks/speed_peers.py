"""The fastest peers that we found. The results record the lags that each returns.

Each imports its own package, so that a measured process holds no other. Each builds its own lag
matrix or autocovariances, as a user would have to.
"""

from typing import Any

import numpy as np

Lags = list[int]

TRUE_LAG_COUNT = 4  # given to the peers that cannot choose the number of lags
MAX_TERM_COUNT = 15
MIN_R2_GAIN = 0.005
NEIGHBOUR_COUNT = 10


def build_lag_matrix(
    y: np.ndarray, max_lag: int, order: Any = "C"
) -> tuple[np.ndarray, np.ndarray]:
    """Return centred inputs (column ``d - 1`` holds lag ``d``) and targets."""
    windows = np.lib.stride_tricks.sliding_window_view(y - y.mean(), max_lag + 1)
    return np.array(windows[:, -2::-1], order=order), windows[:, -1].copy()


def get_nonzero_lags(coefficients: np.ndarray) -> Lags:
    """Return the lags of the non-zero `coefficients`."""
    return (np.flatnonzero(coefficients) + 1).tolist()


def _compute_yule_walker_system(y: np.ndarray, max_lag: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.linalg import toeplitz
    from statsmodels.tsa.stattools import acovf

    autocovariances = acovf(y, nlag=max_lag, fft=False)
    autocorrelations = autocovariances / autocovariances[0]
    return toeplitz(autocorrelations[:-1]), autocorrelations[1:]


def _run_omp_with_bic(gram: np.ndarray, correlations: np.ndarray, row_count: int) -> np.ndarray:
    """Return the coefficients on the matching-pursuit path that minimise BIC with a double penalty.

    `gram` and `correlations` are those of standardised inputs and targets.
    """
    from sklearn.linear_model import orthogonal_mp_gram

    path = orthogonal_mp_gram(gram, correlations, n_nonzero_coefs=MAX_TERM_COUNT, return_path=True)
    residual_variances = 1 - correlations @ path
    penalties = 2 * np.log(row_count) * np.count_nonzero(path, axis=0)
    return path[:, np.argmin(row_count * np.log(residual_variances) + penalties)]


def select_by_autocovariance(y: np.ndarray, max_lag: int) -> Lags:
    """Orthogonal matching pursuit on the autocovariances, told the number of lags.

    It tests nothing, and as run here it handles no gap, trend, season or outlier.
    """
    from sklearn.linear_model import orthogonal_mp_gram

    gram, correlations = _compute_yule_walker_system(y, max_lag)
    return get_nonzero_lags(orthogonal_mp_gram(gram, correlations, n_nonzero_coefs=TRUE_LAG_COUNT))


def select_by_autocovariance_bic(y: np.ndarray, max_lag: int) -> Lags:
    """The same, with the number of lags chosen by an information criterion."""
    gram, correlations = _compute_yule_walker_system(y, max_lag)
    return get_nonzero_lags(_run_omp_with_bic(gram, correlations, len(y)))


def select_by_omp_cv(y: np.ndarray, max_lag: int) -> Lags:
    """Orthogonal matching pursuit, with the number of lags chosen by cross-validation."""
    from sklearn.linear_model import OrthogonalMatchingPursuitCV

    model = OrthogonalMatchingPursuitCV(fit_intercept=False).fit(*build_lag_matrix(y, max_lag))
    return get_nonzero_lags(model.coef_)


def select_by_omp(y: np.ndarray, max_lag: int) -> Lags:
    """Orthogonal matching pursuit on the lag matrix, told the number of lags."""
    from sklearn.linear_model import orthogonal_mp

    inputs, targets = build_lag_matrix(y, max_lag, "F")
    coefficients = orthogonal_mp(
        inputs, targets, n_nonzero_coefs=TRUE_LAG_COUNT, precompute=False, copy_X=False
    )
    return get_nonzero_lags(coefficients)


def select_by_fastcan(y: np.ndarray, max_lag: int) -> Lags:
    """Selection by canonical correlations, told the number of lags."""
    from fastcan import FastCan

    selector = FastCan(TRUE_LAG_COUNT, verbose=0).fit(*build_lag_matrix(y, max_lag, "F"))
    return get_nonzero_lags(selector.get_support())


def select_by_pcmci(y: np.ndarray, max_lag: int) -> Lags:
    """Causal discovery by tigramite, with partial correlations and false-discovery control."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    search = PCMCI(DataFrame(y[:, None]), ParCorr())
    graph = search.run_pcmci(tau_max=max_lag, fdr_method="fdr_bh")["graph"]
    return get_nonzero_lags(graph[0, 0, 1:] != "")


def _select_sequentially(
    model: Any, y: np.ndarray, max_lag: int, fold_count: int, job_count: int
) -> Lags:
    from sklearn.feature_selection import SequentialFeatureSelector

    selector = SequentialFeatureSelector(model, tol=MIN_R2_GAIN, cv=fold_count, n_jobs=job_count)
    selector.fit(*build_lag_matrix(y, max_lag))
    return get_nonzero_lags(selector.get_support())


def select_by_neighbours(y: np.ndarray, max_lag: int, job_count: int) -> Lags:
    """Forward selection by scikit-learn, with nearest neighbours."""
    from sklearn.neighbors import KNeighborsRegressor

    model = KNeighborsRegressor(NEIGHBOUR_COUNT)
    return _select_sequentially(model, y, max_lag, fold_count=5, job_count=job_count)


def select_by_kd_tree(y: np.ndarray, max_lag: int) -> Lags:
    """Forward selection by the leave-one-out error of nearest neighbours, from SciPy's k-d tree."""
    from scipy.spatial import KDTree

    inputs, targets = build_lag_matrix(y / y.std(), max_lag)

    def compute_error(columns: list[int]) -> float:
        points = inputs[:, columns]
        _, indices = KDTree(points).query(points, NEIGHBOUR_COUNT + 1, workers=-1)
        predictions = targets[indices[:, 1:]].mean(axis=1)  # the nearest point is the query
        return np.mean((targets - predictions) ** 2)

    selected: list[int] = []
    current_error = targets.var()
    while len(selected) < max_lag:
        candidates = set(range(max_lag)) - set(selected)
        error, column = min((compute_error([*selected, column]), column) for column in candidates)
        if current_error - error < MIN_R2_GAIN:
            break
        selected.append(column)
        current_error = error
    return sorted(column + 1 for column in selected)


def _make_network() -> Any:
    from sklearn.neural_network import MLPRegressor

    return MLPRegressor(hidden_layer_sizes=5, activation="tanh", solver="lbfgs", random_state=0)


def select_by_network(y: np.ndarray, max_lag: int, job_count: int) -> Lags:
    """Forward selection by scikit-learn, with five tanh units trained by L-BFGS."""
    return _select_sequentially(_make_network(), y, max_lag, fold_count=3, job_count=job_count)


def select_by_permutation_importance(y: np.ndarray, max_lag: int) -> Lags:
    """Fit that network once on all lags, and keep those whose permutation lowers held-out R²."""
    from sklearn.inspection import permutation_importance

    inputs, targets = build_lag_matrix(y, max_lag)
    split = 3 * len(targets) // 4
    network = _make_network().fit(inputs[:split], targets[:split])
    result = permutation_importance(
        network, inputs[split:], targets[split:], n_repeats=3, random_state=0
    )
    return get_nonzero_lags(result.importances_mean > 2 * MIN_R2_GAIN)


def select_by_frols(y: np.ndarray, max_lag: int, degree: int = 2) -> Lags:
    """Forward orthogonal least squares by sysidentpy, with the number of terms chosen by BIC."""
    from sysidentpy.basis_function import Polynomial
    from sysidentpy.model_structure_selection import FROLS
    from sysidentpy.parameter_estimation import LeastSquares

    model = FROLS(
        ylag=max_lag,
        model_type="NAR",
        basis_function=Polynomial(degree=degree),
        estimator=LeastSquares(),
        info_criteria="bic",
        n_info_values=min(MAX_TERM_COUNT, max_lag),
    )
    standardised = (y - y.mean()) / y.std()
    model.fit(y=standardised[:, None])
    # sysidentpy codes lag d of the output as 1000 + d, and the constant as 0.
    return sorted({int(code) - 1000 for code in model.final_model.ravel() if code})


def select_by_quadratic_omp(y: np.ndarray, max_lag: int) -> Lags:
    """Matching pursuit on lags and their pairwise products, with an information criterion."""
    from sklearn.preprocessing import PolynomialFeatures

    inputs, targets = build_lag_matrix(y, max_lag, "F")
    expansion = PolynomialFeatures(2, include_bias=False, order="F")
    terms = expansion.fit_transform(inputs)
    terms -= terms.mean(axis=0)
    gram = terms.T @ terms
    norms = np.sqrt(np.diag(gram))
    correlations = targets @ terms / norms / np.linalg.norm(targets)
    coefficients = _run_omp_with_bic(gram / np.outer(norms, norms), correlations, len(targets))
    return get_nonzero_lags(expansion.powers_[coefficients != 0].any(axis=0))


def fit_kernel_reg(y: np.ndarray, lags: Lags) -> float:
    """Return the leave-one-out error of statsmodels' smoother, with a bandwidth for each lag."""
    from statsmodels.nonparametric.kernel_regression import KernelReg

    inputs, targets = build_lag_matrix(y, max(lags))
    model = KernelReg(targets, inputs[:, np.subtract(lags, 1)], "c" * len(lags), "lc", bw="cv_ls")
    return float(np.squeeze(model.cv_loo(model.bw, model.est["lc"])))


def fit_numpy_smoother(y: np.ndarray, lags: Lags) -> float:
    """The same smoother in NumPy, with its bandwidths found by L-BFGS on the exact gradient."""
    from scipy.optimize import minimize

    inputs, targets = build_lag_matrix(y, max(lags))
    columns = inputs[:, np.subtract(lags, 1)].T
    squared_distances = (columns[:, :, None] - columns[:, None, :]) ** 2

    def compute_error(log_bandwidths: np.ndarray) -> tuple[float, np.ndarray]:
        precisions = np.exp(-2 * log_bandwidths)
        weights = np.exp(np.tensordot(-precisions / 2, squared_distances, 1))
        np.fill_diagonal(weights, 0)
        totals = weights.sum(axis=1) + np.finfo(float).tiny
        predictions = weights @ targets / totals
        residuals = predictions - targets
        weights *= targets - predictions[:, None]
        weights *= (residuals / totals)[:, None]
        gradient = 2 * precisions * np.tensordot(squared_distances, weights, 2) / len(targets)
        return np.mean(residuals**2), gradient

    scott_bandwidths = columns.std(axis=1) * len(targets) ** (-1 / (4 + len(lags)))
    return float(minimize(compute_error, np.log(scott_bandwidths), jac=True, method="L-BFGS-B").fun)
