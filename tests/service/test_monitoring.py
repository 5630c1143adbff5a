"""Logs, readiness and metrics, inside the test's own process."""

import json
import logging
import threading
import warnings
from datetime import timedelta

import pytest
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from analyses.api.groups import Groups
from analyses.jobs import lifecycle
from analyses.models import Analysis, Queue, Unit
from rocservice import migration_state
from rocservice.installation import Unusable
from rocservice.logs import DiscreetFormatter, JSONFormatter
from rocservice.monitoring import views
from tests.needs import CHECKOUT
from tests.service.api import ROOT, refusal, work
from tests.service.examples import SPEC

VALUE = "Ada-Lovelace"
SCRAPER = {"Authorization": "Bearer scraper"}


@pytest.fixture
def logged(caplog):
    caplog.handler.setFormatter(JSONFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


@pytest.fixture
def scrape(client, settings):
    settings.METRICS_TOKEN = "scraper"
    return lambda: samples(client.get("/metrics", headers=SCRAPER).text)


def samples(text):
    return {
        (sample.name.removeprefix("rocservice_"), *dict(sorted(sample.labels.items())).values()): (
            sample.value
        )
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_a_request_is_logged_under_the_id_in_its_reply(owner, study, dataset, logged):
    reply = owner.call("POST", f"studies/{study}/analyses/?wait=0", SPEC, **{"X-Request-ID": VALUE})
    entry = logged()[-1]
    assert entry.pop("duration_ms") > 0
    assert {key: entry[key] for key in entry.keys() - {"time", "pid"}} == {
        "level": "INFO",
        "logger": "rocservice.requests",
        "message": "Request",
        "request_id": reply["X-Request-ID"],
        "method": "POST",
        "route": "/api/v1/studies/<uuid:study>/analyses/",
        "status": 201,
        "user": str(owner.user.pk),
        "ids": [study],
        "jobs": [reply.json()["id"]],
    }
    assert reply["X-Request-ID"] != VALUE


def test_a_crash_is_logged_by_type_and_place_under_the_requests_id(owner, logged, monkeypatch):
    monkeypatch.setattr(Groups, "list", lambda *_: int(VALUE))
    http = owner.http
    http.raise_request_exception = False
    reply = http.get(f"{ROOT}groups/?name={VALUE}")
    crash, request = logged()[-2:]
    assert crash["request_id"] == request["request_id"] == reply["X-Request-ID"]
    assert (crash["exception"], request["status"]) == ("builtins.ValueError", 500)
    assert __file__ in crash["traceback"]
    assert VALUE not in str(logged())


def test_a_workers_line_names_its_job(submit, logged):
    analysis = submit()
    lifecycle.claim_next(Queue.SHORT, "worker")
    lifecycle.requeue(Unit.objects.all(), lost=True)
    assert logged()[-1]["jobs"] == [analysis]


@pytest.mark.parametrize("formatter", [JSONFormatter(), DiscreetFormatter()])
@pytest.mark.parametrize(
    ("logger", "message", "arguments", "kept"),
    [
        ("analyses.jobs.messages", "Queue %s: %r", ("long", OSError(VALUE)), "long: 'OSError'"),
        ("celery.app.trace", "Task raised %(exc)s", ({"exc": VALUE},), "Task raised ..."),
        ("gunicorn.error", "Error in %s, %d", (f"/?{VALUE}", 7), "Error in ..., 7"),
        ("gunicorn.error", f"Invalid request from ip=::1: {VALUE}", (), "Invalid request"),
        ("gunicorn.error", SyntaxError(VALUE), (), "withheld"),
        ("waitress", f"Exception while serving /{VALUE}", (), "Exception while serving"),
        ("django.security.DisallowedHost", f"Invalid host {VALUE}", (), "DisallowedHost"),
        ("py.warnings", warnings.formatwarning(VALUE, UserWarning, "a.py", 1), (), "UserWarning"),
    ],
)
def test_no_library_gets_a_value_into_the_log(formatter, logger, message, arguments, kept):
    line = formatter.format(logging.LogRecord(logger, logging.ERROR, "", 1, message, arguments, ()))
    assert kept in line
    assert VALUE not in line


@pytest.mark.parametrize(
    ("migration", "state", "cure"),
    [
        (("analyses", "0001_initial"), "unapplied migrations", "manage.py migrate"),
        (("analyses", "9999_future"), "unknown migrations", "newer release"),
    ],
)
def test_other_migrations_than_ours_are_named(transactional_db, client, migration, state, cure):
    recorder = MigrationRecorder(migration_state.connection)
    change, undo = recorder.record_applied, recorder.record_unapplied
    if migration in migration_state.applied():
        change, undo = undo, change
    assert client.get("/readyz").json() == {"status": "ok", "database": "ok", "broker": "ok"}
    change(*migration)
    try:
        reply = client.get("/readyz")
        with pytest.raises(Unusable, match=f"(?=.*{migration[1]}).*{cure}"):
            migration_state.require_current()
    finally:
        undo(*migration)
    assert (reply.status_code, reply.json()["database"]) == (503, state)


def test_a_silent_database_is_asked_once_and_holds_up_no_probe(client, monkeypatch):
    asked, thaw = threading.Semaphore(0), threading.Event()
    monkeypatch.setattr(views, "SECONDS_FOR_READINESS", 0.05)
    monkeypatch.setattr(views, "_migrations", views.Probe(lambda: asked.release() or thaw.wait()))
    replies = [client.get("/readyz") for _ in range(3)]
    thaw.set()
    assert {(r.status_code, r.json()["database"]) for r in replies} == {(503, "unreachable")}
    assert asked.acquire()
    assert not asked.acquire(blocking=False)


def test_metrics_are_off_without_a_token_and_closed_to_users(cast, settings):
    refusal(cast.anonymous.http.get("/metrics", headers={"Authorization": "Bearer None"}), 404)
    settings.METRICS_TOKEN = "scraper"
    for caller in vars(cast).values():
        refusal(caller.http.get("/metrics"), 401)
    refusal(cast.anonymous.http.get("/metrics", headers={"Authorization": "Bearer é"}), 401)


def test_metrics_follow_the_jobs(submit, scrape):
    submit()
    work()
    for _ in range(3):
        submit()
    lifecycle.claim_next(Queue.SHORT, "first")
    lifecycle.requeue(Unit.objects.all(), lost=True)
    lifecycle.claim_next(Queue.SHORT, "second")
    Analysis.objects.update(created_at=timezone.now() - timedelta(hours=1))
    found = scrape()
    expected = {
        ("units_waiting", "short"): 2,
        ("units_waiting", "long"): 0,
        ("units_running", "short"): 1,
        ("oldest_waiting_seconds", "short"): pytest.approx(3600, abs=300),
        ("oldest_waiting_seconds", "long"): 0,
        ("analyses", "queued"): 2,
        ("analyses", "running"): 1,
        ("analyses", "succeeded"): 1,
        ("datasets", "ready"): 1,
        ("losses_total",): 1,
        ("database_up",): 1,
    }
    assert {key: found[key] for key in expected} == expected


def test_a_client_cannot_invent_labels(transactional_db, client, scrape, logged):
    before = scrape().get(("requests_total", "other", "other", "404"), 0)
    for number in range(3):
        client.generic(f"{VALUE}{number}", f"/{VALUE}/{number}")
    found = scrape()
    assert found["requests_total", "other", "other", "404"] == before + 3
    assert VALUE.lower() not in f"{found} {logged()}".lower()


def test_every_metric_is_documented(transactional_db, client, scrape):
    scrape()
    page = (CHECKOUT / "docs/running.md").read_text("utf-8")
    families = text_string_to_metric_families(client.get("/metrics", headers=SCRAPER).text)
    assert [family.name for family in families if f"`{family.name}" not in page] == []
