"""Erasing a version's data, and the traces of them that its analyses and later versions hold.

A result quotes patients: a curve's cutoffs are their values, and its steps their outcomes. But a
result is also a record that somebody may have to show. Neither loss can be undone, and nothing here
can know which is the greater, so the owner must choose.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import QuerySet
from django.utils import timezone
from pydantic_core import from_json, to_json

from analyses import storage
from analyses.importing import Traits
from analyses.importing.declared import Declared, teaches
from analyses.jobs import lifecycle
from analyses.models import Analysis, Answer, Dataset, Role, Status, User, lock_study, writing
from analyses.services import audit
from analyses.services.errors import Conflict
from analyses.services.monitors.verdicts import erase_numbers
from analyses.services.roles import require_role
from stats_engine import Frozen

DETAILS_ERASED = "The details have been erased."
QUOTING_KEYS = ("positive", "negative", "levels", "limits", "column_limits")

Fate = Literal["erase", "keep"]


class ErasureChoice(Frozen):
    results: Fate | None = None
    """What becomes of the results, which quote patients' values. Needed if there are analyses."""
    appended: Fate | None = None
    """What becomes of the versions that were made by adding rows to it. Needed if there are any."""


@dataclass(frozen=True)
class Traces:
    """What holds something of a version's patients, apart from its own cells."""

    n_analyses: int
    appended: list[Dataset]
    """Built on it, so they hold its rows."""
    n_appended_analyses: int
    others: list[Dataset]
    """The study's other versions with data, which may hold the same patients."""


def traces_of(dataset: Dataset) -> Traces:
    versions = dataset.study.datasets.versions().only("study", "version", "status", "extends")
    line, appended, others = {dataset.pk}, list[Dataset](), list[Dataset]()
    for each in versions.exclude(pk=dataset.pk).reverse():
        if each.extends_id in line:
            line.add(each.pk)
        if each.status == Dataset.Status.READY:
            (appended if each.pk in line else others).append(each)
    return Traces(_unerased([dataset]).count(), appended, _unerased(appended).count(), others)


def erase_dataset(*, actor: User, dataset: Dataset, choice: ErasureChoice) -> None:
    """All or nothing, but for the cells' bytes: the reconciler deletes any that a crash leaves.

    Erasing twice is harmless, and can erase what was kept.
    """
    require_role(actor, dataset.study.group_id, Role.OWNER)
    with writing():
        lock_study(dataset.study_id)  # so that no append slips in between the look and the deed
        doomed = _doomed(Dataset.objects.get(pk=dataset.pk), choice)
        for each in doomed:
            _erase_record(actor, each, choice)
        if choice.results == "erase":
            for pk in list(_unerased(doomed).values_list("pk", flat=True)):
                _erase_analysis(Analysis.objects.get(pk=pk))
    try:
        storage.delete_leftovers(Dataset.objects.filter(pk__in=[each.pk for each in doomed]))
    finally:
        storage.flush_deleted()


def _doomed(dataset: Dataset, choice: ErasureChoice) -> list[Dataset]:
    traces = traces_of(dataset)
    if dataset.status == Dataset.Status.IMPORTING:
        raise Conflict("This dataset is still importing. Cancel it, or wait until it has ended.")
    appended = traces.appended if choice.appended == "erase" else []
    if appended or not dataset.erased_at:
        _require_choices(traces, choice)
    return [dataset, *Dataset.objects.filter(pk__in=[each.pk for each in appended])]


def _require_choices(traces: Traces, choice: ErasureChoice) -> None:
    n_analyses = traces.n_analyses + traces.n_appended_analyses * (choice.appended != "keep")
    questions = []
    if n_analyses and choice.results is None:
        questions.append(
            f"Analyses ({n_analyses:,}) quote its patients' values, such as a curve's cutoffs: "
            'give "results": "erase" or "keep".'
        )
    if traces.appended and choice.appended is None:
        numbers = ", ".join(str(each.version) for each in traces.appended)
        questions.append(
            f'Later versions ({numbers}) hold its rows: give "appended": "erase" or "keep".'
        )
    if questions:
        raise Conflict(" ".join(["Nothing was erased yet.", *questions]))


def _unerased(datasets: Sequence[Dataset]) -> QuerySet[Analysis]:
    return Analysis.objects.filter(dataset__in=datasets, erased_at=None)


def _erase_record(actor: User, dataset: Dataset, choice: ErasureChoice) -> None:
    """All of its row that could quote a cell. From here on, its cells cannot be read."""
    n_analyses = _unerased([dataset]).count()
    fate = {"analyses": n_analyses, "results": choice.results} if n_analyses else {}
    if not dataset.erased_at:
        audit.record(actor, "dataset.erased", dataset, **fate)
        _remember_declared(dataset)
    elif n_analyses and choice.results == "erase":
        audit.record(actor, "dataset.results_erased", dataset, analyses=n_analyses)
    dataset.reruns.exclude(refusal="").update(refusal=DETAILS_ERASED)
    for each in [dataset, *Dataset.objects.filter(same_as=dataset)]:
        Dataset.objects.filter(pk=each.pk, erased_at=None).update(
            status=each.status if each.error else Dataset.Status.ERASED,
            error=each.error and each.error | {"message": DETAILS_ERASED},
            erased_at=timezone.now(),
            erased_by=actor,
            files=[file | {"name": ""} for file in each.files],
            recipe=None,
            traits={},
            report={key: n for key, n in each.report.items() if isinstance(n, int)},
        )


def _remember_declared(dataset: Dataset) -> None:
    """The traits are about to go, and a rerun of an older analysis would have to ask them."""
    traits = Traits.model_validate(dataset.traits)
    if teaches(traits):
        older = list(dataset.analyses.filter(declared=None).only("spec", "dataset"))
        for analysis in older:
            analysis.declared = Declared.inferred(analysis.spec, traits).model_dump(mode="json")
        Analysis.objects.bulk_update(older, ["declared"], batch_size=200)


def _erase_analysis(analysis: Analysis) -> None:
    """Its hashes, software, seed and names stay, and so does what people wrote of it."""
    if not analysis.finished_at:
        lifecycle.cancel(analysis)  # its worker may hold the cells, and would store a result
        analysis.refresh_from_db()
    spec = _without_values(analysis.spec)
    answers = Answer.objects.filter(pk=analysis.pk)
    if answer := answers.first():
        provenance = from_json(bytes(answer.document))["provenance"] | {"spec": spec}
        answers.update(document=to_json({"result": None, "warnings": [], "provenance": provenance}))
    analysis.slices.all().delete()
    analysis.reruns.exclude(refusal="").update(refusal=DETAILS_ERASED)
    Analysis.objects.filter(pk=analysis.pk).update(
        status=Status.ERASED if answer else analysis.status,
        error=analysis.error and analysis.error | {"message": DETAILS_ERASED},
        spec=spec,
        declared=None,
        erased_at=timezone.now(),
    )
    erase_numbers(analysis)


def _without_values(spec: dict[str, Any]) -> dict[str, Any]:
    """All options go, since any method's may hold a cutoff or a label that came from a cell."""

    def bare(part: dict[str, Any]) -> dict[str, Any]:
        kept = {key: None if key in QUOTING_KEYS else value for key, value in part.items()}
        if panel := part.get("panel"):
            kept["panel"] = panel | {"terms": [bare(term) for term in panel["terms"]]}
        return kept

    return {key: value for key, value in spec.items() if key != "role_limits"} | {
        "reference": spec["reference"] and bare(spec["reference"]),
        "markers": [bare(marker) for marker in spec["markers"]],
        "options": {},
    }
