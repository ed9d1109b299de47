"""The kernel model: a prediction is a weighted mean of the targets of similar examples."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..core.checks import check_range
from ..core.dataset import Array, Columns, LaggedDataset, Rows
from ..core.model import FittedModel, Model
from .bandwidth import (
    MAX_FINE_TUNING_ROW_COUNT,
    refine_bandwidth,
    tune_common_bandwidth,
    tune_input_bandwidths,
)
from .checks import check_option
from .kernel_shapes import SHAPES
from .smoother import BandwidthEvaluation, Smoother

#: One pass over this many values compares 10¹⁰ pairs.
MAX_VALUE_COUNT = 100_000
#: Beyond this magnitude of a given log bandwidth, squared distances could overflow.
MAX_ABSOLUTE_LOG_BANDWIDTH = 99


@dataclass(frozen=True)
class Kernel(Model):
    r"""The Nadaraya-Watson smoother, with its bandwidth tuned by leave-one-out.

    .. math:: f(\mathbf{x}) = \frac{\sum_t K(r_t) \, y_t}{\sum_t K(r_t)},
              \qquad r_t = \lVert \mathbf{x} - \mathbf{x}_t \rVert / b

    Leave-one-out leaves out every example that is less than a horizon from the target. The training
    error includes each example's own weight, and the effective parameters are the sum of those
    weights (the trace of the smoother matrix). Far from all the data, the prediction is the target
    of the nearest example. Time grows as :math:`N^2`, so at most 100,000 values are taken. Beyond
    2,000 examples the bandwidth is tuned to about 5%, and a search starts from the last one.

    Parameters
    ----------
    bandwidth
        :math:`b` in the units of `y`, or None to tune it. Other inputs get the same fraction of
        their own standard deviations. A fit's `parameters` give it in the units of each input.
    per_input
        Tune a bandwidth for each input (a variable metric). A useless input gets a wide one, up to
        30 standard deviations.
    shape
        :math:`K(r)`: ``"gaussian"``, :math:`e^{-r^2/2}`; ``"laplace"``, :math:`e^{-r}`;
        ``"epanechnikov"``, :math:`1 - r^2`; or ``"tricube"``, :math:`(1 - r^3)^3`. The last two are
        0 beyond :math:`r = 1`. The Gaussian is much the quickest.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.cosine_map(1000)
    >>> lt.select_lags(y, 10, model="kernel").lags
    (3, 7)
    >>> fit = lt.fit_lags(y, [3, 5, 7], model=lt.Kernel(per_input=True))
    >>> fit.parameters.idxmax()
    'bandwidth y[t-5]'
    """

    bandwidth: float | None = None
    _: KW_ONLY
    per_input: bool = False
    shape: str = "gaussian"

    estimators: ClassVar[tuple[str, ...]] = ("loo",)

    def __post_init__(self) -> None:
        check_option(self.shape, "shape", SHAPES)
        object.__setattr__(self, "shape", self.shape.lower())
        if self.per_input not in (True, False):
            raise ValueError(f"per_input is {self.per_input!r}; use True or False.")
        if self.bandwidth is not None:
            check_range(self.bandwidth, "bandwidth", 0, np.inf)
            if self.per_input:
                raise ValueError(
                    f"bandwidth is {self.bandwidth!r}, but per_input=True tunes the bandwidths; "
                    "give only one of the two."
                )

    def check_dataset(self, dataset: LaggedDataset) -> None:
        value_count = dataset.observed_rows.count
        if value_count > MAX_VALUE_COUNT:
            raise ValueError(
                f"y has {value_count:,} values, and the kernel takes at most {MAX_VALUE_COUNT:,}, "
                "as its time is quadratic. Use model='mlp' or 'polynomial', or a slice of y."
            )

    def fit(
        self,
        dataset: LaggedDataset,
        columns: Columns,
        rows: Rows,
        warm_start: FittedModel | None = None,
        random_state: int = 0,
    ) -> "KernelFit":
        """Store the examples, and tune the bandwidth unless it is given."""
        smoother = Smoother(dataset, columns, rows, self.shape)
        is_large = rows.count > MAX_FINE_TUNING_ROW_COUNT
        if self.bandwidth is not None:
            log_bandwidth = math.log(self.bandwidth) - math.log(dataset.scales[0])
            limit = MAX_ABSOLUTE_LOG_BANDWIDTH
            evaluation = smoother.evaluate_bandwidth(np.clip(log_bandwidth, -limit, limit))
        elif self.per_input and len(columns) > 1:
            evaluation = tune_input_bandwidths(smoother)
        elif isinstance(warm_start, KernelFit) and is_large and not self.per_input:
            evaluation = refine_bandwidth(smoother, warm_start.log_bandwidth)
        else:
            evaluation = tune_common_bandwidth(smoother)
        return KernelFit(dataset, columns, rows, smoother, evaluation)


class KernelFit(FittedModel):
    """The training examples, and the logarithm of the bandwidth in standard deviations."""

    def __init__(
        self,
        dataset: LaggedDataset,
        columns: Columns,
        rows: Rows,
        smoother: Smoother,
        evaluation: BandwidthEvaluation,
    ) -> None:
        super().__init__(dataset, columns, rows)
        self.smoother = smoother
        self.log_bandwidth = evaluation.log_bandwidth
        self.loo_residuals = evaluation.residuals

    def predict(self, inputs: Array) -> Array:
        return self.smoother.predict(inputs, self.log_bandwidth)

    def get_parameters(self) -> dict[str, float]:
        """Return the bandwidth of each input, in its own units."""
        dataset = self.dataset
        scales = dataset.scales[dataset.column_variables[list(self.columns)]]
        bandwidths = np.exp(self.log_bandwidth) * scales
        names = [f"bandwidth {dataset.get_label(column)}" for column in self.columns]
        return dict(zip(names, bandwidths.tolist(), strict=True))

    def compute_loo_residuals(self) -> Array:
        return self.loo_residuals

    @cached_property
    def effective_parameters(self) -> float:
        """The trace of the smoother matrix. Every shape gives an example itself the weight 1."""
        result = self.smoother.smooth(self.smoother.examples, self.log_bandwidth, min_time_gap=0)
        return float(np.sum(1 / result.total_weights))
