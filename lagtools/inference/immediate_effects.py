"""Which inputs are associated with y within the same step, where no candidate lag can show it."""

import numpy as np

from ..core.dataset import Term
from ..core.linear import Linear
from ..core.selector import has_enough_rows
from ..preprocessing.trained import TrainedModel
from ..selection.penalty import compute_lag_penalty
from ..selection.robust_variance import compute_sum_of_squares, compute_variance_inflation


def find_immediate_inputs(trained: TrainedModel) -> list[int]:
    """Return the index of each input whose lag 0 was no candidate, but exceeds the lag penalty.

    Each is tested by a robust Wald test in a linear model of the selected lags. The input's own
    lag 1 is a control, so that two unrelated persistent series are not associated.
    """
    candidates = trained.training.dataset.terms
    variable_indices = {term.variable_index for term in candidates} - {0}
    variable_indices -= {term.variable_index for term in candidates if term.lag == 0}
    return [index for index in sorted(variable_indices) if has_immediate_effect(trained, index)]


def has_immediate_effect(trained: TrainedModel, variable_index: int) -> bool:
    """Return whether lag 0 of one input exceeds the lag penalty."""
    terms = sorted({*trained.terms, Term(0, variable_index), Term(1, variable_index)})
    dataset = trained.training.with_terms(terms).dataset
    rows = dataset.find_rows(dataset.candidate_columns)
    if not has_enough_rows(rows, dataset.candidate_columns):
        return False
    fit = Linear().fit(dataset, dataset.candidate_columns, rows)
    index = terms.index(Term(0, variable_index))
    variance = compute_sum_of_squares(fit) * compute_variance_inflation(fit)[index]
    statistic = rows.count * np.log1p(fit.compute_removal_costs()[index] / variance)
    return bool(statistic > compute_lag_penalty(rows.count))
