"""An index of the trigrams in analyses' search text, which finds rare words without a scan.

PostgreSQL's planner uses it by itself. On SQLite it is a table that `candidates` asks and that
triggers fill. SQLite drops those whenever Django rebuilds the table of analyses, so a migration
that does so must `build` again.
"""

from collections.abc import Iterable

from django.db import connection
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

MOST_CANDIDATES = 100

_BUILD = {
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        "CREATE INDEX IF NOT EXISTS analyses_by_text ON analyses_analysis"
        " USING gin (search_text gin_trgm_ops) WITH (fastupdate = off)",
    ],
    "sqlite": [
        "DROP TABLE IF EXISTS analyses_by_text",
        "CREATE VIRTUAL TABLE analyses_by_text USING fts5"
        " (id UNINDEXED, text, tokenize = 'trigram case_sensitive 1', detail = none)",
        "INSERT INTO analyses_by_text SELECT id, search_text FROM analyses_analysis",
        "CREATE TRIGGER IF NOT EXISTS text_added AFTER INSERT ON analyses_analysis"
        " BEGIN INSERT INTO analyses_by_text VALUES (NEW.id, NEW.search_text); END",
        "CREATE TRIGGER IF NOT EXISTS text_edited AFTER UPDATE OF search_text ON analyses_analysis"
        " BEGIN UPDATE analyses_by_text SET text = NEW.search_text WHERE id = NEW.id; END",
        "CREATE TRIGGER IF NOT EXISTS text_removed AFTER DELETE ON analyses_analysis"
        " BEGIN DELETE FROM analyses_by_text WHERE id = OLD.id; END",
    ],
}


def build(editor: BaseDatabaseSchemaEditor) -> None:
    for statement in _BUILD[editor.connection.vendor]:
        editor.execute(statement)


def candidates(words: Iterable[str]) -> list[str] | None:
    """The ids of all analyses that might have these words, or None if that narrows too little.

    Common words need no index: going from the newest, a page of them is soon full.
    """
    trigrams = {word[at : at + 3] for word in words for at in range(len(word) - 2)}
    if connection.vendor != "sqlite" or not trigrams:
        return None
    all_of_them = " ".join('"' + trigram.replace('"', '""') + '"' for trigram in trigrams)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id FROM analyses_by_text WHERE analyses_by_text MATCH %s LIMIT %s",
            [all_of_them, MOST_CANDIDATES + 1],
        )
        ids = [pk for (pk,) in cursor.fetchall()]
    return ids if len(ids) <= MOST_CANDIDATES else None
