"""A real server: beat starts a pull, and the documented push works as it is written."""

import json
import re
import subprocess

from benchmarks.processes import environment, eventually
from benchmarks.stack import CHECKOUT
from tests.service.api import refusal
from tests.service.pulling.hospital import RECIPE, details, records
from tests.service.pulling.server import ndjson


def test_a_schedule_and_a_push_each_make_a_version(embedded, server, tmp_path):
    embedded.settings |= {
        "ROCSERVICE_OUTBOUND_HOSTS": server.origin,
        "ROCSERVICE_LEASE_SECONDS": "3",
    }
    embedded.start()
    client, server.polls_needed = embedded.client(), 0
    study = client.call("GET", f"studies/{client.new_study()}/")
    within = f"studies/{study['id']}"
    client.call("POST", f"{within}/recipes/", json={"name": "monthly", **RECIPE})
    source = details(server.base_url, recipe="monthly", cron="0 2 1 1 *")
    server.jwks = client.call("PUT", f"{within}/source/", json=source)["jwks"]

    embedded.query("UPDATE analyses_source SET next_pull_at = '2024-01-01 02:00:00'")
    eventually(lambda: embedded.query("SELECT 1 FROM analyses_pull WHERE step_at IS NULL"))
    (pull,) = client.call("GET", f"{within}/pulls/")["results"]
    assert (pull["status"], pull["due_at"]) == ("succeeded", "2024-01-01T02:00:00Z")
    assert client.call("GET", f"datasets/{pull['dataset']}/")["rows"] == 6
    assert server.exports == {}
    assert not re.search("Traceback|bearer-|signature=", embedded.output)

    for kind in ("Patient", "Observation", "Condition"):
        of_kind = [each for each in records(8) if each["resourceType"] == kind]
        (tmp_path / f"{kind}.ndjson").write_bytes(ndjson(of_kind))
    section = (CHECKOUT / "docs/pulling.md").read_text().partition("## Pushing instead")[2]
    prepare, push = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    names = {"API": f"{embedded.url}/api/v1", "GROUP": study["group"], "STUDY": study["id"]}
    names |= {"TOKEN": client.headers["Authorization"].split()[1], "no_proxy": "*"}
    printed = subprocess.check_output(
        ["/bin/sh", "-ec", f"{prepare}{push}echo\n{push}"], cwd=tmp_path, env=environment(**names)
    )
    first, retried = map(json.loads, printed.splitlines())
    assert first == retried
    assert (first["version"], first["rows"], first["recipe"]["as_of"]) == (2, 8, "2024-06-30")


def test_as_of_is_a_date_and_part_of_what_a_key_stands_for(owner, study):
    def push(as_of):
        form = {"recipe": json.dumps(RECIPE), "as_of": as_of}
        return owner.upload(study, ndjson(records()), "a.ndjson", {"Idempotency-Key": "1"}, **form)

    for unfit in ("", "30.06.2024", "2024-06-31"):
        assert "must be a date" in refusal(push(unfit), 400)
    assert push("2024-06-30").status_code == 201
    refusal(push("2024-07-31"), 409)
