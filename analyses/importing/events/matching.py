"""Which events a recipe's `codes` and `where` choose."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import TEXT, Cells, Mask, as_text
from analyses.importing.cells.names import find_columns
from analyses.importing.exports.model import Events, EventTable
from analyses.importing.recipe import Selection
from stats_engine.labels import label_key

Positions: TypeAlias = NDArray[np.intp]


class CodeBook:
    """The codes of a run of events. There are few distinct ones, so only those are compared."""

    def __init__(self, events: Events, table: EventTable) -> None:
        self._codes = events.codes
        self._has_systems = table.has_systems

    @cached_property
    def spellings(self) -> list[Cells]:
        """The distinct codes, in each way that a recipe may write them."""
        distinct = self._encoded.dictionary
        if not self._has_systems:
            return [distinct]
        return [distinct, pc.replace_substring_regex(distinct, r"^[^|]*\|", "")]

    @cached_property
    def loose_spellings(self) -> list[Cells]:
        return list(map(_loosely, self.spellings))

    def events_with(self, is_wanted: Mask) -> Positions:
        """`is_wanted` has an entry for each distinct code."""
        found = np.flatnonzero(is_wanted.take(np.asarray(self._encoded.indices)))
        return np.unique(self._owners[found]) if self._has_systems else found

    @cached_property
    def _owners(self) -> Positions:
        return np.asarray(pc.list_parent_indices(self._codes))

    @cached_property
    def _encoded(self) -> Cells:
        codes = pc.list_flatten(self._codes) if self._has_systems else self._codes
        return pc.dictionary_encode(codes.cast(TEXT).fill_null(""))


class Patterns:
    """Whole codes, and prefixes that end in `*`."""

    def __init__(self, written: Collection[str]) -> None:
        self._prefixes = [code for code in written if code.endswith("*")]
        self._whole = pa.array([code for code in written if not code.endswith("*")], TEXT)
        self.found: set[str] = set()

    def fit(self, codes: Cells) -> Mask:
        fits = np.array(pc.is_in(codes, value_set=self._whole))
        self.found.update(codes.filter(fits).tolist())
        for prefix in self._prefixes:
            if (starts := np.asarray(pc.starts_with(codes, prefix[:-1]))).any():
                self.found.add(prefix)
                fits |= starts
        return fits


class Matcher:
    """Applies one selection to run after run of a table's events, and counts as it goes."""

    def __init__(self, selection: Selection, table: EventTable, key: str) -> None:
        self._codes = selection.codes or ()
        self._exact = Patterns(self._codes)
        self._loose = Patterns(_loosely(pa.array(self._codes, TEXT)).tolist())
        columns = find_columns(selection.where, table.columns, key=f"{key}.where")
        self._where = dict(zip(columns, selection.where.values(), strict=True))
        self._seen: dict[str, set[str]] = {column: set() for column in columns}
        self._lists_statuses = table.status_column in self._where
        self.n_matched = self.n_chosen = 0
        self.dropped: Counter[str] = Counter()
        self.similar_codes: set[str] = set()
        """Codes that were passed over, but would match if letter case and points did not count."""

    @property
    def columns(self) -> Collection[str]:
        return self._where

    @property
    def codes_not_found(self) -> list[str]:
        return [code for code in self._codes if code not in self._exact.found]

    @property
    def values_not_found(self) -> list[str]:
        """Those that `where` allows, and no event with the codes has."""
        return [
            value
            for column, allowed in self._where.items()
            for value in allowed
            if value and label_key(value) not in self._seen[column]
        ]

    def choose(self, events: Events, book: CodeBook) -> Positions:
        rows = self._with_code(book) if self._codes else np.arange(len(events.subject))
        tests = [
            ("where", self._is_allowed(column, events.cells[column].take(rows)))
            for column in self._where
        ]
        if events.is_usual is not None and not self._lists_statuses:
            tests.insert(0, ("status", np.asarray(events.is_usual.take(rows))))
        tests.append(("no_subject", np.asarray(events.subject.is_valid().take(rows))))
        is_chosen = np.ones(len(rows), dtype=bool)
        for reason, passes in tests:
            self.dropped[reason] += int(np.count_nonzero(is_chosen & ~passes))
            is_chosen &= passes
        self.n_matched += len(rows)
        self.n_chosen += int(np.count_nonzero(is_chosen))
        return rows[is_chosen]

    def counts(self, dropped_later: Mapping[str, int]) -> dict[str, Any]:
        dropped = sorted({**self.dropped, **dropped_later}.items())
        return {"matched": self.n_matched, "dropped": {reason: n for reason, n in dropped if n}}

    def _with_code(self, book: CodeBook) -> Positions:
        is_wanted = np.any([self._exact.fit(codes) for codes in book.spellings], axis=0)
        for codes, loose in zip(book.spellings, book.loose_spellings, strict=True):
            self.similar_codes.update(codes.filter(self._loose.fit(loose) & ~is_wanted).tolist())
        return book.events_with(is_wanted)

    def _is_allowed(self, column: str, cells: Cells) -> Mask:
        allowed = set(map(label_key, self._where[column]))
        encoded = pc.dictionary_encode(as_text(cells).fill_null(""))
        keys = list(map(label_key, encoded.dictionary.tolist()))
        self._seen[column] |= allowed.intersection(keys)
        is_allowed = np.array([key in allowed for key in keys], dtype=bool)
        return is_allowed.take(np.asarray(encoded.indices))


def in_words(counts: Mapping[str, Any]) -> str:
    """What `Matcher.counts` gave, for a message."""
    reasons = ", ".join(f"{n:,} as `{reason}`" for reason, n in counts["dropped"].items())
    return f"of {counts['matched']:,} that matched, the import dropped {reasons}"


def _loosely(codes: Cells) -> Cells:
    """Billing systems write I21.4 as I214, and pandas writes 50813 as 50813.0."""
    return pc.replace_substring_regex(pc.utf8_lower(codes), r"^([0-9]{4,})\.0$|\.", r"\1")
