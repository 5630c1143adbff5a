"""The columns of a table file, with the values of those that hold a few labels."""

import re
from collections import Counter

import pyarrow.compute as pc

from analyses.importing.cells import as_text
from analyses.importing.cells.names import unique_names
from analyses.importing.exports.redcap import is_longitudinal
from analyses.importing.files.grid import TableFile
from analyses.importing.identifiers import identifies
from analyses.importing.inventory.model import InventoryColumn, Tally

MOST_LABELS = 30
DATE = re.compile(r"[0-9]{8}|[0-9]+\W?[^\W\d]{3,}\W?[0-9]{2,}|[0-9]+[-./][0-9]+[-./][0-9]+")
# Of a visit, a case or a sample too. In a small export these repeat as labels do.
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|num|csn|accession)|number|nummer|^(subject|patient|pid))$|[a-z]I[dD]$"
)


def list_columns(file: TableFile, private: set[str]) -> tuple[int, list[InventoryColumn]]:
    """The number of rows, and each column. No value of a `private` one is shown."""
    names = unique_names(file.header)
    n_rows, n_filled = 0, Counter[str]()
    private = private | set(filter(_identifies, names))
    private |= {names[0]} if is_longitudinal(names) else set()
    labels = {name: Counter[str]() for name in names if name not in private}
    for grid in file.grids():
        n_rows += len(grid.lines)
        for name, cells in zip(names, map(as_text, grid.columns), strict=True):
            n_filled[name] += len(cells) - cells.null_count
            if name in labels:
                values, counts = pc.value_counts(cells.drop_null())[: MOST_LABELS + 1].flatten()
                labels[name].update(dict(zip(values.tolist(), counts.tolist(), strict=True)))
                if len(labels[name]) > MOST_LABELS:
                    del labels[name]
    return n_rows, [
        InventoryColumn(name=name, n_filled=n_filled[name], values=_shown(labels.get(name)))
        for name in names
    ]


def _identifies(name: str) -> bool:
    return identifies(name) or bool(ID_NAME.search(name))


def _shown(labels: Counter[str] | None) -> list[Tally]:
    """Values that hardly repeat may be names, and dates identify too."""
    if not labels or 2 * len(labels) > labels.total() or any(map(DATE.search, labels)):
        return []
    ranked = sorted(labels.items(), key=lambda tally: (-tally[1], tally[0]))
    return [Tally(value=value, n=n) for value, n in ranked]
