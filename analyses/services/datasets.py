"""What can be done with the versions that a study has."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from analyses import storage
from analyses.importing import Traits
from analyses.importing.summary import ColumnSummary, summarize
from analyses.models import Dataset, Role, Study, User, lock_study, writing
from analyses.services import audit, sizes
from analyses.services.errors import Conflict, Missing
from analyses.services.roles import require_role
from analyses.services.turns import LONG_READS, SHORT_READS
from stats_engine import InputError


def choose_dataset(study: Study, dataset_id: UUID | None) -> Dataset:
    """By default the newest, and never an older one in its place."""
    datasets = study.datasets.defer("report", "recipe", "files")
    if dataset_id is not None:
        if chosen := datasets.filter(pk=dataset_id).first():
            return with_data(chosen.meant)
        raise Missing(f"This study has no dataset with the id {dataset_id}.")
    if coming := datasets.in_line().values_list("pk", flat=True).last():
        raise Conflict(
            f"A newer upload is still importing. Wait for it with GET datasets/{coming}/?wait=60,"
            ' or give an older version\'s id as "dataset".'
        )
    if newest := datasets.versions().first():
        return with_data(newest)
    raise InputError("This study has no dataset yet. Upload one first.")


def with_data(dataset: Dataset) -> Dataset:
    if dataset.status == Dataset.Status.IMPORTING:
        raise Conflict(
            f"This dataset is still importing. Wait for it with GET datasets/{dataset.pk}/?wait=60."
        )
    if dataset.error:
        raise Conflict(f"This dataset's import failed. {dataset.error['message']}")
    if dataset.status == Dataset.Status.ERASED:
        raise storage.Erased(dataset.version)
    return dataset


def hand_out_summaries(
    *, actor: User, dataset: Dataset, names: Sequence[str]
) -> list[ColumnSummary]:
    """They leave the service as data, and so are recorded. Long columns load a few at a time."""
    traits = Traits.model_validate(dataset.traits)
    step = max(1, sizes.MOST_CELLS // (dataset.rows or 1))
    summaries: list[ColumnSummary] = []
    with (SHORT_READS if len(names) <= step else LONG_READS).take():
        for start in range(0, len(names), step):
            frame = storage.load_columns(dataset, names[start : start + step])
            summaries += summarize(frame, traits)
    audit.record(actor, "dataset.summarised", dataset, columns=len(summaries))
    return summaries


def erase_dataset(*, actor: User, dataset: Dataset) -> None:
    """Remove its cells, and all of its record that could quote one. Erasing twice is harmless."""
    require_role(actor, dataset.study.group_id, Role.OWNER)
    if dataset.status == Dataset.Status.IMPORTING:
        raise Conflict("This dataset is still importing. Cancel it, or wait until it has ended.")
    repeats = Dataset.objects.filter(same_as=dataset)
    with writing():
        lock_study(dataset.study_id)
        if Dataset.objects.filter(pk=dataset.pk, erased_at=None).exists():
            audit.record(actor, "dataset.erased", dataset)
        for each in [dataset, *repeats]:
            Dataset.objects.filter(pk=each.pk, erased_at=None).update(
                status=each.status if each.error else Dataset.Status.ERASED,
                error=each.error and each.error | {"message": "The details have been erased."},
                erased_at=timezone.now(),
                erased_by=actor,
                files=[file | {"name": ""} for file in each.files],
                recipe=None,
                traits={},
                report={key: n for key, n in each.report.items() if isinstance(n, int)},
            )
    storage.delete_leftovers(Dataset.objects.filter(pk=dataset.pk))
    storage.flush_deleted()
