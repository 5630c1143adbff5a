import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from django.db.models import Max

from analyses import storage
from analyses.importing import Upload, read_table
from analyses.models import Dataset, Receipt, Role, Study, User, writing
from analyses.services.groups import require_role
from analyses.services.receipts import keep
from analyses.services.studies import lock_study


class SourceFile(Upload):
    @cached_property
    def description(self) -> dict[str, Any]:
        digest = hashlib.sha256(self.content).hexdigest()
        return {"name": self.name, "bytes": len(self.content), "sha256": digest}


def import_dataset(
    *,
    actor: User,
    study: Study,
    files: Sequence[SourceFile],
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
        files=[file.description for file in files],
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


@writing()
def _mark_ready(dataset: Dataset, receipt: Receipt | None) -> None:
    lock_study(dataset.study_id)
    dataset.version = dataset.study.datasets.aggregate(last=Max("version", default=0))["last"] + 1
    dataset.status = Dataset.Status.READY
    dataset.save(update_fields=["version", "status"])
    keep(receipt, dataset)
