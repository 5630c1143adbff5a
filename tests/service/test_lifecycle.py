"""The job protocol: whatever is lost, repeated or raced, an outcome is recorded once."""

import time
from contextlib import suppress
from datetime import timedelta
from functools import partial

import pytest
from django.db import OperationalError
from django.utils import timezone

from analyses import broker, tasks
from analyses.jobs import lifecycle, outages, recovery
from analyses.jobs import work as working
from analyses.jobs.failures import Failure
from analyses.jobs.heartbeat import Heartbeat
from analyses.models import Analysis, Answer, ColumnPiece, Dataset, Queue, Unit
from benchmarks.processes import PATIENCE, eventually
from rocservice.celery import app
from stats_engine import Cancelled
from tests.service.api import delivered, together, work

FAILURE = Failure("invalid", "No.")


@pytest.fixture(autouse=True)
def _settled_database(monkeypatch, settings):
    settings.LEASE = timedelta(seconds=30)
    monkeypatch.setattr(recovery, "database_uptime", lambda: timedelta(days=1))


@pytest.fixture
def queue(submit):
    """A queue with one unit, whose message has been taken off the broker."""
    submit()
    (queue,) = delivered()
    return queue


@pytest.fixture
def claim(queue):
    return lifecycle.claim_next(queue, "first")


@pytest.fixture
def quick_heartbeat(settings):
    settings.LEASE = timedelta(seconds=0.04)


def a_moment_ago():
    return timezone.now() - timedelta(seconds=1)


def lose_the_worker():
    Unit.objects.update(lease_until=a_moment_ago())
    recovery.reconcile()


def status():
    return Analysis.objects.get().status


def succeed(claim, result_sha256):
    with suppress(Cancelled), lifecycle.holding(claim):
        Answer.objects.create(analysis=claim.job, document=result_sha256.encode())
        lifecycle.succeed(claim, result_sha256=result_sha256)


def failing_once(step):
    errors = [OperationalError()]

    def flaky(*arguments, **keywords):
        if errors:
            raise errors.pop()
        return step(*arguments, **keywords)

    return flaky


def test_a_message_delivered_many_times_runs_once(queue):
    together(*[partial(tasks.run_next, queue)] * 3)
    tasks.run_next(queue)
    assert (status(), Unit.objects.get().attempt, Answer.objects.count()) == ("succeeded", 1, 1)


def test_a_replaced_worker_cannot_write(queue, claim):
    lose_the_worker()
    successor = lifecycle.claim_next(queue, "second")

    assert not lifecycle.renew(claim, 0.5)
    succeed(claim, "stale")
    lifecycle.fail(claim, FAILURE)
    assert (status(), Analysis.objects.get().progress) == ("running", 0)

    succeed(successor, "fresh")
    assert (status(), bytes(Answer.objects.get().document)) == ("succeeded", b"fresh")


def test_a_worker_cannot_overwrite_a_cancellation(claim):
    assert lifecycle.cancel(claim.job)
    succeed(claim, "late")
    assert (status(), Answer.objects.count()) == ("cancelled", 0)


def test_cancel_racing_finish_has_one_winner(submit):
    for _ in range(15):
        submit()
        claim = lifecycle.claim_next(delivered()[0], "worker")
        cancelled, _ = together(
            partial(lifecycle.cancel, claim.job),
            partial(succeed, claim, "hash"),
        )
        unit = Unit.objects.get(pk=claim.unit.pk)
        assert unit.status == unit.analysis.status == ("cancelled" if cancelled else "succeeded")
        assert Answer.objects.filter(pk=claim.job.pk).exists() != cancelled


def test_a_live_lease_is_left_alone(claim):
    Unit.objects.update(lease_until=a_moment_ago())
    assert lifecycle.renew(claim, 0.5)
    recovery.reconcile()
    assert (status(), Analysis.objects.get().progress, delivered()) == ("running", 0.5, [])


def test_two_reconcilers_count_one_loss(claim):
    Unit.objects.update(lease_until=a_moment_ago())
    together(recovery.reconcile, recovery.reconcile)
    work()
    assert (status(), Unit.objects.get().n_lost) == ("succeeded", 1)


