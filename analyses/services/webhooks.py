"""A study's webhooks, which only its owners see and manage."""

from datetime import timedelta
from typing import Annotated, Literal

from django.utils import timezone
from pydantic import AfterValidator, Field, StringConstraints

from analyses import outbound, outbox
from analyses.deliveries import lanes
from analyses.deliveries.webhooks import new_secret, obstacle
from analyses.models import (
    Delivery,
    Event,
    Lane,
    Receipt,
    Role,
    Study,
    User,
    Webhook,
    lock_study,
    writing,
)
from analyses.models.deliveries import WebhookQuerySet
from analyses.services import audit
from analyses.services.errors import Conflict, Missing
from analyses.services.receipts import keep
from analyses.services.roles import require_role
from stats_engine import Frozen

MOST_IN_A_STUDY = 20
MOST_WAITING_TESTS = 20
LONGEST_URL = 2_000
OLD_SECRET_HOURS = 24

Url = Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_URL, strip_whitespace=True)]
Events = Annotated[
    list[Literal["alert.raised", "analysis.finished"]],
    Field(min_length=1),
    AfterValidator(lambda events: sorted(set(events))),
]


class NewWebhook(Frozen):
    url: Url
    """On a host that the server's administrator has listed."""
    events: Events = ["alert.raised"]


class WebhookChanges(Frozen):
    url: Url | None = None
    events: Events | None = None
    enabled: bool | None = None


def require_owner(actor: User, study: Study) -> None:
    """For reading too, since an address may be all that a receiver asks of a sender."""
    require_role(actor, study.group_id, Role.OWNER)


@writing()
def create_webhook(
    *, actor: User, study: Study, details: NewWebhook, receipt: Receipt | None = None
) -> tuple[Webhook, str]:
    """With its secret, which nobody is shown again."""
    require_owner(actor, study)
    outbound.check(details.url)
    lock_study(study.pk)
    if study.webhooks.filter(deleted_at=None).count() >= MOST_IN_A_STUDY:
        raise Conflict(f"This study has {MOST_IN_A_STUDY} webhooks. Delete one first.")
    secret, sealed = new_secret()
    webhook = study.webhooks.create(
        **details.model_dump(), sealed_secret=sealed, created_by=actor, kept_by=actor
    )
    Lane.objects.create(pk=webhook.pk)
    audit.record(actor, "webhook.created", webhook, events=details.events)
    keep(receipt, webhook)
    return webhook, secret


@writing()
def edit_webhook(*, actor: User, webhook: Webhook, changes: WebhookChanges) -> None:
    """Whoever saves it keeps it from then on. What waits goes to the new address."""
    same = _locked(actor, webhook)
    before, given = same.get(), changes.model_dump(exclude_none=True) | {"kept_by": actor}
    changed = [key for key, value in given.items() if getattr(before, key) != value]
    # Only a new one, so that a webhook whose host is no longer listed can be switched off.
    if changes.url and changes.url != before.url:
        outbound.check(changes.url)
    if changed:
        same.update(**given)
        lanes.hurry(webhook.pk)
        audit.record(actor, "webhook.edited", same.get(), changed=changed)


@writing()
def rotate_secret(*, actor: User, webhook: Webhook) -> str:
    """The old one signs too for a while, so that the receiver can change over and miss nothing."""
    same = _locked(actor, webhook)
    secret, sealed = new_secret()
    same.update(
        sealed_secret=sealed,
        sealed_old_secret=same.get().sealed_secret,
        old_secret_until=timezone.now() + timedelta(hours=OLD_SECRET_HOURS),
    )
    audit.record(actor, "webhook.secret_replaced", webhook)
    return secret


@writing()
def send_test(*, actor: User, webhook: Webhook) -> Delivery:
    webhook = _locked(actor, webhook).with_standing().get()
    if words := obstacle(webhook):
        raise Conflict(words)
    if lanes.waiting().filter(lane=webhook.pk, event=Event.TEST).count() >= MOST_WAITING_TESTS:
        raise Conflict(f"{MOST_WAITING_TESTS} tests are waiting already. Retry one of those.")
    lanes.hurry(webhook.pk)
    audit.record(actor, "webhook.tested", webhook)
    return outbox.announce_test(webhook, actor)


@writing()
def delete_webhook(*, actor: User, webhook: Webhook) -> None:
    """With its deliveries, also those that wait."""
    _locked(actor, webhook).update(
        deleted_at=timezone.now(), enabled=False, url="", sealed_secret="", sealed_old_secret=""
    )
    lanes.lock(webhook.pk)
    Delivery.objects.filter(webhook=webhook).delete()
    audit.record(actor, "webhook.deleted", webhook)


def _locked(actor: User, webhook: Webhook) -> WebhookQuerySet:
    require_owner(actor, webhook.study)
    same = Webhook.objects.filter(pk=webhook.pk, deleted_at=None)
    if not same.select_for_update(no_key=True).first():
        raise Missing("This webhook has just been deleted.")
    return same
