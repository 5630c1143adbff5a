"""Requests generated from our own OpenAPI document, sent to a real server."""

import subprocess

import pytest

from benchmarks.processes import BIN, environment
from benchmarks.stack import CHECKOUT, Stack
from tests.service.holdings import LISTED_HOST

COLLEAGUE = "bob"
# Every check but one. A request can fit the document and rightly get 400, say for a wrong column.
CHECKS = ["--checks=all", "--exclude-checks=positive_data_acceptance"]
# It also sends each request with no token and with a wrong one, and expects 401 every time.
NO_LIMIT = {"ROCSERVICE_ANONYMOUS_REQUESTS_PER_MINUTE": "1000000"}
HOSTS = {"ROCSERVICE_OUTBOUND_HOSTS": LISTED_HOST}
QUICK = ["--seed=1", "--max-examples=15", "--phases=examples,fuzzing,stateful"]
OPEN_ENDED = ["--max-time=120"]  # a new seed, and also every boundary of every field


def fuzz(client, folder, *flags):
    """Fail on any fault that Schemathesis finds, and on an operation that never succeeded."""
    command = [BIN / "schemathesis", "run", f"{client.url}/api/v1/schema/", *CHECKS, *flags]
    command += ["--header", f"Authorization: {client.headers['Authorization']}"]
    command += ["--max-redirects=0", "--generation-database=none", "--no-shrink"]
    command += ["--suppress-health-check=too_slow"]  # a busy machine is no fault
    settings = environment(
        PYTHONPATH=str(CHECKOUT),
        SCHEMATHESIS_HOOKS="tests.service.fuzzing",
        FUZZING_URL=client.url,
        FUZZING_TOKEN=client.headers["Authorization"].split()[1],
        FUZZING_COLLEAGUE=COLLEAGUE,
        FUZZING_LISTED_HOST=LISTED_HOST,
    )
    assert subprocess.run(command, cwd=folder, env=settings).returncode == 0

    replies = [line.split(" ", 1) for line in (folder / "replies.log").read_text().splitlines()]
    succeeded = {operation for status, operation in replies if status.startswith("2")}
    paths = client.call("GET", "schema/")["paths"]
    assert succeeded == {f"{verb.upper()} {path}" for path in paths for verb in paths[path]}


@pytest.mark.parametrize(
    "effort",
    [
        pytest.param(QUICK, id="quick", marks=pytest.mark.long),
        pytest.param(OPEN_ENDED, id="open-ended", marks=pytest.mark.slow),
    ],
)
def test_no_request_crashes_serve_and_every_reply_fits_the_document(embedded, tmp_path, effort):
    embedded.settings |= NO_LIMIT | HOSTS
    embedded.start()
    embedded.run("token", COLLEAGUE)
    fuzz(embedded.client(), tmp_path, *effort)
    assert "Traceback" not in embedded.output


@pytest.mark.slow
def test_the_same_holds_on_postgresql(tmp_path):
    with Stack(tmp_path, **NO_LIMIT, **HOSTS) as stack:
        stack.client_for(COLLEAGUE)
        fuzz(stack.client, tmp_path, *OPEN_ENDED)
