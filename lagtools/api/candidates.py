"""Turn the user's arguments into candidate lags, and check that the data can support them."""

import math
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import OptionError
from ..core.dataset import Term
from ..core.selector import MIN_ROW_COUNT
from ..models.checks import check_lags
from ..timeseries import Segment

MAX_CANDIDATE_COUNT = 50_000
#: The default candidates span a season that is shorter than this, as a day of minutes is.
MAX_SEASON_LENGTH = 1500
#: Pairs of the shortest step and the span of the default candidates, in days: three years of
#: months, two years of weeks, and a week and a day of half-hours or more.
DEFAULT_SPANS = ((26, 1096), (7, 730), (1 / 48, 8))


def choose_max_lag(segments: list[Segment], horizon: int, season_lengths: Iterable[float]) -> int:
    """Return a lag past each season if the data allows, and further within a quarter of it."""
    lengths = [len(segment.y) for segment in segments]
    lag_count = 12 * math.log10(sum(lengths))
    duration = segments[0].regular_index.duration
    if duration is not None:
        step_days = duration / pd.Timedelta(days=1)
        spans = [
            span_days for min_step_days, span_days in DEFAULT_SPANS if step_days >= min_step_days
        ]
        if spans:
            lag_count = max(lag_count, spans[0] / step_days + 4)
    max_lag = horizon - 1 + max(1, min(round(lag_count), sum(lengths) // 4, max(lengths) // 2))

    for length in season_lengths:
        lag = round(length) + 1
        if length < MAX_SEASON_LENGTH and lag > max_lag and has_enough_values(segments, lag, lag):
            max_lag = lag
    if has_enough_values(segments, max_lag, max_lag):
        return max_lag
    return max(find_largest_usable_lag(segments), horizon)


def list_candidates(
    segments: list[Segment], endog_lags: Any, exog_lags: Any, horizon: int, max_lag: int
) -> list[Term]:
    """Return the candidates of a search. Lags that are not listed are `horizon` to `max_lag`."""
    listed_lags = parse_lags(segments, endog_lags, exog_lags)
    if None in listed_lags and max_lag < horizon:
        raise OptionError(f"max_lag is {max_lag}; raise it to the horizon, {horizon}, or more.")
    default_lags = range(horizon, max_lag + 1)
    lags_by_variable = [default_lags if lags is None else lags for lags in listed_lags]
    terms = build_terms(segments, lags_by_variable, horizon)
    if not terms:
        raise OptionError("There are no candidates; give max_lag, candidates, or exog.")
    if not has_enough_values(segments, terms[-1].lag, len({term.lag for term in terms})):
        raise build_length_error(segments, terms[-1].lag)
    return terms


def list_given_terms(
    segments: list[Segment], endog_lags: Any, exog_lags: Any, horizon: int
) -> list[Term]:
    """Return the terms of one model. An input whose lags are not listed has none."""
    listed_lags = parse_lags(segments, endog_lags, exog_lags)
    return build_terms(segments, [lags or [] for lags in listed_lags], horizon)


def parse_lags(segments: list[Segment], endog_lags: Any, exog_lags: Any) -> list[list[int] | None]:
    """Return the sorted lags that the user listed for each variable, or None for no list."""
    names = list(segments[0].inputs)
    if exog_lags is None:
        exog_lags = {}
    elif not isinstance(exog_lags, Mapping):
        if not names:
            raise OptionError("Lags of inputs were given, but no inputs; pass them as exog.")
        exog_lags = dict.fromkeys(names, check_lags(exog_lags, "the lags of exog"))
    for name in exog_lags:
        if name not in names:
            raise OptionError(f"exog has no column {name!r}; its columns are {names}.")
    arguments = [("y", endog_lags), *((repr(name), exog_lags.get(name)) for name in names)]
    return [
        None if lags is None else check_lags(lags, f"the lags of {name}")
        for name, lags in arguments
    ]


def build_terms(
    segments: list[Segment], lags_by_variable: Sequence[Sequence[int]], horizon: int
) -> list[Term]:
    """Check the sorted lags of each variable, and return them as terms in natural order."""
    endog_lags, *exog_lags = lags_by_variable
    if endog_lags and endog_lags[0] < horizon:
        raise OptionError(
            f"Lag {endog_lags[0]} of y is not yet known at horizon {horizon}; "
            f"use lags of {horizon} or more."
        )
    for name, lags in zip(segments[0].inputs, exog_lags, strict=True):
        if lags and lags[0] < horizon:
            check_differs_from_y(segments[0], name)

    max_lag = max((lags[-1] for lags in lags_by_variable if lags), default=0)
    if max_lag >= max(len(segment.y) for segment in segments):
        raise build_length_error(segments, max_lag)
    count = sum(map(len, lags_by_variable))
    if count > MAX_CANDIDATE_COUNT:
        raise ValueError(
            f"There are {count:,} candidates, and the limit is {MAX_CANDIDATE_COUNT:,}. List those "
            "of interest, as in candidates=[1, 2, 4, 8], or resample the series to a longer step."
        )
    return sorted(Term(lag, index) for index, lags in enumerate(lags_by_variable) for lag in lags)


def check_differs_from_y(segment: Segment, name: Hashable) -> None:
    """Raise `ValueError` if an input that is declared known in advance is a copy of y."""
    differences = segment.get_input(name, 0, len(segment.y)) - segment.y
    differences = differences[~np.isnan(differences)]
    if differences.size and not differences.any():
        raise ValueError(
            f"exog column {name!r} is y itself, and cannot be known in advance; drop it from exog."
        )


def count_targets(segments: list[Segment], lag: int) -> int:
    """Return the number of observed values that are at least `lag` steps into their segment."""
    return sum(int(np.count_nonzero(np.isfinite(segment.y[lag:]))) for segment in segments)


def has_enough_values(segments: list[Segment], max_lag: int, distinct_lag_count: int) -> bool:
    """Return whether `max_lag` leaves more examples than there are lags to choose among."""
    return count_targets(segments, max_lag) >= max(MIN_ROW_COUNT, distinct_lag_count + 2)


def find_largest_usable_lag(segments: list[Segment]) -> int:
    """Return the largest `max_lag` that leaves enough examples, or 0."""
    lags = range(1, max(len(segment.y) for segment in segments))
    return bisect_left(lags, True, key=lambda lag: not has_enough_values(segments, lag, lag))


def build_length_error(segments: list[Segment], max_lag: int) -> ValueError:
    """Return the error for lags that reach too far back, which gives the largest usable lag."""
    usable_lag = find_largest_usable_lag(segments)
    if usable_lag:
        hint = (
            f"The largest usable lag is {usable_lag}: use that as max_lag, or give a longer series."
        )
    else:
        hint = f"Give at least {MIN_ROW_COUNT + 1} values."
    count = count_targets(segments, 0)
    return ValueError(f"y is too short for lags up to {max_lag}: it has {count} values. {hint}")
