"""Pulls from a server that behaves, and from one that does not."""

import gzip
import json
from contextlib import closing
from dataclasses import replace

import pytest
from django.core import serializers

from analyses import sealing
from analyses.models import AuditEntry, Dataset, Pull, PullPiece, SigningKey
from analyses.pulling import limits
from analyses.pulling.client import same_origin
from rocservice import origins
from tests.service.pulling.hospital import RECIPE, records
from tests.service.pulling.server import Answer, FhirServer, ndjson, outcome
from tests.service.receivers import self_signed


def cut(**how):
    return lambda proper: replace(proper, **how)


def edited(**fields):
    return lambda proper: replace(proper, body=proper.body | fields)


def failed(puller, code):
    pull = puller.pull()
    assert (pull["status"], pull["error_code"]) == ("failed", code), pull
    assert "Quist" not in json.dumps(pull)
    assert puller.versions() == []
    return pull["reason"]


def test_an_export_becomes_the_version_that_an_upload_would(puller, server, owner, study, caplog):
    caplog.set_level("DEBUG")
    filters = ["Observation?code=http://loinc.org|tnt&date=ge2024-01-01T00:00:00+01:00"]
    puller.set_up(type_filters=filters, recipe=RECIPE | {"as_of": "2020-01-01"})
    server.per_file, server.files_per_page, server.packs = 2, 3, True
    pull, version = puller.pull(), puller.dataset()

    assert (pull["status"], pull["resources"], version["rows"]) == ("succeeded", 15, 6)
    (kick_off,) = server.seen("kick_off")
    assert kick_off.path == "/fhir/Group/chest-pain/$export"
    assert kick_off.query == {"_type": ["Condition,Observation,Patient"], "_typeFilter": filters}
    scopes = "system/Condition.rs system/Observation.rs system/Patient.rs system/Group.rs"
    assert {grant["scope"] for grant in server.tokens.values()} == {scopes}
    assert version["recipe"]["as_of"] == "2024-06-29"  # it was 21:00 on the 30th in Chicago
    origin = {"pull": pull["id"], "transaction_time": "2024-07-01T02:00:00Z", "partial": False}
    assert origin.items() < version["origin"].items()
    assert server.exports == {}

    rows = [*AuditEntry.objects.all(), *Pull.objects.all(), *Dataset.objects.all()]
    told = serializers.serialize("json", rows) + caplog.text + json.dumps(owner.read(puller.source))
    for secret in ["bearer-", "PRIVATE", '"d"', "Quist", "signature=", "/status/"]:
        assert secret not in told
    assert b"PRIVATE" not in bytes(SigningKey.objects.get().private)

    recipe = json.dumps(version["recipe"])
    assert owner.send(study, ndjson(records()), name="all.ndjson", recipe=recipe) == version
    again = puller.pull()
    assert (again["status"], len(puller.versions())) == ("no_new_data", 1)


def test_a_server_of_another_age_is_asked_in_its_own_way(puller, server):
    puller.set_up(level="patient", group_id="")
    server.kick_off_method, server.capabilities = "POST", ["permission-v1"]
    server.outcome_key, server.outcomes = "outcome", [outcome("informational", "information")]
    server.deleted = [
        {
            "resourceType": "Bundle",
            "entry": [{"request": {"method": "DELETE", "url": "Patient/p0"}}],
        }
    ]
    server.transaction_time = "2031-01-01T00:00:00+01:00"
    server.once("file", lambda proper: replace(proper, body=gzip.compress(proper.body)))
    pull, version = puller.pull(), puller.dataset()
    assert (pull["status"], version["rows"]) == ("succeeded", 5)
    assert pull["issues"] == [{"severity": "information", "code": "informational", "count": 1}]
    assert version["recipe"]["as_of"] == "2024-06-30"
    assert server.seen("kick_off")[-1].path == "/fhir/Patient/$export"
    assert all(grant["scope"].endswith("Patient.read") for grant in server.tokens.values())


def test_polls_back_off_and_wait_as_long_as_they_are_told(puller, server):
    server.once("kick_off", Answer(429, headers={"Retry-After": "60"}))
    server.once(
        "status",
        *[Answer(202)] * 3,
        Answer(202, headers={"Retry-After": "120"}),
        Answer(429, headers={"Retry-After": "Mon, 01 Jul 2024 10:03:14 GMT"}),
        Answer(500, outcome("timeout")),
        Answer(503, b"<html>", {"Retry-After": "soon"}),
        Answer(400, outcome("throttled")),
    )
    puller.start()
    assert [puller.step() for _ in range(10)] == [60, 2, 4, 8, 120, 3600, 64, 128, 256, 512]
    assert puller.read()["status"] == "exporting"
    server.resources.clear()
    assert puller.finish()["status"] == "succeeded"
    assert server.n_exports == 1


