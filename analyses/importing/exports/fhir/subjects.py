"""Whose each event is: references are resolved, and merged patients followed to their record."""

# ruff: noqa: S608 - only constants are put into SQL

from collections.abc import Mapping

import pyarrow as pa

from analyses.importing.workspace import Database

NAMES = r"""
    CREATE MACRO fhir_id(url) AS
        nullif(regexp_extract(url, '^(?:[^?]*/)?Patient/([^/?]+)(?:/_history/[^/?]*)?$', 1), '');
    CREATE MACRO fhir_search(url) AS try(url_decode(
        nullif(regexp_extract(url, '^(?:[^?]*/)?Patient\?(identifier=[^&]+)$', 1), '')
    ));

    CREATE VIEW fhir_any_records AS FROM fhir_persons JOIN fhir_Patient_copies USING (copy);
    CREATE TABLE fhir_records AS FROM fhir_any_records SEMI JOIN fhir_Patient USING (copy);
    CREATE TABLE fhir_merges (key TEXT, survivor TEXT);

    -- Every way in which a reference may name a record.
    CREATE TABLE fhir_names AS
    WITH tokens AS (SELECT unnest(identifiers) AS token, key FROM fhir_records)
    SELECT full_url AS name, key FROM fhir_any_records WHERE full_url IS NOT NULL
    UNION ALL SELECT 'Patient/' || coalesce(fhir_id(key), key), key FROM fhir_records
    UNION ALL SELECT 'identifier=' || token, key FROM tokens
    UNION ALL SELECT 'identifier=' || regexp_replace(token, '^[^|]*[|]', ''), key FROM tokens;

    CREATE VIEW fhir_survivors AS
    SELECT r.key, CASE WHEN m.key IS NULL THEN r.key ELSE survivor END AS subject
    FROM (SELECT DISTINCT key FROM fhir_names) r LEFT JOIN fhir_merges m USING (key);
"""

BEARERS = """
    -- A name that several people bear means nobody.
    CREATE OR REPLACE TABLE fhir_bearers AS
    SELECT name, CASE WHEN count(*) = 1 THEN any_value(subject) END AS subject
    FROM (SELECT DISTINCT name, subject FROM fhir_names LEFT JOIN fhir_survivors USING (key))
    GROUP BY name
"""

PATIENTS_EVENTS = """
    CREATE VIEW fhir_Patient_events AS
    SELECT e.*, key AS subject
    FROM fhir_Patient e JOIN fhir_records USING (copy) ANTI JOIN fhir_merges USING (key);

    CREATE VIEW fhir_Death_events AS
    SELECT e.* REPLACE (died AS time, NULL::TEXT AS text), subject
    FROM fhir_Patient e JOIN fhir_records USING (copy) LEFT JOIN fhir_survivors USING (key)
    WHERE is_dead;
"""


def link_patients(database: Database) -> int:
    """Create `fhir_Patient_events` and `fhir_Death_events`. Returns how many were merged."""
    database.execute(NAMES + BEARERS)
    links = _resolved("SELECT key, unnest(replaced_by, recursive := true) FROM fhir_records")
    targets = database.execute(f"""
        SELECT key, CASE WHEN count(DISTINCT subject) = 1 THEN any_value(subject) END
        FROM ({links}) GROUP BY key
    """).fetchall()
    if merges := survivors(dict(targets)):
        columns = {"key": list(merges), "survivor": pa.array(merges.values(), pa.string())}
        database.from_arrow(pa.table(columns)).insert_into("fhir_merges")
        database.execute(BEARERS)
    database.execute(PATIENTS_EVENTS)
    return len(merges)


def link_events(database: Database, kind: str) -> None:
    """Create `fhir_KIND_events`, once the patients are linked."""
    database.execute(f"""
        CREATE TABLE fhir_{kind}_subjects AS
        {_resolved(f"SELECT DISTINCT reference, identifier FROM fhir_{kind}")};

        CREATE VIEW fhir_{kind}_events AS
        SELECT e.*, subject FROM fhir_{kind} e JOIN fhir_{kind}_subjects s
        ON e.reference IS NOT DISTINCT FROM s.reference
            AND e.identifier IS NOT DISTINCT FROM s.identifier
    """)


def survivors(replaced_by: Mapping[str, str | None]) -> dict[str, str | None]:
    """The end of each replaced record's chain, or None if it is lost.

    Records that replace each other in a circle are one person, who keeps the least id.
    """
    ends: dict[str, str | None] = {}
    for start in replaced_by:
        chain: dict[str, int] = {}
        key: str | None = start
        while key is not None and key in replaced_by and key not in ends and key not in chain:
            chain[key] = len(chain)
            key = replaced_by[key]
        if key is not None:
            key = min(list(chain)[chain[key] :]) if key in chain else ends.get(key, key)
        ends.update(dict.fromkeys(chain, key))
    return {key: end for key, end in ends.items() if key != end}


def _resolved(references: str) -> str:
    """Adds `subject` to rows that have a `reference` and an `identifier`."""
    return f"""
        SELECT r.*, coalesce(
            by_url.subject, by_id.subject, by_search.subject, by_token.subject,
            CASE WHEN by_id.name IS NULL THEN fhir_id(reference) END  -- was not uploaded
        ) AS subject
        FROM ({references}) r
        LEFT JOIN fhir_bearers by_url ON by_url.name = reference
        LEFT JOIN fhir_bearers by_id ON by_id.name = 'Patient/' || fhir_id(reference)
        LEFT JOIN fhir_bearers by_search ON by_search.name = fhir_search(reference)
        LEFT JOIN fhir_bearers by_token ON by_token.name = 'identifier=' || identifier
    """
