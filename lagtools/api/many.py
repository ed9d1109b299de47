"""One selection for each column of a table, in parallel."""

import inspect
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import OptionError
from ..selection.progress import track_progress
from ..timeseries import PIVOT_HINT, is_segment_list
from .lags import WARNING_HANDLER, select_lags

FIT_ATTRIBUTES = ["lags", "exog_lags", "n_examples", "training_error", "generalisation_error"]
#: The columns are sent to the workers in about this many tasks.
TASK_COUNT = 256


def select_many(
    frame: Any, max_lag: int | None = None, *, steps: int = 0, n_jobs: Any = None, **options: Any
) -> pd.DataFrame:
    """Run `select_lags` on each column, through joblib, and forecast each if asked.

    Inside ``joblib.parallel_config(backend="dask")``, the work goes to a Dask cluster.

    Parameters
    ----------
    frame
        A table with one column for each series, or a 2-D array; or a list of them with the same
        columns, as recordings. Pivot a long table first.
    max_lag, **options
        Passed to `select_lags`.
    steps
        How many values of each column to forecast, with 95% intervals.
    n_jobs
        The number of workers. None takes that of ``joblib.parallel_config``, or else every core.

    Returns
    -------
    pandas.DataFrame
        By column name: `lags`, `exog_lags`, `n_examples`, `training_error`,
        `generalisation_error`, any `warning` and `error`, and the `background` as a sentence; with
        `steps`, also each column's `forecast`. A column that fails has its message in `error` and
        None for what could not be found; the others are kept. A bad option is raised.

    Examples
    --------
    >>> import lagtools as lt, pandas as pd
    >>> frame = pd.DataFrame({"a": lt.datasets.autoregression({3: 0.6}, 500), "b": 1.0})
    >>> table = lt.select_many(frame, 10, steps=2, n_jobs=1)
    >>> table.lags["a"], table.error["b"][:13]
    ((3,), 'y is constant')
    >>> pd.concat(dict(table.forecast)).index.tolist()
    [('a', 500), ('a', 501)]
    """
    from joblib import Parallel, delayed, parallel

    inspect.signature(select_lags).bind(None, max_lag, **options)  # A misspelt option fails once.
    for name, value in options.items():
        if isinstance(value, Iterator):  # The first column would exhaust it.
            options[name] = list(value)
    has_multiple_segments = is_segment_list(frame) and np.ndim(frame[0]) == 2
    frames = parse_frames(frame if has_multiple_segments else [frame])
    names = frames[0].columns

    chunk_size = math.ceil(len(names) / TASK_COUNT)
    chunks = [
        [segment.iloc[:, start : start + chunk_size] for segment in frames]
        for start in range(0, len(names), chunk_size)
    ]
    select = partial(select_chunk, has_multiple_segments, steps, options | {"max_lag": max_lag})
    _, configured_job_count = parallel.get_active_backend()
    run_in_parallel = Parallel(n_jobs or configured_job_count or -1)
    results = run_in_parallel(map(delayed(select), track_progress(chunks, "Columns")))
    return pd.DataFrame([row for rows in results for row in rows], names)


def parse_frames(tables: list[Any]) -> list[pd.DataFrame]:
    """Return a DataFrame for each segment's table, which may be from pandas, NumPy or polars."""
    frames = [
        pd.DataFrame(table.to_dict() if hasattr(table, "get_columns") else table)
        for table in tables
    ]
    names = frames[0].columns
    if names.empty or any(not frame.columns.equals(names) for frame in frames):
        raise ValueError("frame must have columns, and each recording the same ones.")
    dates = frames[0].select_dtypes(["datetime", "datetimetz"])
    if dates.duplicated().any() or frames[0].index.has_duplicates:
        raise ValueError(f"frame has the same time on several rows. {PIVOT_HINT}.")
    return frames


def select_chunk(
    has_multiple_segments: bool, steps: int, options: dict[str, Any], frames: list[pd.DataFrame]
) -> list[dict[str, Any]]:
    """Return a row of results for each column of `frames`, which has a table for each segment."""
    rows = []
    for column_index in range(frames[0].shape[1]):
        segments = [frame.iloc[:, column_index] for frame in frames]
        row = select_column(segments if has_multiple_segments else segments[0], steps, options)
        if row["error"] is not None and segments[0].dtype.kind not in "fiub":
            row["error"] += f" {PIVOT_HINT}."
        rows.append(row)
    return rows


def select_column(y: Any, steps: int, options: dict[str, Any]) -> dict[str, Any]:
    """Return the results for one series, with the message of any warning or error."""
    row: dict[str, Any] = dict.fromkeys([*FIT_ATTRIBUTES, "warning", "error", "background"])
    if steps:
        row["forecast"] = None
    token = WARNING_HANDLER.set(partial(row.__setitem__, "warning"))
    try:
        selection = select_lags(y, **options)
        row.update({name: getattr(selection, name) for name in FIT_ATTRIBUTES})
        row["background"] = str(selection.background)
        if steps:
            row["forecast"] = selection.forecast(steps)
    except OptionError:
        raise
    except Exception as error:  # A user's regressor may raise anything.
        row["error"] = str(error)
    finally:
        WARNING_HANDLER.reset(token)
    return row
