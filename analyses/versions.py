"""How a table that has been read becomes its study's next version, or turns out to be none."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, TypeAlias

from analyses import storage
from analyses.importing import Table, Traits
from analyses.importing.appending import append
from analyses.importing.digest import table_sha256
from analyses.importing.finishing import warned
from analyses.models import Dataset, lock_study
from analyses.storage import Transaction

Outcome: TypeAlias = dict[str, Any]
"""The fields that complete a dataset's row: those of a version, or else `same_as`."""

PARTIAL = (
    "The server that these data were pulled from did not send everything. A missing diagnosis looks"
    " like a control, so pull again before you rely on them."
)


def add(
    dataset: Dataset, sent: Table, *, transaction: Transaction, record: Callable[[Outcome], object]
) -> Outcome:
    """Store the table, and `record` the outcome in the last of several transactions.

    No lock is held while the table is built. If the study's newest version has changed by the end,
    the work is done again on the new one, so that of two appends neither is lost.
    """
    versions = Dataset.objects.filter(study=dataset.study_id).versions()
    sent_sha256 = table_sha256(sent.frame)
    while True:
        newest = versions.first()
        seen = newest and (newest.pk, newest.status)
        outcome = _store(dataset, sent, sent_sha256, newest, transaction)
        with transaction():
            lock_study(dataset.study_id)
            if versions.values_list("pk", "status").first() == seen:
                record(outcome)
                return outcome


def may_repeat(upload: Dataset) -> bool:
    """One that its sender has declared new has no hash to be recognised by."""
    return bool(upload.upload_sha256)


def _store(
    dataset: Dataset,
    sent: Table,
    sent_sha256: str,
    newest: Dataset | None,
    transaction: Transaction,
) -> Outcome:
    table, sha256 = sent, sent_sha256
    batch_sha256 = _batch_sha256(sent_sha256, sent.traits)
    base = newest if dataset.append else None
    if base:
        storage.refuse_erased(base)
        if may_repeat(dataset) and _was_sent_before(base, batch_sha256):
            return {"same_as": base}
        frame = storage.load_columns(base, base.columns)
        table = append(Table(frame, base.report, Traits.model_validate(base.traits)), sent)
        sha256 = table_sha256(table.frame)
    # Added rows do not make up for what a pull lacked, but the same table from a whole one does.
    pulled = base if base and base.is_partial else dataset
    is_vouched_for = newest and newest.is_partial and not pulled.is_partial
    if newest and not is_vouched_for and _is_same(newest, sha256, table.traits):
        return {"same_as": newest}
    storage.store_columns(dataset, table.frame, transaction)
    return {
        "version": 1 + ((newest and newest.version) or 0),
        "extends": base,
        "sha256": sha256,
        "sent_sha256": batch_sha256,
        "rows": len(table.frame),
        "columns": list(table.frame.columns),
        "traits": table.traits.model_dump(mode="json"),
        "report": warned(table.report, "partial", PARTIAL) if pulled.is_partial else table.report,
        "origin": pulled.origin,
    }


def _batch_sha256(table_sha256: str, traits: Traits) -> str:
    """The cells alone would not tell "<1" from the 0.5 that stands in for it."""
    if not traits.limits:
        return table_sha256
    limits = traits.model_dump(mode="json")["limits"]
    return hashlib.sha256(json.dumps([table_sha256, limits]).encode()).hexdigest()


def _is_same(version: Dataset, sha256: str, traits: Traits) -> bool:
    is_ready = version.status == Dataset.Status.READY
    return is_ready and (version.sha256, Traits.model_validate(version.traits)) == (sha256, traits)


def _was_sent_before(newest: Dataset, batch_sha256: str) -> bool:
    """The newest version is made of the last whole upload, and of every append since."""
    versions = Dataset.objects.filter(study=newest.study_id).versions()
    last_whole = versions.filter(extends=None).values("version")[:1]
    return versions.filter(version__gte=last_whole, sent_sha256=batch_sha256).exists()
