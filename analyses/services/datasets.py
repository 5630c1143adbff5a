"""What can be done with the versions that a study has."""

from collections.abc import Sequence
from uuid import UUID

from analyses import storage
from analyses.importing import Traits
from analyses.importing.summary import ColumnSummary, summarize
from analyses.models import Dataset, Study, User
from analyses.services import audit, sizes
from analyses.services.errors import Conflict, Missing
from analyses.services.turns import LONG_READS, SHORT_READS
from stats_engine import InputError

BULKY = ("report", "recipe", "files")


def choose_dataset(study: Study, dataset_id: UUID | None) -> Dataset:
    """By default the newest, and never an older one in its place."""
    if dataset_id is not None:
        return with_data(find_version(study, dataset_id))
    datasets = study.datasets.defer(*BULKY)
    if coming := datasets.in_line().values_list("pk", flat=True).last():
        raise Conflict(
            f"A newer upload is still importing. Wait for it with GET datasets/{coming}/?wait=60,"
            ' or give an older version\'s id as "dataset".'
        )
    if newest := datasets.versions().first():
        return with_data(newest)
    raise InputError("This study has no dataset yet. Upload one first.")


def find_version(study: Study, dataset_id: UUID) -> Dataset:
    if found := study.datasets.defer(*BULKY).filter(pk=dataset_id).first():
        return found.meant
    raise Missing(f"This study has no dataset with the id {dataset_id}.")


def version_before(dataset: Dataset) -> Dataset | None:
    versions = dataset.study.datasets.defer(*BULKY).versions()
    return versions.filter(version__lt=dataset.version or 0).first()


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
