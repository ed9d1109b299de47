"""Infer the separator of a text file from a sample of its lines."""

from .cells import CellType, classify_cell, split_line
from .numbers import is_number

CANDIDATE_SEPARATORS = ("\t", ";", "|", ",", " ")  # in order of precedence, for a tie
# Spaces also isolate the numbers in titles, notes and timestamps, so they must win by a margin.
SPACE_SCORE_WEIGHT = 0.6
MIN_SEPARATED_LINE_FRACTION = 0.9  # a separator is on nearly every line; a thousands mark is not
SINGLE_COLUMN_SEPARATOR = "\t"  # it splits no number


def infer_separator(lines: list[str], decimal_mark: str | None) -> str:
    """Return the separator that puts the most digits of `lines` into numbers and dates."""
    numeric_indices = [index for index, line in enumerate(lines) if is_number(line)]
    lines_with_digits = [line for line in lines if any(map(str.isdigit, line))]
    if len(numeric_indices) <= len(lines_with_digits) / 2:
        return max(CANDIDATE_SEPARATORS, key=lambda separator: _score_separator(lines, separator))

    numeric_lines = [lines[index].strip() for index in numeric_indices]
    header = lines[numeric_indices[0] - 1] if numeric_indices[0] > 0 else ""
    return _infer_from_numeric_lines(numeric_lines, header, decimal_mark)


def _score_separator(lines: list[str], separator: str) -> float:
    digit_count = 0
    for line in lines:
        if separator not in line:
            continue
        for cell in set(split_line(line, separator)):
            if classify_cell(cell) != CellType.TEXT:
                digit_count += sum(map(str.isdigit, cell))
    return SPACE_SCORE_WEIGHT * digit_count if separator == " " else digit_count


def _infer_from_numeric_lines(lines: list[str], header: str, decimal_mark: str | None) -> str:
    """Decide from `header` whether lines such as 1,5 or 1 234 hold one number or two."""
    for separator in (",", " "):
        separated_lines = [line for line in lines if separator in line]
        if len(separated_lines) > MIN_SEPARATED_LINE_FRACTION * len(lines):
            break
    else:
        return SINGLE_COLUMN_SEPARATOR

    # A comma that is followed by a space may be the punctuation of a title.
    is_ambiguous = not header or ", " in header
    if is_ambiguous and not decimal_mark:
        raise ValueError(
            f"{lines[0]!r} could be one number or two. "
            f"Pass decimal= ('.' or ',') for one column, or sep={separator!r} for two."
        )
    if is_ambiguous or separator == decimal_mark or len(split_line(header, separator)) < 2:
        return SINGLE_COLUMN_SEPARATOR
    return separator
