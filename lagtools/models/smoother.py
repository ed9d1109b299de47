"""Weighted means of nearby examples, and their leave-one-out error at a given bandwidth."""

import math
from typing import NamedTuple

import numpy as np

from ..core.dataset import Array, Columns, LaggedDataset, Rows
from .kernel_shapes import SHAPES

#: Inputs are clipped at this many standard deviations, where distances can still be distinguished.
MAX_INPUT_MAGNITUDE = 1e8

#: The logarithm of the common bandwidth, or of each input's, in standard deviations.
LogBandwidth = float | Array


class SmoothingResult(NamedTuple):
    """For each query, the sum of its weights, and its target minus the weighted mean.

    `derivatives` has a row for each log bandwidth, with the residuals' derivatives by it.
    """

    total_weights: Array
    residuals: Array
    derivatives: Array


class BandwidthEvaluation(NamedTuple):
    """The leave-one-out `residuals` at a bandwidth, and the logarithm of their mean square.

    The `gradient` and the Gauss-Newton `curvature` are those of `log_error` by `log_bandwidth`.
    """

    log_bandwidth: LogBandwidth
    residuals: Array
    log_error: float
    gradient: Array
    curvature: float


class Smoother:
    """The Nadaraya-Watson smoother on some columns and rows of a dataset.

    Attributes
    ----------
    examples
        A row for each example, with its inputs, its target and its time. Queries have that form.
    sorted_examples
        The transpose of `examples`, sorted by the input `sort_index`. In that order, the examples
        that have any weight for a query are consecutive.
    """

    def __init__(self, dataset: LaggedDataset, columns: Columns, rows: Rows, shape: str) -> None:
        self.shape = SHAPES[shape]
        self.input_count = len(columns)
        self.horizon = dataset.horizon
        self.error_tolerance = dataset.error_tolerance

        lag_matrix = dataset.build_lag_matrix((*columns, dataset.target_column), rows.times)
        transposed = np.vstack([lag_matrix.T, rows.times])
        is_varying = np.ptp(transposed[: self.input_count], axis=1) > 0
        self.sort_index = int(is_varying.argmax())
        self.sorted_examples = transposed.take(np.argsort(transposed[self.sort_index]), axis=1)
        self.examples = transposed.T.copy()

    def smooth(
        self, queries: Array, log_bandwidth: LogBandwidth, min_time_gap: int
    ) -> SmoothingResult:
        """Smooth each of `queries` with the examples at least `min_time_gap` steps from it."""
        from ._kernel_loops import evaluate_queries
        from .jit import map_in_threads

        precisions = np.full(self.input_count, np.exp(-2 * log_bandwidth))
        per_input = np.ndim(log_bandwidth) > 0

        def evaluate_chunk(chunk: Array) -> Array:
            return evaluate_queries(
                chunk,
                self.sorted_examples,
                self.sort_index,
                precisions,
                min_time_gap,
                self.shape,
                per_input,
            )

        chunks = map_in_threads(evaluate_chunk, queries, len(queries) * len(self.examples))
        results = np.concatenate(chunks).T
        return SmoothingResult(results[0], results[1], results[2:])

    def predict(self, inputs: Array, log_bandwidth: LogBandwidth) -> Array:
        """Return one prediction for each row of a lag matrix."""
        queries = np.zeros((len(inputs), self.input_count + 2))
        queries[:, : self.input_count] = inputs.clip(-MAX_INPUT_MAGNITUDE, MAX_INPUT_MAGNITUDE)
        # The targets are 0, so each residual is minus the prediction.
        return -self.smooth(queries, log_bandwidth, min_time_gap=0).residuals

    def evaluate_bandwidth(self, log_bandwidth: LogBandwidth) -> BandwidthEvaluation:
        """Leave out each example in turn, with all that are less than a horizon from it."""
        _, residuals, derivatives = self.smooth(self.examples, log_bandwidth, self.horizon)
        error = np.mean(residuals**2) + self.error_tolerance
        gradient = 2 * np.mean(derivatives * residuals, axis=1) / error
        curvature = 2 * np.mean(derivatives[0] ** 2) / error
        return BandwidthEvaluation(log_bandwidth, residuals, math.log(error), gradient, curvature)
