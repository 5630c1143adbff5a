"""The thread that keeps a claim alive while its worker computes."""

import logging
import threading
import time
from typing import Self

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from analyses.jobs import lifecycle
from analyses.jobs.failures import failure_of
from analyses.jobs.lifecycle import Claim

logger = logging.getLogger(__name__)

LONGEST_INTERVAL = 1.0  # seconds


class Heartbeat:
    """Renews the lease, records progress, and notices when the work is no longer wanted."""

    def __init__(self, claim: Claim) -> None:
        self.dismissed = threading.Event()
        self._claim = claim
        self.progress = 0.0
        self._deadline = time.monotonic() + settings.MAX_RUN_TIME.total_seconds()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def report(self, progress: float) -> None:
        self.progress = progress

    def _keep_beating(self) -> None:
        interval = min(LONGEST_INTERVAL, settings.LEASE.total_seconds() / 4)
        while not (self.dismissed.is_set() or self._done.wait(interval)):
            try:
                self._beat()
            except DatabaseError:  # an outage is not a lost lease
                logger.warning("Could not renew the lease on job %s", self._claim.job.pk)
                connection.close()
        connection.close()

    def _beat(self) -> None:
        if time.monotonic() > self._deadline:
            lifecycle.fail(self._claim, failure_of(self._claim.job, "timed_out"))
        if not lifecycle.renew(self._claim, self.progress):
            self.dismissed.set()
