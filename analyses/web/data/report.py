"""An import's report in words: how the files were read, and the counts at each step."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from analyses.importing.readings.showing import design_table
from analyses.web.data.wording import CHOICES, USUAL
from stats_engine.errors import quoted
from stats_engine.presentation.model import Table

MOST_NAMES = 20
SKIPPED = {
    "above_header": "above the column names",
    "empty": "empty",
    "repeated_header": "repeating the column names",
    "units": "of units",
    "notes_below": "of notes or totals",
}
LEFT_OUT = {
    "identifiers": "Left out, as they identify people",
    "dropped": "Left out, as you asked",
    "empty": "Left out, as they are empty",
}
NAMED = {
    "pseudonymised": "Stored as pseudonyms",
    "retained": "Identifying, but kept as you asked",
    "columns_not_read": "Not readable as columns",
    "labelled": "Codes replaced by their labels",
    "decimal_commas": "Read with decimal commas",
    "files_unused": "Files not used",
}
COUNTED = {
    "recoded_cells": "Cells replaced",
    "respelled_cells": "Cells given their label's commonest spelling",
    "resources": "Resources read",
    "skipped_resources": "Resources not used",
    "superseded": "Older copies passed over",
    "deleted": "Deleted at the source",
    "entered_in_error": "Entered in error",
    "unresolved_subjects": "Events that belong to nobody",
    "unread_values": "Values left out or cut off",
}
NUMBERED = {
    "short_rows": "Rows with cells left off",
    "skipped_files": "Files that are not JSON",
    "not_resources": "Entries that are not resources",
    "merged_patients": "Patients merged into others",
}
DROPPED = {
    "status": "with a status that does not count",
    "where": "failing a condition",
    "no_subject": "of no patient",
    "not_in_cohort": "of patients outside the cohort",
    "no_index": "of patients with no index event",
    "no_value": "with no result",
    "unit_discarded": "in a unit that is left out",
    "after_as_of": "after the last day covered",
    "outside_window": "outside the window",
    "doubtful": "only partly inside the window",
    "not_before": "not before the outcome",
    "no_time": "with no time",
    "no_exact_day": "with no exact day",
}
REMARKS = {
    "converted": "results converted to the unit",
    "rows_with_ties": "rows with several results at one time",
    "rows_in_doubt": "rows in doubt",
    "rows_immature": "rows followed too briefly",
}


@dataclass(frozen=True)
class Step:
    text: str
    removed: int | None = None
    left: int | None = None


@dataclass(frozen=True)
class EventCounts:
    name: str
    matched: int
    dropped: str
    used: int
    remarks: str
    rows_missing: int | None


@dataclass(frozen=True)
class Report:
    counts: Mapping[str, Any]

    @property
    def warnings(self) -> list[str]:
        return [warning["message"] for warning in self.counts.get("warnings", [])]

    @property
    def design(self) -> Table | None:
        return design_table(self.counts)

    @property
    def facts(self) -> list[tuple[str, str]]:
        return [(label, text) for label, text in self._facts() if text]

    def _facts(self) -> Iterator[tuple[str, str]]:
        counts = self.counts
        yield from _layout(counts)
        for file in counts["files"] if isinstance(counts.get("files"), list) else []:
            layout = (f"{label.lower()}: {text}" for label, text in _layout(file) if text)
            yield file["file"], "; ".join(layout) or "read"
        for key, label in LEFT_OUT.items():
            yield label, _names(counts.get("columns_left_out", {}).get(key, []))
        for key, label in NAMED.items():
            yield label, _names(counts.get(key, []))
        renamed = counts.get("renamed", {}).items()
        yield "Renamed", _names([f"{old or '(no name)'} to {new}" for new, old in renamed])
        for key, label in COUNTED.items():
            yield label, _names([f"{name} ({n:,})" for name, n in counts.get(key, {}).items() if n])
        for key, label in NUMBERED.items():
            yield label, f"{counts[key]:,}" if counts.get(key) else ""

    @property
    def steps(self) -> list[Step]:
        """From what the files hold down to the rows of the table."""
        counts, appended = self.counts, self.counts.get("appended")
        whose = "case" if "readings" in counts else "patient"
        removals = [
            *((f"No {whose} id", n) for n in [counts.get("rows_without_subject")] if n),
            *(("Copies of another row", n) for n in [counts.get("rows_merged")] if n),
            *((f"Not eligible by {s['column']}", s["removed"]) for s in counts.get("keep", [])),
        ]
        left = (sum(appended.values()) if appended else counts["rows"]) + sum(
            n for _, n in removals
        )
        steps = self._first_steps(left)
        for text, removed in removals:
            left -= removed
            steps.append(Step(text, removed, left))
        if appended:
            steps += [
                Step("Already in the earlier version", appended["already_there"], None),
                Step("Rows that replaced earlier ones", None, appended["replaced"]),
                Step("Rows added", None, appended["added"]),
            ]
        return [*steps, Step("Rows in the table", None, counts["rows"])]

    def _first_steps(self, rows: int) -> list[Step]:
        if "readings" in self.counts:
            return [Step("Cells for ratings", None, rows)]
        if not (subjects := self.counts.get("subjects")):
            return [Step("Rows of data in the file", None, rows)]
        found, without = subjects["found"], subjects.get("without_index", 0)
        steps = [Step("Patients in the export", None, found)]
        if self.counts.get("index"):
            steps.append(Step("No index event", without, found - without))
        return (
            steps if rows == found - without else [*steps, Step("A row for each index", None, rows)]
        )

    @property
    def events(self) -> list[EventCounts]:
        index, missing = self.counts.get("index"), self.counts.get("missing_cells", {})
        columns = [
            _event_counts(name, counts, missing.get(name, 0))
            for name, counts in self.counts.get("events", {}).items()
        ]
        return [_event_counts("Index event", index, None), *columns] if index else columns


def doubts_of(reasons: Mapping[str, str], stored: Collection[str]) -> list[str]:
    """Why columns that are in the table cannot be analysed."""
    names = set(stored)
    return [f"Column {quoted(n)}. {why}" for n, why in reasons.items() if n in names]


def _layout(file: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Sheet", file.get("sheet") or ""
    yield "Column names", f"on row {file['header_row']:,}" if file.get("header_row") else ""
    yield "Rows skipped", _reasons(file.get("rows_skipped", {}), SKIPPED)
    yield "Separator", CHOICES["delimiter"].get(file.get("delimiter", ""), "")
    encoding = file.get("encoding") or ""
    yield "Encoding", USUAL["encoding"].get(encoding, encoding)


def _event_counts(name: str, counts: Mapping[str, Any], rows_missing: int | None) -> EventCounts:
    matched, dropped = counts.get("matched", 0), counts.get("dropped", {})
    remarks = _reasons({key: counts.get(key, 0) for key in REMARKS}, REMARKS)
    used = counts.get("usable", matched - sum(dropped.values()))
    return EventCounts(name, matched, _reasons(dropped, DROPPED), used, remarks, rows_missing)


def _reasons(counts: Mapping[str, int], words: Mapping[str, str]) -> str:
    return ", ".join(f"{n:,} {words.get(key, key)}" for key, n in counts.items() if n)


def _names(names: Collection[str]) -> str:
    shown, hidden = ", ".join(list(names)[:MOST_NAMES]), len(names) - MOST_NAMES
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown
