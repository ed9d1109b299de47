"""Choose the header among the lines above the data, and parse its column names."""

import re
from typing import NamedTuple

from .cells import TIME_COLUMN_NAME, CellType, normalise_name
from .schema import Schema, classify_cells

MAX_HEADER_CANDIDATE_COUNT = 7  # units, flags and notes may lie between the header and the data
UNIT = re.compile(r"^\W|^$|^\w+/\w+$")  # such as (mm), % or m3/s


class HeaderScore(NamedTuple):
    """The evidence that a line is the header, compared in this order."""

    has_requested_names: bool
    named_numeric_column_count: int
    has_time_name: bool
    has_record_length: bool
    is_not_units: bool


def choose_header(lines: list[str], schema: Schema) -> str:
    """Return the best header among the text `lines` above the data; in a tie, the last."""
    candidates = lines[-MAX_HEADER_CANDIDATE_COUNT:]
    return max(reversed(candidates), key=lambda line: _score_header(line, schema))


def parse_column_names(header: str, first_record: str, schema: Schema) -> list[str]:
    """Return the name of each column: "" if it has none, and all "" if `header` is a title."""
    is_space_separated = schema.separator == " "
    names = schema.split(header)
    if is_space_separated and len(names) > schema.column_count:
        # Single spaces are then part of the names.
        names = re.split(r"\s{2,}", header.strip())

    unnamed_count = schema.column_count - len(names)
    if unnamed_count == 0 or _has_unnamed_first_columns(unnamed_count, first_record, schema):
        return [""] * unnamed_count + names

    # Trailing separators make a header longer or shorter than the records. With spaces, or with
    # one name for several columns of data, such a line is a title.
    has_several_columns = any(each != CellType.MISSING for each in schema.column_types[1:])
    is_title = is_space_separated or (len(names) == 1 and has_several_columns)
    return [""] * schema.column_count if is_title else names


def _score_header(line: str, schema: Schema) -> HeaderScore:
    cells = schema.split(line)
    names = [normalise_name(cell) for cell in cells]
    cell_types = classify_cells(cells, schema.missing_markers)
    type_pairs = list(zip(cell_types, schema.column_types, strict=False))
    named_count = type_pairs.count((CellType.TEXT, CellType.NUMBER))
    has_record_length = len(names) == schema.column_count
    is_plausible = named_count > 0 or has_record_length
    return HeaderScore(
        has_requested_names=is_plausible and schema.requested_names <= set(names),
        named_numeric_column_count=named_count,
        has_time_name=any(TIME_COLUMN_NAME.fullmatch(name) for name in names),
        has_record_length=has_record_length,
        is_not_units=not all(UNIT.search(name) for name in names),
    )


def _has_unnamed_first_columns(unnamed_count: int, first_record: str, schema: Schema) -> bool:
    """Return whether the `unnamed_count` names that the header lacks are the first ones."""
    column_types = schema.column_types
    # R writes no name for its row names, which are quoted or are numbers before a date.
    if unnamed_count == 1 and column_types[-1] != CellType.MISSING:
        has_quoted_row_name = re.fullmatch(r'".*[^"]', first_record)
        if has_quoted_row_name or column_types[:2] == [CellType.NUMBER, CellType.DATE]:
            return True
    # Between spaces, one name may cover both a date and a time of day.
    if unnamed_count > 0 and schema.separator == " ":
        return set(column_types[:unnamed_count]) <= {CellType.DATE, CellType.CLOCK_TIME}
    return False
