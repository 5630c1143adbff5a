"""One attempt to post a delivery, signed as standardwebhooks.com lays down."""

import json
import secrets
from base64 import b64encode
from http import HTTPStatus

import standardwebhooks
from cryptography.fernet import InvalidToken
from django.utils import timezone

from analyses import outbound
from analyses.deliveries import outcomes
from analyses.deliveries.outcomes import Outcome
from analyses.encryption import cipher
from analyses.models import Delivery, Webhook

SECONDS_TO_ANSWER = 15
OUTAGES = {
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
}
PURPOSE = "webhook secrets"


def new_secret() -> tuple[str, str]:
    """As its owner is shown it, and as it is stored."""
    secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
    return secret, cipher(PURPOSE).encrypt(secret.encode()).decode()


def obstacle(webhook: Webhook) -> str | None:
    """Why nothing can be sent to it, and what would help. It must come `with_standing`."""
    if not webhook.enabled:
        return "The webhook is switched off."
    if not webhook.is_kept:
        return (
            f"{webhook.kept_by} saved this webhook last, and is no longer an owner of the group."
            " If the group still wants it, an owner must edit and save it."
        )
    if _unsealed(webhook.sealed_secret) is None:
        return "The server's key has changed, so the secret cannot be read. Replace the secret."
    try:
        outbound.check(webhook.url)
    except outbound.NotAllowed as refusal:
        return str(refusal)
    return None


def send(delivery: Delivery) -> Outcome:
    webhook = Webhook.objects.with_standing().get(pk=delivery.lane_id)
    if words := obstacle(webhook):
        return outcomes.undeliverable(words)
    body = json.dumps(delivery.payload)
    headers = {"Content-Type": "application/json", **_signed(webhook, str(delivery.pk), body)}
    try:
        with outbound.request(
            "POST", webhook.url, headers=headers, body=body.encode(), seconds=SECONDS_TO_ANSWER
        ) as reply:
            return _judged(reply)
    except outbound.Failed as failure:
        return outcomes.outage(str(failure))


def _signed(webhook: Webhook, message_id: str, body: str) -> dict[str, str]:
    sealed = [webhook.sealed_secret]
    if webhook.signs_with_old_secret:
        sealed.append(webhook.sealed_old_secret)
    now = timezone.now()
    signers = map(standardwebhooks.Webhook, filter(None, map(_unsealed, sealed)))
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signer.sign(message_id, now, body) for signer in signers),
    }


def _unsealed(sealed: str) -> str | None:
    try:
        return cipher(PURPOSE).decrypt(sealed).decode()
    except InvalidToken:
        return None


def _judged(reply: outbound.Reply) -> Outcome:
    """By its status alone. The body is never read, so a webhook cannot fetch pages for anybody."""
    words = f"The receiver answered {reply.status}"
    if 200 <= reply.status < 300:
        return outcomes.delivered(f"{words}.")
    if reply.status == HTTPStatus.GONE:
        return outcomes.refused(f"{words}: it wants no more.")
    if reply.status in OUTAGES or reply.retry_after:
        return outcomes.outage(f"{words}: it is busy or away.", reply.retry_after)
    if 300 <= reply.status < 400:
        return outcomes.setback(f"{words}. Redirects are not followed: give the final address.")
    return outcomes.setback(f"{words}.")
