"""Lagrange multiplier tests of whether a fit's residuals depend on another lag, with no new fit.

The residuals are regressed on polynomial terms in the new lag, beside the null terms: a constant
and a cubic in each current lag. The new terms form nested sets, so one Cholesky factorisation
gives the statistics of them all.
"""

from collections.abc import Sequence

import numpy as np

from ..core.dataset import Array, Columns, Integers, LaggedDataset
from ..core.hac import compute_hac_variances
from ..core.model import FittedModel
from ..models.sampling import subsample_evenly

#: To save time, a test reads at most this many rows. The model's own estimate uses them all.
MAX_ROW_COUNT = 100_000
#: A ridge, for each row, that lets collinear terms (the powers of a binary lag) be factorised.
RIDGE = 1e-9
#: Gains are measured from the critical value at this significance level, so that sets of terms
#: with different degrees of freedom can be compared.
#: Sensitivity: halving or doubling it changed no score.
GAIN_SIGNIFICANCE_LEVEL = 0.001
#: Scores are rounded to this many decimals, so that rounding error breaks no ties.
SCORE_DECIMALS = 3

#: Only the first so many candidates are paired, on as many rows as keep their lag matrix to 40 MB.
MAX_PAIRED_CANDIDATE_COUNT = 1_000
MAX_ELEMENT_COUNT = 5_000_000
#: About what two more degrees of freedom cost, on the χ² scale of the pairs' scores.
#: Sensitivity: halving or doubling it changed no score.
DEGREES_OF_FREEDOM_PENALTY = 3


class LagrangeMultiplierTest:
    """Tests of some residuals for dependence on further lags.

    Parameters
    ----------
    fit
        The fit whose dataset and rows are used.
    residuals
        One value for each of those rows.
    columns
        The current lags, by default those of `fit`.
    """

    def __init__(self, fit: FittedModel, residuals: Array, columns: Columns | None = None) -> None:
        self.dataset = fit.dataset
        self._bounded_series: dict[int, Array] = {}  # Only for the variables that are read.
        row_indices = subsample_evenly(np.arange(fit.rows.count), MAX_ROW_COUNT)
        self.times = fit.rows.times[row_indices]
        self.residuals = (residuals[row_indices] - residuals.mean()) / (residuals.std() or 1)

        # Here and below, a matrix of terms has a row for each term and a column for each time.
        self.lags = self._build_bounded_lags(
            fit.columns if columns is None else columns, self.times
        )
        self.squares = self.lags * self.lags
        constant = np.ones(len(self.times))
        self.null_terms = np.vstack([constant, self.lags, self.squares, self.squares * self.lags])
        self.null_gram = add_ridge(self.null_terms @ self.null_terms.T, len(self.times))

    def test_columns(self, added: Columns, bandwidth: int) -> tuple[float, float]:
        """Return the statistic of the most significant set of terms, and its Bonferroni p-value.

        `added` is one column or a pair. The noise may be heteroscedastic, and correlated over
        fewer than `bandwidth` steps.
        """
        from scipy.special import chdtrc  # the upper tail of χ²; slow to import

        if len(added) == 2:
            terms, set_sizes = self._build_pair_terms(added)
        else:
            terms, set_sizes = self._build_lag_terms(added[0], include_high_order=True)
        regression = AuxiliaryRegression(terms, self.null_terms, self.null_gram)
        # The robust statistic is too high on rare counts, so the smaller of the two is used.
        statistics = np.minimum(
            regression.compute_likelihood_ratios(set_sizes),
            regression.compute_robust_statistics(set_sizes, bandwidth),
        )
        p_values = chdtrc(set_sizes, statistics)
        best_index = p_values.argmin()
        return float(statistics[best_index]), min(1.0, float(p_values[best_index]) * len(p_values))

    def compute_gains(
        self, candidates: Columns | Integers, *, include_high_order: bool = True
    ) -> Array:
        """Return by how much each candidate's best set of terms exceeds its critical value."""
        from scipy.special import chdtri  # the inverse of the upper tail of χ²; slow to import

        gains = []
        for column in candidates:
            terms, set_sizes = self._build_lag_terms(column, include_high_order=include_high_order)
            regression = AuxiliaryRegression(terms, self.null_terms, self.null_gram)
            ratios = regression.compute_likelihood_ratios(set_sizes)
            gains.append(np.max(ratios - chdtri(set_sizes, GAIN_SIGNIFICANCE_LEVEL)))
        return np.round(gains, SCORE_DECIMALS)

    def find_best_pair(self, candidates: Integers) -> Columns:
        """Return the two candidates whose product is most correlated with the residuals."""
        candidates = candidates[:MAX_PAIRED_CANDIDATE_COUNT]
        max_row_count = MAX_ELEMENT_COUNT // len(candidates)
        row_indices = subsample_evenly(np.arange(len(self.times)), max_row_count)
        residuals = self.residuals[row_indices]
        lags = self._build_bounded_lags(candidates, self.times[row_indices])
        is_missing = np.isnan(lags)
        lags[is_missing] = 0.0
        centred_squares = lags**2 - np.mean(lags**2, axis=1, keepdims=True)
        centred_squares[is_missing] = 0.0

        # A band, as in a model with three regimes, shows in the product of a lag with a square.
        product_scores = score_products(lags, lags, residuals)
        band_scores = score_products(centred_squares, lags, residuals)
        scores = np.maximum(product_scores, band_scores - DEGREES_OF_FREEDOM_PENALTY)
        np.fill_diagonal(scores, -1)
        best_indices = np.unravel_index(scores.round(SCORE_DECIMALS).argmax(), scores.shape)
        return tuple(int(candidates[index]) for index in best_indices)

    def _build_lag_terms(self, column: int, *, include_high_order: bool) -> tuple[Array, Integers]:
        """Return the residuals and the terms in a new lag s, and the size of each nested set.

        The sets are a line; a cubic; its products with the current lags too; and, if
        `include_high_order`, the powers up to the sixth and the products of degree three.
        """
        (s,) = self._build_bounded_lags((column,), self.times)
        s2 = s * s
        lag_count = len(self.lags)
        factors = [self.null_terms[0], s, s2, self.lags]
        set_sizes = {1, 3, 3 + lag_count}
        if include_high_order:
            factors += [s2 * s, s2 * s2, s2 * s2 * s, s * self.lags, self.squares]
            set_sizes.add(6 + 3 * lag_count)
        return self._stack_terms(s, factors), np.array(sorted(set_sizes))

    def _build_pair_terms(self, pair: Columns) -> tuple[Array, Integers]:
        """Return the same for a pair. The sets are its product, and that times each lag too."""
        lags = self._build_bounded_lags(pair, self.times)
        return self._stack_terms(lags[0] * lags[1], [self.null_terms[0], lags]), np.array([1, 3])

    def _stack_terms(self, common_factor: Array, factors: Sequence[Array]) -> Array:
        """Return the residuals, and below them `common_factor` times each of `factors`."""
        terms = np.vstack([self.residuals, *factors])
        terms[1:] *= common_factor
        return terms

    def _build_bounded_lags(self, columns: Columns | Integers, times: Integers) -> Array:
        """Return a row of bounded values for each of `columns`, with NaN where it is missing."""
        lags = np.empty((len(columns), len(times)))
        for index, column in enumerate(columns):
            lag, variable_index = self.dataset.terms[column]
            if variable_index not in self._bounded_series:
                self._bounded_series[variable_index] = bound_series(self.dataset, variable_index)
            lags[index] = self._bounded_series[variable_index][times - lag]
        return lags


