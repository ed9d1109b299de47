"""What every selector takes and returns."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from .criteria import TestResult
from .dataset import Columns, Rows
from .evaluation import SearchContext, SubsetEvaluation

#: No set of lags is tested on fewer examples than this.
MIN_ROW_COUNT = 10


class Decision(NamedTuple):
    """One step of a search: the `action` taken on a `column`, and the evidence for it."""

    column: int
    action: str
    error_before: float
    error_after: float
    test_result: TestResult
    row_count: int
    first_time: int


class SearchResult(NamedTuple):
    """The selected columns, and the decisions that led to them."""

    columns: Columns
    path: list[Decision]


class Selector(ABC):
    """An algorithm that decides which sets of lags to compare."""

    @abstractmethod
    def select(self, context: SearchContext) -> SearchResult:
        """Choose among the candidate columns of the context's dataset."""


def build_decision(
    column: int, action: str, error_before: float, after: SubsetEvaluation, result: TestResult
) -> Decision:
    """Return the record of a step. `after` evaluates the set that the step proposed."""
    first_time = int(after.rows.mask.argmax())
    return Decision(column, action, error_before, after.error, result, after.rows.count, first_time)


def add_column(columns: Columns, column: int) -> Columns:
    """Return `columns` with one more."""
    return tuple(sorted((*columns, column)))


def remove_column(columns: Columns, column: int) -> Columns:
    """Return `columns` with one fewer."""
    return tuple(other for other in columns if other != column)


def has_enough_rows(rows: Rows, columns: Columns) -> bool:
    """Return whether `rows` leave `columns` and an intercept two residual degrees of freedom."""
    return rows.count >= max(MIN_ROW_COUNT, len(columns) + 3)
