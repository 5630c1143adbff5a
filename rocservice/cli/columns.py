"""Fitting a table to a terminal. A wide one is printed in parts, with no number broken."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

if TYPE_CHECKING:
    from stats_engine.presentation.model import Table

WORDS = re.compile(r"^[^\W\d_]|[^\W\d_]{3}")
GAP = 2
NARROWEST_WORDS = 20


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    has_words: bool
    width: int | None = None
    """None leaves it to the renderer."""

    @property
    def widest(self) -> int:
        return max(map(cell_len, [self.heading, *self.cells]))

    @property
    def narrowest(self) -> int:
        """Headings and words may wrap, but not numbers."""
        longest = max(map(cell_len, self.cells))
        cells = min(longest, NARROWEST_WORDS) if self.has_words else longest
        words = (min(cell_len(word), NARROWEST_WORDS) for word in self.heading.split())
        return max(cells, *words, 1)


def columns_of(table: "Table", *, numeric: bool) -> list[Column]:
    by_column = zip(table.columns, zip(*table.rows, strict=True), strict=True)
    return [
        Column(heading, cells, not numeric or place == 0 or any(map(WORDS.search, cells)))
        for place, (heading, cells) in enumerate(by_column)
    ]


def parts_within(columns: Sequence[Column], n_keys: int, width: int) -> list[list[Column]]:
    """Each part starts with the columns that tell the rows apart."""
    parts = [list(columns[: n_keys + 1])]
    for column in columns[n_keys + 1 :]:
        if _room_left([*parts[-1], column], width) < 0:
            parts.append(list(columns[:n_keys]))
        parts[-1].append(column)
    return [_widened(part, _room_left(part, width)) for part in parts]


def _room_left(columns: Sequence[Column], width: int) -> int:
    return width + GAP - sum(column.narrowest + GAP for column in columns)


def _widened(columns: Sequence[Column], room: int) -> list[Column]:
    """Shares out the room, first to the columns that need the least to stop wrapping."""
    if room < 0:
        return list(columns)
    widths = [column.narrowest for column in columns]
    wanted = sorted((column.widest - widths[i], i) for i, column in enumerate(columns))
    for n_done, (more, place) in enumerate(wanted):
        given = min(more, room // (len(wanted) - n_done))
        widths[place] += given
        room -= given
    return [column._replace(width=each) for column, each in zip(columns, widths, strict=True)]
