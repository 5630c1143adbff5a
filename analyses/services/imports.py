"""Uploads. A small one is read while its request waits, and a large one by a worker."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import date
from importlib.metadata import version
from typing import Any

from django.utils import timezone

from analyses import sealing, storage, versions
from analyses.importing import Inventory, Table, check_recipe, read_table
from analyses.jobs import lifecycle, line
from analyses.jobs.failures import Failure
from analyses.models import Dataset, Queue, Receipt, Role, Study, User, lock_study, writing
from analyses.services import audit, file_names, rehearsals, sizes
from analyses.services.definitions import recipe_named
from analyses.services.errors import Busy, Conflict
from analyses.services.receipts import keep
from analyses.services.roles import require_role
from analyses.services.turns import SHORT_READS
from analyses.spool import FileDescription, Spool

RELEASE = version("rocservice")  # another release may read the same files otherwise
CANCELLED = Failure("cancelled", "The import was cancelled.")


@dataclass(frozen=True)
class Delivery:
    """What a request brings."""

    spool: Spool
    recipe: Mapping[str, Any] | str | None = None
    """Or the name of one of the study's."""
    append: bool = False
    rehearsed: Table | None = None
    """What `rehearse_if_quick` made of these files and this recipe, to save reading them again."""
    as_of: date | None = None
    """In place of the recipe's, so that a standing recipe need not change with each export."""


def import_dataset(
    *, actor: User, study: Study, delivery: Delivery, receipt: Receipt | None = None
) -> tuple[Dataset, bool]:
    """Returns the study's next version, or the one that it repeats, and whether it is new."""
    require_role(actor, study.group_id, Role.ANALYST)
    recipe = _recipe(delivery, study)
    files = file_names.discreet(delivery.spool.files, check_recipe(recipe or {}))
    upload = {"files": files, "recipe": recipe, "append": delivery.append}
    dataset = Dataset(study=study, created_by=actor, **upload)
    if not (delivery.append and receipt):  # then the key alone says whether the rows are new
        dataset.upload_sha256 = hashlib.sha256(json.dumps([upload, RELEASE]).encode()).hexdigest()
    if earlier := _just_sent(dataset):
        with writing():
            _acknowledge(dataset, earlier, receipt)
        return earlier, False
    found = _read_now_if_quick(dataset, delivery, receipt) or _hand_to_worker(
        dataset, delivery.spool, receipt
    )
    return found, found.pk == dataset.pk


def import_pulled(
    *,
    actor: User,
    study: Study,
    delivery: Delivery,
    origin: Mapping[str, Any],
    on_accepted: Callable[[Dataset], None],
) -> None:
    """Always on a worker. `on_accepted` runs in the transaction that queues the import."""
    require_role(actor, study.group_id, Role.ANALYST)
    recipe = _recipe(delivery, study)
    files = file_names.discreet(delivery.spool.files, check_recipe(recipe or {}))
    dataset = Dataset(study=study, created_by=actor, files=files, recipe=recipe, origin=origin)
    with _provisionally(dataset):
        dataset.upload_key = sealing.seal(dataset, delivery.spool)
        with writing():
            lock_study(study.pk)
            on_accepted(dataset)
            audit.record(actor, "dataset.pulled", dataset, **_amount(files))
            _join_line(dataset)


@writing()
def cancel_import(*, actor: User, dataset: Dataset) -> None:
    require_role(actor, dataset.study.group_id, Role.ANALYST)
    if not lifecycle.cancel(dataset, error=asdict(CANCELLED)):
        raise Conflict("This import has already finished, or is not on a worker.")
    audit.record(actor, "dataset.cancelled", dataset)


def inspect_files(*, actor: User, study: Study, delivery: Delivery) -> Inventory:
    require_role(actor, study.group_id, Role.ANALYST)
    inventory = rehearsals.survey(delivery.spool, _recipe(delivery, study))
    audit.record(actor, "study.files_inspected", study, **_amount(delivery.spool.files))
    return inventory


