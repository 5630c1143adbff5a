"""Redis and PostgreSQL, dead, frozen and restored."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.chaos.audit import count_endings
from benchmarks.chaos.work import LEASE
from tests.faults.lab import new_work
from tests.service.api import refusal

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("faults")]


def test_when_redis_restarts_empty_free_slots_resume_before_a_long_job_ends(stack, lab):
    long, *fillers = (lab.hold_end() for _ in range(3))
    backlog = [lab.submit(new_work(kind)) for kind in ("sharded", "two-stage", "sharded")]
    with stack.broker() as broker:
        assert broker.llen("long") >= len(backlog)
    stack.processes["redis"].kill()
    for held in fillers:
        held.trap.remove()
    stack.start("redis")

    for analysis in backlog:
        lab.client.finish(analysis)
    assert lab.client.status(long.id) == "running"
    assert lab.findings() == {}
    assert lab.reruns(long.id) == []


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["dead", "frozen"])
def test_submissions_succeed_within_3_seconds_without_redis(stack, lab, how):
    def seconds_to_submit(work):
        start = time.monotonic()
        lab.submit(work)
        return time.monotonic() - start

    lab.client.finish(lab.submit(new_work("short")))
    stack.processes["redis"].signal_all(how)
    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(seconds_to_submit, [new_work("short") for _ in range(4)])) < 3
    assert lab.audit.n_unfinished() == 4
    stack.processes["redis"].signal_all(signal.SIGCONT)
    stack.revive()
    assert lab.findings() == {}


def test_a_slot_is_freed_although_redis_froze_before_the_acknowledgement(stack):
    script = """
import os, signal
from rocservice.celery import app
with app.connection_for_read() as broker:
    channel = broker.default_channel
    broker.Producer().publish("", routing_key="probe")
    channel.basic_qos(prefetch_count=1)
    message = channel.basic_get("probe")
    assert not channel.qos.can_consume()
    redis = channel.client.info()["process_id"]
    os.kill(redis, signal.SIGSTOP)
    try:
        message.ack()
    finally:
        os.kill(redis, signal.SIGCONT)
    print("free:", channel.qos.can_consume())
"""
    assert "free: True" in stack.run("python", "-c", script)


def test_jobs_keep_their_attempt_through_a_database_outage_longer_than_a_lease(stack, lab):
    storing, computing, doomed = lab.hold_shard(), lab.hold_end(), lab.hold_end("short")
    stack.processes["postgres"].stop(signal.SIGQUIT)
    storing.trap.remove()
    reply = lab.client.request("GET", f"/api/v1/analyses/{storing.id}/")
    assert "database" in refusal(reply, 503)
    assert int(reply.headers["Retry-After"]) > 0
    time.sleep(1.25 * LEASE)  # the fault itself
    stack.start("postgres")

    lab.lose(doomed.pid)
    doomed.trap.catch()  # so the reconciler works, and has begun to expire leases again
    assert lab.findings() == {}
    assert [lab.reruns(held.id) for held in (storing, computing)] == [[], []]


def test_a_backup_taken_under_load_is_restored_finished_and_reproduced(stack, lab, tmp_path):
    finished = lab.client.finish(lab.submit(new_work("two-stage")))["id"]
    half_done = lab.hold_shard()
    with ThreadPoolExecutor() as pool:
        backup = pool.submit(stack.run, "rocservice", "backup", tmp_path / "backup")
        meanwhile = []
        while not backup.done():
            meanwhile.append(lab.submit(new_work("short")))
            lab.client.finish(meanwhile[-1])
        backup.result()

    for name in stack.processes.keys() - {"postgres"}:
        stack.processes[name].kill()
    lab.traps.clear()
    stack.query("DROP DATABASE rocservice WITH (FORCE)", dbname="postgres")
    stack.query("CREATE DATABASE rocservice", dbname="postgres")
    stack.run("rocservice", "restore", tmp_path / "backup")
    count_endings(stack.query)
    stack.revive()
    stack.wait_for("web")

    n_saved = sum(bool(lab.units(analysis, "status")) for analysis in meanwhile)
    assert n_saved > 0
    assert lab.findings() == dict.fromkeys(meanwhile[n_saved:], "lost")  # they came after it
    assert lab.reruns(half_done.id) == [(0, 0, 2)]
    assert lab.client.reproduce(finished)["reproduces"]["identical"]
