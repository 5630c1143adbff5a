"""Long analyses in shards, and groups taking turns."""

from functools import partial

import pytest

import stats_engine
from analyses import tasks
from analyses.jobs import lifecycle, line, recovery, routing
from analyses.jobs.failures import Failure
from analyses.models import Analysis, Queue, Slice, Unit
from stats_engine.example import example_table
from tests.engine.test_every_method import EXAMPLES
from tests.service.api import delivered, together, work
from tests.service.examples import SPEC, TABLE

BOOTSTRAP = {"ci": "bootstrap", "replicates": 1000}


@pytest.fixture
def sharded(monkeypatch):
    monkeypatch.setattr(routing, "route", lambda workload: (Queue.LONG, 4))


@pytest.fixture
def analysis(submit, sharded):
    return Analysis.objects.get(pk=submit(method="roc", options=BOOTSTRAP, seed=1))


def step():
    tasks.run_next(Queue.LONG)


def statuses():
    return list(Unit.objects.order_by("index").values_list("status", flat=True))


@pytest.mark.parametrize(("example", "n_units"), [("compare-1", 5), ("compare_curves-0", 9)])
def test_shards_give_the_result_of_one_run_and_leave_nothing(
    owner, study, sharded, example, n_units
):
    frame = example_table()
    owner.upload(study, frame.to_csv(index=False).encode())
    analysis = owner.create(f"studies/{study}/analyses/", EXAMPLES[example])["id"]
    work()
    expected = stats_engine.run(frame, EXAMPLES[example]).to_dict()["result"]
    assert owner.read(f"analyses/{analysis}/")["result"] == expected
    assert (statuses(), Slice.objects.count()) == (["succeeded"] * n_units, 0)


def test_progress_rises_with_each_shard(analysis):
    seen = []
    for _ in range(5):
        step()
        analysis.refresh_from_db()
        seen.append((analysis.status, analysis.progress))
    assert seen == [*(("running", done) for done in (0.25, 0.5, 0.75, 0.99)), ("succeeded", 1)]


def test_finished_shards_survive_the_loss_of_a_worker(analysis):
    step()
    lifecycle.claim_next(Queue.LONG, "doomed")
    lifecycle.requeue(Unit.objects.all(), lost=True)
    assert (statuses(), Slice.objects.count()) == (["succeeded", "queued", "queued", "queued"], 1)
    work()
    assert list(Unit.objects.order_by("index").values_list("attempt", flat=True)) == [1, 2, 1, 1, 1]


def test_shards_that_finish_together_queue_one_gathering(analysis):
    together(*[step] * 4)
    assert statuses() == ["succeeded"] * 4 + ["queued"]


@pytest.mark.parametrize("end", ["cancelled", "failed"])
def test_the_end_of_an_analysis_calls_off_its_shards(analysis, end):
    step()
    first, second = (lifecycle.claim_next(Queue.LONG, worker) for worker in "ab")
    if end == "cancelled":
        lifecycle.cancel(analysis)
    else:
        lifecycle.fail(first, Failure("invalid", "No."))
    assert not lifecycle.renew(second, 0.5)
    assert (statuses(), Slice.objects.count()) == (["succeeded", end, "cancelled", "cancelled"], 0)


def test_slices_that_a_crash_left_are_swept_away(analysis):
    step()
    recovery.reconcile()
    assert Slice.objects.exists()
    Analysis.objects.update(finished_at=analysis.created_at)
    recovery.reconcile()
    assert not Slice.objects.exists()


def test_one_groups_backlog_does_not_hold_up_another(cast, submit):
    group = cast.outsider.create("groups/", {"name": "Cardiology"})["id"]
    study = cast.outsider.create("studies/", {"group": group, "name": "Troponin"})["id"]
    cast.outsider.upload(study, TABLE)
    backlog = [submit() for _ in range(12)]
    claim = partial(lifecycle.claim_next, Queue.SHORT, "worker")
    assert [str(claim().job.pk) for _ in range(3)] == backlog[:3]

    late = [cast.outsider.create(f"studies/{study}/analyses/", SPEC)["id"] for _ in range(2)]
    taken = [str(claim().job.pk) for _ in range(5)]
    assert [each for each in taken if each in late] == late
    assert [each for each in taken if each not in late] == backlog[3:6]


def test_each_claim_wakes_a_worker_for_the_next_unit(analysis):
    woken = []
    while queues := delivered():
        woken.append(queues)
        lifecycle.claim_next(Queue.LONG, "worker")
    assert woken == [[Queue.LONG]] * 4


def test_a_unit_that_is_passed_over_does_not_let_newcomers_jump_the_line(submit):
    for _ in range(5):
        submit()
    *_, running = (lifecycle.claim_next(Queue.SHORT, "worker").unit for _ in range(4))
    Unit.objects.filter(turn=1).update(status="queued")
    assert line.front(Queue.SHORT) == running.turn
