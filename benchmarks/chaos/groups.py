"""Research groups that go on submitting, and repeat each request until it is answered."""

import time
from dataclasses import dataclass
from http import HTTPStatus
from random import Random
from typing import Any
from uuid import uuid4

import requests

from benchmarks.chaos.audit import Audit, Promise
from benchmarks.chaos.work import Work, table
from benchmarks.client import Client
from benchmarks.processes import eventually

SHARES = {"short": 6, "sharded": 3, "two-stage": 1}
CANCELLED_SHARE = 0.1
N_SEEDS = 50  # each needs an undisturbed run for each kind


@dataclass(frozen=True)
class Order:
    work: Work
    cancel_after: float | None
    """Seconds."""

    @classmethod
    def draw(cls, random: Random) -> "Order":
        [kind] = random.choices(list(SHARES), list(SHARES.values()))
        cancel_after = random.uniform(0, 0.5) if random.random() < CANCELLED_SHARE else None
        return cls(Work(kind, random.randrange(N_SEEDS)), cancel_after)


class Group:
    def __init__(self, client: Client, audit: Audit) -> None:
        self._client, self._audit = client, audit
        self._study = client.study_of(table())

    def place(self, order: Order) -> None:
        analysis = self._insist(
            "POST",
            f"studies/{self._study}/analyses/",
            json=order.work.spec,
            headers={"Idempotency-Key": uuid4().hex},
        )["id"]
        self._audit.promises[analysis] = Promise(order.work)
        if order.cancel_after is not None:
            time.sleep(order.cancel_after)
            if self._cancel(analysis):
                self._audit.promises[analysis] = Promise(order.work, "cancelled")

    def _cancel(self, analysis: str) -> bool:
        try:
            self._insist("POST", f"analyses/{analysis}/cancel/")
        except requests.HTTPError as error:
            if error.response is None or error.response.status_code != HTTPStatus.CONFLICT:
                raise
            # It had finished, or else an earlier try cancelled it and the reply was lost.
            return bool(self._insist("GET", f"analyses/{analysis}/")["status"] == "cancelled")
        return True

    def _insist(self, verb: str, path: str, **options: Any) -> Any:
        """Any refusal that does not say to retry, such as a 500, ends the run."""

        def answer() -> Any:
            try:
                return self._client.call(verb, path, **options)
            except requests.RequestException as error:
                if error.response is not None and "Retry-After" not in error.response.headers:
                    raise
            time.sleep(0.25)
            return None

        return eventually(answer)
