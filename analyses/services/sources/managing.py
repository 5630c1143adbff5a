"""What owners do with a study's source and its pulls."""

from contextlib import suppress

from django.db.models import F
from django.utils import timezone

from analyses.models import Pull, Receipt, Role, Source, Study, User, lock_study, writing
from analyses.pulling.keys import Key
from analyses.services import audit
from analyses.services.errors import Conflict, Missing
from analyses.services.imports import cancel_import
from analyses.services.receipts import keep
from analyses.services.roles import require_role
from analyses.services.sources import keys, pulls
from analyses.services.sources.details import SourceDetails, checked


def source_of(study: Study) -> Source:
    found = Source.objects.select_related("study", "created_by", "runs_as").filter(study=study)
    if source := found.first():
        return source
    raise Missing("This study pulls from no server.")


@writing()
def set_source(*, actor: User, study: Study, details: SourceDetails) -> Source:
    """Create it, with a key, or change it. A pull that is under way goes on as it began."""
    _take_charge(actor, study)
    stored = checked(details, study)
    source = Source.objects.filter(study=study).first() or Source(study=study, created_by=actor)
    is_new, before = source._state.adding, source.details or {}
    changed = [key for key in stored if before.get(key) != stored[key]]
    source.details, source.runs_as = stored, actor
    if {"cron", "timezone", "client_id"} & set(changed):  # else a pull that is due stays so
        source.next_pull_at = pulls.next_time(source)
    source.save()
    if is_new:
        keys.store(source, Key.generate("ES384"))
        audit.record(actor, "source.created", source)
    else:
        audit.record(actor, "source.edited", source, changed=changed)
    return source


@writing()
def set_paused(*, actor: User, study: Study, paused: bool) -> None:
    """Times that pass during a pause are not made up for."""
    _take_charge(actor, study)
    source = source_of(study)
    if not paused:
        source.runs_as = actor
    if source.paused != paused:
        source.paused = paused
        source.next_pull_at = pulls.next_time(source)
    source.save()
    audit.record(actor, "source.paused" if paused else "source.resumed", source)


@writing()
def remove_source(*, actor: User, study: Study) -> None:
    """Its keys go with it. Its pulls and their versions stay."""
    _take_charge(actor, study)
    source = source_of(study)
    if study.pulls.filter(finished_at=None).exists():
        raise Conflict("A pull is under way. Cancel it, or wait until it has ended.")
    audit.record(actor, "source.removed", source)
    source.delete()


@writing()
def pull_now(*, actor: User, study: Study, receipt: Receipt | None = None) -> Pull:
    """Returns the pull that is under way, if there is one."""
    _take_charge(actor, study)
    source = source_of(study)
    if not source.details["client_id"]:
        raise Conflict("Register the public key with the server, and enter the client id first.")
    pull = study.pulls.filter(finished_at=None).first() or pulls.begin(source, actor)
    audit.record(actor, "pull.requested", pull)
    keep(receipt, pull)
    pulls.hurry(pull)
    return pull


@writing()
def cancel_pull(*, actor: User, pull: Pull) -> None:
    """A step that is running loses its turn. One more step releases the server's export."""
    require_role(actor, pull.study.group_id, Role.OWNER)
    found = Pull.objects.select_for_update(no_key=True).filter(pk=pull.pk, finished_at=None)
    current = found.first()
    if current is None:
        raise Conflict("This pull has already ended.")
    if current.dataset:
        with suppress(Conflict):
            cancel_import(actor=actor, dataset=current.dataset)
        current.dataset.refresh_from_db(fields=["error"])
        if not current.dataset.error:
            raise Conflict("This pull's data have already been imported.")
    now = timezone.now()
    found.update(
        status=Pull.Status.CANCELLED,
        reason=f"{actor} cancelled it.",
        finished_at=now,
        step_at=now,
        turn=F("turn") + 1,
        n_setbacks=0,
    )
    audit.record(actor, "pull.cancelled", pull)
    pulls.hurry(pull)


def _take_charge(actor: User, study: Study) -> None:
    require_role(actor, study.group_id, Role.OWNER)
    lock_study(study.pk)
