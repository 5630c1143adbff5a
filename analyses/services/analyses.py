from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple
from uuid import UUID, uuid4, uuid5

from django.db.models import prefetch_related_objects

import stats_engine
from analyses.importing import Traits, usable_spec
from analyses.jobs import lifecycle, routing
from analyses.models import Analysis, Dataset, Receipt, Role, Status, Study, User, writing
from analyses.services.admission import Candidate, check_all, refusing_at, require_room
from analyses.services.datasets import choose_dataset, with_data
from analyses.services.definitions import spell_out
from analyses.services.errors import Conflict
from analyses.services.groups import require_role
from analyses.services.receipts import keep


class Submission(NamedTuple):
    spec: Mapping[str, Any]
    dataset_id: UUID | None = None
    at: str = ""
    """Its place in the request, if that has several."""


def submit_analyses(
    *,
    actor: User,
    study: Study,
    submissions: Sequence[Submission],
    receipt: Receipt | None = None,
) -> Analysis:
    """Queue all or none. Returns the first, from which `batch_ids` finds the others."""
    require_role(actor, study.group_id, Role.ANALYST)
    if len(submissions) > 1:
        require_room(actor, len(submissions))  # now too, to spare a long check
        prefetch_related_objects([study], "marker_set", "referencestandard_set")
    find_dataset = cache(partial(choose_dataset, study))
    candidates = [_complete(submission, study, find_dataset) for submission in submissions]
    return _queue(candidates, actor, study, receipt)


def batch_ids(first: UUID, size: int) -> list[UUID]:
    """They follow from the first, so that one receipt stands for them all."""
    return [first, *(uuid5(first, str(place)) for place in range(1, size))]


def reproduce_analysis(
    *, actor: User, original: Analysis, receipt: Receipt | None = None
) -> Analysis:
    """Open to viewers, since checking a result is an auditor's job and asks nothing new."""
    require_role(actor, original.study.group_id, Role.VIEWER)
    if original.status != Status.SUCCEEDED:
        raise Conflict(f"There is no result to reproduce: this analysis is {original.status}.")
    dataset = original.dataset and with_data(original.dataset)
    frozen = stats_engine.complete_spec(original.spec, dataset.columns if dataset else [])
    return _queue([Candidate(frozen, dataset)], actor, original.study, receipt, original)


def cancel_analysis(*, actor: User, analysis: Analysis) -> None:
    is_own = analysis.created_by_id == actor.pk
    require_role(actor, analysis.study.group_id, Role.VIEWER if is_own else Role.ANALYST)
    if not lifecycle.cancel(analysis):
        raise Conflict("This analysis has already finished.")


def _complete(
    submission: Submission, study: Study, find_dataset: Callable[[UUID | None], Dataset]
) -> Candidate:
    spec, dataset_id, at = submission
    with refusing_at(at):
        if not stats_engine.reads_data(spec):
            if dataset_id:
                raise stats_engine.InputError('This method reads no data: leave out "dataset".')
            return Candidate(stats_engine.complete_spec(spec, []), None, at)
        dataset = find_dataset(dataset_id)
        traits = Traits.model_validate(dataset.traits)
        spelt = spell_out(spec, study, [*dataset.columns, *traits.unusable])
        return Candidate(usable_spec(spelt, dataset.columns, traits), dataset, at)


def _queue(
    candidates: Sequence[Candidate],
    actor: User,
    study: Study,
    receipt: Receipt | None,
    original: Analysis | None = None,
) -> Analysis:
    workloads = check_all(candidates)
    ids = batch_ids(uuid4(), len(candidates))
    analyses = [
        Analysis(
            id=pk,
            study=study,
            dataset=dataset,
            original=original,
            created_by=actor,
            method=spec.method,
            spec=spec.to_dict(),
            estimated_seconds=float(f"{workload.seconds:.2g}"),
            estimated_bytes=workload.bytes,
        )
        for pk, (spec, dataset, _), workload in zip(ids, candidates, workloads, strict=True)
    ]
    with writing():
        require_room(actor, len(analyses))
        Analysis.objects.bulk_create(analyses)
        keep(receipt, analyses[0])
        routing.send(analyses, workloads)
    return analyses[0]
