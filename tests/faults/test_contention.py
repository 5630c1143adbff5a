"""Repeats, races and crowds."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from analyses.jobs.waiting import MOST_WAITERS
from benchmarks.chaos.work import KINDS, LEASE
from benchmarks.processes import eventually
from tests.faults.lab import new_work

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("faults")]

WEB_PROCESSES, WEB_THREADS = 2, 32


@contextmanager
def row_locked(stack, analysis):
    """Whoever wants to change the analysis lines up, and all are let loose at once."""
    with stack.connect() as connection:
        connection.execute("SELECT 1 FROM analyses_analysis WHERE id = %s FOR UPDATE", [analysis])
        yield


def wait_for_line(stack, length):
    blocked = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    eventually(lambda: len(stack.query(blocked)) >= length)


def test_every_message_delivered_twice_and_two_beats(stack, lab):
    lab.traps.set("messages-twice")
    second_beat = lab.traps.before_publishing("beat.2")
    stack.start("beat.2")
    second_beat.catch()
    second_beat.remove()
    analyses = [lab.submit(new_work(kind)) for kind in KINDS]
    for analysis in analyses:
        lab.client.finish(analysis)
    lost = lab.hold_end("short")
    lab.lose(lost.pid)
    lost.trap.catch()

    assert lab.findings() == {}
    assert [lab.reruns(analysis) for analysis in analyses] == [[], [], []]
    assert lab.units(lost.id, "n_lost") == [1]


def test_the_last_two_shards_finish_together(stack, lab):
    work = new_work("sharded")
    first, second = (lab.traps.in_shard(work, number) for number in (0, 1))
    analysis = lab.hold(work, first).id
    second.catch()
    eventually(lambda: {*lab.units(analysis, "status")[2:]} <= {"succeeded"})
    with row_locked(stack, analysis):
        lab.traps.clear()
        wait_for_line(stack, 4)  # the two, and their heartbeats

    assert lab.findings() == {}
    assert lab.units(analysis, "shard").count(None) == 1


@pytest.mark.parametrize("order", [("cancel", "finish"), ("finish", "cancel")], ids="-".join)
def test_cancel_races_finish(stack, lab, order):
    held = lab.hold_end()
    steps = {
        "cancel": lambda: lab.client.request("POST", f"/api/v1/analyses/{held.id}/cancel/"),
        "finish": held.trap.remove,
    }
    done, started = lab.traps.set(f"task-done-{held.pid}"), {}
    with ThreadPoolExecutor() as pool, row_locked(stack, held.id):
        wait_for_line(stack, 1)  # the heartbeat
        for place, name in enumerate(order, start=2):
            started[name] = pool.submit(steps[name])
            wait_for_line(stack, place)
    done.catch()

    reply = started["cancel"].result()
    lab.expect(held.id, {200: "cancelled", 409: "succeeded"}[reply.status_code])
    assert lab.findings() == {}


def test_a_row_that_a_frozen_worker_holds_does_not_stop_the_reconciler(stack, lab):
    stalled, other = lab.hold_end(), lab.hold_end("short")
    with row_locked(stack, stalled.id):
        wait_for_line(stack, 1)  # its heartbeat
        lab.query("UPDATE analyses_unit SET lease_until = now() WHERE analysis_id = %s", stalled.id)
        time.sleep(LEASE / 2)  # three of the reconciler's ticks
        lab.lose(other.pid)
        other.trap.catch()
    assert lab.findings() == {}


def test_a_row_that_a_frozen_worker_holds_does_not_stop_its_queue(stack, lab):
    worker = stack.processes["worker-short"]
    worker.signal_all(signal.SIGSTOP)
    stalled, behind = (lab.submit(new_work("short")) for _ in range(2))
    with row_locked(stack, stalled):
        worker.signal_all(signal.SIGCONT)
        eventually(lambda: lab.client.status(behind) == "succeeded")
        assert lab.client.status(stalled) == "queued"
    assert lab.findings() == {}


def test_busy_long_slots_and_a_crowd_of_waiters_block_nothing_else(stack, lab):
    long = [lab.hold_end() for _ in range(3)]
    n_waiters = WEB_PROCESSES * WEB_THREADS + 8
    with ThreadPoolExecutor(n_waiters) as pool:
        path = f"analyses/{long[0].id}/?wait=60"
        waiters = [pool.submit(lab.client.call, "GET", path) for _ in range(n_waiters)]

        def n_waiting():
            return sum(not waiter.done() for waiter in waiters)

        eventually(lambda: n_waiting() <= WEB_PROCESSES * MOST_WAITERS)
        assert lab.client.is_healthy()
        short = lab.hold_end("short")
        lab.lose(short.pid)  # which only the reconciler can mend
        short.trap.remove()
        eventually(lambda: lab.client.status(short.id) == "succeeded")
        assert n_waiting() >= MOST_WAITERS
        assert lab.findings() == {}
    assert {waiter.result()["status"] for waiter in waiters} == {"running", "succeeded"}