def test_a_token_is_renewed_when_it_is_old_or_refused(puller, server, clock):
    server.polls_needed = 0
    server.once("file", lambda _: clock.shift(290), lambda _: server.tokens.clear())
    assert puller.pull()["status"] == "succeeded"
    tokens = [request.headers["Authorization"] for request in server.seen("file")]
    assert [tokens.index(token) for token in tokens] == [0, 1, 1, 3]


def test_the_token_goes_only_where_it_is_needed(puller, server, elsewhere, settings):
    settings.OUTBOUND_HOSTS = origins.listed(f"{server.origin} {elsewhere.origin}")
    elsewhere.files, elsewhere.requires_token = server.files, False

    def redirect(origin):
        return lambda _: Answer(
            307, headers={"Location": f"{origin}{server.requests[-1].path}?signature=1"}
        )

    server.once("file", redirect(""), redirect(elsewhere.origin))
    assert puller.pull()["status"] == "succeeded"
    assert all("Authorization" in request.headers for request in server.seen("file"))
    assert ["Authorization" in request.headers for request in elsewhere.requests] == [False]

    server.requires_token, server.requests = False, []
    assert puller.pull()["resources"] == 15
    assert ["Authorization" in request.headers for request in server.seen("file")] == [False] * 3


def test_an_origin_is_the_same_however_it_is_spelled():
    assert same_origin("https://fhir.test/r4", "HTTPS://FHIR.test:443/r4?page=2")
    for other in ["http://fhir.test", "https://fhir.test:444", "https://fhir.test@other.test"]:
        assert not same_origin("https://fhir.test", other)


@pytest.mark.filterwarnings("ignore:System time is way off")  # the tests' own clock
def test_what_begins_over_tls_sends_no_token_in_the_clear(puller, server, settings, tmp_path):
    tls, settings.OUTBOUND_CA_FILE = self_signed(tmp_path)
    with closing(FhirServer(records(), tls)) as secure:
        settings.OUTBOUND_HOSTS |= origins.listed(secure.origin)
        puller.server, secure.polls_needed, plain = secure, 0, f"{server.origin}/file/1"
        puller.set_up()
        for route, fault in [
            ("discovery", edited(token_endpoint=server.token_url)),
            ("kick_off", cut(headers={"Content-Location": plain})),
            ("status", edited(output=[{"type": "Patient", "url": plain}])),
        ]:
            secure.once(route, fault)
            assert "unencrypted" in failed(puller, "bad_reply")
        assert server.requests == []
        assert puller.pull()["status"] == "succeeded"


def test_no_address_leads_to_a_host_that_is_not_listed(puller, server, elsewhere):
    url, server.polls_needed = f"{elsewhere.origin}/file/1?signature=1", 0
    for route, fault in [
        ("discovery", edited(token_endpoint=url)),
        ("kick_off", cut(headers={"Content-Location": url})),
        ("status", edited(link=[{"relation": "next", "url": url}])),
        ("status", edited(output=[{"type": "Patient", "url": url}])),
        ("status", edited(error=[{"url": url}])),
        ("status", edited(deleted=[{"url": "file:///nothing"}])),
        ("file", Answer(302, headers={"Location": url})),
    ]:
        server.once(route, fault)
        assert "signature" not in failed(puller, "host_not_listed")
    assert elsewhere.requests == []


def test_a_download_goes_on_after_cuts_pauses_and_expired_links(puller, server, monkeypatch):
    monkeypatch.setattr(sealing, "PIECE_BYTES", 100)
    server.per_file, server.polls_needed = 3, 0

    def expire(_):
        server.link_version += 1

    def half_packed(proper):
        return replace(proper, body=gzip.compress(proper.body)[:-9])

    cuts = [cut(cut_at=50), cut(cut_at=50, states_length=False), None]
    server.once("file", *cuts, half_packed, None, Answer(429), expire)
    puller.start()
    puller.step()
    assert (puller.read()["status"], puller.read()["resources"]) == ("downloading", 6)
    assert PullPiece.objects.count() > 2
    assert not any(b"resourceType" in bytes(piece.content) for piece in PullPiece.objects.all())

    assert puller.finish()["status"] == "succeeded"
    assert puller.dataset()["report"]["resources"] == {
        "Patient": 6,
        "Observation": 6,
        "Condition": 3,
    }
    assert len(server.seen("file")) == 5 + 5  # no file that had come whole was fetched again
    assert not PullPiece.objects.exists()


def test_files_that_have_changed_their_names_are_all_fetched_again(puller, server):
    server.polls_needed = 0
    server.once("file", None, Answer(410))
    puller.start()
    puller.step()
    (export,) = server.exports.values()
    server.resources = list(records(4))
    export["items"] = server._write_files("renamed", ["Patient", "Observation", "Condition"])
    assert puller.finish()["resources"] == 10
    assert puller.dataset()["report"]["resources"]["Condition"] == 2


