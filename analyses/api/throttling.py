"""A limit on each caller's requests in a minute, counted where all web processes can see it."""

import logging
import time

from django.conf import settings
from django.core.cache import cache
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from analyses.services.errors import Busy

logger = logging.getLogger(__name__)

MINUTE = 60
PAUSE_AFTER_FAILURE = 5.0  # seconds; spares each request the wait for a dead Redis

_paused_until = 0.0


class RateLimit(BaseThrottle):
    """DRF's own throttles rewrite a list of every request's time, and lose counts in a race."""

    def allow_request(self, request: Request, view: object) -> bool:
        if request.user.is_authenticated:
            caller, most = f"user:{request.user.pk}", settings.REQUESTS_PER_MINUTE
        else:
            caller, most = request.META["REMOTE_ADDR"], settings.ANONYMOUS_REQUESTS_PER_MINUTE
        _limit(f"requests:{caller}", most, "requests")
        return True


def count_failure(request: Request) -> None:
    """DRF refuses a request without a valid token before it asks any throttle."""
    most = settings.ANONYMOUS_REQUESTS_PER_MINUTE
    _limit(f"failures:{request.META['REMOTE_ADDR']}", most, "requests without a valid token")


def _limit(key: str, most: int, what: str) -> None:
    minute, second = divmod(int(time.time()), MINUTE)
    if _count(f"{key}:{minute}") > most:
        raise Busy(f"You are over the limit of {most:,} {what} a minute.", MINUTE - second)


def _count(key: str) -> int:
    """Including this request. While Redis is out of reach, nobody is limited."""
    global _paused_until
    if time.monotonic() < _paused_until:
        return 0
    try:
        return _increment(key)
    except Exception as error:  # the redis package, and so its errors, may not be installed
        _paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
        logger.warning("Could not count requests, and will try again: %r", error)
        return 0


def _increment(key: str) -> int:
    try:
        return cache.incr(key)
    except ValueError:  # the first in this minute
        cache.add(key, 0, timeout=2 * MINUTE)
        return cache.incr(key)
