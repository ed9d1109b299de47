"""The papers' experiments on the Fraser River, as the book repeats them.

The chapter on the river and the scorecard both use this definition. The papers state the splits and
the methods. The largest lags, the linear model's constant and the first validation month are
inferred from their results.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from .api.pruning import prune
from .core import Linear, Model
from .models.kernel import Kernel
from .models.mlp import MLP
from .published import PAPER_A, PAPER_B
from .results.fit import Fit

#: The papers' models, by the names in `lagtools.published`. The linear one has no intercept.
MODELS: Mapping[str, Model] = MappingProxyType(
    {"linear": Linear(intercept="mean"), "kernel": Kernel(), "mlp": MLP(hidden=5)}
)
#: A network is trained from each of these five seeds.
NETWORK_SEEDS = range(5)


class FraserExperiment:
    """One paper's split of the river, its method, and its way of validating.

    Parameters
    ----------
    paper
        ``"A"`` or ``"B"``.
    flow
        The monthly flows in m³/s, from `lagtools.datasets.fraser`.

    Attributes
    ----------
    y
        The natural logarithm of the flows.
    train
        The training part of `y`.
    split
        The number of training months: the first third for paper A, the first half for paper B.
    method
        ``"ng"`` for paper A, ``"erd"`` for paper B.

    Examples
    --------
    >>> import lagtools as lt
    >>> flow = np.exp(lt.datasets.autoregression({1: 0.5}, 946))  # simulated
    >>> experiment = FraserExperiment("B", flow)
    >>> experiment.split, experiment.method, experiment.get_candidates("linear")
    (473, 'erd', range(1, 49))
    >>> [fit] = experiment.run(lt.fit_lags, "linear", lags=[1])
    >>> [round(error) for error in experiment.compute_errors(fit)]
    [1, 1, 1]
    """

    def __init__(self, paper: str, flow: pd.Series) -> None:
        if paper not in ("A", "B"):
            raise ValueError(f"paper is {paper!r}; use 'A' or 'B'.")
        settings: Mapping[str, Any] = PAPER_A if paper == "A" else PAPER_B
        self.paper = paper
        self.method = "ng" if paper == "A" else "erd"
        self.split: int = settings["fraser_training"]
        self.y: pd.Series = np.log(pd.Series(flow))
        self.train = self.y.iloc[: self.split]

    def get_candidates(self, model_name: str) -> range:
        """Return the lags 1 to 48, or to 50 for paper A's linear model, which kept lag 49."""
        max_lag = 50 if (self.paper, model_name) == ("A", "linear") else 48
        return range(1, max_lag + 1)

    def run(self, function: Callable[..., Fit], model_name: str, **options: Any) -> list[Fit]:
        """Call `function`, which is `select_lags` or `fit_lags`, on the training part.

        It is given the `options` and ``MODELS[model_name]``. The list holds one fit, or for a
        network one for each of `NETWORK_SEEDS`. Paper B's networks are then pruned.
        """
        if model_name not in MODELS:
            raise ValueError(f"model_name is {model_name!r}; use one of {list(MODELS)}.")
        model = MODELS[model_name]
        if not isinstance(model, MLP):
            return [function(self.train, model=model, **options)]
        fits = [
            function(self.train, model=model, random_state=seed, **options)
            for seed in NETWORK_SEEDS
        ]
        if self.paper == "B":
            return [prune(fit) for fit in fits]
        return fits

    def compute_errors(self, fit: Fit) -> tuple[float, float, float]:
        """Return the training error, the estimate and the validation error of `fit`.

        The validation part is scored as a series of its own: its first months, as many as the
        largest lag, serve only as history.
        """
        start = self.split + max(fit.lags, default=0)
        validation_error = fit.validation_error(self.y, start=start)
        return fit.training_error, fit.generalisation_error, validation_error
