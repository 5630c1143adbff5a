"""The order in which units are taken: groups take turns, each with its oldest work first.

A group's units get consecutive turns, starting just behind the front of the queue. So a newcomer
waits for a unit or two of each other group, however many those have queued.
"""

from collections.abc import Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import Case, Max, Min, Q, QuerySet, When
from django.db.models.functions import Coalesce

from analyses.jobs import messages
from analyses.models import Analysis, Job, Queue, Status, Unit

SUSPECT_AFTER = 2  # losses


def join(job: Job, queue: Queue, n_shards: int) -> None:
    group = job.study.group_id
    turns = _waiting(queue).aggregate(
        front=Min("turn", default=0), own=Max("turn", filter=Q(group=group), default=0)
    )
    _add(job, queue, n_shards, stage=0 if n_shards > 1 else None, turn=max(turns.values()) + 1)


def follow(last: Unit, stage: int | None, progress: float) -> None:
    """Queue a job's next stage, or with None its end, ahead of its group's unstarted work."""
    job, queue = last.job, Queue(last.queue)
    index = job.units.count()
    _add(job, queue, last.n_shards, stage, turn=front(queue), index=index, progress=progress)


def front(queue: Queue) -> int:
    """The turn that is next. Turns start again whenever the queue has been empty."""
    return int(_waiting(queue).aggregate(front=Min("turn", default=0))["front"])


def in_turn(queue: Queue) -> Iterator[tuple[Unit, bool]]:
    """Each waiting unit, and whether it is the last. Others may take any of them meanwhile."""
    waiting = _waiting(queue).select_related("analysis").order_by("turn", "-attempt")
    passed_over: list[UUID] = []
    while first_two := list(waiting.exclude(pk__in=passed_over)[:2]):
        yield first_two[0], len(first_two) == 1
        passed_over.append(first_two[0].pk)


def is_kept_apart(unit: Unit) -> bool:
    """Units that keep losing their worker go one at a time: short ones first, then the oldest.

    Otherwise one that kills its worker would be retried beside its victims, until all had failed.
    """
    if unit.n_lost < SUSPECT_AFTER:
        return False
    suspects = Unit.objects.filter(status__in=Status.unfinished(), n_lost__gte=SUSPECT_AFTER)
    short_first = Case(When(queue=Queue.SHORT, then=0), default=1)
    age = Coalesce("analysis__created_at", "dataset__created_at")
    return suspects.order_by(short_first, age, "index").first() != unit


def _add(
    job: Job,
    queue: Queue,
    n_shards: int,
    stage: int | None,
    *,
    turn: int,
    index: int = 0,
    progress: float = 0,
) -> None:
    """The shards of a stage or, with None, the one unit that ends the job."""
    shards = [None] if stage is None else range(n_shards)
    Unit.objects.bulk_create(
        Unit(
            **{"analysis" if isinstance(job, Analysis) else "dataset": job},
            group_id=job.study.group_id,
            queue=queue,
            n_shards=n_shards,
            stage=stage or 0,
            shard=shard,
            index=index + offset,
            turn=turn + offset,
            progress=progress,
        )
        for offset, shard in enumerate(shards)
    )
    transaction.on_commit(lambda: messages.wake(queue))


def _waiting(queue: Queue) -> QuerySet[Unit]:
    return Unit.objects.filter(status=Status.QUEUED, queue=queue)
