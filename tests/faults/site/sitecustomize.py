"""The other end of `tests.faults.traps`: Python loads it into the processes that tests start.

It only adds places to wait. The work between them is the product's own.
"""

import os
import time
from pathlib import Path

from celery import Celery, signals

import stats_engine

TRAPS = Path(os.environ["TRAPS"])
run, run_shard, send_task = stats_engine.run, stats_engine.run_shard, Celery.send_task


def pass_by(name):
    trap, caught = TRAPS / name, TRAPS / f"{name}@{os.getpid()}"
    if trap.exists():
        caught.touch()
        while trap.exists() and caught.exists():
            time.sleep(0.02)


def run_then_wait(frame, spec, driver):
    answer = run(frame, spec, driver)
    pass_by(f"end-{spec.seed}")
    return answer


def run_shard_then_wait(frame, spec, gathering, shard):
    next_stage = run_shard(frame, spec, gathering, shard)
    pass_by(f"shard-{shard.stage}-{shard.number}-{spec.seed}")
    return next_stage


def wait_then_send(*arguments, **options):
    pass_by(f"publish-{os.environ['SERVICE']}")
    if (TRAPS / "messages-twice").exists():
        send_task(*arguments, **options)
    return send_task(*arguments, **options)


stats_engine.run, stats_engine.run_shard = run_then_wait, run_shard_then_wait
Celery.send_task = wait_then_send


@signals.task_postrun.connect
def wait_after_a_task(**_):
    pass_by(f"task-done-{os.getpid()}")


@signals.worker_process_init.connect
def make_the_fence_removable(**_):
    from analyses.jobs.lifecycle import Claim
    from analyses.models import Unit

    fenced = Claim.fenced
    Claim.fenced = lambda claim: (
        Unit.objects.filter(pk=claim.unit.pk) if (TRAPS / "no-fence").exists() else fenced(claim)
    )
