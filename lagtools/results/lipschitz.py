"""The result of the Lipschitz test."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class LipschitzTest:
    """The result of :func:`lipschitz_test`.

    Attributes
    ----------
    order : int or None
        The first order whose ratio is above 0.8; None if the index is still falling at the last.
    indices : pandas.Series
        The index Q(m) for each order m, that is, for lags 1 to m.
    ratios : pandas.Series
        Q(m + 1) / Q(m) for each order m.
    n_examples : int
        The number of examples, all pairs of which were compared.

    Examples
    --------
    >>> import lagtools as lt
    >>> lt.lipschitz_test(lt.datasets.henon(500, lags=(1, 2), random_state=0), 5)
    LipschitzTest(order=2, n_examples=494)
    """

    order: int | None
    indices: pd.Series
    ratios: pd.Series
    n_examples: int

    def plot(self) -> "Figure":
        """Draw the index against the order, and mark where it levels off."""
        from .figures import new_figure

        figure = new_figure(7, 3.2)
        axes = figure.subplots()
        axes.semilogy(self.indices, marker="o")
        if self.order is not None:
            axes.axvline(self.order, color="0.4", ls="--", label=f"order {self.order}")
            axes.legend()
        axes.set(xlabel="Order (lags 1 to m)", ylabel="Lipschitz index")
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        return figure

    def __repr__(self) -> str:
        return f"LipschitzTest(order={self.order}, n_examples={self.n_examples})"
