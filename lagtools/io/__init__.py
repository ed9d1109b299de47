"""Read a user's file as a time series.

`reader.read_series` runs these steps:

1. `lines` and `workbook` turn the file into lines of text.
2. `table_detection` finds the `separator`, the `schema` of a record and the `header`.
3. `layouts` rejects or reshapes a table that does not have one row for each time.
4. `time_columns` finds the columns that hold the time, and `time_index` parses them.
5. `numbers` parses the values, and `sentinels` checks them for missing-value codes.

Cells are indexed by line number throughout, so that every error can name its line.
"""

from .reader import read_series

__all__ = ["read_series"]
