"""Putting deliveries in line, for `analyses.deliveries` to send.

Announce an event in the transaction that makes it, so that both last or neither does.
"""

from uuid import UUID, uuid4, uuid5

from django.db import transaction

from analyses import broker, outbound
from analyses.models import Alert, Analysis, Delivery, Event, Lane, Status, User, Webhook
from analyses.outbox import payloads
from analyses.outbox.payloads import Payload

SEND_NEXT = "analyses.send_next"
MAIL_LANE = UUID(int=0)


def announce_alert(alert: Alert) -> None:
    """To the study's webhooks and the monitor's recipients. Announcing twice is harmless."""
    monitor, payload = alert.monitor, payloads.of_alert(alert)
    hooked = [_to_webhook(pk, payload) for pk in _listening(monitor.study_id, Event.ALERT)]
    mailed = [_to_person(pk, payload) for pk in monitor.recipients.values_list("pk", flat=True)]
    if mailed:
        Lane.objects.bulk_create([Lane(pk=MAIL_LANE)], ignore_conflicts=True)
    _put_in_line(hooked + mailed)


def announce_end(analysis: Analysis, status: Status) -> None:
    if listening := _listening(analysis.study_id, Event.ANALYSIS):
        payload = payloads.of_analysis(analysis, status)
        _put_in_line([_to_webhook(pk, payload) for pk in listening])


def announce_test(webhook: Webhook, actor: User) -> Delivery:
    delivery = _to_webhook(webhook.pk, payloads.of_test(webhook))
    delivery.pk, delivery.created_by = uuid4(), actor  # each test is a message of its own
    _put_in_line([delivery])
    return delivery


def wake() -> None:
    """Tell the first worker that is free to look for a delivery."""
    broker.publish(SEND_NEXT, queue=outbound.QUEUE)


def _listening(study_id: UUID, event: Event) -> list[UUID]:
    webhooks = Webhook.objects.filter(study=study_id).values_list("pk", "enabled", "events")
    return [pk for pk, enabled, events in webhooks if enabled and event in events]


def _to_webhook(pk: UUID, payload: Payload) -> Delivery:
    return _delivery(pk, payload, lane_id=pk, webhook_id=pk)


def _to_person(pk: UUID, payload: Payload) -> Delivery:
    return _delivery(pk, payload, lane_id=MAIL_LANE, recipient_id=pk)


def _delivery(receiver: UUID, payload: Payload, **way: UUID) -> Delivery:
    """Its id follows from what it tells and whom, so that there can be no second."""
    subject = payload["data"]["id"]
    return Delivery(
        pk=uuid5(receiver, subject),
        study_id=payload["data"]["study"],
        event=payload["type"],
        subject_id=subject,
        payload=payload,
        **way,
    )


def _put_in_line(deliveries: list[Delivery]) -> None:
    if deliveries:
        Delivery.objects.bulk_create(deliveries, ignore_conflicts=True)
        transaction.on_commit(wake)
