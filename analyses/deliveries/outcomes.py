"""What can come of one attempt."""

from dataclasses import dataclass
from datetime import timedelta

from analyses.models import Delivery


@dataclass(frozen=True)
class Outcome:
    status: Delivery.Status
    words: str
    is_outage: bool = False
    """The receiver as a whole is away or overworked, so that its other deliveries wait too."""
    wait: timedelta = timedelta(0)
    """The least, as the receiver has asked."""


def delivered(words: str) -> Outcome:
    return Outcome(Delivery.Status.DELIVERED, words)


def setback(words: str) -> Outcome:
    return Outcome(Delivery.Status.WAITING, words)


def outage(words: str, wait: timedelta | None = None) -> Outcome:
    return Outcome(Delivery.Status.WAITING, words, is_outage=True, wait=wait or timedelta(0))


def refused(words: str) -> Outcome:
    """For good."""
    return Outcome(Delivery.Status.FAILED, words)


def undeliverable(words: str) -> Outcome:
    """Nobody was contacted, and somebody must act before a retry can help."""
    return Outcome(Delivery.Status.UNDELIVERABLE, words)
