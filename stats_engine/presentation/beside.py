"""One question's tables on two sets of data: the cells that changed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from stats_engine.presentation.model import Presentation, Table
from stats_engine.results import Output

MOST_CELLS = 100


class CellChange(Output):
    table: str
    row: str
    """Its first cell, and the next ones where those tell it from another row."""
    column: str
    old: str | None
    new: str | None
    """Either is null if only the other result has the cell."""


class Beside(Output):
    old_headline: str
    new_headline: str
    n_cells: int
    """How many cells of the tables changed, as they are printed."""
    cells: list[CellChange]
    """The first 100."""


def beside(old: Presentation, new: Presentation) -> Beside:
    n_keys: dict[str, int] = {}
    for table in (*old.tables, *new.tables):
        n_keys[table.title] = max(table.n_keys, n_keys.get(table.title, 1))
    was, now = dict(_cells(old.tables, n_keys)), dict(_cells(new.tables, n_keys))
    changed = [place for place in now | was if was.get(place) != now.get(place)]
    cells = [
        CellChange(
            table=place[0][0],
            row=place[1][0],
            column=place[2][0],
            old=was.get(place),
            new=now.get(place),
        )
        for place in islice(changed, MOST_CELLS)
    ]
    return Beside(
        old_headline=old.headline, new_headline=new.headline, n_cells=len(changed), cells=cells
    )


def _cells(
    tables: Sequence[Table], n_keys: Mapping[str, int]
) -> Iterator[tuple[tuple[tuple[str, int], ...], str]]:
    """By the names of their table, row and column, since new data may add or reorder any."""
    for title, table in zip(_numbered(each.title for each in tables), tables, strict=True):
        n = n_keys[table.title]
        columns = list(_numbered(table.columns))[n:]
        names = _numbered(", ".join(row[:n]) for row in table.rows)
        for name, row in zip(names, table.rows, strict=True):
            for column, cell in zip(columns, row[n:], strict=True):
                yield (title, name, column), cell


def _numbered(names: Iterable[str]) -> Iterator[tuple[str, int]]:
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name, seen[name]
