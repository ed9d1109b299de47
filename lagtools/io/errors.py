"""Error messages that name a line of the file, and the argument that resolves the error."""

import re
from typing import Any

import numpy as np
import pandas as pd

RESHAPE_HINT = 'Reshape it with pandas, as on the page "File layouts" of the book.'


def raise_on_invalid_cell(cells: pd.Series, is_invalid: Any, message: str) -> None:
    """Raise `ValueError` for the first invalid cell, if there is one.

    Parameters
    ----------
    cells
        Indexed by line number.
    is_invalid
        A Boolean for each cell.
    message
        What follows the cell in the error. ``<line>`` is replaced by the line number.
    """
    invalid_cells = cells[np.asarray(is_invalid)]
    if invalid_cells.empty:
        return
    line_number, cell = next(iter(invalid_cells.items()))
    message = message.replace("<line>", str(line_number))
    raise ValueError(f"Line {line_number}: {cell!r} {message}")


def format_argument(values: list[Any]) -> str:
    """Return `values` as a user would type them: a single one bare, and -99.0 as -99."""
    text = repr(values[0] if len(values) == 1 else values)
    return re.sub(r"\.0(?=[],]|$)", "", text)
