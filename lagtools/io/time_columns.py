"""Find the columns that hold the time, or raise an error that asks the user to name them."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from .cells import TIME_COLUMN_NAME, CellType, normalise_name
from .date_syntax import DATE_CODE_PATTERN, MONTHS, YEAR_PATTERN, ZONE_PATTERN
from .sequences import is_evenly_spaced, is_monotonic_or_counter
from .table import Table

# The names of the columns that each hold one field of a time, from the coarsest to the finest.
FIELD_NAME_PATTERNS = {
    "year": "year|yr|yy|yyyy",
    "month": "month|mon|mo|mm|quarter|qtr|week",
    "day": "day|dy|dd|da",
    "hour": "hour|hr|hh",
    "minute": "minute|mn|mi",
    "second": "second|sec|ss",
}
COUNTER_NAMES = {"", "index", "period", "month", "week", "day", "hour"}
DOTTED_CLOCK_TIME_PATTERN = r"\d\d?\.[0-5]\d\.[0-5]\d"  # 12.30.00, which is classified as a date
DATE_ONLY_PATTERN = r"[^:]*|.*[ T]00:00(:00)?"
SPREADSHEET_DATE_PATTERN = r"[2-5]\d{4}([.,]\d*)?"  # days since 1900, which resemble a counter
# One field of a time: 7, Q3, 0730, 7.30 or July.
FIELD_VALUE_PATTERN = rf"(?i)[qmw]?\d{{1,4}}(\.0)?|\d\d?\.[0-5][05]|({'|'.join(MONTHS)})\w*"

# A time that lacks a field with two values is a duplicate in half of the rows.
MIN_INCOMPLETE_DUPLICATE_FRACTION = 0.4
MAX_COMPLETE_DUPLICATE_FRACTION = 0.05  # a complete time may still have a few repeated rows


class Proposal(NamedTuple):
    """The columns that are taken as the time, and those that could be, the likeliest first."""

    columns: list[int]
    candidates: list[int]


def find_time_columns(table: Table, cells: pd.DataFrame, value_columns: list[int]) -> list[int]:
    """Return the columns that hold the time, from the coarsest field to the time zone.

    `value_columns`, which the user has asked to read, are excluded. Raise `ValueError` if the
    choice is ambiguous, or if a further column appears to hold part of the time.
    """
    finder = TimeColumnFinder(table, cells, value_columns)
    proposal = finder.propose_dates() or finder.propose_fields() or finder.propose_other()
    suggestion = finder.add_finer_fields(proposal.columns or proposal.candidates[:1])
    if suggestion != proposal.columns:
        candidates = table.get_identifiers(sorted({*suggestion, *proposal.candidates}))
        alternative = table.get_identifiers(proposal.columns) or False
        raise ValueError(
            f"The columns {candidates} could hold the time. If so, name it, as in "
            f"time={table.get_identifiers(suggestion)}; if not, pass time={alternative}."
        )
    if not proposal.columns:
        return []
    return proposal.columns + finder.find_zone_columns()


class TimeColumnFinder:
    """The rules that recognise time columns, by their values and by their names."""

    def __init__(self, table: Table, cells: pd.DataFrame, value_columns: list[int]) -> None:
        self.table = table
        self.cells = cells
        self.has_value_columns = bool(value_columns)
        self.names = {
            column: normalise_name(name)
            for column, name in enumerate(table.names)
            if column not in value_columns
        }
        self.varying_columns = [
            column for column in self.names if len({row[column] for row in table.sample_rows}) > 1
        ]
        self.named_time_columns = self._find_by_name(TIME_COLUMN_NAME.pattern)
        # Each of these lists has one column, or none.
        self.field_columns = {
            field: self._find_by_name(pattern)[:1] for field, pattern in FIELD_NAME_PATTERNS.items()
        }
        self.clock_columns = self._find_clock_columns()[:1]

    def propose_dates(self) -> Proposal | None:
        """Propose a column of dates, and the time of day if the dates have none."""
        date_columns = self._find_date_columns()
        named_columns = [column for column in date_columns if column in self.named_time_columns]
        candidates = named_columns or date_columns
        if not candidates:
            return None
        if len(candidates) > 1:
            return Proposal([], candidates)
        if not self.table.column_matches(DATE_ONLY_PATTERN, candidates[0]):
            return Proposal(candidates, candidates)
        hour_and_minute = self.field_columns["hour"] + self.field_columns["minute"]
        return Proposal(candidates + (self.clock_columns or hour_and_minute), candidates)

    def propose_fields(self) -> Proposal | None:
        """Propose columns that are named year, month and so on, up to the first absent field."""
        columns = []
        for field_column in self.field_columns.values():
            if not field_column:
                break
            columns += field_column
        if len(columns) < 2:
            return None
        return Proposal(columns + self.clock_columns, [])

    def propose_other(self) -> Proposal:
        """Propose a column with a time's name, or else of years, of labels, or a counter."""
        numeric = self._find_by_type(CellType.NUMBER)
        if len(numeric) == 1 and not self.has_value_columns:
            numeric = []  # the only numbers are the values
        ordered = [column for column in numeric if is_monotonic_or_counter(self.cells[column])]
        regular = self._keep_evenly_spaced(ordered)
        years = self._keep_evenly_spaced(self.table.find_matching_columns(YEAR_PATTERN, numeric))

        named = self.named_time_columns
        if years:
            # Beside years, a "time" of up to three digits is only a row number or one field.
            named = [each for each in named if not self.table.column_matches(r"\d{1,3}", each)]
        regular_years = [column for column in years if column in regular]
        columns = named or regular_years or self._find_label_columns()
        # A counter is accepted only if no other column could be the time.
        if not columns and not years and len(ordered) == 1:
            columns = [column for column in regular if self._is_counter(column)]

        columns = columns[:1]
        if not years and self.clock_columns != columns:
            columns += self.clock_columns
        return Proposal(columns, candidates=years + regular[::-1] + ordered)

    def add_finer_fields(self, columns: list[int]) -> list[int]:
        """If the times in `columns` mostly repeat, append the columns that make them distinct."""
        other_columns = [column for column in self.varying_columns if column not in columns]
        if not self.table.names[0] and 0 in other_columns:
            other_columns.remove(0)  # row numbers
        fields = self.table.find_matching_columns(FIELD_VALUE_PATTERN, other_columns)
        if not columns or not fields:
            return columns
        if self._compute_duplicate_fraction(columns) <= MIN_INCOMPLETE_DUPLICATE_FRACTION:
            return columns

        extended = list(columns)
        for field in sorted(self._keep_evenly_spaced(fields), key=self._rank_field):
            extended.append(field)
            if self._compute_duplicate_fraction(extended) < MAX_COMPLETE_DUPLICATE_FRACTION:
                return extended
        return columns

    def find_zone_columns(self) -> list[int]:
        """Return the columns of time zones that change, as from EDT to EST."""
        columns = self.table.find_matching_columns(ZONE_PATTERN, self._find_by_type(CellType.TEXT))
        return [column for column in columns if self.cells[column].nunique() > 1]

    def _find_by_type(self, cell_type: CellType) -> list[int]:
        return [column for column in self.names if self.table.column_types[column] == cell_type]

    def _find_by_name(self, pattern: str) -> list[int]:
        return [column for column, name in self.names.items() if re.fullmatch(pattern, name)]

    def _find_clock_columns(self) -> list[int]:
        later_date_columns = self._find_by_type(CellType.DATE)[1:]
        dotted = self.table.find_matching_columns(DOTTED_CLOCK_TIME_PATTERN, later_date_columns)
        return self._find_by_type(CellType.CLOCK_TIME) or dotted

    def _find_date_columns(self) -> list[int]:
        """Return the columns of varying dates or date codes, or else a date with a time of day."""
        date_columns = self._find_by_type(CellType.DATE)
        varying_dates = [
            column
            for column in date_columns
            if column in self.varying_columns and column not in self.clock_columns
        ]
        if varying_dates:
            return varying_dates
        date_codes = self.table.find_matching_columns(DATE_CODE_PATTERN, self.varying_columns)
        if date_codes:
            return date_codes
        has_time_of_day = self.clock_columns or self.field_columns["hour"]
        return date_columns[:1] if has_time_of_day else []

    def _find_label_columns(self) -> list[int]:
        """Return the columns of mostly distinct text with digits.

        They may be times in an unknown format, which must be reported rather than ignored.
        """
        columns = self.table.find_matching_columns(r".*\d.*", self._find_by_type(CellType.TEXT))
        return [column for column in columns if self.cells[column].nunique() > len(self.cells) / 2]

    def _keep_evenly_spaced(self, columns: list[int]) -> list[int]:
        return [column for column in columns if is_evenly_spaced(self.cells[column])]

    def _is_counter(self, column: int) -> bool:
        values = self.cells[column]
        if self.names[column] not in COUNTER_NAMES and not values.is_monotonic_increasing:
            return False
        return values.is_unique and not self.table.column_matches(SPREADSHEET_DATE_PATTERN, column)

    def _compute_duplicate_fraction(self, columns: list[int]) -> float:
        return self.cells.duplicated(columns).mean()

    def _rank_field(self, column: int) -> tuple[bool, int, int]:
        """Return a sort key: a field of a time changes regularly, and the coarsest least often."""
        codes, _ = self.cells[column].factorize()
        changes = pd.Series(np.diff(codes))
        is_irregular = changes.value_counts(normalize=True).max() < 0.5
        return is_irregular, (changes != 0).sum(), self.cells[column].nunique()
