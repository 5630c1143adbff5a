"""Resources to rows of the database, a table for each type and a row for each event."""

from collections.abc import Collection
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import TEXT, Cells, as_text
from analyses.importing.exports.fhir.datatypes import Reference
from analyses.importing.exports.fhir.resources import Clinical, Patient
from analyses.importing.workspace import Database

ROWS_PER_BATCH = 2048
"""Few enough for their Python objects to stay in the processor's cache."""
BYTES_PER_INSERT = 40_000_000

NUMBER = pa.int64()
REFERENCE = {"reference": TEXT, "identifier": TEXT}
EVENT = {
    "copy": NUMBER,  # counts the resources as they are read
    "file": pa.int32(),
    "line": NUMBER,
    "entry": NUMBER,
    **REFERENCE,
    "status": TEXT,
    "time": TEXT,
    "codes": TEXT,
    "meaning": TEXT,
    "number": pa.float64(),
    "text": TEXT,
    "comparator": TEXT,
    "unit": TEXT,
    "unread": TEXT,
}
COPY = {"copy": NUMBER, "key": TEXT, "updated": TEXT}
PERSON = {
    "copy": NUMBER,
    "full_url": TEXT,
    "identifiers": pa.list_(TEXT),
    "replaced_by": pa.list_(pa.struct(REFERENCE)),
    "is_dead": pa.bool_(),
    "died": TEXT,
}

NOBODY = Reference()


def place(file_name: str, line: int, entry: int) -> str:
    return f"{file_name}, line {line}" + (f", entry {entry}" if entry else "")


class Rows:
    """A table of the database that is filled a row at a time."""

    def __init__(self, database: Database, name: str, columns: dict[str, Any]) -> None:
        self._database, self._name, self._type = database, name, pa.struct(columns)
        self._rows: list[tuple[Any, ...]] = []
        self._batches: list[pa.RecordBatch] = []
        self._bytes = 0
        database.from_arrow(pa.schema(columns).empty_table()).create(name)

    def add(self, row: tuple[Any, ...]) -> None:
        self._rows.append(row)
        if len(self._rows) == ROWS_PER_BATCH:
            self._pack()
            if self._bytes > BYTES_PER_INSERT:
                self.flush()

    def flush(self) -> None:
        self._pack()
        table = pa.Table.from_batches(self._batches)
        tidy = pa.table([_tidy(cells) for cells in table.columns], table.column_names)
        self._database.from_arrow(tidy).insert_into(self._name)
        self._batches, self._bytes = [], 0

    def _pack(self) -> None:
        batch = pa.RecordBatch.from_struct_array(pa.array(self._rows, self._type))
        self._batches.append(batch)
        self._bytes += batch.nbytes
        self._rows.clear()


class Stage:
    """Fills, for each type, `fhir_TYPE` with events and `fhir_TYPE_copies` with resources."""

    def __init__(self, database: Database, types: Collection[type[Clinical]]) -> None:
        self.types = types
        self._n_copies = 0
        self._tables = {
            kind: (
                Rows(database, f"fhir_{kind.__name__}_copies", COPY),
                Rows(database, f"fhir_{kind.__name__}", EVENT),
            )
            for kind in types
        }
        self._persons = Rows(database, "fhir_persons", PERSON)
        self._deletions = Rows(database, "fhir_deletions", {"type": TEXT, "key": TEXT})

    def add(
        self, resource: Clinical, full_url: str | None, file: int, line: int, entry: int
    ) -> None:
        copies, events = self._tables[type(resource)]
        self._n_copies = copy = self._n_copies + 1
        key = full_url if resource.id in (None, "") else str(resource.id)
        copies.add((copy, key, resource.meta and resource.meta.last_updated))
        subject = resource.subject or NOBODY
        identifier = subject.identifier and subject.patient_identifier()
        status, time, findings = resource.facts()
        shared = copy, file, line, entry, subject.reference, identifier, status, time
        for codes, value in findings:
            events.add(shared + codes + value)
        if isinstance(resource, Patient):
            self._add_person(copy, resource, full_url)

    def delete(self, kind: str, key: str) -> None:
        self._deletions.add((kind, key))

    def finish(self) -> None:
        for rows in chain(*self._tables.values(), [self._persons, self._deletions]):
            rows.flush()

    def _add_person(self, copy: int, patient: Patient, full_url: str | None) -> None:
        others = [(other.reference, other.patient_identifier()) for other in patient.replacements()]
        died = patient.deceased_date_time
        is_dead = bool(died or patient.deceased_boolean)
        self._persons.add((copy, full_url, patient.identifiers(), others, is_dead, died))


def _tidy(cells: Cells) -> Cells:
    """Text is trimmed, and null if blank."""
    if cells.type != TEXT:
        return cells
    return as_text(pc.utf8_trim_whitespace(cells))
