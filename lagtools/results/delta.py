"""The result of the δ-test."""

from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.checks import check_integer, check_range
from ..core.dataset import Integers
from ..core.delta import EDGES, flag_usable_deltas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class DeltaTest:
    """The result of :func:`delta_test`.

    Attributes
    ----------
    lags : tuple of int
        The lags whose index is above the threshold.
    indices : pandas.Series
        The dependability index of each lag, given the shorter lags that were kept.
    noise_variance : float
        The variance that the kept lags leave unexplained, in the squared units of the series.
        It tends to be too high, the more so with few examples or many kept lags.
    threshold : float
        The index that a lag had to exceed.
    n_examples : int
        The number of examples, all pairs of which were compared.

    Examples
    --------
    >>> import lagtools as lt
    >>> test = lt.delta_test(lt.datasets.logistic(500, random_state=0), 3)
    >>> test.lags, test.n_examples
    ((1,), 497)
    >>> int(test.counts().iloc[-1, -1]) == 497 * 496 // 2
    True
    """

    lags: tuple[int, ...]
    indices: pd.Series
    noise_variance: float
    threshold: float
    n_examples: int
    _counts: Integers

    def counts(self, lag: int | None = None) -> pd.DataFrame:
        """Count the pairs with outputs within ε (rows) and inputs within δ (columns).

        The inputs are `lag` and the shorter lags that were kept: by default, just the kept lags.
        Distances are in standard deviations, and the last row and column are for infinity.
        """
        if lag is None:
            lag = max(self.lags, default=0)
        elif check_integer(lag, "lag") > len(self.indices):
            raise ValueError(
                f"lag is {lag}, but only 1 to {len(self.indices)} were tested. Give one of those, "
                "or call delta_test with a larger max_lag."
            )
        edges = np.append(EDGES, np.inf)
        return pd.DataFrame(self._counts[lag], edges, edges).rename_axis(index="ε", columns="δ")

    def probabilities(self, lag: int | None = None) -> pd.DataFrame:
        """Give P(ε | δ), laid out as :meth:`counts`, for the δ with enough pairs to be used."""
        counts = self.counts(lag)
        counts = counts.loc[:, flag_usable_deltas(counts.to_numpy(), self.n_examples)]
        return counts.iloc[:-1] / counts.iloc[-1]

    def plot(self, epsilon: float = 0.5) -> "Figure":
        """Draw P(ε | δ) as each kept lag joins, at the ε nearest `epsilon`, and the indices."""
        from .figures import new_figure

        epsilon = check_range(epsilon, "epsilon", 0.01, 4, closed=True)
        figure = new_figure(7, 3.2)
        probability_axes, index_axes = figure.subplots(1, 2)
        self._draw_probabilities(probability_axes, epsilon)
        self._draw_indices(index_axes)
        return figure

    def _draw_probabilities(self, axes: "Axes", epsilon: float) -> None:
        row = int(np.abs(np.log(EDGES / epsilon)).argmin())
        axes.axhline(self.probabilities().iloc[row, -1], color="0.4", ls=":", label="no lags")
        for lag, marker in zip(self.lags, cycle("os^vD")):
            label = f"lag {lag}" if lag == self.lags[0] else f"+ lag {lag}"
            axes.plot(self.probabilities(lag).iloc[row, :-1], marker=marker, ms=3, label=label)
        axes.set(xscale="log", xlim=EDGES[[0, -1]], ylim=(0, 1.03))
        axes.set(xlabel="δ (standard deviations)", ylabel=f"P(ε | δ) at ε = {EDGES[row]:.2g}")
        axes.legend()

    def _draw_indices(self, axes: "Axes") -> None:
        colours = np.where(self.indices > self.threshold, "C0", "0.75")
        axes.bar(self.indices.index, self.indices, color=colours)
        axes.axhline(self.threshold, color="0.4", ls="--", label="threshold")
        axes.set(xlabel="Lag (steps)", ylabel="Dependability index")
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.legend()

    def __repr__(self) -> str:
        return (
            f"DeltaTest(lags={self.lags}, noise_variance={self.noise_variance:.3g}, "
            f"threshold={self.threshold:.3g}, n_examples={self.n_examples})"
        )

    def _repr_html_(self) -> str:
        kept = ", ".join(f"{lag} ({self.indices[lag]:.2f})" for lag in self.lags)
        rows = {
            "Lags kept (index)": kept or "none",
            "Lags tried": f"1 to {len(self.indices)}",
            "Threshold": f"{self.threshold:.3g}",
            "Noise variance": f"{self.noise_variance:.3g}",
            "Examples": f"{self.n_examples:,}",
        }
        return pd.Series(rows).to_frame("δ-test").to_html(border=0)
