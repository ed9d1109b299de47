"""`Selection`: a `Fit` of selected lags, with the record of the search."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..forecasting.ensemble import Ensemble
from ..selection.bootstrap import compute_selection_frequencies
from .display import SearchRecord, Summary, build_member_table, build_path_table, summarise_search
from .fit import Fit
from .stability import Stability

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Fit):
    """A `Fit` of chosen lags, with the decisions that led to them.

    Its `generalisation_error` is optimistic, because the same data chose the lags. Use
    `validation_error` on later data for a fair figure.

    By default, `predict`, `validation_error`, `backtest` and `forecast` use the weighted average of
    an ensemble, `rivals`. Everything else describes the selected model. A selection by a
    paper's method, or with a given `background`, is that one model.

    Examples
    --------
    >>> import lagtools as lt
    >>> sel = lt.select_lags(lt.datasets.autoregression({1: 0.5, 4: -0.3}, 2000), 10)
    >>> sel.path.query("action == 'add'").lag.tolist()
    [1, 4]
    """

    _search: SearchRecord
    _build_ensemble: Callable[[], Ensemble]

    @property
    def max_lag(self) -> int:
        """The largest lag that was offered."""
        return self.trained.training.dataset.max_lag

    @property
    def rivals(self) -> pd.DataFrame:
        """The members of the ensemble that the forecasts average, with the selected model first.

        The columns are each member's `background`, the lags of its `differences`, the `lags` of `y`
        that it reads, and its `weight`. The selected model is labelled ``leading``. Each other
        member fits all the candidate lags at once, shrunk towards zero, with the selected lags of
        the inputs. The weights are those at the end of the training data, and one below 1% counts
        as 0. On a longer series they move towards the members that have predicted it best so far; a
        member also has zero weight while it lacks history. With over 100,000 examples, an exact fit
        or no candidate lags of `y`, the selected model stands alone; so it does if 100 examples or
        more show nothing to predict but a mean and a season.
        """
        return build_member_table(self._ensemble.members)

    @cached_property
    def path(self) -> pd.DataFrame:
        """One row per decision.

        The columns are `input`, `lag`, `action`, the estimate before and after the change
        (`error_before`, `error_after`), the test's `statistic` and `p_value`, and the `rows` used:
        their number, and the label of the first (`first_row`). Except under NG, both errors are
        from those same rows, on the log scale if y is logged. The statistic is NaN where
        the estimates alone settled the decision. The actions are ``add``, ``reject``, ``remove``,
        ``keep``, and ``start`` for the lags of a second start; of two searches, only the winner's
        path is given.
        """
        return build_path_table(self.trained.training, self._search.path)

    def plot(self) -> "Figure":
        """Return a figure of the preprocessing, the estimate along the path, and the lags."""
        from .selection_plots import plot_selection

        return plot_selection(self.trained, self.path)

    def stability(
        self, resamples: int = 100, *, block: int | None = None, random_state: int = 0
    ) -> Stability:
        """Return the fraction of block-bootstrap resamples that select each lag.

        Each resample is made of runs of `block` consecutive examples (by default the cube root of
        their number, or twice the horizon), and each example keeps its own true history.
        """
        evaluation = self.trained.evaluation
        dataset = evaluation.dataset
        frequencies = compute_selection_frequencies(
            self._search.selector, evaluation.context, resamples, block, random_state
        )
        table = {
            "input": [dataset.names[term.variable_index] for term in dataset.terms],
            "lag": [term.lag for term in dataset.terms],
            "share": frequencies,
            "chosen": np.isin(dataset.candidate_columns, evaluation.columns),
        }
        return Stability(pd.DataFrame(table))

    @cached_property
    def _ensemble(self) -> Ensemble:
        return self._build_ensemble()

    def _summarise(self) -> Summary:
        return summarise_search(super()._summarise(), self.trained, self._search)
