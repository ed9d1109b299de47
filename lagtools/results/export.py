"""The selected lags and the deterministic terms as tables, for other tools."""

from collections.abc import Hashable

import pandas as pd

from ..core.dataset import Array, Integers
from ..preprocessing.background import Background, has_deterministic_terms
from ..preprocessing.closures import fill_closed_times
from ..preprocessing.deterministic import DeterministicTerms, get_column_names
from ..preprocessing.preprocessor import PreprocessedData


def name_endog_column(background: Background, name: Hashable) -> Hashable:
    """Return the `name` of a column of y or its lag, which says if it holds logarithms."""
    return f"log {name}" if background.log else name


def build_deterministic_columns(
    preprocessed: PreprocessedData, times: Integers
) -> dict[str, Array]:
    """Return the deterministic terms in use at `times`, besides the constant, by name."""
    background = preprocessed.background
    if not has_deterministic_terms(background):
        return {}
    preprocessor = preprocessed.preprocessor
    columns = DeterministicTerms.from_background(preprocessed.data, background).build_columns(times)
    parameters = preprocessor.get_parameters()
    named_columns = zip(get_column_names(background), columns.T, strict=True)
    table = {name: column for name, column in named_columns if name in parameters}
    if background.levels:
        other_terms = columns @ preprocessor.coefficients[0].weights
        table["level"] = preprocessed.decomposition.deterministic[0, times] - other_terms
    return table


def build_features(preprocessed: PreprocessedData) -> tuple[pd.DataFrame, pd.Series]:
    """Return the lag matrix and the targets, from the user's values and not standardised ones."""
    data = preprocessed.data
    dataset = preprocessed.dataset
    values = fill_closed_times(preprocessed.decomposition.cleaned.values, preprocessed.closures)
    times = dataset.find_rows(dataset.candidate_columns).times
    index = data.get_labels(times)
    if len(data.segments) > 1:
        levels = [data.get_segment_indices(times), index]
        index = pd.MultiIndex.from_arrays(levels, names=["recording", "time"])

    lagged_columns = {}
    for column, (lag, variable_index) in enumerate(dataset.terms):
        label = dataset.get_label(column)
        name = label if variable_index else name_endog_column(preprocessed.background, label)
        lagged_columns[name] = values[variable_index, times - lag]
    table = pd.DataFrame(lagged_columns, index)
    table = table.assign(**build_deterministic_columns(preprocessed, times))
    target_name = name_endog_column(preprocessed.background, dataset.names[0])
    return table, pd.Series(values[0, times], index, name=target_name)
