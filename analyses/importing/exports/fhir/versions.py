"""Which staged resources stand: the latest copy of each, unless it was deleted or withdrawn."""

# ruff: noqa: S608 - only constants are put into SQL

from typing import NamedTuple

from analyses.importing.exports.fhir.resources import IN_ERROR
from analyses.importing.exports.fhir.staging import place_of
from analyses.importing.workspace import Database
from stats_engine import InputError


class Tally(NamedTuple):
    """Resources of one type. None is dropped for two reasons."""

    resources: int
    superseded: int
    deleted: int
    entered_in_error: int


def settle(database: Database, kind: str) -> Tally:
    """Leave in `fhir_KIND` only the events of resources that stand."""
    events, copies = f"fhir_{kind}", f"fhir_{kind}_copies"

    def drop(which: str) -> int:
        database.execute(f"CREATE OR REPLACE TABLE fhir_dropped AS SELECT DISTINCT copy {which}")
        if dropped := count(database, "fhir_dropped"):
            database.execute(f"DELETE FROM {events} WHERE copy IN (FROM fhir_dropped)")
        return dropped

    database.execute(f"""
        CREATE OR REPLACE TABLE fhir_rivals AS
        SELECT *, try_cast(updated AS TIMESTAMPTZ) AS instant FROM {copies}
        WHERE key IN (SELECT key FROM {copies} GROUP BY key HAVING count(*) > 1)
    """)
    unreadable = "SELECT min(copy) FROM fhir_rivals WHERE updated IS NOT NULL AND instant IS NULL"
    if (copy := database.execute(unreadable).fetchall()[0][0]) is not None:
        raise InputError(
            f'{place_of(database, copy)}: "meta.lastUpdated" is not a time, '
            "and must decide between copies of this resource."
        )
    return Tally(
        resources=count(database, copies),
        superseded=drop("""
            FROM fhir_rivals QUALIFY
            row_number() OVER (PARTITION BY key ORDER BY instant DESC NULLS LAST, copy DESC) > 1
        """),
        deleted=drop(f"""
            FROM {events} SEMI JOIN (
                FROM {copies} WHERE key IN (SELECT key FROM fhir_deletions WHERE type = '{kind}')
            ) USING (copy)
        """),
        entered_in_error=drop(f"FROM {events} WHERE lower(status) = '{IN_ERROR}'"),
    )


def count(database: Database, rows: str) -> int:
    return int(database.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0])
