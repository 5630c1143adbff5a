"""Batches, and the limits on an analysis, on a user's queue and on requests."""

import threading
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analyses import storage
from analyses.api import throttling
from analyses.jobs import routing
from analyses.models import Analysis, Dataset, Queue, Unit
from analyses.services import admission, turns
from benchmarks.processes import free_port
from stats_engine import Workload
from tests.service.api import refusal, together, work
from tests.service.examples import GCS_AUC, SCORE_AUC, SPEC, TABLE

GCS = SPEC | {"markers": [{"column": "gcs", "direction": "lower"}]}
POWER = {"method": "power", "options": {"design": "one_auc", "auc": 0.8, "power": 0.9}}
KEY = {"Idempotency-Key": "once"}


@pytest.fixture
def batch(owner, study, dataset):
    address = f"studies/{study}/analyses/batch/"
    return lambda specs, **headers: owner.call("POST", address, {"specs": specs}, **headers)


@pytest.fixture
def loads(monkeypatch):
    """The names asked for, each time that columns are loaded."""
    asked, load = [], storage.load_columns
    monkeypatch.setattr(
        storage, "load_columns", lambda dataset, names: asked.append(names) or load(dataset, names)
    )
    return asked


def ids(reply):
    assert reply.status_code == 201, reply.content
    return [each["id"] for each in reply.json()["results"]]


def test_a_batch_runs_and_is_listed_in_order(owner, study, dataset, batch, loads):
    owner.upload(study, TABLE.replace(b"poor,3,", b"poor,30,"))
    older = {"dataset": dataset["id"]}
    made = ids(batch([SPEC | older, POWER, SPEC, GCS | older]))
    assert loads == [{"outcome", "score", "gcs"}, {"outcome", "score"}]
    work()
    first, power, *others = (owner.read(f"analyses/{pk}/") for pk in made)
    aucs = [each["result"]["markers"][0]["auc"]["estimate"] for each in (first, *others)]
    assert aucs == [SCORE_AUC, 15 / 16, GCS_AUC]
    assert (power["status"], power["dataset"]) == ("succeeded", None)


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ({"markers": ["scor"]}, 400, '"scor"'),
        ({"markers": ["note"]}, 400, "holds text"),
        ({"sede": 1}, 400, '"sede"'),
        ({"dataset": "0" * 32}, 404, "no dataset"),
    ],
)
def test_one_bad_spec_refuses_the_batch_and_is_named(batch, fault, status, cause):
    message = refusal(batch([SPEC, SPEC | fault, SPEC]), status)
    assert message.startswith("specs.1: ")
    assert cause in message
    assert not Analysis.objects.exists()


@pytest.mark.parametrize("specs", [[], [SPEC] * 1001, [1], SPEC])
def test_a_batch_is_a_list_of_up_to_a_thousand_specs(batch, specs):
    assert refusal(batch(specs), 400).startswith("specs")


def test_one_key_makes_a_batch_once_even_in_a_race(batch):
    one, other = together(*[lambda: batch([SPEC, GCS, POWER], **KEY)] * 2)
    assert ids(one) == ids(other) == ids(batch([SPEC, GCS, POWER], **KEY))
    assert Analysis.objects.count() == 3
    refusal(batch([SPEC, GCS], **KEY), 409)


def test_a_larger_batch_takes_no_more_queries(batch):
    def count_queries(size):
        with CaptureQueriesContext(connection) as queries:
            ids(batch([SPEC] * size))
        return len(queries)

    assert count_queries(2) == count_queries(40)


def test_sharded_analyses_of_a_batch_take_their_turns_in_order(batch, monkeypatch):
    monkeypatch.setattr(routing, "route", lambda workload: (Queue.LONG, 8))
    monkeypatch.setattr(routing, "MOST_UNITS_AT_ONCE", 6)
    made = ids(batch([SPEC | {"options": {"ci": "bootstrap"}}] * 3))
    line = Unit.objects.filter(analysis__in=made).order_by("turn")
    assert [(str(u.analysis_id), u.shard) for u in line] == [(a, s) for a in made for s in (0, 1)]
    work()
    [outcome] = Analysis.objects.values_list("status", "result_sha256").distinct()
    assert outcome[0] == "succeeded"


