"""The call that prunes a network."""

from dataclasses import replace
from typing import Literal

import pandas as pd

from ..models.checks import check_option
from ..models.mlp import MLP
from ..results.fit import Fit
from ..results.pruning import Pruning
from ..selection.pruning import compute_pruning_path
from .arguments import check_fit


def prune(fit: Fit, *, by: Literal["weight", "input"] = "weight") -> Pruning:
    r"""Remove a network's least salient weights in turn, and keep the best network on the way.

    With :math:`H = A + D` the curvature of the cost, :math:`A = J^\top J` and :math:`D` the decay,
    Optimal Brain Surgeon zeroes the weights :math:`E` by the step

    .. math:: \delta\mathbf{w} = -H^{-1}_{:,E} \, (H^{-1}_{EE})^{-1} \mathbf{w}_E,

    and their saliency is :math:`\delta\mathbf{w}^\top A \, \delta\mathbf{w} - 2 \mathbf{w}^\top D
    \, \delta\mathbf{w}`. After each removal the network is retrained, on the same examples and
    with the same decay, and the one with the lowest estimate is kept. That estimate is optimistic,
    as it made the choice, and with folds each network starts from weights that saw them all.
    A unit goes with its output weight or its last input, and a lag goes with its last weight.

    Parameters
    ----------
    fit
        A result of `fit_lags` or `select_lags` with the network.
    by
        ``"weight"`` removes one weight at a time (from at most 500), and ``"input"`` all the
        weights of one lag. That is a long step, whose cost the curvature can predict badly, so
        of the three least salient the one that leaves the lowest estimate goes.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.cosine_map(1000)
    >>> fit = lt.fit_lags(y, [3, 5, 7], model="mlp")
    >>> lt.prune(fit, by="input").lags
    (3, 7)
    """
    by_input = check_option(by, "by", {"weight": False, "input": True})
    evaluation = check_fit(fit, " with model='mlp'").trained.evaluation
    if not isinstance(evaluation.context.model, MLP):
        raise ValueError(
            f"prune requires an MLP fit, but fit has model={evaluation.context.model!r}. Call "
            "fit_lags or select_lags with model='mlp'."
        )
    best, path = compute_pruning_path(evaluation, by_input=by_input)
    steps = pd.DataFrame(path)
    steps[["saliency", "training_error", "estimate"]] *= evaluation.dataset.scales[0] ** 2
    steps["kept"] = steps.weights == len(best.fitted.get_parameters())
    return Pruning(replace(fit.trained, evaluation=best), fit.has_multiple_segments, steps)
