"""The order in which units are taken: groups take turns, each with its oldest work first.

A group's units get consecutive turns, starting just behind the front of the queue. So a newcomer
waits for a unit or two of each other group, however many those have queued.
"""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Case, Max, Min, Q, When
from django.db.models.functions import Coalesce

from analyses.jobs import messages
from analyses.models import Analysis, Job, Queue, Status, Unit

SUSPECT_AFTER = 2  # losses


def join(queue: Queue, jobs: Sequence[tuple[Job, int]]) -> None:
    """Queue one group's jobs, each in so many shards, in the transaction that saves them."""
    own = Max("turn", filter=Q(group=jobs[0][0].study.group_id), default=0)
    units = [unit for job, n in jobs for unit in _units(job, n, stage=0 if n > 1 else None)]
    _add(units, queue, first_turn=front(queue, own=own) + 1)


def follow(last: Unit, stage: int | None, progress: float) -> None:
    """Queue a job's next stage, or with None its end, starting at the front of the queue."""
    queue, index = Queue(last.queue), last.job.units.count()
    _add(_units(last.job, last.n_shards, stage, index, progress), queue, front(queue))


def front(queue: Queue, **at_least: Max) -> int:
    """The turn that is next. What runs counts too, since the first in line may be passed over."""
    turns = Unit.objects.filter(status__in=Status.unfinished(), queue=queue).aggregate(
        waiting=Min("turn", filter=Q(status=Status.QUEUED), default=0),
        running=Max("turn", filter=Q(status=Status.RUNNING), default=0),
        **at_least,
    )
    return int(max(turns.values()))


def in_turn(queue: Queue) -> Iterator[tuple[Unit, bool]]:
    """Each waiting unit, and whether it is the last. Others may take any of them meanwhile."""
    queued = Unit.objects.filter(status=Status.QUEUED, queue=queue)
    waiting = queued.select_related("analysis").order_by("turn", "-attempt")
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


def _units(
    job: Job, n_shards: int, stage: int | None, first_index: int = 0, progress: float = 0
) -> list[Unit]:
    """The shards of a stage or, with None, the one unit that ends the job."""
    return [
        Unit(
            **{"analysis" if isinstance(job, Analysis) else "dataset": job},
            group_id=job.study.group_id,
            n_shards=n_shards,
            stage=stage or 0,
            shard=shard,
            index=index,
            progress=progress,
        )
        for index, shard in enumerate([None] if stage is None else range(n_shards), first_index)
    ]


def _add(units: list[Unit], queue: Queue, first_turn: int) -> None:
    """One message will do, since each claim wakes a worker for the next."""
    for turn, unit in enumerate(units, first_turn):
        unit.queue, unit.turn = queue, turn
    Unit.objects.bulk_create(units)
    transaction.on_commit(lambda: messages.wake(queue))
