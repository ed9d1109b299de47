"""The table that was found in a file: its data lines, column names and column types."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO

import pandas as pd

from .cells import CellType

ISO_TIMESTAMP_PATTERN = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?"
# With a decimal mark that no file has, pandas converts only integers, and leaves the rest as text.
UNUSED_DECIMAL_MARK = "\a"


@dataclass(frozen=True)
class Table:
    """The data of a file, not yet parsed. Columns are identified by position.

    Attributes
    ----------
    lines
        The data lines, indexed by line number.
    separator
        The character between cells, or " " for any whitespace.
    names
        The name of each column, or "" if it has none.
    column_types
        The most frequent type in each column.
    sample_rows
        The cells of a sample of the records, padded to the number of columns.
    decimal_mark
        None if neither the user nor the sample determines it.
    missing_markers
        The texts that denote a missing value.
    """

    lines: pd.Series
    separator: str
    names: list[str]
    column_types: list[CellType]
    sample_rows: list[list[str]]
    decimal_mark: str | None
    missing_markers: set[str]

    @property
    def column_count(self) -> int:
        """The number of columns."""
        return len(self.names)

    def get_identifiers(self, columns: Iterable[int]) -> list[str | int]:
        """Return what a user would pass to select each column: a unique name, or its position."""
        identifiers: list[str | int] = []
        for column in columns:
            name = self.names[column]
            identifiers.append(name if name and self.names.count(name) == 1 else column)
        return identifiers

    def column_matches(self, pattern: str, column: int) -> bool:
        """Return whether every sampled cell of `column` matches `pattern` in full."""
        return all(re.fullmatch(pattern, row[column]) for row in self.sample_rows)

    def find_matching_columns(self, pattern: str, columns: Iterable[int]) -> list[int]:
        """Return those of `columns` in which every sampled cell matches `pattern` in full."""
        return [column for column in columns if self.column_matches(pattern, column)]

    def read_cells(self) -> pd.DataFrame:
        """Return the cells by line number, with plain numbers and ISO 8601 dates converted.

        There is one extra column, which holds the surplus cell of any line that is too long.
        """
        iso_columns = []
        # A date is left as text if it will be joined to a time of day.
        if CellType.CLOCK_TIME not in self.column_types:
            for pattern in (ISO_TIMESTAMP_PATTERN, ISO_TIMESTAMP_PATTERN + "Z"):
                iso_columns += self.find_matching_columns(pattern, range(self.column_count))
        return self._read_csv(range(self.column_count + 1), None, iso_columns)

    def read_text(self, columns: list[int]) -> pd.DataFrame:
        """Return the cells of `columns` by line number, as text."""
        return self._read_csv(columns, object, [])

    def _read_csv(
        self, columns: Iterable[int], dtype: type | None, date_columns: list[int]
    ) -> pd.DataFrame:
        header = self.separator.join(map(str, range(self.column_count + 1)))
        content = "\n".join([header, *self.lines.tolist(), ""]).encode()
        cells = pd.read_csv(
            BytesIO(content),
            sep=r"\s+" if self.separator == " " else self.separator,
            usecols=columns,
            dtype=dtype,
            decimal=self.decimal_mark or UNUSED_DECIMAL_MARK,
            parse_dates=date_columns,
            date_format="ISO8601",
            na_values=self.missing_markers,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
        return cells.set_axis(self.lines.index).rename(columns=int)