def test_a_partial_export_says_so_until_a_whole_one_follows(puller, server, owner, study):
    server.files_per_page = 2
    server.outcomes = [outcome("too-costly")] * 2 + [outcome("Quist", "warning"), "not one"]
    pull, version = puller.pull(), puller.dataset()
    assert pull["status"] == "partial"
    assert [tuple(issue.values()) for issue in pull["issues"]] == [
        ("error", "other", 1),
        ("error", "too-costly", 2),
        ("warning", "other", 1),
    ]
    assert version["origin"]["partial"]
    assert "partial" in [warning["code"] for warning in version["warnings"]]

    more = ndjson(list(records(8))[15:])
    added = owner.send(study, more, name="a.ndjson", recipe=json.dumps(RECIPE), append="true")
    assert (added["rows"], added["origin"]["partial"]) == (8, True)

    server.outcomes, server.resources = [], list(records(8))
    assert puller.pull()["status"] == "succeeded"
    assert (puller.dataset()["version"], puller.dataset()["origin"]["partial"]) == (3, False)


def test_a_file_with_fewer_lines_than_promised_is_partial(puller, server):
    server.once("file", *[lambda proper: replace(proper, body=proper.body.split(b"\n")[0])] * 3)
    assert puller.pull()["issues"] == [{"severity": "error", "code": "incomplete", "count": 1}]
    assert puller.read()["status"] == "partial"


def test_an_empty_export_is_no_new_data_unless_it_has_errors(puller, server):
    server.resources = []
    assert (puller.pull()["status"], puller.versions(), server.exports) == ("no_new_data", [], {})
    server.outcomes = [outcome("exception")]
    failed(puller, "server_error")


def test_a_failure_names_its_cause(puller, server):
    server.polls_needed = 0

    def circle(proper):
        return edited(link=[{"relation": "next", "url": server.requests[-1].path}])(proper)

    for route, faults, code, words in [
        ("discovery", [Answer(404)], "server_error", "Check the base URL"),
        ("discovery", [Answer(200, b"<html>")], "bad_reply", "SMART configuration"),
        ("token", [Answer(400, {"error": "invalid_scope"})], "not_authorised", "scopes"),
        ("token", [edited(access_token="a\nb")], "bad_reply", "token"),
        ("kick_off", [Answer(401)] * 2, "forbidden", "HTTP 401"),
        ("kick_off", [Answer(202)], "bad_reply", "did not say where"),
        ("status", [Answer(500, outcome("processing"))], "server_error", "HTTP 500, processing"),
        ("status", [Answer(404)], "expired", "no longer"),
        ("status", [edited(transactionTime="2024-07-01")], "bad_reply", "status"),
        ("status", [circle], "bad_reply", "circle"),
        ("status", [Answer(302, headers={"Location": "/status/a"})] * 6, "bad_reply", "redirected"),
        ("status", [Answer(503)] * 16, "unavailable", "HTTP 503"),
        ("status", [Answer(202, headers={"Retry-After": "90000"})] * 3, "timed_out", "48 hours"),
    ]:
        server.once(route, *faults)
        assert words in failed(puller, code), words


@pytest.mark.parametrize(
    ("limit", "most"),
    [("MAX_FILES", 2), ("MAX_MANIFEST_PAGES", 2), ("MAX_BYTES", 1500), ("MAX_BYTES", 300)],
)
def test_too_much_is_refused(puller, server, monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    server.files_per_page, server.packs = 1, True
    assert f"more than {most:,}" in failed(puller, "too_large")


def test_a_small_reply_that_unpacks_to_a_huge_one_is_refused(puller, server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 10**6)
    packed = gzip.compress(b" " * 5 * 10**6)
    for headers in [{}, {"Content-Encoding": "gzip"}]:
        server.once("status", Answer(200, packed, headers))
        failed(puller, "too_large")


def test_an_export_without_a_needed_type_makes_nobody_a_control(puller, server):
    server.resources = [each for each in records() if each["resourceType"] != "Condition"]
    assert puller.pull()["error_code"] == "import_failed"
    assert '"Condition" resources' in puller.dataset()["error"]["message"]


def test_a_search_follows_its_pages_through_a_pause(puller, server):
    puller.set_up(level="search", group_id="", type_filters=["Observation?code=a|b+"])
    server.per_file = 2
    server.once("search", None, None, None, Answer(429), None, cut(cut_at=40))
    pull, version = puller.pull(), puller.dataset()
    assert (pull["status"], pull["resources"], version["rows"]) == ("succeeded", 15, 6)
    assert version["report"]["resources"] == {"Patient": 6, "Observation": 6, "Condition": 3}
    assert len(server.seen("search")) == 8 + 2
    assert server.seen("search")[2].query == {"code": ["a|b+"], "_count": ["1000"]}
    assert server.seen("kick_off") == server.seen("delete") == []

    server.once("search", edited(link=[]))
    assert puller.pull()["status"] == "partial"
