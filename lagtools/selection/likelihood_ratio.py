"""The stepwise criterion for the linear model."""

from dataclasses import dataclass
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from ..core.criteria import TestResult
from ..core.dataset import Array, Columns
from ..core.evaluation import SubsetEvaluation
from ..core.linear import LinearFit
from .criteria import StepwiseCriterion, compute_chi_square_p_value, find_added_columns
from .robust_variance import compute_sum_of_squares, compute_variance_inflation

#: A likelihood ratio of this many penalties passes without the pass that a robust variance takes.
ROBUST_VARIANCE_SKIP_RATIO = 100
#: If the robust variance of a single lag is this many times the classical, the series may consist
#: of rare events, whose skewness inflates it. An exact test is then tried.
#: Sensitivity: halving or doubling it changed no score.
RARE_EVENT_INFLATION = 2


@dataclass(eq=False)
class PenalisedLikelihoodRatio(StepwiseCriterion):
    """A lag's likelihood ratio, made robust to heteroscedasticity, must exceed its penalty.

    Attributes
    ----------
    parameter_fraction
        The number of parameters that preprocessing fitted, over the number of values.
    extra_level_count
        How many segment means preprocessing fitted, beyond the first.
    raw_target
        y before preprocessing, at each time of the dataset.
    """

    parameter_fraction: float
    extra_level_count: int
    raw_target: Array

    def __post_init__(self) -> None:
        super().__post_init__()
        # A set is tested when a lag enters it, and again when one may leave.
        self._plain_ratios: WeakKeyDictionary[LinearFit, Array] = WeakKeyDictionary()
        self._robust_ratios: WeakKeyDictionary[LinearFit, Array] = WeakKeyDictionary()

    def compare_models(self, smaller: SubsetEvaluation, larger: SubsetEvaluation) -> TestResult:
        (column,) = find_added_columns(smaller, larger)
        return self._test_subset(larger, (column,))[column]

    def test_columns(self, evaluation: SubsetEvaluation) -> dict[int, TestResult]:
        return self._test_subset(evaluation, evaluation.columns)

    def _test_subset(self, evaluation: SubsetEvaluation, columns: Columns) -> dict[int, TestResult]:
        fit = cast(LinearFit, evaluation.fitted)
        indices = np.searchsorted(fit.columns, columns)
        penalties = self.penalties[list(columns)]
        if fit not in self._plain_ratios:
            self._plain_ratios[fit] = self._compute_ratios(fit)
        ratios = self._plain_ratios[fit][indices]
        # A robust ratio is never higher, so it can change only a decision to pass.
        if 1 <= (ratios / penalties).min() < ROBUST_VARIANCE_SKIP_RATIO:
            if fit not in self._robust_ratios:
                self._robust_ratios[fit] = self._compute_robust_ratios(fit)
            ratios = self._robust_ratios[fit][indices]
        margins = ratios - penalties
        return {
            column: TestResult(margin > 0, ratio, compute_chi_square_p_value(ratio))
            for margin, column, ratio in sorted(
                zip(margins.tolist(), columns, ratios.tolist(), strict=True)
            )
        }

    def _compute_ratios(self, fit: LinearFit, inflation: Array | float = 1.0) -> Array:
        """Return the χ²(1) statistic of each lag, whose variance is multiplied by `inflation`."""
        effective_row_count = fit.rows.count * (1 - self.parameter_fraction)
        degrees_of_freedom = max(effective_row_count - fit.parameter_count, 0)
        increases = fit.compute_removal_costs() / (compute_sum_of_squares(fit) * inflation)
        ratios = degrees_of_freedom * np.log1p(increases)
        if self.extra_level_count == 0:
            return ratios
        # Means fitted to short segments bias every weight, by about one over their length.
        bias = 2 * self.extra_level_count / np.sqrt(fit.rows.count)
        return np.maximum(np.sqrt(ratios) - bias, 0) ** 2

    def _compute_robust_ratios(self, fit: LinearFit) -> Array:
        inflation = compute_variance_inflation(fit)
        robust_ratios = self._compute_ratios(fit, inflation)
        lag, variable_index = self.dataset.terms[fit.columns[0]]
        is_single_endog_lag = len(fit.columns) == 1 and variable_index == 0
        if (
            is_single_endog_lag
            and self.dataset.horizon == 1
            and inflation[0] > RARE_EVENT_INFLATION
        ):
            times = fit.rows.times
            exact = compute_fisher_statistic(self.raw_target[times], self.raw_target[times - lag])
            return np.clip(exact, robust_ratios, self._plain_ratios[fit])
        return robust_ratios


def compute_fisher_statistic(later: Array, earlier: Array) -> float:
    """Return Fisher's exact test that values above the median recur, as a χ²(1) statistic."""
    from scipy.stats import chi2, hypergeom  # Slow to import, and seldom needed.

    median = np.median(later)
    is_later_event = later > median
    is_earlier_event = earlier > median
    pair_count = np.count_nonzero(is_later_event & is_earlier_event)
    p_value = hypergeom.sf(pair_count - 1, len(later), is_later_event.sum(), is_earlier_event.sum())
    return float(chi2.isf(max(p_value, 1e-300), 1))
