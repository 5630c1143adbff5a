"""Raising alerts, each once, and acknowledging them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from analyses import storage
from analyses.models import Alert, Dataset, Monitor, MonitorRun, Role, Study, User, writing
from analyses.outbox import announce_alert
from analyses.services import audit
from analyses.services.errors import Conflict
from analyses.services.roles import require_role
from analyses.services.text import Reason
from stats_engine import Frozen, InputError


class Decision(Frozen):
    reason: Reason
    """What was found, or why nothing need be done. Leave out patients' details."""


@writing()
def raise_alert(
    monitor: Monitor,
    kind: str,
    *,
    key: str,
    message: str,
    period: str = "",
    run: MonitorRun | None = None,
    upload: Dataset | None = None,
) -> Alert:
    """Once for each kind and key. The message leaves the service: never put an error's text in."""
    facts = {"message": message, "period": period, "run": run, "upload": upload}
    alert, is_new = Alert.objects.get_or_create(monitor=monitor, kind=kind, key=key, defaults=facts)
    if is_new:
        announce_alert(alert)
    return alert


@writing()
def report_missed_data(study: Study, *, key: str, message: str) -> None:
    """Tell a study's active monitors that a pull or a push failed, or was partial. Once a key.

    An import that fails on a worker needs no call: they see that for themselves.
    """
    for monitor in study.monitors.filter(paused_at=None, plan__dataset__isnull=False):
        raise_alert(monitor, Alert.Kind.FAILED, key=key, message=message)


@contextmanager
def reporting_refusal(actor: User, study: Study) -> Iterator[None]:
    """Around an upload. A person sees that theirs was refused, but a program may tell nobody."""
    try:
        yield
    except (InputError, storage.Erased):
        if actor.is_service:
            message = (
                f"Data that the service account {actor} sent were refused. The reply that it "
                "got says why."
            )
            report_missed_data(study, key=f"push:{timezone.now().date()}", message=message)
        raise


@writing()
def acknowledge_alert(*, actor: User, alert: Alert, decision: Decision) -> None:
    require_role(actor, alert.study.group_id, Role.ANALYST)
    if not close(alert, actor, decision):
        raise Conflict("This alert has already been acknowledged.")


def close(alert: Alert, actor: User, decision: Decision) -> bool:
    """The trail gets no reason, since free text might quote a patient. The alert keeps it."""
    if not Alert.objects.filter(pk=alert.pk, acknowledged_at=None).update(
        acknowledged_at=timezone.now(), acknowledged_by=actor, reason=decision.reason
    ):
        return False
    audit.record(actor, "alert.acknowledged", alert)
    return True
