"""Retrying what has not reached a webhook or a mailbox."""

from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from analyses.deliveries import lanes
from analyses.models import Delivery, User, Webhook, writing
from analyses.services import audit
from analyses.services.errors import Conflict
from analyses.services.webhooks import require_owner


@writing()
def retry_delivery(*, actor: User, delivery: Delivery) -> None:
    """At once, and then for as long as a new one. It keeps its id."""
    require_owner(actor, delivery.study)
    if not _retry(delivery.lane_id, Delivery.objects.filter(pk=delivery.pk)):
        raise Conflict("This has been delivered, and is not sent twice.")
    audit.record(actor, "delivery.retried", delivery)


@writing()
def retry_webhook(*, actor: User, webhook: Webhook) -> int:
    """All of its deliveries that have not arrived. Returns their number."""
    require_owner(actor, webhook.study)
    n_retried = _retry(webhook.pk, webhook.deliveries.all())
    audit.record(actor, "webhook.retried", webhook, deliveries=n_retried)
    return n_retried


def _retry(lane_id: UUID, deliveries: QuerySet[Delivery]) -> int:
    lanes.hurry(lane_id)
    return deliveries.exclude(status=Delivery.Status.DELIVERED).update(
        status=Delivery.Status.WAITING, queued_at=timezone.now(), due_at=Now()
    )
