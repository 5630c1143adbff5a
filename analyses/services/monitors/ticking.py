"""What beat starts. A tick only looks for monitors with work to do, and a worker tends each."""

import logging
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from analyses import schedules
from analyses.jobs.outages import OUTAGE
from analyses.models import Alert, Dataset, Monitor, MonitorRun, Pull, Role, Source, writing
from analyses.pulling.limits import MAX_DURATION
from analyses.services import audit, imports
from analyses.services.errors import Busy, Forbidden, Missing
from analyses.services.monitors import runs
from analyses.services.monitors.alerts import raise_alert
from analyses.services.monitors.managing import halt, lock_monitor
from analyses.services.roles import require_role

logger = logging.getLogger(__name__)

State, Trigger = MonitorRun.State, MonitorRun.Trigger


def monitors_with_work() -> list[UUID]:
    """One query. A version is its own trigger, so no route and no crash can lose one."""
    now, study = timezone.now(), OuterRef("study")
    own_runs = MonitorRun.objects.filter(monitor=OuterRef("pk"))
    newer = Dataset.objects.filter(study=study, version__gt=OuterRef("seen_version"))
    is_due = Q(next_due_at__lte=now) | Q(Exists(newer), on_new_data=True)
    is_free = ~Exists(own_runs.filter(state__in=MonitorRun.UNSETTLED))
    failures = _failed_imports(OuterRef(OuterRef("pk")), study, OuterRef("active_since"))
    monitors = Monitor.objects.filter(
        Q(Q(is_due, is_free, ~_awaits_pull(now)) | Exists(failures), paused_at=None)
        | Exists(own_runs.filter(_awaits_checks(now)))
        | Exists(own_runs.filter(state=State.RUNNING, analysis__finished_at__isnull=False))
    )
    return list(monitors.values_list("pk", flat=True))


def tend(monitor_id: UUID) -> None:
    """Do all that can be done for a monitor without waiting."""
    monitor = Monitor.objects.get(pk=monitor_id)
    runs.settle_finished(monitor)
    _report_failed_imports(monitor)
    _open_if_due(monitor)
    for run in monitor.runs.filter(state=State.CHECKING).order_by("number"):
        _try_to_start(run)


def _awaits_checks(now: datetime) -> Q:
    """A try has one lease to itself. That only saves work, since a second would be harmless."""
    is_taken = Q(tried_at__range=(now - settings.LEASE, now + settings.LEASE))
    return Q(~is_taken, state=State.CHECKING)


def _awaits_pull(now: datetime) -> Q:
    """Its scheduled time has come, and a pull that was wanted by then has not ended.

    The wait has an end of its own, or a missing worker for pulls would silence the monitor.
    """
    study, due_at = OuterRef("study"), OuterRef("next_due_at")
    under_way = Pull.objects.filter(
        Q(due_at__lte=due_at) | Q(created_at__lte=due_at), study=study, finished_at=None
    )
    about_to_begin = Source.objects.filter(study=study, next_pull_at__lte=due_at)
    return Q(
        Exists(under_way) | Exists(about_to_begin), next_due_at__range=(now - MAX_DURATION, now)
    )


def _try_to_start(run: MonitorRun) -> None:
    now = timezone.now()
    with writing():
        if not MonitorRun.objects.filter(_awaits_checks(now), pk=run.pk).update(tried_at=now):
            return
    try:
        with suppress(*runs.REFUSALS):  # which it has recorded
            runs.start(run.pk)
    except OUTAGE:
        raise
    except Exception as error:
        if not isinstance(error, Busy):
            logger.exception("Run %s could not be started", run.pk)
        runs.give_up_if_overdue(run)


