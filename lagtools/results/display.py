"""Results as text, as HTML and as tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.selector import Decision, Selector
from ..forecasting.members import EnsembleMember
from ..forecasting.weights import normalise_weights
from ..inference.immediate_effects import find_immediate_inputs
from ..preprocessing.background import MEAN_ONLY
from ..preprocessing.eligibility import compute_coverage, flag_eligible_candidates
from ..preprocessing.preprocessor import PreprocessedData
from ..preprocessing.trained import TrainedModel
from .formatting import lag_text

OPTIMISM_NOTE = "The estimate is optimistic, because the same data chose the lags."
ENSEMBLE_NOTE = "This is the leading model. Forecasts average it with its rivals."

Line = tuple[str, str]


class SearchRecord(NamedTuple):
    """The `selector` that ran, its `description` for the user, and its decisions."""

    selector: Selector
    description: str
    path: Sequence[Decision]
    has_ensemble: bool


@dataclass(frozen=True)
class Summary:
    """The lines of a result's table, in the order of these fields, and its footnotes."""

    overview: list[Line]
    lags: list[Line]  # one for each variable
    details: list[Line]
    notes: tuple[str, ...] = ()

    @property
    def lines(self) -> list[Line]:
        """All the lines, as pairs of a heading and a value."""
        return self.overview + self.lags + self.details

    def to_text(self) -> str:
        """Return aligned lines."""
        width = max(len(heading) for heading, _ in self.lines)
        rows = [f"{heading:<{width}}  {value}" for heading, value in self.lines]
        return "\n".join([*rows, *self.notes])

    def to_html(self) -> str:
        """Return a table in which a column's name is never read as markup or mathematics."""
        style = 'style="text-align: left"'
        rows = [
            f"<th {style}>{escape(heading)}</th><td {style}>{escape(value)}</td>"
            for heading, value in self.lines
        ]
        rows += [f'<td colspan="2" {style}><em>{note}</em></td>' for note in self.notes]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        classes = "dataframe tex2jax_ignore mathjax_ignore"
        return f'<table class="{classes}"><tbody>{body}</tbody></table>'


def summarise_fit(trained: TrainedModel, training_error: float, estimate: float) -> Summary:
    """Return the summary of a model. The errors are in the units of the data."""
    evaluation = trained.evaluation
    dataset = evaluation.dataset
    overview = []
    if trained.training.background != MEAN_ONLY:
        overview.append(("In short", describe_model(trained)))

    lags = []
    for variable_index, name in enumerate(dataset.names):
        heading = f"Lags of {name}" if len(dataset.names) > 1 else "Lags"
        lags.append((heading, lag_text(dataset.get_lags(evaluation.columns, variable_index))))

    details = [("Model", repr(evaluation.context.model))]
    if dataset.horizon > 1:
        details.append(("Horizon", str(dataset.horizon)))
    details.append(("Examples", f"{evaluation.rows.count:,}"))
    is_exact = evaluation.error <= dataset.error_tolerance
    errors = {
        "Training error": training_error,
        f"Estimate ({evaluation.context.estimator})": estimate,
    }
    for heading, error in errors.items():
        details.append((heading, "0, to within rounding" if is_exact else format_error(error)))
    return Summary(overview, lags, details)


def format_error(error: float) -> str:
    """Return three significant figures, or all the digits of a number in the thousands."""
    return f"{error:,.0f}" if 1e3 <= error < 1e9 else f"{error:.3g}"


def describe_model(trained: TrainedModel) -> str:
    """Return one sentence that lists the preprocessing, the lags and the inputs in use."""
    dataset = trained.training.dataset
    background = trained.training.background
    lags = dataset.get_lags(trained.evaluation.columns)
    noun = "lag" if len(lags) == 1 else "lags"
    clauses = [", ".join([*background.terms, f"{noun} {lag_text(lags)}" if lags else "no lags"])]
    input_indices = sorted({term.variable_index for term in trained.terms} - {0})
    if input_indices:
        clauses.append(
            "driven by " + ", ".join(str(dataset.names[index]) for index in input_indices)
        )
    clauses += background.set_aside
    if trained.spikes.times.size:
        clauses.append(f"{len(trained.spikes.times):,} kept among the forecast's errors")
    return "; ".join(clauses)


