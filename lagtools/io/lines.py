"""Read a text file or a workbook as a list of lines, with one record on each."""

import re
import zipfile
from pathlib import Path

from charset_normalizer import from_path

from .workbook import choose_sheet, read_sheets

MAX_FILE_BYTES = 250_000_000  # reading takes up to about 20 times the file's size in memory
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
UNSUPPORTED_SUFFIXES = (".xls", ".ods", ".gz", ".zip", ".parquet", ".json")
# A table has too few words to distinguish code pages, so only the common ones are candidates.
CANDIDATE_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "latin_1"]
# So high that charset_normalizer rejects no encoding because the text does not resemble prose.
MAX_ENCODING_CHAOS = 10
# A removed line is replaced by a comment, so that the later lines keep their numbers.
REMOVED_LINE = "#"

UNCLOSED_QUOTE = re.compile(r'(^|[,;\t|]) *"[^"]*$')
# A digit beside a separator, or a number alone on its line.
RECORD_FRAGMENT = re.compile(r"(?m)[,;\t|]\"?-?\d|\d[,;\t|]\S|^-?[\d.,]+$")


def is_workbook(path: Path) -> bool:
    """Return whether `path` is a workbook, whose lines are tab-separated."""
    return path.suffix.lower() in WORKBOOK_SUFFIXES


def read_lines(
    path: Path,
    skip_lines: list[int],
    sheet: str | None,
    encoding: str | None,
    requested_names: set[str],
) -> list[str]:
    """Return the lines of a file, in which those numbered in `skip_lines` are comments.

    `requested_names`, the normalised names of the columns to read, help to choose a sheet.
    """
    if not path.is_file():
        raise ValueError(f"There is no file {str(path)!r}. Give a local path, not a URL.")
    if path.suffix.lower() in UNSUPPORTED_SUFFIXES:
        raise ValueError(f"{path.suffix} files are not read. Save or unpack it as CSV or xlsx.")
    _check_size(path.stat().st_size)
    if is_workbook(path):
        lines = _read_workbook_lines(path, sheet, requested_names)
    else:
        lines = _read_text_lines(path, encoding)

    for line_number in skip_lines:
        if line_number not in range(1, len(lines) + 1):
            raise ValueError(f"skip_lines has {line_number!r}; lines run from 1 to {len(lines)}.")
        lines[line_number - 1] = REMOVED_LINE
    if '"' in "".join(lines):
        _join_multiline_records(lines)
    return lines


def _check_size(byte_count: int) -> None:
    if byte_count > MAX_FILE_BYTES:
        raise ValueError(
            f"The file has {byte_count:,} bytes; the limit is {MAX_FILE_BYTES:,}. Use pandas."
        )


def _read_text_lines(path: Path, encoding: str | None) -> list[str]:
    encodings = [encoding.lower().removesuffix("-sig")] if encoding else CANDIDATE_ENCODINGS
    decoded = from_path(path, threshold=MAX_ENCODING_CHAOS, cp_isolation=encodings).best()
    if decoded is None:
        raise ValueError(f"Cannot decode {path.name}. Pass encoding=, or save it as CSV or xlsx.")
    text = str(decoded)
    for line_ending in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_ending, "\n")
    text = text.replace("\0", "\ufffd")  # pandas would truncate a cell at a NUL
    return text.split("\n")


def _read_workbook_lines(path: Path, sheet: str | None, requested_names: set[str]) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        titles, lines_by_title = read_sheets(path, sheet)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"{path.name} is not an xlsx workbook. Save it as xlsx or CSV.") from error
    title = choose_sheet(lines_by_title, requested_names)
    if title is None:
        raise ValueError(f"{path.name} has the sheets {titles}. Choose one with sheet=.")
    return lines_by_title[title]


def _join_multiline_records(lines: list[str]) -> None:
    """Move each record whose quoted cell contains line breaks onto its first line, in place."""
    unbalanced_indices = iter(
        [index for index, line in enumerate(lines) if line.count('"') % 2 and line[0] != "#"]
    )
    for start in unbalanced_indices:
        if not UNCLOSED_QUOTE.search(lines[start].replace('""', "")):
            continue  # the quote is inside a cell, as in 5" of rain
        stop = next(unbalanced_indices, start) + 1
        continuation = lines[start + 1 : stop]
        quoted_text, _, _ = "\n".join(continuation).rpartition('"')
        # A stray quote must not swallow the records between it and the next.
        if not continuation or RECORD_FRAGMENT.search(quoted_text):
            line_number = start + 1
            raise ValueError(
                f"Line {line_number} opens a quote. Close it, or pass skip_lines=[{line_number}]."
            )
        lines[start] = " ".join(lines[start:stop])
        lines[start + 1 : stop] = [REMOVED_LINE] * len(continuation)
