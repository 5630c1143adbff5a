"""The audit trail as a file for a spreadsheet."""

import json
from itertools import chain

from analyses.models import AuditEntry, ResearchGroup, User
from analyses.reports.file import File, file_name
from analyses.reports.spreadsheets import CSV_TYPE, csv_bytes
from analyses.services import audit, audit_wording
from analyses.services.turns import LONG_READS
from stats_engine import InputError

MOST_ENTRIES = 200_000
HEADINGS = [
    *["time", "user", "action", "description", "study", "target", "token"],
    *["details", "study_id", "target_id", "token_id"],
]


def download_trail(*, actor: User, group: ResearchGroup, only: audit.AuditFilter) -> File:
    entries = audit.trail(actor=actor, group=group, only=only)
    if entries[MOST_ENTRIES:].exists():
        raise InputError(
            f"A file holds at most {MOST_ENTRIES:,} entries, and there are more."
            " Choose a shorter period."
        )
    with LONG_READS.take():
        content = csv_bytes(chain([HEADINGS], map(_row, entries.iterator())))
    filters = only.model_dump(mode="json", exclude_none=True)
    audit.record(actor, "trail.downloaded", group, filtered_by=list(filters) or None)
    return File(file_name(group.name, "audit trail", ending="csv"), CSV_TYPE, content)


def _row(entry: AuditEntry) -> list[str]:
    return [
        entry.created_at.isoformat(),
        audit_wording.who(entry),
        entry.action,
        audit_wording.sentence(entry),
        entry.study.name if entry.study else "",
        entry.target_name,
        entry.token.name if entry.token else "",
        json.dumps(entry.details, ensure_ascii=False),
        *(str(pk or "") for pk in (entry.study_id, entry.target_id, entry.token_id)),
    ]
