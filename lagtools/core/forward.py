"""The papers' forward selectors, NG and ERD, and the F-inclusion that paper B compares with."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass, fields, replace

import numpy as np

from .checks import check_integer, check_range
from .criteria import TIE_TOLERANCE, ErrorRatioTest, FTest, PairedTTest, SelectionCriterion
from .dataset import Rows
from .evaluation import SearchContext, SubsetEvaluation
from .selector import Decision, SearchResult, Selector, add_column, build_decision, has_enough_rows


@dataclass(frozen=True)
class ForwardSelector(Selector):
    """The papers' four steps. A subclass supplies the `criterion` of step 3.

    The fields are the optional stop conditions of step 4, which `NG` describes.
    """

    _: KW_ONLY
    max_count: int | None = None
    target_error: float | None = None
    patience: int | None = None

    @property
    @abstractmethod
    def criterion(self) -> SelectionCriterion:
        """The test that a lag must pass."""

    def select(self, context: SearchContext) -> SearchResult:
        """Try each candidate once, in natural order, and keep it if it passes the criterion."""
        dataset = context.dataset
        path = []
        rejection_count = 0

        # 1. Initialise: no lag is selected. The papers' G_min is the estimate of `current`.
        current = context.evaluate(columns=())
        for column in context.track_progress(dataset.candidate_columns, "Trying lags"):
            # 2. Model: add the next lag. Its model is trained when step 3 reads its estimate.
            rows = dataset.find_rows((column,), within=current.rows)
            larger = context.evaluate(add_column(current.columns, column), rows, warm_start=current)

            # 3. Test: keep the lag if the estimate is significantly lower.
            is_kept = False
            if has_enough_rows(rows, larger.columns):
                decision = self.test_lag(column, current, larger)
                path.append(decision)
                is_kept = decision.test_result.passed
            if is_kept:
                current = larger
            rejection_count = 0 if is_kept else rejection_count + 1

            # 4. Iterate, until a stop condition is met.
            if self.should_stop(current, rejection_count):
                break
        return SearchResult(current.columns, path)

    def test_lag(
        self, column: int, current: SubsetEvaluation, larger: SubsetEvaluation
    ) -> Decision:
        """Compare the `current` lags with the `larger` set, which also has `column`."""
        context = current.context
        rows = self.find_comparison_rows(column, current, larger)
        smaller = context.evaluate(current.columns, rows, warm_start=current)
        decision = self.make_decision(column, smaller, larger)
        if decision.test_result.passed:
            # A network may have improved by reaching a better minimum, and not through the lag.
            # So retrain the smaller one from the larger. For other models, that changes nothing.
            retrained = context.evaluate(current.columns, smaller.rows, warm_start=larger)
            if retrained.error < (1 - TIE_TOLERANCE) * decision.error_before:
                decision = self.make_decision(column, retrained, larger)
        return decision

    def find_comparison_rows(
        self, column: int, current: SubsetEvaluation, larger: SubsetEvaluation
    ) -> Rows:
        """Return the rows on which the current lags are refitted: a paired test needs the same."""
        return larger.rows

    def make_decision(
        self, column: int, smaller: SubsetEvaluation, larger: SubsetEvaluation
    ) -> Decision:
        """Apply the criterion, and return its decision."""
        result = self.criterion.compare_models(smaller, larger)
        action = "add" if result.passed else "reject"
        return build_decision(column, action, smaller.error, larger, result)

    def should_stop(self, current: SubsetEvaluation, rejection_count: int) -> bool:
        """Return whether a stop condition is met, after so many consecutive rejections."""
        if len(current.columns) == self.max_count or rejection_count == self.patience:
            return True
        if self.target_error is None or rejection_count > 0:
            return False
        return bool(current.error * current.dataset.scales[0] ** 2 <= self.target_error)

    def __post_init__(self) -> None:
        for name in ("max_count", "patience"):
            if getattr(self, name) is not None:
                check_integer(getattr(self, name), name)
        if self.target_error is not None:
            check_range(self.target_error, "target_error", 0, np.inf, closed=True)

    def __repr__(self) -> str:
        positional_first = sorted(fields(self), key=lambda field: bool(field.kw_only))
        values = {field.name: getattr(self, field.name) for field in positional_first}
        settings = [f"{name}={value}" for name, value in values.items() if value is not None]
        return f"{type(self).__name__}({', '.join(settings)})"


@dataclass(frozen=True, repr=False)
class ERD(ForwardSelector):
    r"""Extraction of relevant delays (paper B): keep a lag if it lowers the losses significantly.

    The paper compares with a stored :math:`G_{\min}`, but pairs need the same examples, and a
    longer lag has fewer. So the current lags are refitted on each candidate's rows.

    With :math:`\Delta_t` the loss of example :math:`t` without the lag, minus its loss with it,
    the paired statistic is :math:`t = \sqrt{N} \, \bar\Delta / s_\Delta`. A lag that does not
    lower the estimate is rejected with no test. The test is far stricter than its significance
    level says, because one model contains the other: with the linear model, a useless lag almost
    never passes. As in `NG`, a network without the lag is also retrained from the one with it.

    Parameters
    ----------
    level
        The significance level of the one-sided test. The paper gives none.
    max_count, target_error, patience
        Stop conditions, as in `NG`.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5, 2: -0.3}, 2000)
    >>> lt.select_lags(y, 10, method=lt.ERD(level=0.01)).lags
    (1, 2)
    """

    level: float = 0.025

    @property
    def criterion(self) -> PairedTTest:
        return PairedTTest(self.level)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self.level, "level", 0, 0.5)


@dataclass(frozen=True, repr=False)
class NG(ForwardSelector):
    r"""Naive generalisation (paper A): keep a lag if :math:`\hat G / G_{\min} < \alpha`.

    :math:`G_{\min}` starts at the variance, and is then the estimate of the last set kept. Each
    set is scored on all the rows that it has, so the two sides of the ratio use different rows.
    They differ only at the start of the series: rows that a gap takes from the candidate are taken
    from the current set too. Before a lag is kept, the current set is retrained from the larger
    model, and the lower of its two estimates counts; this matters mainly for a network.

    Parameters
    ----------
    alpha
        0.99 asks each lag to lower the estimate by 1%.
    max_count
        Stop once this many lags are kept.
    target_error
        Stop once a lag that is kept brings the estimate down to this.
    patience
        The maximum number of consecutive rejections, after which the search stops.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5, 4: -0.3}, 5000)
    >>> lt.select_lags(y, 10, method=lt.NG(alpha=0.95, max_count=1)).lags
    (1,)
    """

    alpha: float = 0.99

    @property
    def criterion(self) -> ErrorRatioTest:
        return ErrorRatioTest(self.alpha)

    def find_comparison_rows(
        self, column: int, current: SubsetEvaluation, larger: SubsetEvaluation
    ) -> Rows:
        """Return the rows of `larger`, and those of `current` that are too early for `column`."""
        dataset = current.dataset
        early_times = dataset.segment_starts[:, None] + np.arange(dataset.terms[column].lag)
        mask = larger.rows.mask.copy()
        mask[early_times] = current.rows.mask[early_times]
        return replace(current.rows, mask=mask)

    def make_decision(
        self, column: int, smaller: SubsetEvaluation, larger: SubsetEvaluation
    ) -> Decision:
        # The variance is 1 in standardised units. Only a validation set can put the error of
        # predicting the mean below that.
        g_min = smaller.error if smaller.columns else min(1.0, smaller.error)
        result = self.criterion.compare_errors(g_min, larger)
        action = "add" if result.passed else "reject"
        return build_decision(column, action, g_min, larger, result)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self.alpha, "alpha", 0, 1, closed=True)


@dataclass(frozen=True, repr=False)
class FInclusion(ForwardSelector):
    r"""Classical forward inclusion: keep a lag if the training error falls significantly.

    .. math:: F = \frac{(S_{\text{old}} - S_{\text{new}}) / q}{S_{\text{new}} / (N - P)}

    The lag brings :math:`q` parameters, making :math:`P` in all. For the kernel and for
    scikit-learn regressors, each input counts as one parameter.

    Parameters
    ----------
    level
        The significance level of the test; 0.01 is paper B's :math:`F_{99}`.
    max_count, target_error, patience
        Stop conditions, as in `NG`.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5, 2: -0.3}, 2000)
    >>> lt.select_lags(y, 5, method=lt.FInclusion(level=0.001)).lags
    (1, 2)
    """

    level: float = 0.01

    @property
    def criterion(self) -> FTest:
        return FTest(self.level)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self.level, "level", 0, 0.5)
