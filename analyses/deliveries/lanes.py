"""Who may send to a receiver, and when. Leases and due times use the database's clock.

A transaction always takes the lane first and its deliveries second, so that no two deadlock.
"""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from analyses import outbound, outbox
from analyses.deliveries.outcomes import Outcome
from analyses.models import Delivery, Lane, writing

LEASE = timedelta(minutes=2)  # longer than an attempt can take
FIRST_PAUSE = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(hours=1)  # of one delivery
LONGEST_REST = timedelta(minutes=10)  # of a whole lane
GIVE_UP_AFTER = timedelta(days=3)


@dataclass
class Claim:
    """One worker's right to send to a receiver, until the lane is given to another."""

    lane: Lane

    def fenced(self) -> QuerySet[Lane]:
        """The lane while this claim holds, and no row afterwards."""
        return Lane.objects.filter(pk=self.lane.pk, turn=self.lane.turn, is_held=True)


def waiting() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=Delivery.Status.WAITING)


def due() -> QuerySet[Delivery]:
    return waiting().filter(due_at__lte=Now())


def ready() -> QuerySet[Lane]:
    """Those that want a worker, and first the one that has been without for longest."""
    has_work = Exists(due().filter(lane=OuterRef("pk")))
    return Lane.objects.filter(has_work, free_at__lte=Now()).order_by("free_at")


def claim_next() -> Claim | None:
    """Take the lane whose turn it is, if there is one, and wake a worker for the next."""
    while candidates := list(ready()[:2]):
        lane = candidates[0]
        with writing():
            as_seen = Lane.objects.filter(pk=lane.pk, turn=lane.turn, free_at__lte=Now())
            is_ours = as_seen.update(turn=lane.turn + 1, is_held=True, free_at=Now() + LEASE)
        if is_ours:
            lane.turn += 1
            if candidates[1:]:
                outbox.wake()
            return Claim(lane)
    return None


def settle(claim: Claim, delivery: Delivery, outcome: Outcome) -> bool:
    """Record an attempt, and renew the lease. False means that the claim is over."""
    n_outages = claim.lane.n_outages + 1 if outcome.is_outage else 0
    rest = outbound.backoff(n_outages, first=FIRST_PAUSE, longest=LONGEST_REST)
    with writing():
        if not claim.fenced().update(
            n_outages=n_outages,
            is_held=not outcome.is_outage,
            free_at=Now() + (max(rest, outcome.wait) if outcome.is_outage else LEASE),
        ):
            return False
        _record(delivery, outcome)
    claim.lane.n_outages = n_outages
    return not outcome.is_outage


def release(claim: Claim) -> None:
    with writing():
        claim.fenced().update(is_held=False, free_at=Now())


def resume() -> None:
    """At the start of an embedded server: whoever held a lane ended with the last."""
    with writing():
        Lane.objects.filter(is_held=True).update(is_held=False, free_at=Now())


def lock(lane_id: UUID) -> None:
    """Call it while `writing`, before changing the lane's deliveries."""
    Lane.objects.select_for_update(no_key=True).get(pk=lane_id)


def hurry(lane_id: UUID) -> None:
    """Lock a lane and end its rest, since somebody says that the receiver is mended."""
    lock(lane_id)
    Lane.objects.filter(pk=lane_id, is_held=False).update(free_at=Now(), n_outages=0)
    transaction.on_commit(outbox.wake)


def _record(delivery: Delivery, outcome: Outcome) -> None:
    attempts = delivery.attempts + (outcome.status != Delivery.Status.UNDELIVERABLE)
    pause = outbound.backoff(attempts, first=FIRST_PAUSE, longest=LONGEST_PAUSE)
    Delivery.objects.filter(pk=delivery.pk).update(
        status=outcome.status,
        outcome=outcome.words,
        attempts=attempts,
        attempted_at=timezone.now(),
        due_at=Now() + max(pause, outcome.wait),
    )
    if outcome.status == Delivery.Status.WAITING:
        # Only a failure gives up, so that days without a worker cost nothing. An outage speaks
        # for the whole lane, most of whose deliveries may never have had a turn.
        lane = waiting().filter(lane=delivery.lane_id)
        tried = lane if outcome.is_outage else lane.filter(pk=delivery.pk)
        tried.filter(queued_at__lt=timezone.now() - GIVE_UP_AFTER).update(
            status=Delivery.Status.FAILED,
            outcome=f"Given up after {GIVE_UP_AFTER.days} days. {outcome.words}",
        )