def _acknowledge(upload: Dataset, repeated: Dataset | None, receipt: Receipt | None) -> None:
    """In the transaction that makes an upload count, or finds that it repeats another."""
    action = "dataset.uploaded_again" if repeated else "dataset.uploaded"
    audit.record(upload.created_by, action, repeated or upload, **_amount(upload.files))
    keep(receipt, repeated or upload)


def _amount(files: Sequence[FileDescription]) -> dict[str, int]:
    """All that the trail may say of files, whose names may be a patient's."""
    return {"files": len(files), "bytes": sum(int(file["bytes"]) for file in files)}


def _recipe(delivery: Delivery, study: Study) -> Mapping[str, Any] | None:
    given = delivery.recipe
    recipe = recipe_named(given, study) if isinstance(given, str) else given
    return {**(recipe or {}), "as_of": delivery.as_of.isoformat()} if delivery.as_of else recipe


def _just_sent(dataset: Dataset) -> Dataset | None:
    """The study's last upload, if this one is the same again."""
    if not versions.may_repeat(dataset):
        return None
    uploads = dataset.study.datasets
    last = uploads.in_line().last() or (
        uploads.filter(status__in=[Dataset.Status.READY, Dataset.Status.ERASED])
        .order_by("finished_at")
        .last()
    )
    if last is None or last.upload_sha256 != dataset.upload_sha256:
        return None
    return None if last.meant.status == Dataset.Status.ERASED else last.meant


def _read_now_if_quick(
    dataset: Dataset, delivery: Delivery, receipt: Receipt | None
) -> Dataset | None:
    """An upload never overtakes one that is in line, nor extends a large table, in a request."""
    uploads, spool = dataset.study.datasets, delivery.spool
    base = uploads.versions().only("rows", "columns").first() if dataset.append else None
    cells = (base.rows or 0) * len(base.columns) if base else 0
    if spool.size > sizes.MOST_BYTES or cells > sizes.MOST_CELLS or uploads.in_line().exists():
        return None
    with suppress(Busy), SHORT_READS.take():
        if delivery.rehearsed or sizes.is_small(spool):
            return _read_now(dataset, delivery, receipt)
    return None


def _read_now(dataset: Dataset, delivery: Delivery, receipt: Receipt | None) -> Dataset:
    dataset.started_at = timezone.now()
    key = bytes(dataset.study.pseudonym_key)
    table = delivery.rehearsed or read_table(delivery.spool.uploads(), dataset.recipe, key=key)

    def record(outcome: versions.Outcome) -> None:
        _acknowledge(dataset, outcome.get("same_as"), receipt)
        if "same_as" not in outcome:
            Dataset.objects.filter(pk=dataset.pk).update(
                status=Dataset.Status.READY, progress=1, finished_at=timezone.now(), **outcome
            )

    with _provisionally(dataset):
        outcome = versions.add(dataset, table, transaction=writing, record=record)
    return Dataset.objects.get(pk=outcome.get("same_as", dataset).pk)


def _hand_to_worker(dataset: Dataset, spool: Spool, receipt: Receipt | None) -> Dataset:
    with _provisionally(dataset):
        dataset.upload_key = sealing.seal(dataset, spool)
        with writing():
            lock_study(dataset.study_id)
            twin = _just_sent(dataset)
            _acknowledge(dataset, twin, receipt)
            if twin is None:
                _join_line(dataset)
    return twin or dataset


def _join_line(dataset: Dataset) -> None:
    dataset.created_at = timezone.now()  # which is its place in the line
    dataset.save(update_fields=["upload_key", "created_at"])
    line.join(Queue.LONG, [(dataset, 1)])


@contextmanager
def _provisionally(dataset: Dataset) -> Iterator[None]:
    """A row for pieces to belong to, which stays only if it has become a version or a job."""
    with writing():
        dataset.save()
    try:
        yield
    finally:
        storage.discard(dataset)
