"""Which queue an analysis joins, and in how many shards."""

import math
from collections import defaultdict
from collections.abc import Sequence

from django.conf import settings

from analyses.jobs import line
from analyses.models import Analysis, Queue
from stats_engine import Workload

LONGEST_SHORT_WORK = 2.0  # seconds on one core, by the engine's estimate
LARGEST_SHORT_WORK = 500_000_000  # bytes; several short analyses run at once
MOST_SHARDS = 256
MOST_UNITS_AT_ONCE = 4000  # keeps the transaction of a batch short


def route(workload: Workload) -> tuple[Queue, int]:
    is_quick = workload.seconds <= min(LONGEST_SHORT_WORK, settings.SHARD_SECONDS)
    if is_quick and workload.bytes <= LARGEST_SHORT_WORK:
        return Queue.SHORT, 1
    wanted = math.ceil(workload.seconds / settings.SHARD_SECONDS)
    n_shards = min(wanted, workload.most_shards, MOST_SHARDS)
    return Queue.LONG, max(1, n_shards - n_shards % 2)  # an odd one out would leave a worker idle


def send(analyses: Sequence[Analysis], workloads: Sequence[Workload]) -> None:
    """Queue one group's new analyses in order. Call it in the transaction that saves them."""
    routes = [route(workload) for workload in workloads]
    most_shards = MOST_UNITS_AT_ONCE // max(1, sum(n_shards > 1 for _, n_shards in routes))
    by_queue: dict[Queue, list[tuple[Analysis, int]]] = defaultdict(list)
    for analysis, (queue, n_shards) in zip(analyses, routes, strict=True):
        by_queue[queue].append((analysis, min(n_shards, most_shards)))
    for queue, jobs in by_queue.items():
        line.join(queue, jobs)
