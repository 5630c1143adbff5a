"""Rows as CSV that a spreadsheet opens rightly, and never runs."""

import csv
import io
import re
from collections.abc import Iterable

CSV_TYPE = "text/csv; charset=utf-8"
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel takes UTF-8 for the computer's own code page
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """None is an empty cell, and a float has all its digits."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return (BYTE_ORDER_MARK + text.getvalue()).encode(errors="replace")


def inert(text: str) -> str:
    """An apostrophe makes text of what would be taken for a formula."""
    return f"'{text}" if FORMULA.match(text) and not NEGATIVE_NUMBER.fullmatch(text) else text