def summarise_search(summary: Summary, trained: TrainedModel, search: SearchRecord) -> Summary:
    """Return a fit's `summary` with the candidates, the method, and why an input has no lags."""
    candidates = trained.training.dataset.terms
    lag_range = f", at lags {candidates[0].lag} to {candidates[-1].lag}" if candidates else ""
    details = [("Candidates", f"{len(candidates):,}{lag_range}"), ("Method", search.description)]

    lags = summary.lags.copy()
    offered_indices = {term.variable_index for term in candidates}
    for index in offered_indices - {0, *(term.variable_index for term in trained.terms)}:
        heading, value = lags[index]
        lags[index] = (heading, value + explain_unused_input(trained.training, search.path, index))
    for index in find_immediate_inputs(trained):
        heading, value = summary.lags[index]
        lags[index] = (heading, f"{value} (acts at lag 0, which was not a candidate)")

    notes = (OPTIMISM_NOTE, ENSEMBLE_NOTE) if search.has_ensemble else (OPTIMISM_NOTE,)
    return replace(summary, lags=lags, details=details + summary.details, notes=notes)


def explain_unused_input(
    training: PreprocessedData, path: Sequence[Decision], variable_index: int
) -> str:
    """Return a remark on why no lag of an input was selected, or an empty string."""
    dataset = training.dataset
    is_own_column = dataset.column_variables[: len(dataset.terms)] == variable_index
    decisions = [decision for decision in path if is_own_column[decision.column]]
    p_values = [(decision.test_result.p_value, decision.column) for decision in decisions]
    tested = [(p_value, column) for p_value, column in p_values if not np.isnan(p_value)]
    if tested:
        p_value, column = min(tested)
        return f" (nearest miss: lag {dataset.terms[column].lag}, not enough at p = {p_value:.2g})"
    if not decisions and not flag_eligible_candidates(training)[is_own_column].any():
        percentage = 100 * compute_coverage(dataset)[variable_index]
        return f" (left out: it covers only {percentage:.2g}% of the series)"
    return ""


def build_member_table(members: list[EnsembleMember]) -> pd.DataFrame:
    """Return a row for the selected model, and then one for each other member by weight."""
    members = [members[0], *sorted(members[1:], key=lambda member: -member.weight)]
    table = {
        "background": [", ".join(each.training.background.terms) or "the mean" for each in members],
        "differences": [lag_text(each.differences) for each in members],
        "lags": [lag_text(each.lags[each.variable_indices == 0].tolist()) for each in members],
        "weight": normalise_weights(np.array([each.weight for each in members])),
    }
    index = ["leading", *(f"rival {number}" for number in range(1, len(members)))]
    return pd.DataFrame(table, index)


def build_path_table(training: PreprocessedData, path: Sequence[Decision]) -> pd.DataFrame:
    """Return the decisions of a search, in the user's units and labels."""
    dataset = training.dataset
    columns = np.array([decision.column for decision in path], int)
    first_times = np.array([decision.first_time for decision in path], int)
    variance = dataset.scales[0] ** 2
    return pd.DataFrame(
        {
            "input": [dataset.names[index] for index in dataset.column_variables[columns]],
            "lag": dataset.column_lags[columns],
            "action": pd.Series([decision.action for decision in path], dtype=str),
            "error_before": variance * np.array([decision.error_before for decision in path]),
            "error_after": variance * np.array([decision.error_after for decision in path]),
            "statistic": np.array([decision.test_result.statistic for decision in path]),
            "p_value": np.array([decision.test_result.p_value for decision in path]),
            "rows": np.array([decision.row_count for decision in path], int),
            "first_row": training.data.get_labels(first_times),
        }
    )
