"""Which queue an analysis joins, and in how many shards."""

import math

from django.conf import settings

from analyses.models import Queue
from stats_engine import Workload

LONGEST_SHORT_WORK = 2.0  # seconds on one core, by the engine's estimate
MOST_SHARDS = 256


def route(workload: Workload) -> tuple[Queue, int]:
    if workload.seconds <= min(LONGEST_SHORT_WORK, settings.SHARD_SECONDS):
        return Queue.SHORT, 1
    wanted = math.ceil(workload.seconds / settings.SHARD_SECONDS)
    n_shards = min(wanted, workload.most_shards, MOST_SHARDS)
    return Queue.LONG, max(1, n_shards - n_shards % 2)  # an odd one out would leave a worker idle