class AuxiliaryRegression:
    """The regression of the first row of `terms` on the others, beside the `null_terms`.

    Times at which the new terms are NaN are left out: `terms` is set to 0 there, in place.
    """

    def __init__(self, terms: Array, null_terms: Array, null_gram: Array) -> None:
        self.terms = terms
        self.null_terms = null_terms
        self.time_count = terms.shape[1]
        self.missing_indices = np.flatnonzero(np.isnan(terms[1]))
        terms[:, self.missing_indices] = 0.0
        missing_null_terms = null_terms[:, self.missing_indices]
        observed_null_gram = null_gram - missing_null_terms @ missing_null_terms.T
        self.cross_products = null_terms @ terms.T
        #: The weights that project each row of `terms` on the null terms.
        self.null_weights = np.linalg.solve(observed_null_gram, self.cross_products).T

    def compute_likelihood_ratios(self, set_sizes: Integers) -> Array:
        """Return -N log(1 - R²) for the first so many terms, with Bartlett's correction of N."""
        partial_gram = self.terms @ self.terms.T - self.null_weights @ self.cross_products
        partial_gram = add_ridge(partial_gram, self.time_count)
        projections = whiten_terms(partial_gram[1:, 0], partial_gram[1:, 1:])
        r_squared = np.cumsum(projections**2)[set_sizes - 1] / partial_gram[0, 0]
        row_count = self.time_count - len(self.missing_indices)
        corrected_counts = row_count - len(self.null_terms) - set_sizes / 2 - 1
        return -np.maximum(corrected_counts, 0) * np.log(np.maximum(1 - r_squared, RIDGE))

    def compute_robust_statistics(self, set_sizes: Integers, bandwidth: int) -> Array:
        """Return the score statistic of the first so many terms, with a HAC variance."""
        partial_terms = self.terms - self.null_weights @ self.null_terms
        partial_terms[:, self.missing_indices] = 0.0
        scores = partial_terms[1:]
        scores *= partial_terms[0]
        covariance = add_ridge(scores @ scores.T, self.time_count)
        components = whiten_terms(scores.sum(axis=1), covariance) ** 2
        if bandwidth > 1:
            deviations = whiten_terms(scores - scores.mean(axis=1, keepdims=True), covariance)
            components /= np.maximum(compute_hac_variances([deviations], bandwidth), 1)
        return np.cumsum(components)[set_sizes - 1]


def bound_series(dataset: LaggedDataset, variable_index: int) -> Array:
    """Return x / √(2 + x²) for one variable, centred, with NaN where it is missing.

    High powers of these bounded values are not dominated by a few outliers.
    """
    values = dataset.values[variable_index]
    missing_times = dataset.missing_times[variable_index]
    # Every test repeats this on the whole series, so it allocates only one array.
    buffer = np.square(values)
    buffer += 2
    bounded_values = np.divide(values, np.sqrt(buffer, out=buffer), out=buffer)
    bounded_values[missing_times] = 0.0
    bounded_values -= bounded_values.sum() / (len(values) - len(missing_times))
    bounded_values[missing_times] = np.nan
    return bounded_values


def score_products(left: Array, right: Array, residuals: Array) -> Array:
    """Return a score for the product of each row of `left` with each row of `right`.

    That is the square of its sum with the residuals, over the sum of the classical and the
    heteroscedasticity-consistent variance.
    """
    sums = (left * residuals) @ right.T
    variances = (left**2 * (1 + residuals**2)) @ right.T**2
    return sums**2 / (variances + RIDGE)


def add_ridge(gram: Array, row_count: int) -> Array:
    """Return `gram`, a sum over `row_count` rows, with the ridge added to its diagonal."""
    return gram + RIDGE * row_count * np.eye(len(gram))


def whiten_terms(terms: Array, gram: Array) -> Array:
    """Make the `terms` that have this Gram matrix orthonormal, each to those before it."""
    return np.linalg.inv(np.linalg.cholesky(gram)) @ terms
