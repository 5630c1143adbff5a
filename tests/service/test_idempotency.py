import pytest

from analyses.models import Analysis, Dataset
from tests.service.api import delivered, refusal, together, work
from tests.service.examples import REFERENCE, SPEC, TABLE

KEY = {"Idempotency-Key": "first-try"}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("groups/", {"name": "New"}),
        ("groups/{group}/members/", {"user": "outsider"}),
        ("studies/", {"name": "New"}),
        ("studies/{study}/markers/", {"name": "new", "column": "gcs"}),
        ("studies/{study}/reference-standards/", {"name": "new", **REFERENCE}),
        ("studies/{study}/recipes/", {"name": "new", "missing": [-999]}),
        ("studies/{study}/datasets/", {"rows": [{"score": 1}]}),
        ("studies/{study}/analyses/", SPEC),
    ],
)
def test_repeats_create_one_object_even_when_they_race(owner, group, study, dataset, path, body):
    body = body | {"group": group} if path == "studies/" else body
    path = path.format(group=group, study=study)
    before = len(owner.read(path)["results"])

    racing = together(*[lambda: owner.create(path, body, **KEY)] * 3)
    later = owner.create(path, dict(reversed(body.items())), **KEY)
    assert racing == [later] * 3
    assert len(owner.read(path)["results"]) == before + 1


def test_a_repeated_upload_makes_one_version(owner, study):
    replies = together(*[lambda: owner.upload(study, TABLE, headers=KEY)] * 3)
    assert {reply.json()["id"] for reply in replies} == {str(Dataset.objects.get().pk)}
    refusal(owner.upload(study, TABLE.replace(b"9", b"7"), headers=KEY), 409)


def test_a_repeated_reproduction_is_queued_once(owner, submit):
    path = f"analyses/{submit()}/reproduce/"
    work()
    assert owner.create(path, **KEY) == owner.create(path + "?wait=0", **KEY)
    assert len(delivered()) == 1


def test_a_key_cannot_be_used_for_another_request(owner, study, dataset):
    path = f"studies/{study}/analyses/"
    owner.create(path, SPEC, **KEY)
    assert "different request" in refusal(owner.call("POST", path, SPEC | {"seed": 2}, **KEY), 409)
    refusal(owner.call("POST", "groups/", {"name": "New"}, **KEY), 409)
    assert Analysis.objects.count() == 1


def test_a_refused_request_does_not_use_up_its_key(owner, study, dataset):
    path = f"studies/{study}/analyses/"
    refusal(owner.call("POST", path, SPEC | {"markers": ["typo"]}, **KEY), 400)
    assert owner.create(path, SPEC, **KEY)["status"] == "queued"


def test_each_user_has_their_own_keys(cast):
    ours = cast.owner.create("groups/", {"name": "New"}, **KEY)
    assert cast.outsider.create("groups/", {"name": "New"}, **KEY)["id"] != ours["id"]


def test_a_key_shows_nothing_to_somebody_who_has_left(cast, group):
    body = {"group": group, "name": "New"}
    cast.analyst.create("studies/", body, **KEY)
    cast.analyst.user.memberships.all().delete()
    refusal(cast.analyst.call("POST", "studies/", body, **KEY), 409)


@pytest.mark.parametrize("key", ["", "k" * 201, "a\0b", "é"])
def test_a_bad_key_is_refused(owner, key):
    reply = owner.call("POST", "groups/", {"name": "New"}, **{"Idempotency-Key": key})
    assert "Idempotency-Key" in refusal(reply, 400)
