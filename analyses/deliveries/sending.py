"""What a worker of the outbound queue does with a message."""

import logging
import time
from functools import partial

from analyses import outbox
from analyses.deliveries import lanes, mail, outcomes, webhooks
from analyses.deliveries.outcomes import Outcome
from analyses.jobs.outages import OUTAGE, through_outages
from analyses.models import Delivery

logger = logging.getLogger(__name__)

TURN_SECONDS = 2  # after which a lane makes way for the others


def send_next() -> None:
    """Serve one lane for one turn."""
    claim = lanes.claim_next()
    if claim is None:
        return
    _serve(claim)
    # Also for what came in as the turn was ending, whose own message found the lane held.
    wake_if_due()


def wake_if_due() -> None:
    """One message makes up for any number of lost ones."""
    if lanes.ready().exists():
        outbox.wake()


def _serve(claim: lanes.Claim) -> None:
    in_turn = lanes.due().filter(lane=claim.lane).order_by("due_at")
    end = time.monotonic() + TURN_SECONDS
    while delivery := in_turn.first():
        outcome = _attempt(delivery)
        logger.info("Delivery %s is %s", delivery.pk, outcome.status.value)
        if not through_outages(partial(lanes.settle, claim, delivery, outcome)):
            return
        if time.monotonic() > end:
            break
    lanes.release(claim)


def _attempt(delivery: Delivery) -> Outcome:
    try:
        return webhooks.send(delivery) if delivery.webhook_id else mail.send(delivery)
    except OUTAGE:
        raise
    except Exception:  # one broken row must not block its lane
        logger.exception("Delivery %s could not be attempted", delivery.pk)
        return outcomes.setback("Something went wrong on this server. Its log says where.")