@writing()
def _open_if_due(monitor: Monitor) -> None:
    """Whatever is due stays so while data are on their way or an earlier run is. So any number of
    missed times and new versions make one run."""
    monitor, now = lock_monitor(monitor), timezone.now()
    uploads, reads_data = monitor.study.datasets, monitor.plan.dataset_id is not None
    is_busy = monitor.runs.filter(state__in=MonitorRun.UNSETTLED).exists()
    is_pulling = Monitor.objects.filter(_awaits_pull(now), pk=monitor.pk).exists()
    if monitor.paused_at or is_busy or is_pulling or (reads_data and uploads.in_line().exists()):
        return
    newest = uploads.versions().only("version").first() if reads_data else None
    due_at = _take_due_time(monitor, now)
    is_new = monitor.on_new_data and newest and (newest.version or 0) > monitor.seen_version
    if not (due_at or is_new) or _halts_for_want_of_rights(monitor):
        return
    is_stale = due_at and newest and monitor.expects_data and _is_stale(monitor, newest)
    trigger = Trigger.SCHEDULE if due_at else Trigger.NEW_DATA
    run = runs.open_run(monitor, trigger, newest, by=monitor.runs_as, due_at=due_at)
    if is_stale and due_at and newest:
        _report_silence(run, due_at, newest)


def _take_due_time(monitor: Monitor, now: datetime) -> datetime | None:
    due_at = monitor.next_due_at
    if due_at is None or due_at > now:
        return None
    following = schedules.next_due(monitor.cron, monitor.timezone, now)
    Monitor.objects.filter(pk=monitor.pk).update(next_due_at=following)
    # It comes twice if the schedule was edited while the clock was set back.
    return None if monitor.runs.filter(due_at=due_at).exists() else due_at


def _is_stale(monitor: Monitor, newest: Dataset) -> bool:
    """Whether no version has come since the last scheduled time. Before the first: whether none
    has come at all, and the monitor has already run on what it was created with."""
    if last := monitor.runs.exclude(due_at=None).order_by("number").last():
        return last.dataset_id == newest.pk
    is_first = monitor.plans.filter(number=1, dataset=newest).exists()
    return is_first and monitor.runs.exists()


def _report_silence(run: MonitorRun, due_at: datetime, newest: Dataset) -> None:
    """While it lasts, once in each month that has a scheduled time."""
    monitor = run.monitor
    local = due_at.astimezone(ZoneInfo(monitor.timezone))
    raise_alert(
        monitor,
        Alert.Kind.NO_DATA,
        key=f"silence:{newest.version}:{local:%Y-%m}",
        message=(
            f"No new data had arrived by {local.day} {local:%B %Y, %H:%M} ({monitor.timezone}). "
            f"The newest are still version {newest.version}."
        ),
        run=run,
    )


def _halts_for_want_of_rights(monitor: Monitor) -> bool:
    with suppress(Forbidden, Missing):
        require_role(monitor.runs_as, monitor.study.group_id, Role.ANALYST)
        if monitor.runs_as.is_active:
            return False
    halt(monitor)
    audit.record(audit.OPERATOR, "monitor.paused", monitor, automatically=True)
    message = (
        f"The monitor has paused, because it ran on behalf of {monitor.runs_as}, who may no longer "
        "run analyses in this group. Any analyst can resume it, and so take it over."
    )
    key = f"rights:{monitor.active_since.isoformat()}"
    raise_alert(monitor, Alert.Kind.FAILED, key=key, message=message)
    return True


def _failed_imports(monitor: Any, study: Any, since: Any) -> QuerySet[Dataset]:
    """That the monitor has yet to tell of. Whoever cancels one knows of it."""
    told = Alert.objects.filter(monitor=monitor, upload=OuterRef("pk"))
    failed = Dataset.objects.filter(
        study=study, status=Dataset.Status.FAILED, finished_at__gte=since, erased_at=None
    )
    return failed.exclude(error=asdict(imports.CANCELLED)).exclude(Exists(told))


def _report_failed_imports(monitor: Monitor) -> None:
    if monitor.paused_at:
        return
    for upload in _failed_imports(monitor, monitor.study_id, monitor.active_since):
        sent = upload.created_at.astimezone(ZoneInfo(monitor.timezone))
        message = (
            f"The data that were sent on {sent.day} {sent:%B %Y, %H:%M} ({monitor.timezone}) could "
            "not be imported. The study's Data page says why."
        )
        key = f"import:{upload.pk}"
        raise_alert(monitor, Alert.Kind.FAILED, key=key, message=message, upload=upload)
