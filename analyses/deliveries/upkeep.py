"""Keeping the outbox small, and telling whether anybody empties it."""

from datetime import timedelta

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Greatest, Now
from django.utils import timezone

from analyses.deliveries import lanes
from analyses.models import Delivery, Lane, Webhook, writing

KEPT_FOR = timedelta(days=30)
DELETED_WEBHOOKS_KEPT_FOR = timedelta(days=1)
MOST_AT_ONCE = 5_000  # so that no other writer waits for long
STALLED_AFTER = timedelta(minutes=2)

ENDED = [status for status in Delivery.Status if status != Delivery.Status.WAITING]


def prune() -> None:
    now = timezone.now()
    old = Delivery.objects.filter(status__in=ENDED, queued_at__lt=now - KEPT_FOR)
    if old.exists():
        with writing():
            old.filter(pk__in=old.values("pk")[:MOST_AT_ONCE]).delete()
    deleted = Webhook.objects.filter(deleted_at__lt=now - DELETED_WEBHOOKS_KEPT_FOR)
    for pk in deleted.values_list("pk", flat=True):
        with writing():
            Lane.objects.filter(pk=pk).delete()
            Webhook.objects.filter(pk=pk).delete()


def neglected_for() -> timedelta:
    """The longest that a lane has been free with a delivery due, and no worker has come."""
    first_due = lanes.due().filter(lane=OuterRef("pk")).order_by("due_at").values("due_at")[:1]
    waits = lanes.ready().annotate(wait=Now() - Greatest("free_at", Subquery(first_due)))
    return max(waits.values_list("wait", flat=True), default=timedelta(0))


def is_stalled() -> bool:
    return neglected_for() > STALLED_AFTER
