"""What owners do, the schedule, and workers that race or die."""

import json
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from analyses import tasks
from analyses.jobs import line
from analyses.models import Alert, Membership, Pull, PullPiece, SigningKey, Token
from analyses.services.sources import pulls, steps
from rocservice.celery import app
from tests.service.api import refusal, together, work
from tests.service.pulling.hospital import RECIPE, records
from tests.service.pulling.server import Answer, ndjson, outcome


class Killed(BaseException):
    pass


def pem(key):
    return key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    ).decode()


def test_a_source_that_cannot_work_is_refused(puller, server, elsewhere):
    for changes, words in [
        ({"base_url": elsewhere.base_url}, "ROCSERVICE_OUTBOUND_HOSTS"),
        ({"base_url": f"{server.base_url}/$export"}, "must end before"),
        ({"group_id": "../Patient"}, "Group's id"),
        ({"level": "search"}, "Only the export of a Group"),
        ({"recipe": {}}, "not for FHIR"),
        ({"recipe": "monthly"}, "monthly"),
        ({"recipe": RECIPE | {"subjects": "Patients"}}, "Patients"),
        ({"type_filters": ["code=1"]}, "must be like"),
        ({"type_filters": ["Procedure?code=1"]}, "does not use"),
        ({"type_filters": ["Observation?code=1&_elements=id"]}, "Leave out _elements"),
        ({"cron": "* * * * *"}, "too often"),
        ({"timezone": "Mars"}, "time zone"),
    ]:
        assert words in refusal(puller.put(**changes), 400)
    puller.set_up(client_id="", cron="0 2 1 * *")
    assert puller.owner.read(puller.source)["next_pull_at"] is None
    assert "client id" in refusal(puller.owner.call("POST", f"studies/{puller.study}/pulls/"), 409)


def test_a_key_is_rotated_without_a_missed_pull(puller, server, owner):
    server.resources, keys = [], f"{puller.source}keys/"
    refusal(owner.call("POST", f"{keys}switch/"), 409)
    for unfit in ["s3cr3t", "s3cr3t" * 2000, {"d": "s3cr3t"}]:
        assert "s3cr3t" not in refusal(owner.call("POST", keys, {"private_key": unfit}), 400)
    weak = pem(ec.generate_private_key(ec.SECP256R1()))
    assert "P-384" in refusal(owner.call("POST", keys, {"private_key": weak}), 400)
    owner.call("POST", keys, {})
    own = {"private_key": pem(rsa.generate_private_key(65537, 2048)), "kid": "ours"}
    old, new = owner.call("POST", keys, own).json()["jwks"]["keys"]
    assert (old["alg"], new.keys()) == ("ES384", {"kty", "n", "e", "alg", "use", "kid"})
    assert puller.pull()["status"] == "no_new_data"

    assert owner.call("POST", f"{keys}switch/").json()["jwks"] == {"keys": [new]}
    assert puller.pull()["error_code"] == "not_authorised"
    server.jwks = {"keys": [new]}
    assert puller.pull()["status"] == "no_new_data"

    assert owner.call("DELETE", puller.source).status_code == 204
    assert (SigningKey.objects.count(), Pull.objects.count()) == (0, 3)


def test_a_due_time_makes_one_pull(puller, server, owner, clock):
    server.resources = []
    Token.objects.update(expires_at=datetime(2030, 1, 1, tzinfo=UTC))
    source = puller.set_up(cron="0 2 1 * *", timezone="Europe/Berlin")
    assert source["next_pull_at"] == "2024-08-01T00:00:00Z"

    def tick_at(*day):
        clock.move_to(datetime(*day, tzinfo=UTC))
        together(pulls.begin_due, pulls.begin_due)
        return [
            str(due.date())
            for due in Pull.objects.order_by("due_at").values_list("due_at", flat=True)
        ]

    assert tick_at(2024, 7, 31, 23, 59) == []
    assert tick_at(2024, 8, 1) == tick_at(2024, 9, 1) == ["2024-08-01"]  # which is still open
    owner.call("POST", f"pulls/{Pull.objects.get().pk}/cancel/")
    assert tick_at(2024, 12, 5) == ["2024-08-01", "2024-09-01"]
    assert owner.read(puller.source)["next_pull_at"] == "2025-01-01T01:00:00Z"

    owner.call("POST", f"pulls/{Pull.objects.get(finished_at=None).pk}/cancel/")
    owner.call("POST", f"{puller.source}pause/")
    assert len(tick_at(2025, 1, 5)) == 2
    resumed = owner.call("POST", f"{puller.source}resume/").json()
    assert resumed["next_pull_at"] == "2025-02-01T01:00:00Z"


def test_two_workers_at_once_ask_for_one_export(puller, server):
    puller.start()
    together(*[lambda: tasks.advance_pull(puller.id)] * 3)
    assert puller.owner.create(f"studies/{puller.study}/pulls/")["id"] == puller.id
    assert server.n_exports == 1


@pytest.mark.parametrize("where", [(line, "join"), (steps, "_wind_up"), (steps, "_end")])
def test_a_worker_that_dies_makes_no_second_version(puller, server, where):
    puller.start()
    with patch.object(*where, side_effect=Killed), pytest.raises(Killed):
        puller.finish()
    server.resources.clear()
    assert puller.finish()["status"] == "succeeded"
    assert (len(puller.versions()), server.n_exports, server.exports) == (1, 1, {})


