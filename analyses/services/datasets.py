import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Max

from analyses import storage
from analyses.importing import Upload, read_table
from analyses.models import Dataset, Receipt, Role, Study, User, writing
from analyses.services.groups import require_role
from analyses.services.receipts import keep
from analyses.services.studies import lock_study


def import_dataset(
    *,
    actor: User,
    study: Study,
    files: Sequence[Upload],
    recipe: Mapping[str, Any] | None = None,
    receipt: Receipt | None = None,
) -> Dataset:
    """Store the files' table as the study's next version. The files themselves are not kept."""
    require_role(actor, study.group_id, Role.ANALYST)
    table = read_table(files, recipe)
    dataset = Dataset(
        study=study,
        created_by=actor,
        sha256=storage.table_sha256(table.frame),
        rows=len(table.frame),
        columns=list(table.frame.columns),
        unusable=dict(table.unusable),
        files=[describe_file(file) for file in files],
        recipe=recipe,
        report=table.report,
    )
    with writing():
        dataset.save()
    try:
        storage.store_columns(dataset, table.frame)
        _mark_ready(dataset, receipt)
    except Exception:
        with writing():
            Dataset.objects.filter(pk=dataset.pk, status=Dataset.Status.IMPORTING).delete()
        raise
    return dataset


def describe_file(file: Upload) -> dict[str, Any]:
    digest = hashlib.sha256(file.content).hexdigest()
    return {"name": file.name, "bytes": len(file.content), "sha256": digest}


@writing()
def _mark_ready(dataset: Dataset, receipt: Receipt | None) -> None:
    lock_study(dataset.study_id)
    dataset.version = dataset.study.datasets.aggregate(last=Max("version", default=0))["last"] + 1
    dataset.status = Dataset.Status.READY
    dataset.save(update_fields=["version", "status"])
    keep(receipt, dataset)
