"""Convert the sheets of a workbook to tab-separated lines, so that one parser reads all files."""

import re
from pathlib import Path

import pandas as pd

MAX_RANKED_LINE_COUNT = 200  # a sheet is ranked by its first lines, to bound the cost
MIN_NUMERIC_CELL_COUNT = 3  # a sheet of notes may have a date or a version number


def read_sheets(path: Path, sheet: str | None) -> tuple[list[str], dict[str, list[str]]]:
    """Return all the sheets' titles, and the lines of `sheet` (by default of each) by title."""
    lines_by_title = {}
    with pd.ExcelFile(path, "openpyxl") as workbook:
        titles = workbook.sheet_names
        for title in titles:
            if sheet is None or title.casefold() == str(sheet).casefold():
                frame = pd.read_excel(workbook, title, header=None, dtype=object, na_filter=False)
                rows = frame.to_numpy()
                lines_by_title[title] = ["\t".join(map(_format_cell, row)) for row in rows]
    return titles, lines_by_title


def choose_sheet(lines_by_title: dict[str, list[str]], requested_names: set[str]) -> str | None:
    """Return the title of the sheet that ranks highest, or None if there is no single one."""
    ranks = {title: _rank_sheet(lines, requested_names) for title, lines in lines_by_title.items()}
    best_rank = max(ranks.values(), default=None)
    best_titles = [title for title, rank in ranks.items() if rank == best_rank]
    return best_titles[0] if len(best_titles) == 1 else None


def _rank_sheet(lines: list[str], requested_names: set[str]) -> tuple[bool, bool]:
    """Return whether a sheet holds numbers, and whether it has the requested columns."""
    text = "\t".join(lines[:MAX_RANKED_LINE_COUNT])
    cells = [cell.strip().casefold() for cell in text.split("\t")]
    numeric_cells = [cell for cell in cells if cell.lstrip("-")[:1].isdigit()]
    return len(numeric_cells) >= MIN_NUMERIC_CELL_COUNT, requested_names <= set(cells)


def _format_cell(value: object) -> str:
    if isinstance(value, float) and re.search(r"\.\d{3}$", repr(value)):
        return f"{value}0"  # as text, 1.234 could have a thousands mark, but 1.2340 cannot
    return re.sub(r'[\t\r\n"]', " ", str(value))
