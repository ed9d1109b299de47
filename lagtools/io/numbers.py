"""Parse cells as numbers, with either decimal mark and with NaN for missing values."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .errors import format_argument, raise_on_invalid_cell

MISSING_SYMBOLS = {"", ".", "..", "...", "-", "--", "---", "–", "—", "−", "?", "*", ":"}
MISSING_WORDS = {
    *("NA", "N/A", "N.A.", "#N/A", "<NA>", "NaN"),
    *("null", "None", "nil", "missing", "ND", "n.d."),
}
MISSING_MARKERS = {
    *MISSING_SYMBOLS,
    *MISSING_WORDS,
    *map(str.lower, MISSING_WORDS),
    *map(str.upper, MISSING_WORDS),
}
BOOLEAN_VALUES = {"no": 0, "yes": 1, "n": 0, "y": 1, "false": 0, "true": 1, "off": 0, "on": 1}
MAX_LISTED_CELL_COUNT = 9  # distinct invalid cells in one error message

# Typographic points, minus signs and digit separators become ASCII; currency and % are deleted.
CHARACTER_REPLACEMENTS = str.maketrans("．－−–\xa0\u202f\u2009'’", ".---     ", "$€£¥%")
THOUSANDS_MARKS = {".": ",", ",": "."}  # by decimal mark


def _compile_number_pattern(decimal_mark: str) -> re.Pattern[str]:
    group_separator = f"[{THOUSANDS_MARKS[decimal_mark]} ]"
    # Inner groups may have two digits, as in the Indian 12,34,567.
    grouped_digits = rf"[1-9]\d?\d?({group_separator}\d\d\d?)*{group_separator}\d{{3}}"
    mantissa = rf"(\d+|{grouped_digits})([{decimal_mark}]\d*)?|[{decimal_mark}]\d+"
    return re.compile(rf"[-+]?({mantissa})([eE][-+]?\d+)?")


NUMBER_PATTERNS = {mark: _compile_number_pattern(mark) for mark in THOUSANDS_MARKS}


def parse_number_candidates(cell: str) -> dict[str, float]:
    """Return the value of `cell` under each decimal mark with which it is a number.

    Examples
    --------
    >>> parse_number_candidates("1,234")
    {'.': 1234.0, ',': 1.234}
    >>> parse_number_candidates("(2.5)"), parse_number_candidates("flow")
    ({'.': -2.5}, {})
    """
    text = cell.translate(CHARACTER_REPLACEMENTS).strip()
    # In accounts, (2) and 2- are negative.
    if (text.startswith("(") and text.endswith(")")) or text.endswith("-"):
        text = "-" + text[:-1].lstrip("(")
    candidates = {}
    for decimal_mark, pattern in NUMBER_PATTERNS.items():
        if pattern.fullmatch(text):
            ungrouped = text.replace(" ", "").replace(THOUSANDS_MARKS[decimal_mark], "")
            candidates[decimal_mark] = float(ungrouped.replace(decimal_mark, "."))
    return candidates


def is_number(cell: str) -> bool:
    """Return whether `cell` is a number under either decimal mark."""
    return bool(parse_number_candidates(cell))


def infer_decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that some cells require, or None if none or both are required."""
    required_marks: set[str] = set()
    for cell in cells:
        if "." in cell or "," in cell:
            candidates = parse_number_candidates(cell)
            if len(candidates) == 1:
                required_marks.update(candidates)
    return required_marks.pop() if len(required_marks) == 1 else None


def parse_numbers(
    cells: pd.Series, decimal_mark: str | None, separator: str, missing: list[Any]
) -> pd.Series:
    """Return a column as floats, whether pandas has converted it or left it as text.

    Parameters
    ----------
    cells
        The column, indexed by line number.
    decimal_mark
        None to infer it from the column.
    separator
        The file's separator, which affects whether a point may be a thousands mark.
    missing
        The user's markers for missing values, in addition to `MISSING_MARKERS`.
    """
    if cells.dtype.kind in "OM":
        values = _parse_text(cells, decimal_mark, separator, missing).astype(float)
    else:
        values = cells.astype(float)

    is_invalid = np.isinf(values)
    if is_invalid.any():
        if np.isfinite(values).any():
            invalid_texts = cells[is_invalid].drop_duplicates().astype(str).tolist()
            markers = format_argument(missing + invalid_texts[:MAX_LISTED_CELL_COUNT])
            hint = (
                f"pass missing={markers} for gaps, or skip_lines=[<line>] if the line is not data."
            )
        else:
            hint = "use pandas.get_dummies for categories."
        message = f"is not a finite number written like the others. Correct it, or {hint}"
        raise_on_invalid_cell(cells, is_invalid, message)
    return values


def _parse_text(
    cells: pd.Series, decimal_mark: str | None, separator: str, missing: list[Any]
) -> pd.Series:
    """Parse each distinct cell once. A missing value gives NaN, and an invalid cell infinity."""
    markers = MISSING_MARKERS | {str(marker).lower() for marker in missing}
    texts = {cell: str(cell).strip().lower() for cell in cells.dropna().unique()}
    texts = {cell: text for cell, text in texts.items() if text not in markers}

    decimal_mark = decimal_mark or infer_decimal_mark(texts.values())
    if decimal_mark is None:
        _check_marks_unambiguous(cells, texts, separator)
        decimal_mark = "."
    if set(texts.values()) <= BOOLEAN_VALUES.keys():
        return cells.map({cell: BOOLEAN_VALUES[text] for cell, text in texts.items()})
    values = {
        cell: parse_number_candidates(text).get(decimal_mark, np.inf)
        for cell, text in texts.items()
    }
    return cells.map(values)


def _check_marks_unambiguous(cells: pd.Series, texts: dict[Any, str], separator: str) -> None:
    """Reject 1,234, and also 1.234 where the file suggests that its point may group digits."""
    has_integers = any(text.isdigit() for text in texts.values())
    point_may_group = separator == ";" or (separator != "," and has_integers)
    marks = ",." if point_may_group else ","
    pattern = re.compile(rf"\W*[\d ]+[{marks}]\d{{3}}\W*")
    ambiguous_cells = [cell for cell, text in texts.items() if pattern.fullmatch(text)]
    message = "may have a thousands mark or a decimal mark. Pass decimal='.' or decimal=','."
    raise_on_invalid_cell(cells, cells.isin(ambiguous_cells), message)
