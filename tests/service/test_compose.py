"""The production set-up: PostgreSQL, Redis, gunicorn, prefork workers and beat."""

import json
import re
import shutil
import subprocess
from contextlib import closing

import pytest

from benchmarks.processes import environment
from benchmarks.stack import COMPOSE_FILE, DOT_ENV, Stack
from tests.needs import CHECKOUT, require, require_servers
from tests.service.api import refusal
from tests.service.monitors.beating import fire_by_schedule_and_by_new_data
from tests.service.pulling.arriving import pull_on_schedule_through_a_pause, push_as_documented
from tests.service.pulling.hospital import records
from tests.service.pulling.server import FhirServer
from tests.service.receivers import self_signed
from tests.service.story import compare_three_markers_and_reproduce, import_and_leave_no_identifier

pytestmark = pytest.mark.xdist_group("compose")


@pytest.fixture(scope="module")
def hospital(tmp_path_factory):
    """A FHIR server with TLS, and the settings that let it be reached."""
    tls, certificate = self_signed(tmp_path_factory.mktemp("hospital"))
    with closing(FhirServer(records(), tls)) as server:
        trust = {"ROCSERVICE_OUTBOUND_CA_FILE": certificate}
        yield server, trust | {"ROCSERVICE_OUTBOUND_HOSTS": server.origin}


@pytest.fixture(scope="module")
def stack(tmp_path_factory, hospital):
    require_servers()
    logs = tmp_path_factory.mktemp("stack")
    with Stack(logs, {"beat": 2}, ROCSERVICE_LEASE_SECONDS="4", **hospital[1]) as stack:
        yield stack


def compose_config(env_file):
    require(shutil.which("docker-compose"), "docker-compose is not on the PATH")
    command = ["docker-compose", "--file", COMPOSE_FILE, "--env-file", env_file, "config"]
    return subprocess.run(
        [*command, "--format", "json"], env=environment(), capture_output=True, text=True
    )


def test_compose_accepts_the_file_and_publishes_only_the_web_on_loopback(tmp_path):
    env_file = tmp_path / "env"
    env_file.write_text("".join(f"{name}={value}\n" for name, value in DOT_ENV.items()))
    done = compose_config(env_file)
    assert done.returncode == 0, done.stderr
    services = json.loads(done.stdout)["services"]
    published = [(name, p["host_ip"]) for name, s in services.items() for p in s.get("ports", [])]
    assert published == [("web", "127.0.0.1")]


def test_compose_refuses_to_start_without_secrets():
    done = compose_config(CHECKOUT / ".env.example")
    assert done.returncode != 0
    assert "set it in .env" in done.stderr


def test_the_main_job(stack):
    compare_three_markers_and_reproduce(stack.client)


def test_a_killed_import_resumes_and_no_identifier_reaches_the_disk(stack):
    import_and_leave_no_identifier(
        stack.client,
        query=stack.query,
        kill=stack.processes["worker-long"].kill,
        restart=lambda: stack.start("worker-long"),
        folders=[stack.cluster, stack.logs],
    )


def test_two_beats_begin_one_pull(stack, hospital):
    pull_on_schedule_through_a_pause(stack.client, stack.query, hospital[0])
    assert not re.search("Traceback|bearer-|signature=", stack.processes["worker-outbound"].output)


def test_a_push_that_is_retried_makes_one_version(stack, tmp_path):
    push_as_documented(stack.client, tmp_path)


def test_two_beats_fire_a_monitor_once(stack):
    fire_by_schedule_and_by_new_data(stack.client, stack.query)


def test_a_chunked_body_is_refused_by_name(stack):
    reply = stack.client.request("POST", "/api/v1/groups/", data=iter([b'{"name": "A"}']))
    assert "chunked" in refusal(reply, 411)


OF_ROWS = [
    *(f"test_{name}.py" for name in ("lifecycle", "idempotency", "groups", "datasets")),
    *(f"test_{name}.py" for name in ("bad_requests", "migrations")),
    "test_provenance.py::test_asking_twice_or_at_once_reruns_only_what_came_to_nothing",
    "test_provenance.py::test_erased_results_leave_their_hashes_and_no_value",
]
OF_TABLES = ["test_imports.py", "test_versions.py", "test_backups.py", "monitors/test_running.py"]


@pytest.mark.parametrize("tests", [OF_ROWS, pytest.param(OF_TABLES, marks=pytest.mark.long)])
def test_locks_storage_and_refusals_hold_on_postgresql_too(stack, tests):
    """SQLite has no row locks, and stores what PostgreSQL refuses."""
    files = [f"tests/service/{name}" for name in tests]
    broker = stack.settings()["ROCSERVICE_BROKER_URL"].replace("/0", "/1")  # away from the workers
    of_the_reader = "mutated or packed or unpacks or bad_rows or hundreds or bad_query_for"
    pytest_command = [
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-k",
        f"not ({of_the_reader})",
        *files,
    ]
    output = stack.run("env", f"ROCSERVICE_BROKER_URL={broker}", *pytest_command)
    assert re.search(r"\d+ passed(, \d+ deselected)? in", output)
