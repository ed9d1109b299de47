"""The criteria of the stepwise search, which allow for the number of candidates."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.criteria import SelectionCriterion, TestResult, has_lower_error
from ..core.dataset import Columns
from ..core.estimators import ModelSpecificEstimator
from ..core.evaluation import SubsetEvaluation
from ..core.selector import remove_column
from ..models.gram import GramDataset
from ..models.streaming import StreamingPairedTTest
from .lagrange_multiplier import LagrangeMultiplierTest
from .penalty import REFERENCE_CANDIDATE_COUNT, compute_lag_penalty
from .robust_variance import choose_hac_bandwidth

#: A one-sided test needs a significance level below a half.
MAX_SIGNIFICANCE_LEVEL = 0.49


def compute_chi_square_p_value(statistic: float) -> float:
    """Return the upper tail of χ²(1), without the time that importing SciPy takes."""
    return math.erfc(math.sqrt(statistic / 2))


def find_added_columns(smaller: SubsetEvaluation, larger: SubsetEvaluation) -> Columns:
    """Return the columns that only `larger` has."""
    return tuple(set(larger.columns) - set(smaller.columns))


@dataclass(eq=False)
class StepwiseCriterion(SelectionCriterion):
    """A criterion with a penalty and a Bonferroni significance level for each candidate.

    The lags of y are counted apart from those of the inputs, so that offering a useless input does
    not raise their penalty. `level` is the family-wise significance level.
    """

    dataset: GramDataset
    level: float

    def __post_init__(self) -> None:
        dataset = self.dataset
        self.is_exog = dataset.column_variables[: len(dataset.terms)] > 0
        exog_count = max(int(self.is_exog.sum()), 1)
        endog_count = max(int((~self.is_exog).sum()), 1)
        exog_penalty = compute_lag_penalty(dataset.observed_rows.count, exog_count, self.level)
        endog_penalty = compute_lag_penalty(dataset.observed_rows.count, endog_count, self.level)
        self.penalties = np.where(self.is_exog, exog_penalty, endog_penalty)
        self.bonferroni_levels = self.level / np.where(self.is_exog, exog_count, endog_count)

    def test_columns(self, evaluation: SubsetEvaluation) -> dict[int, TestResult]:
        """Test every column of a set, the weakest first. Empty if that would need refits."""
        return {}

    def find_weakest_column(self, evaluation: SubsetEvaluation) -> int | None:
        """Return the column that is least needed, or None if only refitting can tell."""
        return next(iter(self.test_columns(evaluation)), None)

    def get_fallback_candidates(
        self, evaluation: SubsetEvaluation, ranked_columns: list[int]
    ) -> list[Columns]:
        """Return further columns, or pairs of them, that this criterion expects to pass."""
        return []

    def is_significant(self, column: int, result: TestResult) -> bool:
        """Return whether a lag is significant among all the candidates of its kind.

        The first candidate is by far the likeliest, so it has half of the level to itself. Beside
        the lags of y, an input's lag need only exceed its penalty.
        """
        if self.is_exog[column] and not self.dataset.is_fir and result.passed:
            return True
        threshold = self.bonferroni_levels[column]
        if column == 0:
            threshold = max(threshold, self.level / 2)
        return bool(result.p_value < threshold)

    def compute_cost(self, evaluation: SubsetEvaluation) -> float:
        """Return N log S plus the penalties of the lags, by which two searches are compared."""
        error = max(self.get_error(evaluation), self.dataset.error_tolerance)
        penalty = self.penalties[list(evaluation.columns)].sum()
        return evaluation.rows.count * math.log(error) + penalty

    def get_error(self, evaluation: SubsetEvaluation) -> float:
        """Return the error S in `compute_cost`."""
        return evaluation.fitted.training_error


class CorrectedPairedTest(StepwiseCriterion):
    """For any model and estimator: the paired t-test, at a level that allows for the search."""

    def compare_models(self, smaller: SubsetEvaluation, larger: SubsetEvaluation) -> TestResult:
        (column,) = find_added_columns(smaller, larger)
        level = self.bonferroni_levels[column]
        if isinstance(larger.context.estimator, ModelSpecificEstimator):
            # A useless lag then has a paired t of about half its ordinary one, so it passes with
            # a probability of about the fourth power of the level.
            candidate_count = len(self.bonferroni_levels)
            level *= candidate_count / max(1, candidate_count / REFERENCE_CANDIDATE_COUNT) ** 0.25
        paired_test = StreamingPairedTTest(min(level, MAX_SIGNIFICANCE_LEVEL))
        passed, statistic, p_value = paired_test.compare_models(smaller, larger)
        if passed:
            # Tiny differences that never vary, as on rare counts, give a large t. So the decrease
            # must also be significant on the scale of a likelihood ratio.
            p_value = max(p_value, (larger.error / smaller.error) ** (larger.rows.count / 2))
        return TestResult(p_value < level, statistic, p_value)

    def get_error(self, evaluation: SubsetEvaluation) -> float:
        return evaluation.error


class ScoreTest(StepwiseCriterion):
    """For non-linear models: the residuals must depend on a lag, and the estimate fall with it.

    The threshold is the p-value of the lag's penalty. A first lag, or a pair, must instead be
    significant among all the lags, or all the pairs, of its kind.
    """

    def compare_models(self, smaller: SubsetEvaluation, larger: SubsetEvaluation) -> TestResult:
        result = self._test_residuals(smaller, find_added_columns(smaller, larger))
        return result._replace(passed=result.passed and has_lower_error(larger, smaller))

    def find_weakest_column(self, evaluation: SubsetEvaluation) -> int:
        """Return the lag whose terms explain least of y itself, beside the other lags."""
        targets = self.dataset.values[0, evaluation.rows.times]

        def compute_gain(column: int) -> float:
            other_columns = remove_column(evaluation.columns, column)
            test = LagrangeMultiplierTest(evaluation.fitted, targets, other_columns)
            return float(test.compute_gains((column,), include_high_order=False)[0])

        return min(evaluation.columns, key=compute_gain)

    def get_fallback_candidates(
        self, evaluation: SubsetEvaluation, ranked_columns: list[int]
    ) -> list[Columns]:
        """Return the runner-up and the best pair, if they pass the test, which needs no fit."""
        if len(ranked_columns) < 2:
            return []
        test = LagrangeMultiplierTest(evaluation.fitted, evaluation.uncorrected_residuals)
        candidates = [(ranked_columns[1],), test.find_best_pair(np.sort(ranked_columns))]
        return [added for added in candidates if self._test_residuals(evaluation, added).passed]

    def _test_residuals(self, evaluation: SubsetEvaluation, added: Columns) -> TestResult:
        if len(added) == 2:
            threshold = 2 * self.bonferroni_levels[list(added)].prod() / self.level
        elif evaluation.columns:
            threshold = compute_chi_square_p_value(self.penalties[added[0]])
        else:
            threshold = self.bonferroni_levels[added[0]]
        test = LagrangeMultiplierTest(evaluation.fitted, evaluation.uncorrected_residuals)
        statistic, p_value = test.test_columns(added, choose_hac_bandwidth(evaluation.fitted))
        return TestResult(p_value < threshold, statistic, p_value)
