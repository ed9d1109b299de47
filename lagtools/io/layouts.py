"""Tables without one row for each time: reshape those with a row a year, and reject the others."""

import re

import pandas as pd

from .cells import CellType, normalise_name, split_line
from .date_syntax import MONTHS, YEAR_PATTERN, has_date_syntax, split_timestamp
from .dates import parse_timestamps
from .errors import RESHAPE_HINT, raise_on_invalid_cell
from .sequences import is_evenly_spaced, is_monotonic_or_counter
from .table import Table

MAX_TIMES_PER_ROW = 3  # a record may have a start, an end and a date of revision
MIN_WRAPPED_COLUMN_COUNT = 4  # fewer unnamed columns are taken as separate series


def read_checked_cells(table: Table, check_orientation: bool) -> pd.DataFrame:
    """Return the cells of `table`, or raise `ValueError` if its layout would be misread.

    Without `check_orientation`, the user's arguments have established that columns are series.
    """
    cells = table.read_cells()
    surplus_cells = cells.pop(table.column_count)
    message = (
        f"has more than {table.column_count} columns. Quote cells that contain "
        f"{table.separator!r}, or pass sep=, or skip_lines=[<line>]."
    )
    raise_on_invalid_cell(table.lines, surplus_cells.notna(), message)
    if find_year_and_month_columns(table):
        return cells

    first_row = split_line(table.lines.iloc[0], table.separator)
    last_row = split_line(table.lines.iloc[-1], table.separator)
    if check_orientation:
        _check_not_transposed(table.names, first_row, last_row)
        _check_not_wrapped(table, cells[0], first_row[0])
    _check_single_frequency(table, first_row[0], last_row[0])
    if table.separator == " ":
        _check_no_short_lines(table, cells)
    return cells


def find_year_and_month_columns(table: Table) -> list[int]:
    """Return the column of years and the twelve of months, or [] unless there is a row a year."""
    names = [normalise_name(name) for name in table.names]
    month_numbers = [str(month) for month in range(1, 13)]
    # A fourteenth column is the annual total or mean.
    if len(names) in (13, 14) and names[1:13] in ([""] * 12, month_numbers):
        month_columns = list(range(1, 13))
    else:
        month_columns = [column for column, name in enumerate(names) if name[:3] in MONTHS]
    if len(month_columns) != 12:
        return []
    year_columns = table.find_matching_columns(r"[12]\d{3}", range(month_columns[0]))
    return [year_columns[0], *month_columns] if year_columns else []


def stack_months(rows: pd.DataFrame) -> tuple[pd.Series, pd.Index, list[float]]:
    """Reshape `rows` of a year and twelve values into one monthly series.

    Returns
    -------
    values
        Indexed by line number.
    months
        The date of each value.
    sentinels
        Any missing-value code that the file declares.
    """
    years = rows.iloc[:, 0]
    january = rows.iloc[:, 1]
    february = rows.iloc[:, 2]
    # NOAA puts the first and last years on a line above the table, and the sentinel below it.
    is_year_range = january.isin(years) & february.isna()
    is_sentinel = ~years.between(1000, 2999) & january.isna()
    data_rows = rows[~is_year_range & ~is_sentinel]

    year_texts = data_rows.iloc[:, 0].map("{:.0f} ".format).repeat(12)
    month_texts = year_texts + MONTHS * len(data_rows)
    values = pd.Series(data_rows.to_numpy()[:, 1:].ravel(), month_texts.index)
    return values, parse_timestamps(month_texts), years[is_sentinel].tolist()


def _classify_period(cell: str) -> str | None:
    """Return the kind of period that `cell` labels, in words, or None if it is not a time."""
    date, _, _ = split_timestamp(cell)
    if has_date_syntax(date):
        return "quarters" if "q" in cell.lower() else "months or days"
    return "years" if re.fullmatch(YEAR_PATTERN, cell) else None


def _count_distinct_times(row: list[str]) -> int:
    return len({cell for cell in row if _classify_period(cell)})


def _check_not_transposed(names: list[str], first_row: list[str], last_row: list[str]) -> None:
    """Reject a header or first row with many more times than the last row."""
    top_count = max(_count_distinct_times(names), _count_distinct_times(first_row))
    # Measurements near 2000 resemble years, but then the last row has about as many.
    if top_count > MAX_TIMES_PER_ROW + 2 * _count_distinct_times(last_row):
        raise ValueError(f"The file has times across its columns. {RESHAPE_HINT}")


def _check_not_wrapped(table: Table, first_column: pd.Series, first_cell: str) -> None:
    """Reject many unnamed columns of numbers, unless the first counts the rows or holds years."""
    is_unnamed_numbers = not any(table.names) and set(table.column_types) == {CellType.NUMBER}
    if not is_unnamed_numbers or table.column_count < MIN_WRAPPED_COLUMN_COUNT:
        return
    has_time_column = is_evenly_spaced(first_column) and (
        is_monotonic_or_counter(first_column) or _classify_period(first_cell)
    )
    if not has_time_column:
        raise ValueError(
            f"The file may hold one series wrapped over its columns. {RESHAPE_HINT} "
            "If each column is a series, pass time=False."
        )


def _check_single_frequency(table: Table, first_label: str, last_label: str) -> None:
    """Reject a table that joins, for example, a yearly series and a quarterly one."""
    first_period = _classify_period(first_label)
    last_period = _classify_period(last_label)
    if first_period is None or last_period is None or first_period == last_period:
        return
    # The names of the periods sort from the shortest to the longest.
    shorter_period, longer_period = sorted([first_period, last_period])
    other_line_numbers = [
        line_number
        for line_number, line in table.lines.items()
        if _classify_period(split_line(line, table.separator)[0]) != shorter_period
    ]
    line_range = range(other_line_numbers[0], other_line_numbers[-1] + 1)
    skip_lines = line_range if len(line_range) == len(other_line_numbers) else other_line_numbers
    raise ValueError(
        f"The file joins {shorter_period} and {longer_period}. "
        f"For the {shorter_period}, pass skip_lines={skip_lines}."
    )


def _check_no_short_lines(table: Table, cells: pd.DataFrame) -> None:
    """Reject a space-separated line with too few cells, whose values could be in any column."""
    lacks_last_cell = cells[table.column_count - 1].isna()
    for line_number, line in table.lines[lacks_last_cell].items():
        if 1 < len(split_line(line, " ")) < table.column_count:
            raise ValueError(
                f"Line {line_number} lacks cells, and spaces do not show which. "
                f"Type NA in the empty ones, or pass skip_lines=[{line_number}]."
            )