@pytest.mark.parametrize("limit", ["MOST_CELLS_LOADED", "MOST_CELLS_CHECKED"])
def test_a_batch_that_reads_too_much_is_told_what_would_fit(batch, loads, monkeypatch, limit):
    monkeypatch.setattr(admission, limit, 20)
    assert "The first 1 would fit" in refusal(batch([SPEC, GCS]), 400)
    assert not loads


def test_an_analysis_shows_its_estimate(owner, submit):
    quick, slow = (
        owner.read(f"analyses/{submit(options={'ci': 'bootstrap', 'replicates': n})}/")
        for n in (100, 1_000_000)
    )
    assert 0 < quick["estimated_seconds"] < slow["estimated_seconds"]
    assert 0 < quick["estimated_bytes"] < slow["estimated_bytes"]


def test_quick_work_that_needs_much_memory_is_long():
    assert routing.route(Workload(0.5, 10**8, 1)) == (Queue.SHORT, 1)
    assert routing.route(Workload(0.5, 10**9, 1)) == (Queue.LONG, 1)


def test_too_long_an_analysis_is_told_what_would_fit(batch, settings):
    settings.MAX_ANALYSIS_HOURS = 0.01 / 3600
    long = SPEC | {"options": {"ci": "bootstrap", "replicates": 1_000_000}}
    assert '"replicates"' in refusal(batch([long]), 400)
    ids(batch([SPEC]))


def test_too_large_an_analysis_is_refused_before_loading(batch, dataset, loads):
    Dataset.objects.update(rows=500_000_000)
    assert "limit is 4 GB. It would fit with a table of" in refusal(batch([SPEC]), 400)
    assert not loads


def test_only_large_checks_wait_for_a_turn(batch, monkeypatch):
    monkeypatch.setattr(turns.SHORT_READS, "_free", threading.Semaphore(0))
    monkeypatch.setattr(turns, "LONGEST_WAIT", 0)
    ids(batch([SPEC]))
    monkeypatch.setattr(admission, "FEW_CELLS", 1)
    reply = batch([SPEC])
    refusal(reply, 429)
    assert int(reply["Retry-After"]) > 0


def test_each_user_has_a_limit_of_unfinished_analyses(cast, study, batch, settings):
    settings.MAX_UNFINISHED_ANALYSES = 3
    assert "at most 3" in refusal(batch([SPEC] * 4), 400)
    made = ids(batch([SPEC] * 3, **KEY))
    reply = cast.owner.call("POST", f"studies/{study}/analyses/", SPEC)
    assert "3 unfinished" in refusal(reply, 429)
    assert int(reply["Retry-After"]) > 0
    assert ids(batch([SPEC] * 3, **KEY)) == made
    cast.analyst.create(f"studies/{study}/analyses/", SPEC)
    work()
    ids(batch([SPEC] * 3))


@pytest.fixture
def clock(monkeypatch, settings):
    settings.REQUESTS_PER_MINUTE = settings.ANONYMOUS_REQUESTS_PER_MINUTE = 2
    clock = SimpleNamespace(time=lambda: 45, monotonic=lambda: 0)
    monkeypatch.setattr(throttling, "time", clock)
    monkeypatch.setattr(throttling, "_paused_until", 0.0)
    cache.clear()
    return clock


def test_each_user_has_a_limit_of_requests_in_a_minute(cast, clock):
    *allowed, refused = (cast.owner.call("GET", "groups/") for _ in range(3))
    assert [reply.status_code for reply in allowed] == [200, 200]
    assert "2 requests a minute" in refusal(refused, 429)
    assert refused["Retry-After"] == "15"
    assert {cast.owner.http.get("/healthz").status_code for _ in range(3)} == {200}
    cast.analyst.read("groups/")
    clock.time = lambda: 60
    cast.owner.read("groups/")


def test_the_document_that_needs_no_token_is_limited_by_address(cast, clock, settings):
    settings.ANONYMOUS_REQUESTS_PER_MINUTE = 0
    refusal(cast.anonymous.call("GET", "schema/"), 429)


def test_nobody_is_refused_while_redis_is_down(owner, clock, settings, caplog):
    redis = "django.core.cache.backends.redis.RedisCache"
    settings.CACHES = {
        "default": {"BACKEND": redis, "LOCATION": f"redis://127.0.0.1:{free_port()}"}
    }
    for _ in range(3):
        owner.read("groups/")
    assert caplog.text.count("Could not count requests") == 1
