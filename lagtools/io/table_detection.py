"""Find the table among a file's titles, comments, totals and footers."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from .cells import CellType, normalise_name
from .header import choose_header, parse_column_names
from .numbers import infer_decimal_mark
from .schema import LineType, Schema, infer_schema
from .separator import infer_separator
from .table import Table

# A Markdown code fence, or a # that does not start a spreadsheet error such as #N/A or #DIV/0!.
COMMENT = re.compile(r'[ "]*(```|#(?!N/A|[A-Z/0]+[!?]))')
# The format is inferred from the first lines and from evenly spaced others, to bound the cost.
LEADING_SAMPLE_SIZE = 20
SPACED_SAMPLE_SIZE = 100
MIN_DOUBLE_SPACED_LINE_COUNT = 9  # fewer lines may alternate with missing values by chance
DATA_LINE_TYPES = (LineType.RECORD, LineType.MALFORMED)


def find_table(
    file_lines: list[str],
    separator: str | None,
    decimal_mark: str | None,
    missing_markers: set[str],
    requested_names: set[str],
) -> Table:
    """Return the table in `file_lines`, inferring `separator` and `decimal_mark` if they are None.

    `requested_names`, the normalised names of the columns to read, help to identify the header.
    """
    numbered_lines = _drop_comments(file_lines)
    lines = numbered_lines.tolist()
    sample = _sample_lines(lines)
    separator = separator or infer_separator(sample, decimal_mark)
    schema = infer_schema(sample, separator, missing_markers, requested_names)

    first_record = _find_first_record(lines, schema)
    text_indices = [
        index
        for index in range(first_record)
        if schema.classify_line(lines[index]) not in DATA_LINE_TYPES
    ]
    if text_indices:
        header = choose_header([lines[index] for index in text_indices], schema)
        start = text_indices[-1] + 1
    else:
        header = _get_commented_header(file_lines, numbered_lines.index[0], schema)
        start = 0
    names = parse_column_names(header, lines[first_record], schema)

    # Blank lines under a column name are missing values, but those under a title are not.
    if _may_be_title(names[0], requested_names):
        while start < first_record and schema.is_blank(lines[start]):
            start += 1
    stop = _find_stop(lines, first_record, schema)
    data_lines = _drop_blank_lines(numbered_lines.iloc[start:stop], len(names))

    records = [line for line in sample if schema.classify_line(line) == LineType.RECORD]
    sample_rows = [schema.split(line) + [""] * len(names) for line in records or sample]
    column_types = schema.column_types + [CellType.MISSING] * len(names)
    return Table(
        data_lines,
        separator,
        names,
        column_types[: len(names)],
        sample_rows,
        decimal_mark or infer_decimal_mark(chain.from_iterable(sample_rows)),
        missing_markers,
    )


def _drop_comments(file_lines: list[str]) -> pd.Series:
    """Return the lines that are not comments, indexed by line number."""
    numbered_lines = pd.Series(file_lines, range(1, len(file_lines) + 1), dtype=object)
    # The substring tests are much faster than the pattern, which few lines then need.
    text = "".join(file_lines)
    if "#" not in text and "```" not in text:
        return numbered_lines
    is_kept = [not (("#" in line or "`" in line) and COMMENT.match(line)) for line in file_lines]
    return numbered_lines[is_kept]


def _sample_lines(lines: list[str]) -> list[str]:
    stride = len(lines) // SPACED_SAMPLE_SIZE + 1
    sample = lines[:LEADING_SAMPLE_SIZE] + lines[LEADING_SAMPLE_SIZE::stride]
    return [line for line in sample if line.strip()]


def _find_first_record(lines: list[str], schema: Schema) -> int:
    for index, line in enumerate(lines):
        if schema.classify_line(line) == LineType.RECORD:
            return index
    return 0


def _find_stop(lines: list[str], first_record: int, schema: Schema) -> int:
    """Return the index just after the last data line."""
    stop = first_record + 1
    for index in range(len(lines) - 1, first_record, -1):
        line = lines[index]
        if not schema.is_blank(line) and schema.classify_line(line) in DATA_LINE_TYPES:
            stop = index + 1
            break
    # A line that is shaped like a record, and directly follows one, is not a footer.
    if stop < len(lines) and schema.classify_line(lines[stop]) == LineType.RECORD_SHAPED:
        stop += 1
    return stop


def _get_commented_header(file_lines: list[str], first_line_number: int, schema: Schema) -> str:
    """Return the comment just above the data, which is where numpy.savetxt writes a header."""
    if first_line_number == 1 or schema.column_count == 1:
        return ""
    comment_line_number = first_line_number - 1
    return file_lines[comment_line_number - 1].lstrip("# ")


def _may_be_title(name: str, requested_names: set[str]) -> bool:
    is_single_word = bool(name) and " " not in name
    return not is_single_word and normalise_name(name) not in requested_names


def _drop_blank_lines(lines: pd.Series, column_count: int) -> pd.Series:
    """Drop blank lines, unless they are the missing values of a single column."""
    if column_count == 1 and not _is_double_spaced(lines):
        return lines
    stripped_lines = map(str.strip, lines.tolist())
    return lines[np.fromiter(map(bool, stripped_lines), bool)]


def _is_double_spaced(lines: pd.Series) -> bool:
    if len(lines) < MIN_DOUBLE_SPACED_LINE_COUNT:
        return False
    return not any(lines.iloc[::2]) or not any(lines.iloc[1::2])
