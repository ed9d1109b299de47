"""`read_series`: the steps from a file to a Series or a DataFrame."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from .cells import CellType, normalise_name
from .layouts import find_year_and_month_columns, read_checked_cells, stack_months
from .lines import is_workbook, read_lines
from .numbers import MISSING_MARKERS, parse_number_candidates, parse_numbers
from .sentinels import check_no_sentinels
from .table import Table
from .table_detection import find_table
from .time_columns import find_time_columns
from .time_index import build_index

Columns = str | int | Sequence[str | int]


def read_series(
    path: str | PathLike[str],
    column: Columns | None = None,
    *,
    time: Columns | Literal[False] | None = None,
    dayfirst: bool | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    missing: float | str | Sequence[float | str] | None = None,
    measured: float | Sequence[float] = (),
    sep: str | None = None,
    skip_lines: Iterable[int] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.Series | pd.DataFrame:
    r"""Read one or more columns of a local file as a time series.

    The file may be text (CSV, TSV, aligned columns, a bare column of numbers) or an xlsx
    workbook. Most need only `path` and `column`. Where a file can be read in two ways, the
    error names the line and the argument that resolves the ambiguity.

    Parameters
    ----------
    path : str or path
        A local file of at most 250 MB (for a workbook, unpacked), which is about ten million
        dated rows. Reading takes up to about 20 times that in memory. URLs are not fetched.
    column : str, int or list of them, optional
        A name, in any letter case, or a position counted from 0. It may be left out if only one
        column besides the time holds numbers. A list gives a DataFrame.
    time : str, int, list of them or False, optional
        The column of times, if it is not found: a list for a date and a time of day, or for year,
        month, day, hour, minute and second in that order. A quarter or a day of the year may
        follow the year. False takes the rows in file order.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February. Needed only if no date in the file determines it.
    date_format : str, optional
        A `strptime` format for other spellings, such as ``"%Y-%j"``. Several time columns are
        joined with spaces (and colons within the time of day) first.
    decimal : {".", ","}, optional
        The decimal mark; the other is then a thousands mark.
    missing : number, str or list of them, optional
        Further marks for a missing value, such as ``-9999`` or ``"Ice"``. A number that looks
        like a code is an error unless it is given here or in `measured`; ``[]`` says that every
        number is a measurement.
    measured : number or list of them, optional
        Numbers that look like codes for missing values but are measurements.
    sep : str, optional
        The separator, with ``" "`` for any run of spaces. Found if it is that, a tab, ``,``,
        ``;`` or ``|``.
    skip_lines : iterable of int, optional
        Lines (or rows of a sheet) to ignore, counted from 1 as in the error messages.
    sheet : str, optional
        The sheet's name. Needed only if several hold numbers and the columns asked for.
    encoding : str, optional
        Such as ``"cp1251"``. UTF-8, UTF-16 and Western European text are recognised. In other
        encodings the numbers are still right, but names are garbled without it.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        Floats, named as in the file, in order of time. The index is a `DatetimeIndex`, or
        integers (under their heading) for years and numbered steps, or a `RangeIndex` if there
        are no times. Absent dates are not filled in and duplicates are not removed.

    Raises
    ------
    ValueError
        If the file is ambiguous, too large, or has an unreadable value or time among its data.

    Notes
    -----
    **Layout.** Titles, a row of units, ``#`` comments, totals and footers are skipped. A
    table with a row a year and twelve months across becomes one monthly series, named after the
    file; so does an unheaded one with a year and 12 or 13 numbers a row, unless `time` is given.
    A heading that is itself a number, such as the ``0`` that pandas writes, needs `skip_lines`.
    Other tables without a row for each time raise `ValueError`, and :doc:`layouts` shows how to
    reshape them. Four or more unheaded columns of numbers may be one wrapped series, so they need
    `time` unless the first counts the rows.

    **Missing values.** An empty cell, ``NA``, ``NaN``, ``#N/A``, ``null``, ``.``, ``-`` and the
    like are NaN. Without times, an empty line within a single column, or a row of empty cells,
    is NaN too, because dropping it would shift every lag across it (but the empty lines of a
    double-spaced file are dropped). A number looks like a code if it is far from all the rest,
    and is repeated or fills a field as -9999 and 999.9 do. Zeros in a tenth of the rows do not.

    **Numbers.** ``1,234.5``, ``1.234,5``, ``1 234,5``, ``−2``, ``(2)`` and ``1e3`` are read.
    Currency and per cent signs are dropped, and a column of yes and no (or true and false, on and
    off) is 1 and 0. If nothing else in the table shows the decimal mark,
    ``1,234`` needs `decimal`. So does ``1.234`` between semicolons, or beside integers in a
    file not separated by commas; otherwise its point is a decimal point.

    **Times.** ``2024-01-31``, ``31.01.2024``, ``1/31/24``, ``20240131``, ``31 Jan 2024`` (English
    names), ``2024-01``, ``Jan-24``, ``2024M01`` and ``2024Q1`` are read, with or without a time.
    Months and quarters map to their first day, and two-digit years run from 1940 to 2039.
    Columns named year, month (or quarter), day and hour are combined. A column named like a
    time may hold years, step numbers, Unix seconds or milliseconds, or evenly spaced decimals
    (which become step numbers); one named like a date may hold Excel's day numbers. A constant
    UTC offset is kept. Offsets that change give UTC, or local dates if there is one value a day;
    so does a column of zones such as EST and EDT, which are taken as North America's.

    Whatever their heading, dates and years are taken as the time, and so is a rising counter.
    If another column could be the time, or the rest of it, the error asks for `time`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     file = pathlib.Path(directory, "river.csv")
    ...     _ = file.write_text("Gauge 7\nDate;Flow\n14.01.2024;1.250,5\n13.01.2024;980\n")
    ...     read_series(file, "flow")
    2024-01-13     980.0
    2024-01-14    1250.5
    Name: Flow, dtype: float64
    """
    if decimal not in (None, ".", ",") or (sep and len(sep) != 1):
        raise ValueError(f"decimal must be '.' or ',' and sep one character: {decimal=}, {sep=}.")
    path = Path(path).expanduser()
    requested_columns = _convert_to_list(column)
    requested_names = {normalise_name(name) for name in requested_columns if isinstance(name, str)}
    user_markers = _convert_to_list(missing)
    text_markers, sentinels = _split_markers(user_markers)

    lines = read_lines(path, _convert_to_list(skip_lines), sheet, encoding, requested_names)
    separator = "\t" if is_workbook(path) else sep
    table = find_table(lines, separator, decimal, MISSING_MARKERS | text_markers, requested_names)
    # Naming the time, or several columns, establishes that each column is a series.
    check_orientation = time is None and len(requested_columns) < 2
    cells = read_checked_cells(table, check_orientation)

    def parse_column(column_cells: pd.Series) -> pd.Series:
        return parse_numbers(column_cells, table.decimal_mark, table.separator, user_markers)

    year_and_month_columns = find_year_and_month_columns(table)
    if year_and_month_columns and time is None:
        if column is not None:
            raise ValueError(
                "The file has one row a year and twelve months across. Leave out column= for the "
                f"monthly series, or pass time={year_and_month_columns[0]}."
            )
        yearly_rows = cells[year_and_month_columns].apply(parse_column)
        monthly_values, index, declared_sentinels = stack_months(yearly_rows)
        series_list = [monthly_values.rename(path.stem)]
        sentinels += declared_sentinels
    else:
        value_columns, time_columns = _select_columns(table, cells, requested_columns, time)
        if time_columns:
            # Without times an empty row is a missing value, so it is dropped only here.
            cells = cells.dropna(how="all")
        series_list = [
            parse_column(cells[position]).rename(table.names[position] or None)
            for position in value_columns
        ]
        index = build_index(table, cells[time_columns], dayfirst, date_format)

    series_list = [series.mask(series.isin(sentinels)) for series in series_list]
    accepts_all_numbers = missing is not None and not user_markers
    for series in series_list:
        if series.isna().all():
            raise ValueError(f"Column {series.name!r} has no values. Choose another with column=.")
        if not accepts_all_numbers:
            check_no_sentinels(series, user_markers, _convert_to_list(measured))

    is_single_column = column is None or np.isscalar(column)
    result = series_list[0] if is_single_column else pd.concat(series_list, axis=1)
    return result.set_axis(index).sort_index(kind="stable")


def _convert_to_list(argument: object) -> list[Any]:
    """Return the items of an argument that may be one item, several, None or False."""
    if isinstance(argument, Iterable) and not isinstance(argument, str):
        return list(argument)
    return [] if argument is None or argument is False else [argument]


def _split_markers(markers: list[Any]) -> tuple[set[str], list[float]]:
    """Split the user's markers for missing values into lower-case texts and numbers."""
    texts = set()
    numbers = []
    for marker in markers:
        candidates = list(parse_number_candidates(str(marker)).values())
        if candidates:
            numbers.append(candidates[0])
        else:
            texts.add(str(marker).lower())
    return texts, numbers