def test_no_lease_expires_just_after_an_outage(claim, monkeypatch):
    monkeypatch.setattr(recovery, "database_uptime", lambda: timedelta(seconds=1))
    lose_the_worker()
    assert status() == "running"


def test_a_gap_between_ticks_counts_as_sleep():
    start, clock = timezone.now(), recovery.Wakefulness()
    awake = [clock.awake_for(start + timedelta(seconds=s)) for s in (600, 605, 610, 900, 905)]
    assert [span.total_seconds() for span in awake] == [0, 5, 10, 0, 5]


def test_an_analysis_that_keeps_killing_its_worker_fails(queue):
    for _ in range(lifecycle.MOST_LOSSES):
        assert status() == "queued"
        lifecycle.claim_next(queue, "doomed")
        lose_the_worker()
    assert status() == "failed"
    assert "memory" in Analysis.objects.get().error["message"]


def test_an_analysis_that_dies_beside_a_killer_is_retried_apart_from_it(submit):
    killer, victim = submit(), submit()
    for _ in range(lifecycle.MOST_LOSSES):
        while lifecycle.claim_next(Queue.SHORT, "doomed"):
            pass
        lose_the_worker()
    work()
    ends = [Analysis.objects.get(pk=each).status for each in (killer, victim)]
    assert ends == ["failed", "succeeded"]


def test_a_clean_shutdown_requeues_only_its_own_units_and_is_no_loss(claim):
    recovery.hand_back("another")
    assert status() == "running"
    recovery.hand_back("first")
    assert (status(), Unit.objects.get().n_lost) == ("queued", 0)


def test_a_dead_broker_does_not_fail_a_submission(submit, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionRefusedError

    with monkeypatch.context() as outage:
        outage.setattr(app, "send_task", refuse)
        submit()
    monkeypatch.setattr(broker, "_paused_until", time.monotonic())
    assert delivered() == []

    recovery.reconcile()
    work()
    assert status() == "succeeded"


def test_one_message_makes_up_for_all_that_were_lost(submit):
    for _ in range(3):
        submit()
    delivered()
    recovery.reconcile()
    work()
    assert {*Analysis.objects.values_list("status", flat=True)} == {"succeeded"}
    recovery.reconcile()
    assert delivered() == []


def test_the_heartbeat_outlives_an_outage_and_notices_a_cancellation(
    claim, quick_heartbeat, monkeypatch
):
    monkeypatch.setattr(lifecycle, "renew", failing_once(lifecycle.renew))
    with Heartbeat(claim) as heartbeat:
        heartbeat.report(0.25)
        eventually(lambda: Analysis.objects.get().progress == 0.25)
        assert not heartbeat.dismissed.is_set()
        lifecycle.cancel(claim.job)
        assert heartbeat.dismissed.wait(PATIENCE)


def test_an_analysis_fails_at_the_time_limit(claim, quick_heartbeat, settings):
    settings.MAX_RUN_TIME = timedelta(0)
    with Heartbeat(claim) as heartbeat:
        assert heartbeat.dismissed.wait(PATIENCE)
    assert Analysis.objects.get().error["code"] == "timed_out"


def test_a_result_is_stored_once_the_database_is_back(queue, monkeypatch):
    monkeypatch.setattr(outages, "RETRY_PAUSE", 0)
    monkeypatch.setattr(lifecycle, "succeed", failing_once(lifecycle.succeed))
    tasks.run_next(queue)
    assert (status(), Unit.objects.get().attempt) == ("succeeded", 1)


def test_a_result_too_large_to_store_fails_at_once(queue, monkeypatch):
    monkeypatch.setattr(working, "MAX_ANSWER_BYTES", 100)
    tasks.run_next(queue)
    assert (status(), Unit.objects.get().attempt, Answer.objects.count()) == ("failed", 1, 0)
    assert Analysis.objects.get().error["code"] == "result_too_large"


def test_an_abandoned_import_is_swept_away_but_not_a_recent_one(dataset):
    Dataset.objects.update(status="importing", version=None, finished_at=None)
    recovery.reconcile()
    assert ColumnPiece.objects.exists()

    Dataset.objects.update(created_at=timezone.now() - recovery.ABANDONED_AFTER)
    recovery.reconcile()
    assert not Dataset.objects.exists()
    assert not ColumnPiece.objects.exists()
