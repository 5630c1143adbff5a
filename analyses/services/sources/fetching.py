"""The part of a pull that faces the server: from asking for an export to queueing its import."""

import time
from contextlib import closing, suppress
from datetime import timedelta
from typing import Any

import msgspec
from django.utils import timezone

from analyses.models import Dataset, Pull
from analyses.pulling import bulk, limits, search
from analyses.pulling.client import Client
from analyses.pulling.errors import Failed, Later
from analyses.pulling.plan import last_whole_day
from analyses.services.imports import Delivery, import_pulled
from analyses.services.sources.details import plan_of, recipe_of
from analyses.services.sources.keys import signing_key
from analyses.services.sources.memory import Downloads, Memory
from analyses.services.sources.pulls import Dismissed, Turn, require_owner
from analyses.services.sources.transport import send

SECONDS_BETWEEN_COUNTS = 2
TOO_LONG = f"The export was not over within {limits.MAX_DURATION // timedelta(hours=1)} hours."


class Fetching:
    def __init__(self, turn: Turn, memory: Memory) -> None:
        self._turn, self._pull, self._memory = turn, turn.pull, memory
        self._progress, self._counted_at = memory.progress, 0.0
        self._recipe = recipe_of(self._pull.details, self._pull.study)
        self._details = self._pull.details | {"recipe": self._recipe}
        self._plan = plan_of(self._details, self._pull.study)
        self._client = Client(self._plan, signing_key(self._pull.source_id), send, self._check)
        self._downloads = Downloads(turn, memory)

    def run(self) -> None:
        """Go as far as the server allows. In the end the pull has a dataset, unless it is empty."""
        with closing(self._downloads):
            if self._pull.status == Pull.Status.QUEUED:
                self._begin()
            self._collect()
            self._turn.save(**self._counts())
            if self._progress.n_resources:
                self._hand_over()

    def _begin(self) -> None:
        if self._plan.level != "search":
            self._progress.status_url = bulk.kick_off(self._client)
        try:
            self._got_further(status=Pull.Status.EXPORTING, details=self._details)
        except Dismissed:  # and nobody else knows of this export
            if self._progress.status_url:
                with suppress(Later, Failed):
                    release(self._pull, self._progress.status_url)
            raise

    def _collect(self) -> None:
        collect = search.collect if self._plan.level == "search" else bulk.collect
        before = len(self._progress.done), self._progress.n_pages
        try:
            collect(self._client, self._progress, self._downloads)
        except Later:
            if (len(self._progress.done), self._progress.n_pages) != before:
                self._downloads.park()
                self._got_further(**self._counts())
            raise

    def _got_further(self, **fields: object) -> None:
        self._turn.save(memory=self._memory.sealed(), n_waits=0, n_setbacks=1, **fields)

    def _hand_over(self) -> None:
        """The pull notes its dataset in the transaction that queues the import, so only once."""
        require_owner(self._pull)  # again, since a download can take hours
        moment = self._pull.transaction_time or timezone.now()
        # A server whose clock runs ahead must not make outcomes look mature.
        as_of = last_whole_day(min(moment, timezone.now()), self._recipe.get("timezone", "UTC"))

        def note(dataset: Dataset) -> None:
            memory = self._memory.without_files().sealed()
            self._turn.save(
                status=Pull.Status.IMPORTING,
                dataset=dataset,
                memory=memory,
                reason="",
                n_setbacks=1,
            )

        with self._downloads.everything() as spool:
            import_pulled(
                actor=self._pull.created_by,
                study=self._pull.study,
                delivery=Delivery(spool, self._recipe, as_of=as_of),
                origin=self._origin(),
                on_accepted=note,
            )

    def _origin(self) -> dict[str, Any]:
        return msgspec.to_builtins(  # type: ignore[no-any-return]
            {
                "pull": self._pull.pk,
                "base_url": self._plan.base_url,
                "level": self._plan.level,
                "group_id": self._plan.group_id,
                "types": self._plan.types,
                "type_filters": self._plan.type_filters,
                "transaction_time": self._progress.transaction_time,
                "partial": self._progress.is_partial,
                "issues": self._progress.issues,
            }
        )

    def _counts(self) -> dict[str, object]:
        return {
            "transaction_time": self._progress.transaction_time,
            "resources": self._progress.n_resources,
            "bytes": self._downloads.n_bytes,
            "issues": msgspec.to_builtins(self._progress.issues),
        }

    def _check(self) -> None:
        if self._turn.is_lost.is_set():
            raise Dismissed
        if timezone.now() > self._pull.created_at + limits.MAX_DURATION:
            raise Failed("timed_out", f"{TOO_LONG} {self._pull.reason}".strip())
        now = time.monotonic()
        if self._progress.transaction_time and now > self._counted_at + SECONDS_BETWEEN_COUNTS:
            self._counted_at = now
            self._turn.save(status=Pull.Status.DOWNLOADING, reason="", **self._counts())


def release(pull: Pull, status_url: str) -> None:
    """With the scopes that the export was asked for with."""
    plan = plan_of(pull.details, pull.study)
    bulk.release(Client(plan, signing_key(pull.source_id), send, lambda: None), status_url)
