"""The column types of a typical record, by which each line is classified as data or not."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import zip_longest
from statistics import mode

from .cells import CellType, classify_cell, normalise_name, split_line

# The header that pandas writes for unnamed columns.
DEFAULT_PANDAS_HEADER = re.compile(r"[,;\t]0([,;\t]1([,;\t]2.*)?)?")
SUMMARY_LABEL = re.compile(
    r"(?i)\W*(\d+ )?(rows|(grand )?totals?|sum|mean|average|std|count|min|max)\b"
)
MALFORMED_CELL = re.compile(
    r"(?i)(?!\d+[sdn]$)"  # not a field width such as 20d, which USGS files have under the header
    r"\W*\d(\w?[\W\d]*+){3}"  # digits with up to three letters: 1O.5, 2021-0x-13
    r"|\S+ -?\d+[.,]\d+"  # about 3.2
    r"|\w[-/\d]{7,}"  # x021-01-13
    r"|#\w.*"  # #DIV/0!
    r"|-?inf"
)


class LineType(Enum):
    """How closely a line resembles a record."""

    RECORD = auto()
    MALFORMED = auto()  # an empty or mistyped record, which must be reported rather than dropped
    RECORD_SHAPED = auto()  # other text with a record's number of cells
    TEXT = auto()  # a title, a header, a total or a footer


@dataclass(frozen=True)
class Schema:
    """What the records of a file look like.

    Attributes
    ----------
    separator
        The character between cells, or " " for any whitespace.
    column_types
        The most frequent type in each column.
    key_column
        The column by which a record is recognised: the first of dates, or else of numbers.
    missing_markers
        The texts that denote a missing value.
    requested_names
        The normalised names of the columns to read. A line that contains one is a header.
    has_summary_labels_in_data
        Whether most lines start with a word such as "Mean", which then marks no summary.
    """

    separator: str
    column_types: list[CellType]
    key_column: int
    missing_markers: set[str]
    requested_names: set[str]
    has_summary_labels_in_data: bool

    @property
    def column_count(self) -> int:
        """The number of cells in a typical record."""
        return len(self.column_types)

    def split(self, line: str) -> list[str]:
        """Return the cells of `line`."""
        return split_line(line, self.separator)

    def is_blank(self, line: str) -> bool:
        """Return whether every cell of `line` is empty."""
        return not any(self.split(line))

    def classify_line(self, line: str) -> LineType:
        """Return how closely `line` resembles a record."""
        cells = self.split(line)
        cell_types = classify_cells(cells, self.missing_markers)
        has_key = self.key_column < len(cells)
        key_cell = cells[self.key_column] if has_key else ""
        key_type = cell_types[self.key_column] if has_key else CellType.MISSING

        if self._is_summary(line, key_cell, key_type) or DEFAULT_PANDAS_HEADER.fullmatch(line):
            return LineType.TEXT
        has_enough_cells = len(cells) >= min(self.column_count, 2)
        if key_type == self.column_types[self.key_column] and has_enough_cells:
            return LineType.RECORD

        is_malformed = self._has_record_types(cell_types, key_type)
        is_malformed = is_malformed or bool(MALFORMED_CELL.fullmatch(key_cell))
        if is_malformed and self.requested_names.isdisjoint(map(normalise_name, cells)):
            return LineType.MALFORMED

        if len(cells) != self.column_count:
            return LineType.TEXT
        if self.column_count == 1:
            return LineType.TEXT if " " in key_cell else LineType.RECORD_SHAPED
        return LineType.RECORD_SHAPED if CellType.NUMBER in cell_types else LineType.TEXT

    def _is_summary(self, line: str, key_cell: str, key_type: CellType) -> bool:
        if SUMMARY_LABEL.match(key_cell):
            return True
        if self.has_summary_labels_in_data or key_type == CellType.DATE:
            return False
        return bool(SUMMARY_LABEL.match(line))

    def _has_record_types(self, cell_types: list[CellType], key_type: CellType) -> bool:
        """Return whether a line is empty, or at least half of its cells have their column's type.

        Missing cells and columns of text are not counted.
        """
        if all(cell_type == CellType.MISSING for cell_type in cell_types):
            return True
        # In a dated table, a line such as "Station,17" is metadata.
        if self.column_types[self.key_column] == CellType.DATE and key_type != CellType.MISSING:
            return False
        matches = [
            cell_type == column_type
            for cell_type, column_type in zip(cell_types, self.column_types, strict=False)
            if cell_type != CellType.MISSING and column_type != CellType.TEXT
        ]
        return bool(matches) and matches.count(True) >= len(matches) / 2


def infer_schema(
    lines: list[str], separator: str, missing_markers: set[str], requested_names: set[str]
) -> Schema:
    """Infer the schema from those of the sampled `lines` that hold a number or a time."""
    rows = [classify_cells(split_line(line, separator), missing_markers) for line in lines]
    rows = [row for row in rows if set(row) - {CellType.MISSING, CellType.TEXT}]
    if not rows:
        raise ValueError("Found no rows of numbers. If the file has some, pass sep= or encoding=.")

    # In a tie the later lines win, because the first may be titles.
    column_count = mode(len(row) for row in reversed(rows))
    columns = list(zip_longest(*rows, fillvalue=CellType.MISSING))
    column_types = [_find_column_type(column) for column in columns[:column_count]]
    labelled_lines = [line for line in lines if SUMMARY_LABEL.match(line)]
    return Schema(
        separator,
        column_types,
        _find_key_column(column_types),
        missing_markers,
        requested_names,
        has_summary_labels_in_data=len(labelled_lines) >= len(lines) / 2,
    )


def classify_cells(cells: list[str], missing_markers: set[str]) -> list[CellType]:
    """Return the type of each cell."""
    return [
        CellType.MISSING if cell.lower() in missing_markers else classify_cell(cell)
        for cell in cells
    ]


def _find_column_type(cell_types: tuple[CellType, ...]) -> CellType:
    observed_types = sorted(each for each in cell_types if each != CellType.MISSING)
    return mode(observed_types) if observed_types else CellType.MISSING


def _find_key_column(column_types: list[CellType]) -> int:
    for key_type in (CellType.DATE, CellType.NUMBER):
        if key_type in column_types:
            return column_types.index(key_type)
    return 0
