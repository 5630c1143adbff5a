"""REDCap exports, in which one record may span several rows."""

import json

import pyarrow.compute as pc

from analyses.importing.cells import as_text
from analyses.importing.cells.names import folded, unique_names
from analyses.importing.files.errors import NeedsRecipe
from analyses.importing.files.grid import TableFile, joined

# As a raw export names them, and as an export of labels does.
EVENT_COLUMNS = ("redcap_event_name", "event name")
REPEAT_COLUMNS = ("redcap_repeat_instrument", "repeat instrument")


def is_longitudinal(header: list[str]) -> bool:
    """These columns follow the record's id, which comes first."""
    return any(folded(name) in EVENT_COLUMNS + REPEAT_COLUMNS for name in header[1:4])


def refuse_repeated_records(file: TableFile) -> None:
    """Taken as subjects, a record's rows would hold its marker and its outcome apart."""
    if not is_longitudinal(file.header):
        return
    records = as_text(joined(list(file.grids([0]))).columns[0]).drop_null()
    if len(pc.unique(records)) == len(records):
        return
    record, *others = unique_names(file.header)
    where = {name: ["EVENT"] for name in others if folded(name) in EVENT_COLUMNS}
    start = {
        "tables": {"forms": {"file": file.name, "subject": record}},
        "columns": [
            {"name": "marker", "from": "forms", "value": "FIELD", "where": where},
            {"name": "outcome", "from": "forms", "value": "FIELD"},
        ],
    }
    raise NeedsRecipe(
        f"{file.name} is a REDCap export with several rows to a record. Send it with a recipe "
        "that says which field of which event fills each column. Start from this one: "
        + json.dumps(start, ensure_ascii=False)
    )
