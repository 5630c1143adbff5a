"""What became of each accepted analysis, judged from the database and not by the service."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from benchmarks.chaos.work import Work, undisturbed

Query = Callable[[str], list[Any]]

VERDICTS = ("lost", "stuck", "doubled", "different", "failed")
FINAL = "('succeeded', 'failed', 'cancelled')"
ANALYSIS_OF_ROW = {"analyses_analysis": "id", "analyses_unit": "analysis_id"}


def count_endings(query: Query, *, sqlite: bool = False) -> None:
    """Have triggers note every write of a final status, to an analysis or to one of its units."""
    query("CREATE TABLE endings (ended text, analysis text)")
    for table, analysis in ANALYSIS_OF_ROW.items():
        query(
            f"INSERT INTO endings SELECT id, {analysis} FROM {table} WHERE status IN {FINAL}"  # noqa: S608
        )
        note = f"INSERT INTO endings VALUES (NEW.id, NEW.{analysis});"  # noqa: S608
        trigger = (
            f"CREATE TRIGGER end_{table} AFTER UPDATE OF status ON {table}"
            f" FOR EACH ROW WHEN (NEW.status IN {FINAL})"
        )
        if sqlite:
            query(f"{trigger} BEGIN {note} END")
        else:
            body = f"BEGIN {note} RETURN NULL; END"
            query(f"CREATE FUNCTION end_{table}() RETURNS trigger LANGUAGE plpgsql AS '{body}'")
            query(f"{trigger} EXECUTE FUNCTION end_{table}()")


@dataclass(frozen=True)
class Promise:
    work: Work
    status: str = "succeeded"


class Audit:
    """Of the analyses made from now on. Enter each in `promises` when the server accepts it."""

    def __init__(self, query: Query) -> None:
        self.promises: dict[str, Promise] = {}
        self._query = query
        self._earlier = {_id(row[0]) for row in query("SELECT id FROM analyses_analysis")}

    def n_unfinished(self) -> int:
        return int(self._query("SELECT count(*) - count(finished_at) FROM analyses_analysis")[0][0])

    def findings(self) -> dict[str, str]:
        """One of the `VERDICTS` for each analysis that went wrong."""
        rows = self._query(
            "SELECT id, status, document"
            " FROM analyses_analysis LEFT JOIN analyses_answer ON analysis_id = id"
        )
        stored = {_id(analysis): outcome for analysis, *outcome in rows}
        endings = Counter(self._query("SELECT ended, analysis FROM endings WHERE analysis <> ''"))
        once = {_id(ended) for (ended, _), times in endings.items() if times == 1}
        twice = {_id(analysis) for (_, analysis), times in endings.items() if times > 1}

        def verdict(analysis: str) -> str | None:
            if analysis not in stored:
                return "lost"
            if analysis in twice or analysis not in self.promises:  # a retry made a second one
                return "doubled"
            if analysis not in once:
                return "stuck"
            return _compare(self.promises[analysis], *stored[analysis])

        analyses = self.promises.keys() | stored.keys() - self._earlier
        return {analysis: wrong for analysis in analyses if (wrong := verdict(analysis))}


def _compare(promise: Promise, status: str, document: bytes | None) -> str | None:
    if status != promise.status:
        return "failed" if status == "failed" else "different"
    expected = undisturbed(promise.work) if status == "succeeded" else None
    return None if (document and json.loads(document)["result"]) == expected else "different"


def _id(stored: object) -> str:
    """SQLite keeps no hyphens."""
    return str(UUID(str(stored)))
