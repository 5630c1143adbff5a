"""Raising alerts, each once, and acknowledging them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet
from django.utils import timezone

from analyses import storage
from analyses.models import Alert, Dataset, Monitor, MonitorRun, Plan, Role, Study, User, writing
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
    elif run:  # which has found what a pull already told
        Alert.objects.filter(pk=alert.pk, run=None).update(run=run)
    return alert


def raise_feed_alert(
    monitor: Monitor, plan: Plan, dataset: Dataset, message: str, run: MonitorRun | None = None
) -> None:
    """Once for a plan and a version, whether a pull or a run is the first to tell."""
    key = f"{plan.number}:{dataset.version}"
    raise_alert(monitor, Alert.Kind.FEED, key=key, message=message, run=run)


@writing()
def report_partial_version(dataset: Dataset, *, message: str) -> None:
    """At once, since the run that will hold it may be weeks away."""
    for monitor in _listening(dataset.study):
        raise_feed_alert(monitor, monitor.plan, dataset, message)


@writing()
def report_missed_data(study: Study, *, key: str, message: str) -> None:
    """Tell a study's active monitors that a pull or a push brought no version. Once a key.

    An import that fails on a worker needs no call: they see that for themselves.
    """
    for monitor in _listening(study):
        raise_alert(monitor, Alert.Kind.FAILED, key=key, message=message)


def _listening(study: Study) -> QuerySet[Monitor]:
    return study.monitors.filter(paused_at=None, plan__dataset__isnull=False)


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
