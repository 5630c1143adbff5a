"""Questions to the database and the broker that get a quick answer, even from one that hangs."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from django.db import connection

logger = logging.getLogger(__name__)


class Probe:
    """Callers share the question that is under way, so a silent server ties up one thread."""

    def __init__(self, question: Callable[[], Any]) -> None:
        self._question = question
        self._answer: Future[Any] | None = None
        self._lock = threading.Lock()

    def start(self) -> Future[Any]:
        with self._lock:
            if self._answer is None or self._answer.done():
                self._answer = Future()
                threading.Thread(target=self._ask, args=[self._answer], daemon=True).start()
            return self._answer

    def _ask(self, answer: Future[Any]) -> None:
        try:
            found = self._question()
        except Exception as error:  # the redis package, and so its errors, may not be installed
            logger.warning("The probe %s failed with %s", self._question.__name__, error)
            found = None
        connection.close()
        answer.set_result(found)


def ask(*probes: Probe, seconds: float) -> list[Any]:
    """Side by side. None stands for a failure, or for no answer in time."""
    answers = [probe.start() for probe in probes]
    wait(answers, seconds)
    return [answer.result() if answer.done() else None for answer in answers]
