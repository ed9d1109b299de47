"""Backward elimination, under the criterion of one of the forward selectors."""

from dataclasses import dataclass

from .criteria import SelectionCriterion
from .evaluation import SearchContext, SubsetEvaluation
from .selector import SearchResult, Selector, build_decision, remove_column

#: Of the removals that a model predicts to be cheapest, this many are evaluated exactly.
REFIT_COUNT = 3


@dataclass(frozen=True)
class BackwardElimination(Selector):
    """Start with every candidate, and remove the least useful until the `criterion` needs it."""

    criterion: SelectionCriterion

    def select(self, context: SearchContext) -> SearchResult:
        """Remove one lag at a time. Every set is evaluated on the rows of the full set."""
        path = []
        current = context.evaluate(context.dataset.candidate_columns)
        for _ in context.track_progress(current.columns, "Removing lags"):
            # 1. Evaluate each single removal, and take the one with the lowest estimate.
            column, smaller = find_best_removal(current)

            # 2. Remove that lag, unless the criterion finds the larger set better.
            result = self.criterion.compare_models(smaller, current)
            action = "keep" if result.passed else "remove"
            path.append(build_decision(column, action, current.error, smaller, result))
            if result.passed:
                break
            current = smaller
        return SearchResult(current.columns, path)


def find_best_removal(current: SubsetEvaluation) -> tuple[int, SubsetEvaluation]:
    """Return the column whose removal leaves the lowest estimate, and the set without it."""
    context = current.context
    columns = current.columns[::-1]  # In a tie, the longest lag is removed.
    if context.estimator.follows_training_error:
        costs = current.fitted.compute_removal_costs()
        if costs is not None:
            cheapest_indices = costs[::-1].argsort(kind="stable")[:REFIT_COUNT]
            columns = tuple(columns[index] for index in sorted(cheapest_indices))
    removals = (
        (column, context.evaluate(remove_column(current.columns, column), current.rows, current))
        for column in columns
    )
    return min(removals, key=lambda removal: max(removal[1].error, context.dataset.error_tolerance))
