"""The stepwise search: remove the weakest lag or add the best, until no move passes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import cast

import numpy as np

from ..core.backward import find_best_removal
from ..core.criteria import TestResult
from ..core.dataset import Columns, Mask
from ..core.evaluation import SearchContext, SubsetEvaluation
from ..core.selector import (
    Decision,
    SearchResult,
    Selector,
    build_decision,
    has_enough_rows,
    remove_column,
)
from ..models.gram import GramDataset
from .criteria import StepwiseCriterion
from .initial_set import MAX_ORDER, prune_autoregression
from .ranking import GainEstimator, compute_refit_gains, evaluate_on_common_rows

#: If the second start has more lags than this, the search from no lags is skipped, to save time.
#: Sensitivity: halving or doubling it changed no score.
MAX_SPARSE_SIZE = 20


@dataclass(frozen=True, eq=False)
class StepwiseSelector(Selector):
    """The algorithm that `Stepwise` describes.

    Attributes
    ----------
    create_criterion
        Builds the criterion for a dataset, since its penalties depend on the number of rows.
    estimate_gains
        Ranks the candidates for an addition.
    candidate_mask
        Which of the dataset's candidates may be selected.
    shortlist_size
        How many of the best-ranked candidates are tested, besides the best of each variable.
    max_start_size
        The most lags in the second start.
    """

    create_criterion: Callable[[GramDataset], StepwiseCriterion]
    estimate_gains: GainEstimator
    candidate_mask: Mask
    shortlist_size: int = 1
    max_start_size: int = MAX_ORDER

    def select(self, context: SearchContext) -> SearchResult:
        """Search from two starts, and keep the better result if it is significant."""
        dataset = cast(GramDataset, context.dataset)
        criterion = self.create_criterion(dataset)
        start = prune_autoregression(dataset, self.candidate_mask, criterion.penalties.min())
        start = start[: self.max_start_size]

        # 1. Search from no lags.
        first_start = start if len(start) > MAX_SPARSE_SIZE else ()
        first = LocalSearch(self, criterion, context.evaluate(first_start))
        first.run(stop_sets=set())

        # 2. Search from the pruned autoregression, and keep the result with the lower cost.
        best = first
        if start not in first.visited_sets:
            second = LocalSearch(self, criterion, context.evaluate(start))
            second.run(stop_sets=first.visited_sets)
            is_new_set = second.current.columns not in first.visited_sets
            if is_new_set and is_no_worse(second.current, first.current, criterion):
                best = second

        # 3. The family-wise test: select nothing unless some lag is significant among so many. The
        #    first to enter counts too, as correlated lags can be strong alone but not together.
        final = best.current
        results = criterion.test_columns(final) if final.columns else {}
        first_results = [(decision.column, decision.test_result) for decision in first.path[:1]]
        evidence = [*first_results, *results.items()]
        if not results or any(criterion.is_significant(*item) for item in evidence):
            return SearchResult(final.columns, best.path)
        empty = context.evaluate((), final.rows)
        removals = [
            build_decision(column, "remove", final.error, empty, result)
            for column, result in results.items()
        ]
        return SearchResult((), best.path + removals)


def is_no_worse(
    challenger: SubsetEvaluation, incumbent: SubsetEvaluation, criterion: StepwiseCriterion
) -> bool:
    """Return whether the cost of `challenger` is no higher, on the rows that both sets have."""
    pair = evaluate_on_common_rows(incumbent, challenger.columns, warm_start=challenger)
    return pair is not None and criterion.compute_cost(pair[1]) <= criterion.compute_cost(pair[0])


class LocalSearch:
    """One sequence of removals and additions from the set `start`. No set is visited twice."""

    def __init__(
        self, selector: StepwiseSelector, criterion: StepwiseCriterion, start: SubsetEvaluation
    ) -> None:
        self.selector = selector
        self.criterion = criterion
        self.context = start.context
        self.current = start
        self.visited_sets: set[Columns] = set()
        empty = self.context.evaluate((), start.rows)
        self.path: list[Decision] = [
            build_decision(column, "start", empty.error, start, TestResult(True))
            for column in start.columns
        ]

    def run(self, stop_sets: set[Columns]) -> None:
        """Move until no move passes, or until one of the `stop_sets` is reached."""
        for _ in self.context.track_progress(count(), "Moving lags"):
            self.visited_sets.add(self.current.columns)
            if self.current.columns in stop_sets:
                return
            moved = self._try_removal() or self._try_addition()
            if moved is None:
                return
            if moved.rows.required_columns != moved.columns:  # A removal may free some rows.
                moved = self.context.evaluate(moved.columns, warm_start=moved)
            self.current = moved

    def _try_removal(self) -> SubsetEvaluation | None:
        """Return the set without its weakest lag, unless that lag passes the criterion."""
        current = self.current
        if not current.columns:
            return None
        column = self.criterion.find_weakest_column(current)
        if column is None:
            column, smaller = find_best_removal(current)
        else:
            columns = remove_column(current.columns, column)
            smaller = self.context.evaluate(columns, current.rows, current)
        if smaller.columns in self.visited_sets:
            return None
        result = self.criterion.compare_models(smaller, current)
        if result.passed:
            return None
        self.path.append(build_decision(column, "remove", current.error, smaller, result))
        return smaller

    def _try_addition(self) -> SubsetEvaluation | None:
        """Return the set with the first addition of the shortlist that passes the criterion."""
        for added in self._iterate_shortlist():
            columns = tuple(sorted(self.current.columns + added))
            if columns in self.visited_sets:
                continue
            pair = evaluate_on_common_rows(self.current, columns, warm_start=self.current)
            if pair is None:
                continue
            smaller, larger = pair
            result = self.criterion.compare_models(smaller, larger)
            action = "add" if result.passed else "reject"
            for column in added:
                self.path.append(build_decision(column, action, smaller.error, larger, result))
            if result.passed:
                return larger
        return None

    def _iterate_shortlist(self) -> Iterator[Columns]:
        """Yield the best-ranked candidates and each variable's best, and then the fallbacks."""
        ranked_columns = self._rank_candidates()
        if not ranked_columns:
            return
        terms = self.context.dataset.terms
        best_by_variable = {terms[column].variable_index: column for column in ranked_columns[::-1]}
        shortlist = {*ranked_columns[: self.selector.shortlist_size], *best_by_variable.values()}
        if not self.current.columns:
            # The ranking lacks the warm-up rows, which are much of a short series. So the first
            # candidate, which has the most rows, is tried too.
            shortlist.add(min(ranked_columns))
        for column in sorted(shortlist, key=ranked_columns.index):
            yield (column,)
        yield from self.criterion.get_fallback_candidates(self.current, ranked_columns)

    def _rank_candidates(self) -> list[int]:
        """Return the candidates that could still be added, the most promising first."""
        current = self.current
        dataset = cast(GramDataset, self.context.dataset)
        is_available = self.selector.candidate_mask.copy()
        is_available[list(current.columns)] = False
        candidates = is_available.nonzero()[0]
        if current.error <= dataset.error_tolerance or not candidates.size:
            return []
        rows = current.rows.exclude(dataset.warm_up_times)
        if has_enough_rows(rows, current.columns):
            gains = self.selector.estimate_gains(current, rows, candidates)
        else:
            gains = compute_refit_gains(current, rows, candidates)
        return candidates[np.argsort(-gains, kind="stable")].tolist()
