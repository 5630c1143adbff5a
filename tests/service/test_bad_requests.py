"""Bad input gets a 4xx that names the cause. The test client raises what would be a 500."""

from base64 import b64encode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from analyses.api.groups import Groups
from analyses.api.parsers import MAX_JSON_BYTES
from analyses.models import Analysis
from tests.service.api import ROOT, refusal
from tests.service.examples import SPEC, TABLE

BODIES = [
    (b"", "required"),
    (b"{", "not valid JSON"),
    (b"[]", "JSON object"),
    (b"null", "JSON object"),
    (b'{"name": NaN}', "not valid JSON"),
    (b'{"name": 1e999}', "too large"),
    (b'{"name": ' + b"9" * 5000 + b"}", "not valid JSON"),
    (b'{"name": "a\\u0000"}', "NUL"),
    (b'{"\\u0000": "a"}', "NUL"),
    (b'{"name": "\\ud800"}', "not valid JSON"),
    (b'{"name": "\xff"}', "not valid JSON"),
    (b'{"name": ' + b"[" * 50 + b"]" * 50 + b"}", "nested"),
    (b"[" * 100_000, "not valid JSON"),
]


def test_a_bad_body_is_refused_wherever_it_is_sent(owner, group, study, dataset):
    lists = [
        f"studies/{study}/{kind}/"
        for kind in ("recipes", "markers", "reference-standards", "analyses")
    ]
    for path in ["groups/", "studies/", f"groups/{group}/members/", *lists]:
        for body, cause in BODIES:
            assert cause in refusal(owner.call("POST", path, body), 400), (path, body[:40])


@pytest.mark.parametrize("name", ["", "  ", "x" * 200 + " ", 5, None, ["a"]], ids=range(6))
def test_a_bad_name_is_refused(owner, name):
    assert refusal(owner.call("POST", "groups/", {"name": name}), 400).startswith("name")


def test_false_is_no_detection_limit(owner, study):
    marker = {"name": "a", "column": "score", "limits": [False, None]}
    assert "limits.0" in refusal(owner.call("POST", f"studies/{study}/markers/", marker), 400)


def test_a_huge_body_is_refused(owner):
    assert "limit" in refusal(owner.call("POST", "groups/", {"name": "x" * MAX_JSON_BYTES}), 413)


def test_a_wrong_content_type_is_told_the_right_one(owner, study):
    form = owner.http.post(ROOT + "groups/", {"name": "New"})
    assert "application/json" in refusal(form, 415)
    csv = owner.http.post(f"{ROOT}studies/{study}/datasets/", TABLE, "text/csv")
    assert "multipart/form-data or application/json" in refusal(csv, 415)


def test_a_bad_form_is_refused(owner, study, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 100
    path = f"{ROOT}studies/{study}/datasets/"
    many = {"file": [SimpleUploadedFile("table.csv", TABLE) for _ in range(101)]}
    assert "number of files" in refusal(owner.http.post(path, many), 400)
    twice = {"file": SimpleUploadedFile("table.csv", TABLE), "append": ["true", "false"]}
    assert '"append" more than once' in refusal(owner.http.post(path, twice), 400)
    assert "boundary" in refusal(owner.http.generic("POST", path, "x", "multipart/form-data"), 400)
    assert "file" in refusal(owner.http.generic("POST", path), 400)


@pytest.mark.parametrize("path", ["studies/1/", "analyses/%00/", "groups", "nothing/"])
def test_a_bad_address_is_not_found(owner, path):
    assert "UUID" in refusal(owner.call("GET", path), 404)


def cursor(text):
    return "cursor=" + b64encode(text).decode().replace("+", "%2B")


@pytest.mark.parametrize(
    "query",
    [
        "status=done",
        "status=failed&status=queued",
        "stauts=failed",
        "limit=abc",
        "limit=0",
        "limit=-1",
        "limit=",
        "dataset=1",
        "dataset=",
        "created_by=%20",
        "method=%00",
        "cursor=%00a",
        cursor(b"p=yesterday"),
        cursor(b"p=9999-12-31T23:59:59-23:00"),
    ],
)
def test_a_bad_query_is_refused(owner, study, query):
    reply = owner.call("GET", f"studies/{study}/analyses/?{query}")
    assert query.partition("=")[0] in refusal(reply, 400)


def test_every_list_refuses_an_unknown_query_key(owner, group, study):
    kinds = ["datasets", "recipes", "markers", "reference-standards", "analyses"]
    paths = ["groups/", f"groups/{group}/members/", "studies/"]
    for path in [*paths, *(f"studies/{study}/{kind}/" for kind in kinds)]:
        assert 'Did you mean "limit"' in refusal(owner.call("GET", f"{path}?limt=1"), 400)


def test_a_mistyped_dataset_key_is_told_the_right_one(owner, study, dataset):
    reply = owner.call("POST", f"studies/{study}/analyses/", SPEC | {"datset": dataset["id"]})
    assert 'Did you mean "dataset"' in refusal(reply, 400)


def test_replies_come_only_as_json(owner):
    reply = owner.call("GET", "groups/", Accept="text/csv")
    assert "Accept" in refusal(reply, 406)
    assert reply.json()["error"]["code"] == "not_acceptable"


@pytest.mark.parametrize("wait", ["-1", "nan", "inf", "soon"])
def test_a_bad_wait_is_refused_before_anything_is_queued(owner, study, dataset, wait):
    reply = owner.call("POST", f"studies/{study}/analyses/?wait={wait}", SPEC)
    assert "wait" in refusal(reply, 400)
    assert not Analysis.objects.exists()


@pytest.mark.parametrize(
    "header", ["", "Token", "Token abc", "Token a b", "Token \xff", "Token \0"]
)
def test_a_bad_token_is_told_how_to_get_one(db, client, header):
    reply = client.get(ROOT + "groups/", headers={"Authorization": header})
    assert "rocservice token" in refusal(reply, 401)
    assert reply["WWW-Authenticate"] == "Token"


def test_a_bug_gives_nothing_away(owner, monkeypatch):
    def crash(*_):
        raise ValueError("private")

    monkeypatch.setattr(Groups, "list", crash)
    reply = Client(raise_request_exception=False, headers=owner.headers).get(ROOT + "groups/")
    assert "private" not in refusal(reply, 500)
