"""How stable a selection is: the fraction of block-bootstrap resamples that choose each lag."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: The display lists the selected lags, and others that this fraction of the resamples selects.
MIN_DISPLAYED_FRACTION = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The result of `Selection.stability`.

    A share is not a probability that the lag is real. Lags that are proxies for one another
    split their share, and resampling gives a useless lag more chances than fresh data would.

    Attributes
    ----------
    table
        For every candidate, its `input`, its `lag`, the fraction of the resamples that select it
        (`share`), and whether it was `chosen` on the data itself.

    Examples
    --------
    >>> import lagtools as lt
    >>> sel = lt.select_lags(lt.datasets.autoregression({1: 0.5, 4: -0.3}, 2000), 10)
    >>> sel.stability(20).table.query("chosen").share.tolist()
    [1.0, 1.0]
    """

    table: pd.DataFrame

    def plot(self) -> "Figure":
        """Plot the share of each lag, with one panel for each input."""
        from .selection_plots import plot_frequencies

        return plot_frequencies(self.table)

    def _get_displayed_rows(self) -> pd.DataFrame:
        return self.table[self.table.chosen | (self.table.share >= MIN_DISPLAYED_FRACTION)]

    def __repr__(self) -> str:
        return str(self._get_displayed_rows().to_string(index=False))

    def _repr_html_(self) -> str:
        return str(
            self._get_displayed_rows().to_html(index=False, classes="tex2jax_ignore mathjax_ignore")
        )
