"""The paired t-test for a long series: it reads chunks, and stops once rejection is certain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from ..core.criteria import PairedTTest
from ..core.dataset import Array, split_into_chunks
from ..core.estimators import AnalyticEstimator
from ..core.evaluation import SubsetEvaluation
from ..core.forward import ERD
from ..core.hac import compute_hac_variances
from ..core.linear import LinearFit
from .gram import GramDataset
from .sampling import ResampledRows

#: The residuals of this many times stay in the processor's cache.
STREAM_CHUNK_SIZE = 8192


class RejectionIsCertain(Exception):
    """The loss differences that were read already vary too much for the test to pass."""


class StreamingPairedTTest(PairedTTest):
    """The same decisions as `PairedTTest`. An early rejection has a NaN statistic."""

    def compute_difference_variance(
        self, smaller: SubsetEvaluation, larger: SubsetEvaluation
    ) -> tuple[float, int]:
        if not can_stream_losses(larger):
            return super().compute_difference_variance(smaller, larger)
        row_count = larger.rows.count
        try:
            deviations = self._iterate_deviations(smaller, larger)
            sum_of_squares = compute_hac_variances(deviations, larger.dataset.horizon)[0]
        except RejectionIsCertain:
            return np.nan, row_count
        return sum_of_squares / (row_count - 1), row_count

    def _iterate_deviations(
        self, smaller: SubsetEvaluation, larger: SubsetEvaluation
    ) -> Iterator[Array]:
        """Yield the loss differences minus their mean, as one-row chunks."""
        from scipy.special import ndtri

        mean_difference = smaller.error - larger.error
        # Above this sum of squares, t is below even the normal distribution's critical value.
        max_sum_of_squares = (larger.rows.count * mean_difference / ndtri(self.level)) ** 2
        sum_of_squares = 0.0
        for old, new in zip(iterate_losses(smaller), iterate_losses(larger), strict=True):
            if sum_of_squares > max_sum_of_squares:
                raise RejectionIsCertain
            deviations = old - new - mean_difference
            sum_of_squares += float(deviations @ deviations)
            yield deviations[None]


@dataclass(frozen=True, repr=False)
class StreamingERD(ERD):
    """ERD with the streaming test."""

    @property
    def criterion(self) -> StreamingPairedTTest:
        return StreamingPairedTTest(self.level)


def can_stream_losses(evaluation: SubsetEvaluation) -> bool:
    """Return whether the losses are corrected training residuals of a long linear fit."""
    return (
        evaluation.rows.count > STREAM_CHUNK_SIZE
        and not isinstance(evaluation.rows, ResampledRows)
        and isinstance(evaluation.fitted, LinearFit)
        and isinstance(evaluation.context.estimator, AnalyticEstimator)
    )


def iterate_losses(evaluation: SubsetEvaluation) -> Iterator[Array]:
    """Yield the losses in chunks, as weighted sums of shifted series with no lag matrix."""
    from scipy.linalg.blas import daxpy

    fit = cast(LinearFit, evaluation.fitted)
    dataset = cast(GramDataset, evaluation.dataset)
    offsets = dataset.column_offsets[[*fit.feature_columns, dataset.target_column]]
    shifted_series = [dataset.values.ravel()[offset + dataset.max_lag :] for offset in offsets]
    weights = [*(-fit.weights).tolist(), 1.0]
    masks = split_into_chunks(fit.rows.mask[dataset.max_lag :], STREAM_CHUNK_SIZE)
    for chunk_index, mask in enumerate(masks):
        residuals = np.zeros(len(mask))
        for series, weight in zip(shifted_series, weights, strict=True):
            daxpy(series, residuals, len(residuals), weight, chunk_index * STREAM_CHUNK_SIZE)
        yield evaluation.correction_factor * residuals[mask] ** 2
