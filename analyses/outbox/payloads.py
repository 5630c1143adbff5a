"""All that leaves the server of an event: ids, states, links and an alert's words. No result."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone

from analyses.models import Alert, Analysis, Event, Status, Webhook

Payload = dict[str, Any]


def of_alert(alert: Alert) -> Payload:
    monitor = alert.monitor
    data = {
        "id": str(alert.pk),
        "study": str(monitor.study_id),
        "monitor": str(monitor.pk),
        "monitor_name": monitor.name,
        "kind": str(alert.kind),
        "period": alert.period or None,
        "message": alert.message,
        "links": _links(f"/monitors/{monitor.pk}/", api=f"monitors/{monitor.pk}/alerts/"),
    }
    return _envelope(Event.ALERT, alert.created_at, data)


def of_analysis(analysis: Analysis, status: Status) -> Payload:
    data = {
        "id": str(analysis.pk),
        "study": str(analysis.study_id),
        "dataset": analysis.dataset_id and str(analysis.dataset_id),
        "method": analysis.method,
        "status": status.value,
        "links": _links(f"/analyses/{analysis.pk}/", api=f"analyses/{analysis.pk}/"),
    }
    return _envelope(Event.ANALYSIS, timezone.now(), data)


def of_test(webhook: Webhook) -> Payload:
    data = {
        "id": str(webhook.pk),
        "study": str(webhook.study_id),
        "links": _links(f"/webhooks/{webhook.pk}/", api=f"webhooks/{webhook.pk}/"),
    }
    return _envelope(Event.TEST, timezone.now(), data)


def _envelope(event: Event, moment: datetime, data: Payload) -> Payload:
    return {"type": event.value, "timestamp": moment.isoformat(), "data": data}


def _links(page: str, api: str) -> dict[str, str]:
    """Bare paths on a server with no public address.

    They are spelled out, because `reverse` would have a worker import every view while it holds
    the lock of a job.
    """
    site = settings.PUBLIC_URL or ""
    return {"page": f"{site}{page}", "api": f"{site}/api/v1/{api}"}
