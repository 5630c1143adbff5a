"""The codes of a table of events, each with its counts, units, statuses and words."""

from collections.abc import Callable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import TEXT, Cells, as_text
from analyses.importing.cells.missing import MissingCodes
from analyses.importing.exports.model import Events, EventTable
from analyses.importing.inventory.columns import DATE
from analyses.importing.inventory.model import InventoryCode, InventoryTable
from analyses.importing.workspace import Database

MOST_CODES = 10_000
MOST_TALLIES = 20
FEWEST_SUBJECTS = 3  # words that fewer share may be a note about somebody

# Loose on purpose: which sign marks decimals is for the import to settle.
NUMBER = r"[-+−]?[.,]?[0-9][0-9.,'’ ]*([eE][-+]?[0-9]+)?"

CREATE = """
    CREATE OR REPLACE TABLE tallied (
        code VARCHAR, meaning VARCHAR, subject VARCHAR, unit VARCHAR, status VARCHAR,
        kind VARCHAR, words VARCHAR, n BIGINT, n_once BIGINT
    )
"""
# An event with several codes is tallied under each, but counts once towards its table.
TALLY = """
    INSERT INTO tallied
    SELECT code, meaning, subject, coalesce(unit, ''), status, kind,
        CASE WHEN kind = 'text' AND NOT regexp_matches(text, $date) THEN left(text, 60) END,
        count(*), count_if(is_first)
    FROM (
        SELECT *, CASE
            WHEN text IS NULL THEN NULL
            WHEN regexp_full_match(text, '[<>≤≥]=? *' || $number) THEN 'beyond_limit'
            WHEN NOT regexp_full_match(text, $number) THEN 'text'
            WHEN comparator[1] IN ('<', '>', '≤', '≥') THEN 'beyond_limit'
            ELSE 'number'
        END AS kind
        FROM run
    )
    GROUP BY ALL
"""
TOTALS = """
    SELECT coalesce(sum(n_once), 0), count(DISTINCT subject), count(DISTINCT code) FROM tallied
"""
COMMONEST = """
    (SELECT code, list({{'value': {what}, 'n': n}} ORDER BY n DESC, {what})[:$most] AS {name}
    FROM (
        SELECT code, {what}, sum(n)::BIGINT AS n FROM tallied WHERE {where}
        GROUP BY ALL HAVING count(DISTINCT subject) >= {subjects}
    ) GROUP BY code)
"""
CODES = f"""
    SELECT * REPLACE (
        coalesce(units, []) AS units, coalesce(statuses, []) AS statuses,
        coalesce(texts, []) AS texts
    )
    FROM (
        SELECT code, min(meaning) AS meaning, sum(n)::BIGINT AS n_events,
            count(DISTINCT subject) AS n_subjects,
            sum(if(kind = 'number', n, 0))::BIGINT AS n_numbers,
            sum(if(kind = 'beyond_limit', n, 0))::BIGINT AS n_beyond_limit,
            sum(if(kind = 'text', n, 0))::BIGINT AS n_texts
        FROM tallied GROUP BY code
    )
    LEFT JOIN {COMMONEST.format(name="units", what="unit", where="kind NOTNULL", subjects=0)}
        USING (code)
    LEFT JOIN {COMMONEST.format(name="statuses", what="status", where="status NOTNULL", subjects=0)}
        USING (code)
    LEFT JOIN {
    COMMONEST.format(name="texts", what="words", where="words NOTNULL", subjects=FEWEST_SUBJECTS)
}
        USING (code)
    ORDER BY n_events DESC, code LIMIT {MOST_CODES}
"""  # noqa: S608 - only constants are put in


def list_codes(
    database: Database, table: EventTable, look_up: Callable[[set[str]], Mapping[str, str]]
) -> InventoryTable:
    """`look_up` gives meanings that the events do not carry."""
    database.execute(CREATE)
    status = [table.status_column] if table.status_column else []
    for events in table.events([*table.value_columns, *status]):
        database.register("run", _by_code(events, table))
        database.execute(TALLY, {"number": NUMBER, "date": DATE.pattern})
    ((n_events, n_subjects, n_codes),) = database.sql(TOTALS).fetchall()
    codes = database.sql(CODES, params={"most": MOST_TALLIES}).to_arrow_table().to_pylist()
    meanings = look_up({code["code"] for code in codes})
    return InventoryTable(
        name=table.name,
        n_events=n_events,
        n_subjects=n_subjects,
        n_codes=n_codes,
        codes=[
            InventoryCode(**code | {"meaning": code["meaning"] or meanings.get(code["code"])})
            for code in codes
        ],
    )


def _by_code(events: Events, table: EventTable) -> Cells:
    """An Arrow table with a row for each code of each event."""
    blank = pa.nulls(len(events.subject), TEXT)
    values = [events.cells[name] for name in table.value_columns] or [events.number, events.text]
    parts = {
        "meaning": blank if events.meaning is None else events.meaning,
        "subject": events.subject,
        "unit": events.unit,
        "comparator": events.comparator,
        "status": events.cells[table.status_column] if table.status_column else blank,
        "text": pc.coalesce(*(MissingCodes().clear(as_text(cells)) for cells in values)),
    }
    run, codes = pa.table(parts), events.codes
    is_first = pa.repeat(True, len(run))
    if table.has_systems:
        codes = pc.if_else(pc.greater(pc.list_value_length(codes), 0), codes, None)
        codes = codes.fill_null(pa.scalar([""], codes.type))
        owners = pc.list_parent_indices(codes)
        is_first = pc.not_equal(pc.pairwise_diff(owners), 0).fill_null(True)
        run, codes = run.take(owners), pc.utf8_ltrim(pc.list_flatten(codes), "|")
    return run.append_column("code", codes.fill_null("")).append_column("is_first", is_first)
