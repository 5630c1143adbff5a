from collections.abc import Mapping
from typing import Any
from uuid import UUID

import stats_engine
from analyses import storage
from analyses.importing import Traits, usable_spec
from analyses.jobs import lifecycle
from analyses.jobs.routing import route
from analyses.models import Analysis, Receipt, Role, Status, Study, User, writing
from analyses.services.datasets import choose_dataset, with_data
from analyses.services.definitions import spell_out
from analyses.services.errors import Conflict
from analyses.services.groups import require_role
from analyses.services.receipts import keep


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
        analysis = Analysis(study=study, created_by=actor)
        return _queue(analysis, stats_engine.complete_spec(spec, []), receipt)
    dataset = choose_dataset(study, dataset_id)
    traits = Traits.model_validate(dataset.traits)
    spelt = spell_out(spec, study, [*dataset.columns, *traits.unusable])
    analysis = Analysis(study=study, dataset=dataset, created_by=actor)
    return _queue(analysis, usable_spec(spelt, dataset.columns, traits), receipt)


def reproduce_analysis(
    *, actor: User, original: Analysis, receipt: Receipt | None = None
) -> Analysis:
    """Open to viewers, since checking a result is an auditor's job and asks nothing new."""
    require_role(actor, original.study.group_id, Role.VIEWER)
    if original.status != Status.SUCCEEDED:
        raise Conflict(f"There is no result to reproduce: this analysis is {original.status}.")
    dataset = original.dataset and with_data(original.dataset)
    analysis = Analysis(study=original.study, dataset=dataset, original=original, created_by=actor)
    frozen = stats_engine.complete_spec(original.spec, dataset.columns if dataset else [])
    return _queue(analysis, frozen, receipt)


def cancel_analysis(*, actor: User, analysis: Analysis) -> None:
    is_own = analysis.created_by_id == actor.pk
    require_role(actor, analysis.study.group_id, Role.VIEWER if is_own else Role.ANALYST)
    if not lifecycle.cancel(analysis):
        raise Conflict("This analysis has already finished.")


def _queue(analysis: Analysis, spec: stats_engine.Spec, receipt: Receipt | None) -> Analysis:
    dataset = analysis.dataset
    frame = storage.load_columns(dataset, spec.used_columns) if dataset else None
    workload = stats_engine.check(frame, spec)
    queue, n_shards = route(workload)
    analysis.method = spec.method
    analysis.spec = spec.to_dict()
    with writing():
        analysis.save()
        keep(receipt, analysis)
        lifecycle.accept(analysis, queue, n_shards)
    return analysis