def test_a_pull_that_always_kills_its_worker_ends(puller):
    puller.start()
    with patch.object(steps.Fetching, "run", side_effect=Killed):
        for _ in range(steps.MAX_SETBACKS):
            with pytest.raises(Killed):
                puller.step()
        assert puller.finish()["error_code"] == "interrupted"


@pytest.mark.parametrize("during", ["kick_off", "file", "import"])
def test_cancelling_releases_the_export_and_keeps_nothing(puller, server, during):
    def cancel(_=None):
        (reply,) = together(lambda: puller.owner.call("POST", f"pulls/{puller.id}/cancel/"))
        assert reply.json()["status"] == "cancelled"

    server.polls_needed = 0
    server.once("file", None, Answer(429))
    puller.start()
    if during == "import":
        server.once("delete", Answer(503))
        puller.step(), puller.step()
        cancel()
        work()
    else:
        server.once(during, cancel)
    assert puller.finish()["status"] == "cancelled"
    assert (server.n_exports, server.exports, PullPiece.objects.count()) == (1, {}, 0)
    assert [upload["version"] for upload in puller.versions()] in ([], [None])
    refusal(puller.owner.call("POST", f"pulls/{puller.id}/cancel/"), 409)


def test_parked_files_go_however_a_pull_ends(puller, server, owner):
    def park():
        server.once("file", None, Answer(429))
        puller.start()
        puller.step()
        assert PullPiece.objects.exists()

    def leftovers():
        return PullPiece.objects.count(), Pull.objects.exclude(memory=None).count()

    server.polls_needed = 0
    park()
    server.exports.clear()
    assert (puller.finish()["error_code"], leftovers()) == ("expired", (0, 0))
    park()
    refusal(owner.call("DELETE", puller.source), 409)
    owner.call("POST", f"pulls/{puller.id}/cancel/")
    assert owner.call("DELETE", puller.source).status_code == 204
    assert (puller.finish()["status"], leftovers()) == ("cancelled", (0, 0))


def test_asking_and_cancelling_do_not_wait_for_a_tick(puller):
    with patch.object(app, "send_task") as send_task:
        puller.start()
        puller.owner.call("POST", f"pulls/{puller.id}/cancel/")
    assert [call.kwargs["args"] for call in send_task.call_args_list] == [(puller.id,)] * 2


def test_nothing_is_imported_for_an_owner_who_is_demoted_during_the_download(puller, server):
    def demote(_):
        together(lambda: Membership.objects.update(role="analyst"))

    server.once("file", demote)
    assert (puller.pull()["error_code"], puller.versions()) == ("not_an_owner", [])


def test_nothing_is_pulled_for_somebody_who_is_no_longer_an_owner(puller, server, owner):
    puller.start()
    Membership.objects.filter(user=owner.user).update(role="analyst")
    assert puller.finish()["error_code"] == "not_an_owner"
    assert server.requests == []


def test_a_named_recipe_is_read_at_each_pull(puller, owner, study):
    recipe = owner.create(f"studies/{study}/recipes/", {"name": "monthly", **RECIPE})["id"]
    puller.set_up(recipe="Monthly")
    owner.call("PATCH", f"recipes/{recipe}/", {"columns": RECIPE["columns"][:1]})
    puller.start()
    puller.step()
    owner.call("DELETE", f"recipes/{recipe}/")
    assert puller.finish()["resources"] == 12
    assert puller.pull()["error_code"] == "recipe"
    assert owner.read(puller.source)["scope"] is None


def test_another_secret_key_is_named_as_the_cause(puller, settings):
    puller.start()
    settings.SECRET_KEY = "another"
    tasks.advance_pull(puller.id)
    assert "secret key has changed" in Pull.objects.get().reason


def test_monitors_hear_once_of_each_pull_that_fails_or_is_partial(puller, server, owner, study):
    puller.pull()
    spec = {"method": "roc", "reference": {"column": "mi", "positive": 1}, "markers": ["tnt"]}
    owner.create(f"studies/{study}/monitors/", {"name": "Troponin", "spec": spec})
    server.once("kick_off", Answer(400, outcome("invalid")))
    puller.pull()
    server.outcomes = [outcome("exception")]
    puller.pull()
    tasks.advance_pull(puller.id)
    failure, partial = sorted(Alert.objects.values_list("message", flat=True))
    assert "failed (server error)" in failure
    assert "incomplete" in partial
    listed = owner.read(f"studies/{study}/pulls/")["results"]
    assert sorted(pull["status"] for pull in listed) == ["failed", "partial", "succeeded"]


def test_as_of_is_a_date_and_part_of_what_a_key_stands_for(owner, study):
    def push(as_of):
        form = {"recipe": json.dumps(RECIPE), "as_of": as_of}
        return owner.upload(study, ndjson(records()), "a.ndjson", {"Idempotency-Key": "1"}, **form)

    for unfit in ("", "30.06.2024", "2024-06-31"):
        assert "must be a date" in refusal(push(unfit), 400)
    assert push("2024-06-30").status_code == 201
    refusal(push("2024-07-31"), 409)
