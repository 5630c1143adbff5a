"""Which events a recipe's `codes` and `where` choose."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import TEXT, Cells, as_text
from analyses.importing.cells.names import find_columns
from analyses.importing.exports.model import Events, EventTable
from analyses.importing.recipe import Selection
from stats_engine.labels import label_key

Mask: TypeAlias = NDArray[np.bool_]


class CodeBook:
    """The codes of a run of events. There are few distinct ones, so only those are compared."""

    def __init__(self, events: Events, table: EventTable) -> None:
        self._codes = events.codes
        self._has_systems = table.has_systems

    def spellings(self) -> list[Cells]:
        """The distinct codes, in each way that a recipe may write them."""
        distinct = self._encoded.dictionary
        if not self._has_systems:
            return [distinct]
        return [distinct, pc.replace_substring_regex(distinct, r"^[^|]*\|", "")]

    def events_with(self, is_wanted: Mask) -> Mask:
        """`is_wanted` has an entry for each distinct code."""
        by_code: Mask = is_wanted[np.asarray(self._encoded.indices)]
        if not self._has_systems:
            return by_code
        by_event = np.zeros(len(self._codes), dtype=bool)
        by_event[np.asarray(pc.list_parent_indices(self._codes))[by_code]] = True
        return by_event

    @cached_property
    def _encoded(self) -> Cells:
        codes = pc.list_flatten(self._codes) if self._has_systems else self._codes
        return pc.dictionary_encode(codes.cast(TEXT).fill_null(""))


class Matcher:
    """Applies one selection to run after run of a table's events, and counts as it goes."""

    def __init__(self, selection: Selection, table: EventTable, key: str) -> None:
        self._codes = selection.codes or ()
        self._whole = [code for code in self._codes if not code.endswith("*")]
        self._prefixes = [code for code in self._codes if code.endswith("*")]
        columns = find_columns(selection.where, table.columns, key=f"{key}.where")
        self._where = {
            column: {label_key(value) for value in allowed}
            for column, allowed in zip(columns, selection.where.values(), strict=True)
        }
        self._lists_statuses = table.status_column in self._where
        self._found: set[str] = set()
        self.n_matched = self.n_chosen = 0
        self.dropped: Counter[str] = Counter()
        self.in_other_case: set[str] = set()
        """Codes that were passed over, but would match if letter case did not count."""

    @property
    def columns(self) -> Collection[str]:
        return self._where

    @property
    def codes_not_found(self) -> list[str]:
        return [code for code in self._codes if code not in self._found]

    def choose(self, events: Events, book: CodeBook) -> Mask:
        chosen = self._has_code(book) if self._codes else np.ones(len(events.subject), dtype=bool)
        self.n_matched += int(np.count_nonzero(chosen))
        if events.is_usual is not None and not self._lists_statuses:
            chosen = self._narrowed(chosen, np.asarray(events.is_usual), "status")
        for column, allowed in self._where.items():
            chosen = self._narrowed(chosen, _is_among(events.cells[column], allowed), "where")
        chosen = self._narrowed(chosen, np.asarray(events.subject.is_valid()), "no_subject")
        self.n_chosen += int(np.count_nonzero(chosen))
        return chosen

    def counts(self, dropped_later: Mapping[str, int]) -> dict[str, Any]:
        dropped = sorted({**self.dropped, **dropped_later}.items())
        return {"matched": self.n_matched, "dropped": {reason: n for reason, n in dropped if n}}

    def _narrowed(self, chosen: Mask, passes: Mask, reason: str) -> Mask:
        self.dropped[reason] += int(np.count_nonzero(chosen & ~passes))
        return chosen & passes

    def _has_code(self, book: CodeBook) -> Mask:
        spellings = book.spellings()
        is_wanted = np.any([self._exactly(codes) for codes in spellings], axis=0)
        for codes in spellings:
            self.in_other_case.update(codes.filter(self._in_any_case(codes) & ~is_wanted).tolist())
        return book.events_with(is_wanted)

    def _exactly(self, codes: Cells) -> Mask:
        fits = np.array(pc.is_in(codes, value_set=pa.array(self._whole, codes.type)))
        self._found.update(codes.filter(fits).tolist())
        for prefix in self._prefixes:
            if (starts := np.asarray(pc.starts_with(codes, prefix[:-1]))).any():
                self._found.add(prefix)
                fits |= starts
        return fits

    def _in_any_case(self, codes: Cells) -> Mask:
        lower = pc.utf8_lower(codes)
        whole = pc.utf8_lower(pa.array(self._whole, codes.type))
        fits = np.array(pc.is_in(lower, value_set=whole))
        for prefix in self._prefixes:
            fits |= np.asarray(pc.starts_with(lower, prefix[:-1].lower()))
        return fits


def in_words(counts: Mapping[str, Any]) -> str:
    """What `Matcher.counts` gave, for a message."""
    reasons = ", ".join(f"{n:,} as `{reason}`" for reason, n in counts["dropped"].items())
    return f"of {counts['matched']:,} that matched, the import dropped {reasons}"


def _is_among(cells: Cells, allowed: set[str]) -> Mask:
    encoded = pc.dictionary_encode(as_text(cells).fill_null(""))
    is_allowed = np.array([label_key(cell) in allowed for cell in encoded.dictionary.tolist()])
    return np.asarray(is_allowed[np.asarray(encoded.indices)], dtype=bool)
