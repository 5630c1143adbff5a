"""Columns that fill the page's width and no more, alike in both formats."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from analyses.reports.documents.model import TEXT_MM, Column, Row

LETTER_MM, DENSE_LETTER_MM = 1.75, 1.5  # on the wide side, at 9 and at 7.5 points
PADDING_MM, INDENT_MM = 3.4, 3
LONGEST_WHOLE_WORD = 24
LONGEST_LINE = 70
MOST_COLUMNS = 10
BROAD = re.compile("[A-Zmw%]")
NUMBERS = re.compile(r"(?:[-−–+<>≤≥\d\s.,%()/∞e]|to|of)*")


class Fit(NamedTuple):
    columns: list[Column]
    is_dense: bool
    n_lines: int
    """About how many its rows take."""


class Need(NamedTuple):
    """A column's width, in letters."""

    least: int
    """With no word broken."""
    best: int
    """With no cell wrapped."""


def parts_of(n_columns: int) -> list[list[int]]:
    """The columns of each table that a wide one is cut into. All repeat the first."""
    step = MOST_COLUMNS - 1
    starts = range(1, max(n_columns, 2), step)
    return [[0, *range(start, min(start + step, n_columns))] for start in starts]


def fit(headings: Sequence[str], rows: Sequence[Row]) -> Fit:
    full = [row.cells for row in rows if row.role != "band"]
    cells = [[row[place] for row in full] for place in range(len(headings))]
    numeric = [place > 0 and all(map(NUMBERS.fullmatch, each)) for place, each in enumerate(cells)]
    needs = [_need(*column) for column in zip(headings, cells, numeric, strict=True)]
    indents = [INDENT_MM * (left and not own) for left, own in pairwise([False, *numeric])]

    def millimetres(letters: Iterable[int], letter: float) -> list[float]:
        return [n * letter + PADDING_MM + gap for n, gap in zip(letters, indents, strict=True)]

    least, best = zip(*needs, strict=True)
    is_dense = sum(millimetres(least, LETTER_MM)) > TEXT_MM
    letter = DENSE_LETTER_MM if is_dense else LETTER_MM
    widths = _shared_out(millimetres(least, letter), millimetres(best, letter))
    columns = [
        Column(heading=heading, width_mm=width, is_numeric=is_numeric, indent_mm=gap)
        for heading, width, is_numeric, gap in zip(headings, widths, numeric, indents, strict=True)
    ]
    room = [max(1, (width - PADDING_MM) / letter) for width in widths]
    n_lines = sum(
        max(math.ceil(len(cell) / n) for cell, n in zip(row, room, strict=True)) for row in full
    )
    return Fit(columns, is_dense, n_lines)


def _need(heading: str, cells: Sequence[str], is_numeric: bool) -> Need:
    """An interval reads badly on two lines, so a numeric cell counts as one word."""
    words = cells if is_numeric else [word for cell in cells for word in cell.split(" ")]
    in_bold = [_letters(word) + 1 for word in heading.split()]
    least = min(max([1, *in_bold, *map(_letters, words)]), LONGEST_WHOLE_WORD)
    return Need(least, min(max([least, _letters(heading), *map(_letters, cells)]), LONGEST_LINE))


def _letters(text: str) -> int:
    """Its width, in letters of the common size."""
    n_double = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + n_double + math.ceil(len(BROAD.findall(text)) / 2)


def _shared_out(least: Sequence[float], best: Sequence[float]) -> list[float]:
    if sum(least) >= TEXT_MM:  # words must break: only those of the widest columns
        return _levelled([0] * len(least), least)
    if sum(best) > TEXT_MM:
        return _levelled(least, best)
    return [width + (TEXT_MM - sum(best)) / len(best) for width in best]


def _levelled(least: Sequence[float], most: Sequence[float]) -> list[float]:
    """Widths as equal as their bounds allow, that add up to the page's."""
    low, high = 0.0, float(TEXT_MM)
    while True:
        level = (low + high) / 2
        widths = [min(max(level, floor), top) for floor, top in zip(least, most, strict=True)]
        if high - low < 1e-6:
            return widths
        low, high = (low, level) if sum(widths) > TEXT_MM else (level, high)
