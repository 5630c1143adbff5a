from collections.abc import Mapping
from typing import Any
from uuid import UUID

import stats_engine
from analyses import storage
from analyses.importing import usable_spec
from analyses.jobs import lifecycle
from analyses.models import Analysis, Dataset, Queue, Receipt, Role, Status, Study, User, writing
from analyses.services.definitions import spell_out
from analyses.services.errors import Conflict, Missing
from analyses.services.groups import require_role
from analyses.services.receipts import keep

LONGEST_SHORT_WORK = 2.0  # seconds on one core, by the engine's estimate


def submit_analysis(
    *,
    actor: User,
    study: Study,
    spec: Mapping[str, Any],
    dataset_id: UUID | None = None,
    receipt: Receipt | None = None,
) -> Analysis:
    require_role(actor, study.group_id, Role.ANALYST)
    if not stats_engine.reads_data(spec):
        if dataset_id:
            raise stats_engine.InputError('This method reads no data: leave out "dataset".')
        return _freeze_and_queue(Analysis(study=study, created_by=actor), spec, receipt)
    dataset = _choose_dataset(study, dataset_id)
    analysis = Analysis(study=study, dataset=dataset, created_by=actor)
    spelt = spell_out(spec, study, [*dataset.columns, *dataset.unusable])
    return _freeze_and_queue(analysis, spelt, receipt)


def reproduce_analysis(
    *, actor: User, original: Analysis, receipt: Receipt | None = None
) -> Analysis:
    """Open to viewers, since checking a result is an auditor's job and asks nothing new."""
    require_role(actor, original.study.group_id, Role.VIEWER)
    if original.status != Status.SUCCEEDED:
        raise Conflict(f"There is no result to reproduce: this analysis is {original.status}.")
    analysis = Analysis(
        study=original.study, dataset=original.dataset, original=original, created_by=actor
    )
    return _freeze_and_queue(analysis, original.spec, receipt)


def cancel_analysis(*, actor: User, analysis: Analysis) -> None:
    is_own = analysis.created_by_id == actor.pk
    require_role(actor, analysis.study.group_id, Role.VIEWER if is_own else Role.ANALYST)
    if not lifecycle.cancel(analysis.pk):
        raise Conflict("This analysis has already finished.")


def _choose_dataset(study: Study, dataset_id: UUID | None) -> Dataset:
    ready = study.datasets.filter(status=Dataset.Status.READY).defer("report", "recipe", "files")
    if dataset_id is not None:
        if chosen := ready.filter(pk=dataset_id).first():
            return chosen
        raise Missing(f"This study has no ready dataset with the id {dataset_id}.")
    if newest := ready.order_by("-version").first():
        return newest
    raise stats_engine.InputError("This study has no dataset yet. Upload one first.")


def _freeze_and_queue(
    analysis: Analysis, given: Mapping[str, Any], receipt: Receipt | None
) -> Analysis:
    if dataset := analysis.dataset:
        spec = usable_spec(given, dataset.columns, dataset.unusable)
        frame = storage.load_columns(dataset, spec.used_columns)
    else:
        spec, frame = stats_engine.complete_spec(given, []), None
    workload = stats_engine.check(frame, spec)
    queue = Queue.SHORT if workload.seconds <= LONGEST_SHORT_WORK else Queue.LONG
    analysis.method = spec.method
    analysis.spec = spec.to_dict()
    with writing():
        analysis.save()
        keep(receipt, analysis)
        lifecycle.accept(analysis, queue)
    return analysis
