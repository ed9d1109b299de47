"""A pruned network, and the steps that led to it."""

from dataclasses import dataclass

import pandas as pd

from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class Pruning(Fit):
    """The `Fit` of a pruned network, with the steps that led to it and beyond.

    Attributes
    ----------
    steps
        One row per network, from the unpruned one down: the `weights` and `inputs` left, what was
        `removed`, its `saliency` (the rise in training error that was predicted), the
        `training_error` and `estimate` after retraining, and whether this is the network `kept`.

    Examples
    --------
    >>> import lagtools as lt
    >>> fit = lt.fit_lags(lt.datasets.henon(300, noise=0.1), [1, 2], model=lt.MLP(hidden=3))
    >>> lt.prune(fit, by="input").steps[["weights", "removed", "kept"]]
       weights removed   kept
    0       13           True
    1       10  y[t-2]  False
    2        1  y[t-1]  False
    """

    steps: pd.DataFrame
