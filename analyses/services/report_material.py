"""What the database holds of some analyses, as the material of a report."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial

import pandas as pd
from django.db import models

from analyses import storage
from analyses.importing import Traits, check_recipe
from analyses.models import Analysis, Dataset, Study
from analyses.reports.documents.material import (
    Count,
    Finding,
    History,
    PastAnalysis,
    Record,
    Source,
    Unavailable,
)
from analyses.reports.documents.phrases import counted, moment
from analyses.services import sizes
from analyses.services.admission import MOST_CELLS_LOADED
from analyses.services.turns import LONG_READS

MOST_LISTED = 300
MOST_FILES = 8
ERASED = "the data have been erased"


def findings_of(analyses: Sequence[Analysis], check_time: Callable[[], None]) -> list[Finding]:
    wanted = Dataset.objects.filter(
        pk__in={each.dataset_id for each in analyses if each.dataset_id}
    )
    datasets = {each.pk: each for each in wanted.select_related("created_by", "extends")}
    sources = {pk: _source(dataset, check_time) for pk, dataset in datasets.items()}
    findings = []
    for number, analysis in enumerate(analyses, 1):
        source = None
        if analysis.dataset_id:
            analysis.dataset, source = datasets[analysis.dataset_id], sources[analysis.dataset_id]
        findings.append(Finding(number, _record(analysis), source))
    return findings


def history_of(study: Study) -> History:
    is_reproduction = models.Q(original__isnull=False)
    kinds = study.analyses.annotate(is_reproduction=is_reproduction)
    counts = kinds.values_list("status", "purpose", "is_reproduction").annotate(models.Count("pk"))
    newest = study.analyses.select_related("created_by").annotate(
        version=models.F("dataset__version")
    )
    return History(
        counts=[Count(*each) for each in counts],
        newest=[
            PastAnalysis(
                id=each.pk,
                title=each.shown_title,
                status=each.status,
                purpose=each.purpose,
                is_remarked=each.purpose_changed_at is not None,
                is_reproduction=each.original_id is not None,
                version=each.version,
                created_by=each.created_by.username,
                created_at=each.created_at,
            )
            for each in newest.order_by("-created_at")[:MOST_LISTED]
        ],
    )


def _record(analysis: Analysis) -> Record:
    original = {"analysis": analysis.original_id, "identical": analysis.is_identical}
    return Record(
        **analysis.read_answer(),
        title=analysis.shown_title,
        notes=analysis.notes,
        purpose=analysis.purpose,
        purpose_changed_at=analysis.purpose_changed_at,
        reproduces=original if analysis.original_id else None,
    )


def _source(dataset: Dataset, check_time: Callable[[], None]) -> Source:
    return Source(
        name=f"Version {dataset.version}",
        facts=list(_facts(dataset)),
        report=dataset.report,
        recipe=check_recipe(dataset.recipe) if dataset.recipe else None,
        traits=None if dataset.erased_at else Traits.model_validate(dataset.traits),
        columns=dataset.columns,
        load=partial(_load, dataset, check_time),
    )


def _facts(dataset: Dataset) -> Iterator[tuple[str, str]]:
    size = f"{counted(dataset.rows or 0, 'row')} and {counted(len(dataset.columns), 'column')}"
    yield "Version", f"{dataset.version}, with {size}"
    yield "Uploaded", f"{moment(dataset.created_at)}, by {dataset.created_by.username}"
    if dataset.extends:
        yield "Extends", f"Version {dataset.extends.version}"
    if dataset.erased_at:
        yield "Erased", f"{moment(dataset.erased_at)}. Its results remain."
    yield "Dataset id", str(dataset.pk)
    yield "Table SHA-256", dataset.sha256
    for file in dataset.files[:MOST_FILES]:
        yield "File", f"{file['name'] or 'Name erased'}, {counted(file['bytes'], 'byte')}"
        yield "File SHA-256", file["sha256"]
    if n_more := len(dataset.files[MOST_FILES:]):
        yield "Further files", f"{n_more:,}"


def _load(dataset: Dataset, check_time: Callable[[], None], names: Sequence[str]) -> pd.DataFrame:
    check_time()
    if dataset.erased_at:
        raise Unavailable(ERASED)
    n_cells = (dataset.rows or 0) * len(names)
    if n_cells > MOST_CELLS_LOADED:
        raise Unavailable(f"the columns have over {MOST_CELLS_LOADED:,} cells")
    try:
        with LONG_READS.take() if n_cells > sizes.MOST_CELLS else nullcontext():
            return storage.load_columns(dataset, names)
    except storage.Erased:
        raise Unavailable(ERASED) from None
