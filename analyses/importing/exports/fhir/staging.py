"""Resources to rows of the database, a table for each type and a row for each event."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import TEXT, Cells, as_text
from analyses.importing.exports.fhir.datatypes import Reference
from analyses.importing.exports.fhir.resources import Clinical, Patient
from analyses.importing.workspace import Database

ROWS_PER_BATCH = 2048
"""Few enough for their Python objects to stay in the processor's cache."""
BYTES_PER_INSERT = 8_000_000
"""DuckDB compresses larger inserts, which takes time and raises the peak of memory."""

NUMBER = pa.int64()
REFERENCE = {"reference": TEXT, "identifier": TEXT}
EVENT = {
    "copy": NUMBER,  # counts the resources as they are read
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
PLACE = {"copy": NUMBER, "file": TEXT, "line": NUMBER, "entry": NUMBER}
"""Where a copy stands. Those that have no row follow on the next lines."""
PERSON = {
    "copy": NUMBER,
    "full_url": TEXT,
    "identifiers": pa.list_(TEXT),
    "replaced_by": pa.list_(pa.struct(REFERENCE)),
    "is_dead": pa.bool_(),
    "died": TEXT,
}

Row: TypeAlias = tuple[Any, ...]

NOBODY = Reference()


class Place(NamedTuple):
    file: str
    line: int
    entry: int
    """Counted through the line's Bundles. Outside them it is 0."""

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" + (f", entry {self.entry}" if self.entry else "")


def place_of(database: Database, copy: int) -> str:
    query = "SELECT file, line + $1 - copy, entry FROM fhir_places WHERE copy <= $1"
    with database.cursor() as cursor:
        return str(
            Place(*cursor.execute(f"{query} ORDER BY copy DESC LIMIT 1", [copy]).fetchall()[0])
        )


class Rows:
    """A table of the database that is filled from tuples."""

    def __init__(self, database: Database, name: str, columns: dict[str, Any]) -> None:
        self._database, self._name, self._type = database, name, pa.struct(columns)
        self._rows: list[Row] = []
        self._batches: list[pa.RecordBatch] = []
        self._bytes = 0
        database.from_arrow(pa.schema(columns).empty_table()).create(name)

    def add(self, rows: Iterable[Row]) -> None:
        self._rows += rows
        if len(self._rows) >= ROWS_PER_BATCH:
            self._pack()
            if self._bytes > BYTES_PER_INSERT:
                self.flush()

    def flush(self) -> None:
        self._pack()
        if len(batch := pa.concat_batches(self._batches)):
            tidy = pa.table([_tidy(cells) for cells in batch.columns], batch.column_names)
            self._database.from_arrow(tidy).insert_into(self._name)
        self._batches, self._bytes = [], 0

    def _pack(self) -> None:
        batch = pa.RecordBatch.from_struct_array(pa.array(self._rows, self._type))
        self._batches.append(batch)
        self._bytes += batch.get_total_buffer_size()
        self._rows.clear()


class Stage:
    """Fills, for each type, `fhir_TYPE` with events and `fhir_TYPE_copies` with resources."""

    def __init__(self, database: Database, types: Collection[type[Clinical]]) -> None:
        self.types = types
        self._n_copies = 0
        self._events = {kind: Rows(database, f"fhir_{kind.__name__}", EVENT) for kind in types}
        self._copies = {k: Rows(database, f"fhir_{k.__name__}_copies", COPY) for k in types}
        self._places = Rows(database, "fhir_places", PLACE)
        self._persons = Rows(database, "fhir_persons", PERSON)
        self._deletions = Rows(database, "fhir_deletions", {"type": TEXT, "key": TEXT})

    def add(self, resources: Sequence[Clinical], place: Place, full_url: str | None = None) -> None:
        """Resources of one type, the first at `place` and the others on the following lines."""
        kind, first = type(resources[0]), self._n_copies
        self._n_copies += len(resources)
        copies, events = [], []
        for copy, resource in enumerate(resources, first):
            key = full_url if resource.id is None else str(resource.id) or full_url
            copies.append((copy, key, resource.meta and resource.meta.last_updated))
            subject = resource.subject or NOBODY
            identifier = subject.identifier and subject.patient_identifier()
            status, time, findings = resource.facts()
            shared = copy, subject.reference, identifier, status, time
            for codes, value in findings:
                events.append(shared + codes + value)
            if type(resource) is Patient:
                self._persons.add([_person(copy, resource, full_url)])
        self._copies[kind].add(copies)
        self._events[kind].add(events)
        self._places.add([(first, *place)])

    def delete(self, kind: str, key: str) -> None:
        self._deletions.add([(kind, key)])

    def finish(self) -> None:
        shared = self._places, self._persons, self._deletions
        for rows in *self._events.values(), *self._copies.values(), *shared:
            rows.flush()


def _person(copy: int, patient: Patient, full_url: str | None) -> Row:
    others = [(other.reference, other.patient_identifier()) for other in patient.replacements()]
    died = patient.deceased_date_time
    is_dead = bool(died or patient.deceased_boolean)
    return copy, full_url, patient.identifiers(), others, is_dead, died


def _tidy(cells: Cells) -> Cells:
    """Text is trimmed, and null if blank."""
    if cells.type != TEXT:
        return cells
    return as_text(pc.utf8_trim_whitespace(cells))
