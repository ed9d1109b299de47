"""The user's specification of a validation set."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, eq=False)
class ValidationSet:
    """The error on a separate series from the same process.

    To hold out the end of the series itself, use ``RollingOrigin(folds=1, initial=0.8)``.

    Parameters
    ----------
    y, exog
        The validation data, in any form that `select_lags` takes.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5}, 5000, random_state=1)
    >>> other = lt.datasets.autoregression({1: 0.5}, 5000, random_state=2)
    >>> fit = lt.fit_lags(y, [1], estimator=lt.ValidationSet(other))
    >>> round(fit.generalisation_error, 1)
    1.0
    """

    y: Any = field(repr=False)
    exog: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # Copies, so that the user's later edits do not change the estimator.
        object.__setattr__(self, "y", deepcopy(self.y))
        object.__setattr__(self, "exog", deepcopy(self.exog))

    def __str__(self) -> str:
        return "validation set"
