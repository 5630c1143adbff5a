"""Notes on a monitor's periods."""

from typing import Annotated

from pydantic import StringConstraints

from analyses.models import Monitor, PeriodNote, Receipt, Role, User, writing
from analyses.services import audit
from analyses.services.errors import Conflict
from analyses.services.monitors.periods import Period
from analyses.services.receipts import keep
from analyses.services.roles import require_role
from analyses.services.text import Name
from stats_engine import Frozen, InputError
from stats_engine.errors import quoted

MOST_NOTES = 1000  # of one monitor


class NewNote(Frozen):
    period: Name
    """Written like the monitor's own, such as 2024-03. It may still be to come."""
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


@writing()
def add_note(
    *, actor: User, monitor: Monitor, details: NewNote, receipt: Receipt | None = None
) -> PeriodNote:
    require_role(actor, monitor.study.group_id, Role.ANALYST)
    period = Period.named(details.period)
    baseline = Period.named(monitor.spec["options"].get("baseline_until", ""))
    if period is None or period.calendar is not (baseline or period).calendar:
        example = baseline or "2024-03"
        raise InputError(f"Write the period like {example}, not {quoted(details.period)}.")
    if monitor.notes.count() >= MOST_NOTES:
        raise Conflict(f"A monitor may have {MOST_NOTES:,} notes. Delete one of them first.")
    note = monitor.notes.create(period=str(period), text=details.text, created_by=actor)
    audit.record(actor, "note.added", note)
    keep(receipt, note)
    return note


@writing()
def delete_note(*, actor: User, note: PeriodNote) -> None:
    require_role(actor, note.study.group_id, Role.ANALYST)
    n_deleted, _ = PeriodNote.objects.filter(pk=note.pk).delete()
    if n_deleted:
        audit.record(actor, "note.deleted", note)
