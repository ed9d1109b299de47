"""The calls that choose lags, fit given lags, and eliminate."""

import warnings
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any

from ..core.backward import BackwardElimination
from ..core.checks import check_integer
from ..core.forward import ForwardSelector
from ..core.selector import Selector
from ..forecasting.ensemble import build_single_ensemble, train_ensemble
from ..preprocessing.preprocessor import PreprocessedData
from ..results.display import SearchRecord
from ..results.fit import Fit
from ..results.selection import Selection
from ..selection.settings import Stepwise
from ..timeseries import build_segments, is_segment_list
from . import arguments
from .assembly import (
    build_elimination_problem,
    build_problem,
    build_selector,
    enable_streaming,
    preprocess,
)
from .candidates import build_length_error, choose_max_lag, list_candidates, list_given_terms

MAX_FITTED_LAG_COUNT = 5_000
#: If set, it receives this thread's warning instead. Catching warnings is not thread-safe.
WARNING_HANDLER: ContextVar[Callable[[str], None]] = ContextVar("warning_handler")


class LagLimitWarning(UserWarning):
    """A chosen lag is the largest that was offered, so longer ones may help too.

    Examples
    --------
    >>> import warnings, lagtools as lt
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     sel = lt.select_lags(lt.datasets.autoregression({5: 0.7}, 500), max_lag=5)
    >>> caught[0].category is lt.LagLimitWarning
    True
    """


def select_lags(
    y: Any,
    max_lag: int | None = None,
    *,
    method: str | Stepwise | Selector = "stepwise",
    model: Any = "linear",
    estimator: Any = None,
    candidates: Any = None,
    exog: Any = None,
    exog_candidates: Any = None,
    horizon: int = 1,
    background: Any = None,
    season: Any = None,
    random_state: int = 0,
) -> Selection:
    """Choose the lags of a series, and of its inputs.

    Parameters
    ----------
    y
        A list, an array or a Series; or a list of those, as separate recordings of one process.
        NaN, and times that are absent from the index, are gaps: they are never filled or closed up.
    max_lag
        The candidates are `horizon` to `max_lag`. None takes 12 log₁₀ n, or on a date index enough
        to pass three years of months, two years of weeks or eight days of hours; but at most n/4,
        or half of the longest recording, unless it takes more to reach one season and a step.
    method
        ``"stepwise"``, ``"erd"``, ``"ng"``, ``"f-inclusion"``, or an object such as ``ERD(0.01)``.
    model
        ``"linear"``, ``"polynomial"``, ``"kernel"``, ``"mlp"``, an object such as
        ``MLP(hidden=5)``, or a scikit-learn regressor.
    estimator
        ``"fpe"``, ``"fper"``, ``"nic"``, ``"loo"``, `MFold`, `RollingOrigin` or `ValidationSet`.
        None takes FPE (NIC beyond horizon 1), leave-one-out for the kernel, and rolling-origin
        folds for scikit-learn. Under ``"stepwise"``, any but the default makes the search
        compare its losses by the paired test.
    candidates
        The lags of `y` to choose among, instead of all up to `max_lag`. ``[]`` gives a FIR model.
    exog
        Inputs: a DataFrame, a Series or an array, or a list of those for several recordings. They
        are aligned by time if both they and `y` have an index, and otherwise row by row.
    exog_candidates
        The candidate lags of the inputs: one list, or a dict by column. The default is `horizon`
        to `max_lag`. Listing a shorter lag, or 0, declares that input known in advance.
    horizon
        How many steps ahead to predict.
    background
        The preprocessing. ``"auto"`` chooses a log transform and deterministic terms (a trend,
        seasonal patterns, level shifts, calendar effects and each recording's mean), finds closed
        times, and masks additive outliers.
        ``"mean"`` is the plain model, with every value taken as it is. None is
        ``"auto"`` for the stepwise method, and ``"mean"`` for the papers' methods, as published,
        and for a scikit-learn regressor. Or give a `Background`, or its ``to_dict()``.
    season
        The length in steps of a cycle, or a list of them, for data with no dates. By default they
        come from the index: the day, the week and the year, on the local clock.
    random_state
        The seed of a network's starting weights, and of forecast paths.

    Warns
    -----
    LagLimitWarning
        If `max_lag` itself is chosen.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.4, 2: -0.25, 12: 0.3, 24: 0.2}, 2000)
    >>> lt.select_lags(y, max_lag=48).lags
    (1, 2, 12, 24)
    """
    # 1. Check the options, and choose their defaults.
    method = arguments.parse_method(method)
    horizon = check_integer(horizon, "horizon")
    model = arguments.parse_model(model)
    estimator = arguments.parse_estimator(estimator, model, horizon)
    if background is None:
        background = arguments.choose_default_background(method, model)
    background = arguments.parse_background(background)

    # 2. Put the data on a regular index, and list the candidate lags.
    segments = build_segments(y, exog)
    cycle_lengths = arguments.parse_season(season, segments[0])
    if max_lag is None:
        # The default spans each season that the user gives, and the calendar's shortest.
        lengths = list(cycle_lengths.values())
        max_lag = choose_max_lag(segments, horizon, lengths[:1] if season is None else lengths)
    max_lag = check_integer(max_lag, "max_lag")
    terms = list_candidates(segments, candidates, exog_candidates, horizon, max_lag)

    # 3. Preprocess it. For the papers' methods, that only standardises it. The result is the core's
    #    `SearchContext`, on a faster subclass of `LaggedDataset`.
    training = preprocess(segments, terms, horizon, background, cycle_lengths)
    problem = build_problem(training, model, estimator, random_state)

    # 4. Select the lags, and fit them. For the papers' methods, continue in core/forward.py.
    selector = build_selector(method, problem)
    result = selector.select(problem.context)
    trained = problem.refit_on_all_rows(result.columns)

    # 5. Wrap the result. An ensemble is not trained until a forecast needs it.
    has_ensemble = isinstance(method, Stepwise) and background == "auto"
    build_ensemble = partial(build_single_ensemble, trained)
    if has_ensemble:
        build_ensemble = partial(train_ensemble, trained, cycle_lengths)
    search = SearchRecord(selector, repr(method), result.path, has_ensemble)
    selection = Selection(trained, is_segment_list(y), search, build_ensemble)
    if has_selected_max_lag(selection, max_lag, candidates, exog_candidates):
        warn = WARNING_HANDLER.get(partial(warnings.warn, category=LagLimitWarning, stacklevel=2))
        warn(f"Lag {max_lag} was chosen, and is the largest offered. Try a larger max_lag.")
    return selection


