"""Waiting for a database that is away, so that its restart discards no work."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection

logger = logging.getLogger(__name__)

T = TypeVar("T")

OUTAGE = (InterfaceError, OperationalError)
LONGEST_OUTAGE = 600  # seconds; past it the work is dropped, and its lease runs out
RETRY_PAUSE = 1.0


def through_outages(step: Callable[[], T]) -> T:
    """Repeat a step until the database answers."""
    deadline = time.monotonic() + LONGEST_OUTAGE
    while True:
        try:
            return step()
        except OUTAGE:
            if time.monotonic() > deadline:
                raise
            logger.warning("The database is not answering; trying again")
            connection.close()
            time.sleep(RETRY_PAUSE)
