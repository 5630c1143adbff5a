"""Uploaded files to one table. Shared by the API, the command line and Python; no Django here."""

from analyses.importing.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS
from analyses.importing.table import Table, Upload, read_table, usable_spec

__all__ = [
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_FILE_BYTES",
    "MAX_ROWS",
    "Table",
    "Upload",
    "read_table",
    "usable_spec",
]