def fit_lags(
    y: Any,
    lags: Any,
    *,
    model: Any = "linear",
    estimator: Any = None,
    exog: Any = None,
    exog_lags: Any = None,
    horizon: int = 1,
    background: Any = "mean",
    season: Any = None,
    random_state: int = 0,
) -> Fit:
    """Fit a model on given lags, with every example that they allow.

    `lags` are those of `y`. `exog_lags` is one list for all the inputs, or a dict by column. The
    other arguments are those of `select_lags`, but the `background` is the mean by default. With
    ``background=selection.background``, it rebuilds a selection's model, without its ensemble.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5, 4: -0.3}, 20_000)
    >>> lt.fit_lags(y, [1, 4]).parameters.round(1).iloc[1:].to_dict()
    {'y[t-1]': 0.5, 'y[t-4]': -0.3}
    """
    horizon = check_integer(horizon, "horizon")
    model = arguments.parse_model(model)
    estimator = arguments.parse_estimator(estimator, model, horizon)
    background = arguments.parse_background(background)
    segments = build_segments(y, exog)
    if lags is None or (exog is not None and exog_lags is None):
        raise ValueError("Give the lags of y as a list, and with exog give exog_lags too.")
    terms = list_given_terms(segments, lags, exog_lags, horizon)
    if len(terms) > MAX_FITTED_LAG_COUNT:
        raise ValueError(
            f"There are {len(terms):,} lags, and one model takes at most {MAX_FITTED_LAG_COUNT:,}. "
            "Give fewer, or pass them to select_lags as candidates."
        )

    cycle_lengths = arguments.parse_season(season, segments[0])
    training = preprocess(segments, terms, horizon, background, cycle_lengths)
    problem = build_problem(training, model, estimator, random_state)
    check_row_count(training)
    return Fit(problem.refit_on_all_rows(training.dataset.candidate_columns), is_segment_list(y))


def eliminate(fit: Fit, *, method: str | ForwardSelector = "erd") -> Selection:
    """Remove lags from a `Fit` or a `Selection`, the least useful first.

    Each single removal is scored on the rows of the full set, with the fit's model and estimator.

    Parameters
    ----------
    method
        ``"ng"`` (paper A) removes a lag if the estimate then falls, and ``NG(alpha)`` unless the
        lag brings it below `alpha` times its value. ``"erd"`` or ``ERD(level)`` removes it unless
        the paired test shows that it is needed; ``"f-inclusion"`` asks the F-test instead.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.5, 4: -0.3}, 2000)
    >>> lt.eliminate(lt.fit_lags(y, range(1, 9))).lags
    (1, 4)
    """
    problem = build_elimination_problem(arguments.check_fit(fit).trained)
    method = arguments.parse_elimination_method(method)
    selector = BackwardElimination(enable_streaming(method, problem).criterion)
    result = selector.select(problem.context)
    trained = problem.refit_on_all_rows(result.columns)
    description = f"elimination by the rule of {method!r}"
    search = SearchRecord(selector, description, result.path, has_ensemble=False)
    return Selection(
        trained, fit.has_multiple_segments, search, partial(build_single_ensemble, trained)
    )


def has_selected_max_lag(
    selection: Selection, max_lag: int, candidates: Any, exog_candidates: Any
) -> bool:
    """Return whether `max_lag` was selected for a variable whose candidates were not listed."""
    if candidates is None and max_lag in selection.lags:
        return True
    if exog_candidates is not None and not isinstance(exog_candidates, Mapping):
        return False
    listed_names = exog_candidates or {}
    exog_lags = selection.exog_lags.items()
    return any(max_lag in lags for name, lags in exog_lags if name not in listed_names)


def check_row_count(training: PreprocessedData) -> None:
    """Raise `ValueError` unless there are two more examples than lags."""
    dataset = training.dataset
    segments = training.data.segments
    row_count = dataset.find_rows(dataset.candidate_columns).count
    if row_count >= len(dataset.terms) + 2:
        return
    if dataset.observed_rows.count == sum(len(segment.y) for segment in segments):
        raise build_length_error(segments, dataset.max_lag)
    raise ValueError(
        f"Gaps leave {row_count} complete examples for {len(dataset.terms)} lags; use fewer lags, "
        "or let select_lags choose them."
    )
