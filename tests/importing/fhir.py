"""Small FHIR resources, and what the reader makes of them."""

import json

import pytest

from analyses.importing.exports.fhir import read_fhir
from analyses.importing.files.sources import Upload, unpack
from analyses.importing.workspace import workspace
from stats_engine import InputError

FIELDS = "subject", "time", "codes", "number", "text", "comparator", "unit", "is_usual", "meaning"


def concept(code, system="s"):
    return {"coding": [{"system": system, "code": code}]}


def patient(id, **fields):
    return {"resourceType": "Patient", "id": id, **fields}


def resource(kind, of="Patient/a", **fields):
    return {"resourceType": kind, "subject": {"reference": of}, **fields}


def observation(value=None, **fields):
    usual = {"status": "final", "code": concept("c"), "valueInteger": value}
    return resource("Observation", **usual | fields)


def bundle(*entries):
    """Of resources, or of whole entries."""
    entries = [{"resource": each} if "resourceType" in each else each for each in entries]
    return {"resourceType": "Bundle", "type": "collection", "entry": entries}


def deletion(url):
    return {"request": {"method": "DELETE", "url": url}}


def ndjson(*resources):
    return "".join(json.dumps(each) + "\n" for each in resources).encode()


def sources(*contents):
    return unpack([Upload(f"{number}.ndjson", each) for number, each in enumerate(contents, 1)])


def read(*contents, tables=None):
    """Each table's events as dictionaries, ordered by their place, and the report."""
    with workspace() as database:
        export = read_fhir(sources(*contents), database, tables)
        found = {name: _rows(export.table(name)) for name in tables or export.table_names}
        return found, export.report()


def _rows(table):
    rows = [
        {name: cells[row].as_py() for name, cells in run.cells.items()}
        | {name: getattr(run, name)[row].as_py() for name in FIELDS}
        | {"place": run.place(row)}
        for run in table.events(table.columns)
        for row in range(len(run.subject))
    ]
    return sorted(rows, key=lambda row: (row["place"][0], len(row["place"]), row["place"]))


def column(name, *resources, table=None):
    """One field of the events of a table, by default that of the last resource."""
    table = table or resources[-1]["resourceType"]
    return [row[name] for row in read(ndjson(*resources), tables=[table])[0][table]]


def refusal(*contents, tables=None):
    with pytest.raises(InputError) as raised:
        read(*contents, tables=tables)
    return str(raised.value)
