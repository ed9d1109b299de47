"""Estimates of the generalisation error from examples that training did not see."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .checks import check_integer, check_range
from .dataset import Array, LaggedDataset, Rows
from .evaluation import ErrorEstimator, SubsetEvaluation


class CrossValidationEstimator(ErrorEstimator):
    """An estimate that retrains the model for each fold. It suits every model."""

    @abstractmethod
    def split_rows(self, rows: Rows, horizon: int) -> Iterator[tuple[Rows, Rows]]:
        """Yield the training rows and the test rows of each fold."""

    def compute_residuals(self, evaluation: SubsetEvaluation) -> Array:
        dataset = evaluation.dataset
        residuals = []
        for training_rows, test_rows in self.split_rows(evaluation.rows, dataset.horizon):
            if training_rows.count < len(evaluation.columns) + 2:
                return np.full(evaluation.rows.count, np.inf)
            fit = evaluation.context.train(evaluation.columns, training_rows)
            residuals.append(fit.compute_residuals(dataset, test_rows))
        return np.concatenate(residuals)


def split_into_blocks(rows: Rows, fractions: Array) -> Iterator[tuple[int, int, Rows]]:
    """Yield the start, the stop and the rows of blocks that begin at `fractions` of `rows`."""
    starts = np.sort(rows.times)[(fractions * rows.count).astype(int)]
    for start, stop in pairwise([*np.unique(starts).tolist(), len(rows.mask)]):
        yield start, stop, rows.exclude(slice(start)).exclude(slice(stop, None))


@dataclass(frozen=True)
class MFold(CrossValidationEstimator):
    """Cross-validation on consecutive blocks, each predicted by a model trained on the others.

    Examples less than a horizon from the block are left out of training too.

    Parameters
    ----------
    folds
        The number of blocks.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5}, 5000)
    >>> round(lt.fit_lags(y, [1], estimator=lt.MFold(10)).generalisation_error, 1)
    1.0
    """

    folds: int = 5

    def __post_init__(self) -> None:
        check_integer(self.folds, "folds", minimum=2)

    def split_rows(self, rows: Rows, horizon: int) -> Iterator[tuple[Rows, Rows]]:
        fold_count = min(self.folds, rows.count)
        # The offset keeps a boundary that is an integer from being rounded down.
        fractions = np.arange(fold_count) / fold_count + 1e-12
        for start, stop, block in split_into_blocks(rows, fractions):
            yield rows.exclude(slice(max(start - horizon + 1, 0), stop + horizon - 1)), block


@dataclass(frozen=True)
class RollingOrigin(CrossValidationEstimator):
    """Consecutive blocks, each predicted by a model trained only on what came before it.

    Parameters
    ----------
    folds
        The number of blocks that are predicted.
    initial
        The fraction of the examples that comes before the first block.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5}, 5000)
    >>> round(lt.fit_lags(y, [1], estimator=lt.RollingOrigin(4)).generalisation_error, 1)
    1.0
    """

    folds: int = 4
    initial: float = 0.3

    def __post_init__(self) -> None:
        check_integer(self.folds, "folds")
        check_range(self.initial, "initial", 0, 1)

    def split_rows(self, rows: Rows, horizon: int) -> Iterator[tuple[Rows, Rows]]:
        fractions = np.linspace(self.initial, 1, min(self.folds, rows.count), endpoint=False)
        for start, _, block in split_into_blocks(rows, fractions):
            yield rows.exclude(slice(max(start - horizon + 1, 0), None)), block


@dataclass(frozen=True, eq=False)
class ValidationEstimator(ErrorEstimator):
    """The error on a separate `dataset`, which has the training dataset's terms and units."""

    dataset: LaggedDataset

    def find_rows(self, training_rows: Rows) -> Rows:
        """Return the validation rows, which are the same for both sides of a comparison."""
        rows = self.dataset.find_rows(training_rows.required_columns)
        if rows.count < 2:
            raise ValueError(
                f"The validation set has {rows.count} complete examples for lags up to "
                f"{self.dataset.column_lags.max()}; give a longer one, or lower max_lag."
            )
        return rows

    def compute_residuals(self, evaluation: SubsetEvaluation) -> Array:
        return evaluation.fitted.compute_residuals(self.dataset, self.find_rows(evaluation.rows))

    def has_same_losses(self, rows: Rows, other_rows: Rows) -> bool:
        return rows.required_columns == other_rows.required_columns

    def __str__(self) -> str:
        return "validation set"
