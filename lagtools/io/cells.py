"""Split a line into cells, and classify a cell by its spelling."""

import csv
import re
import unicodedata
from enum import StrEnum

from .date_syntax import has_date_syntax, split_timestamp
from .numbers import is_number

MAX_LINE_LENGTH = 100_000  # below the csv module's default limit on a field, 131,072
MAX_TIMESTAMP_LENGTH = 59  # longer cells are text, which spares the patterns from backtracking
# The normalised name of a column that holds the time.
TIME_COLUMN_NAME = re.compile(
    r"t|step|datum|zeit|fecha|year|yr|(.*[ _])?(date|time)[ _/]?(time|stamp)?"
)


class CellType(StrEnum):
    """What a cell holds. A tie between the types of a column goes to the first, alphabetically."""

    CLOCK_TIME = "clock time"
    DATE = "date"  # with or without a time of day
    MISSING = "missing"
    NUMBER = "number"
    TEXT = "text"


def split_line(line: str, separator: str) -> list[str]:
    """Return the stripped cells of `line`, at least one. A `separator` of " " is any whitespace."""
    if separator == " ":
        line = line.replace("\t", " ").strip()
    reader = csv.reader([line[:MAX_LINE_LENGTH]], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader)] or [""]


def classify_cell(cell: str) -> CellType:
    """Return the type of a cell that is not a marker for a missing value."""
    if is_number(cell):
        return CellType.NUMBER
    if len(cell) > MAX_TIMESTAMP_LENGTH:
        return CellType.TEXT
    date, time_of_day, _ = split_timestamp(cell)
    if has_date_syntax(date):
        return CellType.DATE
    if time_of_day and not date:
        return CellType.CLOCK_TIME
    return CellType.TEXT


def normalise_name(name: object) -> str:
    """Return a column name without differences of case, spacing or Unicode form."""
    words = unicodedata.normalize("NFKC", str(name)).casefold().split()
    return " ".join(words)
