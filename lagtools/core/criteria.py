"""Criteria that decide whether a larger set of lags is better than a smaller one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .evaluation import SubsetEvaluation
from .hac import compute_hac_variance

#: Estimates that differ by less than this fraction differ by rounding error alone.
TIE_TOLERANCE = 1e-9


class TestResult(NamedTuple):
    """Whether the larger set is better. The numbers are NaN if no test was needed."""

    passed: bool
    statistic: float = np.nan
    p_value: float = np.nan


class SelectionCriterion(ABC):
    """A rule for comparing two nested sets of lags."""

    @abstractmethod
    def compare_models(self, smaller: SubsetEvaluation, larger: SubsetEvaluation) -> TestResult:
        """Test whether `larger` is better than `smaller`. Both are on the same rows."""


def has_lower_error(larger: SubsetEvaluation, smaller: SubsetEvaluation) -> bool:
    """Return whether the estimate of `larger` is lower, by more than rounding error."""
    is_lower = larger.error < (1 - TIE_TOLERANCE) * smaller.error
    return is_lower and smaller.error > smaller.dataset.error_tolerance


@dataclass(frozen=True)
class ErrorRatioTest(SelectionCriterion):
    """Paper A's criterion: the ratio of the new estimate to the old must be below `alpha`."""

    alpha: float

    def compare_models(self, smaller: SubsetEvaluation, larger: SubsetEvaluation) -> TestResult:
        return self.compare_errors(smaller.error, larger)

    def compare_errors(self, old_error: float, larger: SubsetEvaluation) -> TestResult:
        """Test `larger` against an estimate that may come from other rows."""
        ratio = larger.error / old_error if old_error else np.nan
        is_lower = ratio < min(self.alpha, 1 - TIE_TOLERANCE)
        return TestResult(is_lower and old_error > larger.dataset.error_tolerance, ratio)


@dataclass(frozen=True)
class PairedTTest(SelectionCriterion):
    r"""Paper B's criterion: a one-sided paired t-test that the larger set's losses are lower.

    With :math:`\Delta_t` the loss of example :math:`t` under the smaller set, minus its loss under
    the larger, the statistic has :math:`N - 1` degrees of freedom:

    .. math:: t = \frac{\bar\Delta}{s_\Delta / \sqrt N}

    `level` is the significance level.
    """

    level: float

    def compare_models(self, smaller: SubsetEvaluation, larger: SubsetEvaluation) -> TestResult:
        from scipy.special import stdtr  # Student's t distribution function; slow to import

        if not has_lower_error(larger, smaller):
            return TestResult(False)
        if smaller.error == np.inf:
            return TestResult(True, np.inf, 0.0)
        mean_difference = smaller.error - larger.error
        variance, example_count = self.compute_difference_variance(smaller, larger)
        t = mean_difference / np.sqrt(variance / example_count) if variance else np.inf
        p_value = float(stdtr(example_count - 1, -t))
        return TestResult(p_value < self.level, float(t), p_value)

    def compute_difference_variance(
        self, smaller: SubsetEvaluation, larger: SubsetEvaluation
    ) -> tuple[float, int]:
        """Return s², the sample variance of the loss differences, and their number N."""
        differences = smaller.losses - larger.losses
        deviations = differences - differences.mean()
        # At the papers' horizon of 1, this is just the sum of the squared deviations.
        sum_of_squares = compute_hac_variance(deviations, larger.dataset.horizon)
        return sum_of_squares / max(len(differences) - 1, 1), len(differences)


@dataclass(frozen=True)
class FTest(SelectionCriterion):
    r"""The classical F-test of the decrease in training error, at the significance `level`.

    The larger set has :math:`q` more parameters, and :math:`P` in all:

    .. math:: F = \frac{(S_{\text{old}} - S_{\text{new}}) / q}{S_{\text{new}} / (N - P)}
    """

    level: float

    def compare_models(self, smaller: SubsetEvaluation, larger: SubsetEvaluation) -> TestResult:
        from scipy.special import fdtrc  # the upper tail of the F distribution; slow to import

        new = larger.fitted
        old = smaller.fitted
        added_count = max(new.parameter_count - old.parameter_count, 1)
        degrees_of_freedom = larger.rows.count - new.parameter_count
        if old.training_error <= larger.dataset.error_tolerance or degrees_of_freedom < 1:
            return TestResult(False)
        decrease = max(old.training_error - new.training_error, 0.0)
        f = (decrease / added_count) / (max(new.training_error, 1e-30) / degrees_of_freedom)
        horizon = larger.dataset.horizon
        if horizon > 1 and f > 1:  # Correlated errors carry less evidence.
            scores = (old.residuals - new.residuals) * new.residuals
            if scores.any():
                f *= compute_hac_variance(scores, 1) / compute_hac_variance(scores, horizon)
        p_value = float(fdtrc(added_count, degrees_of_freedom, f))
        return TestResult(p_value < self.level, f, p_value)
