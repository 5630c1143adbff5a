"""Processes that are killed, frozen or stopped, and jobs that kill them."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from analyses.jobs.lifecycle import MOST_LOSSES
from benchmarks.processes import eventually
from tests.faults.lab import new_work

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("faults")]


@pytest.mark.parametrize("victim", ["children", "worker-long", "web", "beat", "worker-control"])
def test_a_kill_during_a_shard_and_a_gathering_and_between_commit_and_publish(stack, lab, victim):
    in_shard = lab.hold_shard("two-stage", stage=1)
    last_shard = lab.hold_shard()
    gathering = lab.hold_end()
    publishing = lab.traps.before_publishing("worker-long")
    last_shard.trap.remove()
    publishing.catch()  # it has committed the unit that gathers
    for service in ("worker-control", "beat"):
        lab.traps.before_publishing(service).catch()

    work, key = new_work("short"), {"Idempotency-Key": victim}
    with ThreadPoolExecutor() as pool:
        publishing = lab.traps.before_publishing("web")
        reply = pool.submit(lab.submit, work, headers=key)
        publishing.catch()
        if victim == "children":
            for held in (in_shard, last_shard, gathering):
                os.kill(held.pid, signal.SIGKILL)
        else:
            stack.processes[victim].stop(signal.SIGKILL)
            if victim == "web":  # in a container, gunicorn's children end with it
                os.killpg(stack.processes["web"].popen.pid, signal.SIGKILL)
        lab.traps.clear()
    stack.revive()
    if victim == "web":
        assert isinstance(reply.exception(), requests.ConnectionError)
        eventually(lambda: lab.audit.n_unfinished() == 0)  # without being asked again
        stack.wait_for("web")
        lab.submit(work, headers=key)

    assert lab.findings() == {}
    # Finished shards survive: only what was in a dead process runs again.
    reruns = [lab.reruns(held.id) for held in (in_shard, gathering, last_shard)]
    was_computing = victim in ("children", "worker-long")
    assert reruns == ([[(1, 0, 2)], [(0, None, 2)], []] if was_computing else [[], [], []])


def thaw_a_worker_that_was_replaced(stack, lab):
    stale = lab.hold_end()
    stack.start("worker-long.2")
    stack.wait_for("worker-long.2")
    stack.processes["worker-long"].signal_all(signal.SIGSTOP)
    # If it froze while it held the analysis's row, PostgreSQL would take half a minute to notice.
    lab.query(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE state = 'idle in transaction'"
    )
    stale.trap.catch()  # its successor
    stack.processes["worker-long"].signal_all(signal.SIGCONT)
    done = lab.traps.set(f"task-done-{stale.pid}")
    stale.trap.let_go(stale.pid)
    done.catch()
    done.remove()

    assert lab.client.status(stale.id) == "running", "the stale write was taken"
    assert lab.findings() == {}
    assert lab.reruns(stale.id) == [(0, None, 2)]


def test_a_worker_frozen_past_its_lease_cannot_write(stack, lab):
    thaw_a_worker_that_was_replaced(stack, lab)


def test_that_test_fails_without_the_fence_and_the_audit_sees_it(stack, lab):
    lab.traps.set("no-fence")
    with pytest.raises(AssertionError, match="the stale write was taken"):
        thaw_a_worker_that_was_replaced(stack, lab)
    [(analysis, promise)] = lab.audit.promises.items()
    lab.traps.at_end(promise.work).remove()
    assert eventually(lab.audit.findings) == {analysis: "doubled"}


def test_a_job_that_always_kills_its_worker_fails_and_its_neighbours_succeed(stack, lab):
    """It takes all of the worker's children along, as running out of memory can."""
    killer, neighbour = lab.hold_end("short"), lab.hold_end("short")
    for kind in ("short", "sharded"):
        lab.submit(new_work(kind))
    for _ in range(MOST_LOSSES - 1):
        lab.lose(*stack.processes["worker-short"].children())
        killer.trap.catch()
        if lab.units(neighbour.id, "n_lost") == [1]:
            neighbour.trap.catch()
    lab.lose(*stack.processes["worker-short"].children())

    assert lab.client.outcome(killer.id)["error"]["code"] == "worker_lost"
    lab.expect(killer.id, "failed")
    assert lab.findings() == {}
    assert lab.units(killer.id, "attempt") == [MOST_LOSSES]


def test_a_stopped_worker_hands_back_its_own_units_and_not_its_namesakes(stack, lab):
    others = [lab.hold_end() for _ in range(3)]
    stack.start("worker-long.2")
    own = lab.hold_end()
    namesake = stack.processes["worker-long.2"].popen
    namesake.terminate()
    eventually(lambda: lab.units(own.id, "status")[-1] == "queued")
    own.trap.remove()
    assert namesake.wait() == 0

    assert lab.findings() == {}
    assert [lab.reruns(held.id) for held in (own, *others)] == [[(0, None, 2)], [], [], []]
    assert not any(lab.units(own.id, "n_lost"))