def _select_columns(
    table: Table, cells: pd.DataFrame, requested_columns: list[str | int], time: object
) -> tuple[list[int], list[int]]:
    """Return the positions of the value columns and of the time columns."""
    value_columns = [_locate_column(identifier, table.names) for identifier in requested_columns]
    if time is None:
        time_columns = find_time_columns(table, cells, value_columns)
    else:
        time_columns = [_locate_column(each, table.names) for each in _convert_to_list(time)]
    return value_columns or [_find_only_value_column(table, time_columns)], time_columns


def _locate_column(identifier: str | int, names: list[str]) -> int:
    """Return the position of a column, given by position, exact name or normalised name."""
    positions = [position for position, name in enumerate(names) if identifier in (name, position)]
    if not positions:
        normalised = normalise_name(identifier)
        positions = [
            position for position, name in enumerate(names) if normalise_name(name) == normalised
        ]
    if len(positions) != 1:
        raise ValueError(
            f"The file has {len(positions) or 'no'} columns named {identifier!r}. "
            f"Give one of {names}, or a position from 0; if they are garbled, pass encoding=."
        )
    return positions[0]


def _find_only_value_column(table: Table, time_columns: list[int]) -> int:
    """Return the one column of numbers that holds neither the time nor row numbers."""
    excluded = set(time_columns)
    has_row_numbers = not table.names[0] and any(table.names)
    if has_row_numbers:
        excluded.add(0)
    candidates = [
        column
        for column, column_type in enumerate(table.column_types)
        if column_type == CellType.NUMBER and column not in excluded
    ]
    if len(candidates) != 1:
        identifiers = table.get_identifiers(candidates or range(table.column_count))
        raise ValueError(
            f"The file has {len(candidates) or 'no'} columns of numbers. "
            f"Choose from {identifiers} with column=."
        )
    return candidates[0]
