"""Another group's ids and names, sent to addresses that the caller may use."""

import uuid
from urllib.parse import urlsplit

import pytest

from analyses.models import Membership
from tests.service.api import refusal
from tests.service.examples import SPEC, TABLE
from tests.service.holdings import disguised, unchanged

NOTHING = str(uuid.uuid4())
KEY = {"Idempotency-Key": "first-try"}
LISTS = ["datasets", "recipes", "markers", "reference-standards", "analyses"]


@pytest.fixture(params=["outsider", "viewer"])
def neighbour(request, cast, ours, theirs):
    """Owns `theirs`, and is nothing, or only a viewer, in `ours`."""
    return getattr(cast, request.param)


def test_an_id_in_a_body_looks_like_one_that_does_not_exist(neighbour, ours, theirs):
    analyses = f"studies/{theirs['studies']}/analyses/"
    attempts = [
        ("POST", analyses, 404, lambda id: SPEC | {"dataset": id}),
        ("POST", f"{analyses}batch/", 404, lambda id: {"specs": [SPEC, SPEC | {"dataset": id}]}),
        ("POST", analyses, 400, lambda id: SPEC | {"study": id}),
        ("POST", analyses, 400, lambda id: SPEC | {"markers": [id]}),
        ("POST", analyses, 400, lambda id: SPEC | {"reference": id}),
        ("POST", f"studies/{theirs['studies']}/datasets/", 400, lambda id: rows(recipe=id)),
        ("POST", f"groups/{theirs['groups']}/members/", 400, lambda id: {"user": id}),
        ("PATCH", f"members/{theirs['members']}/", 400, lambda id: {"role": "owner", "group": id}),
        ("PATCH", f"studies/{theirs['studies']}/", 400, lambda id: {"group": id}),
        *(
            ("PATCH", f"{kind}/{theirs[kind]}/", 400, lambda id: {"study": id})
            for kind in ("recipes", "markers", "reference-standards")
        ),
    ]
    with unchanged():
        for verb, path, status, body_with in attempts:
            absent = neighbour.call(verb, path, body_with(NOTHING))
            refusal(absent, status)
            for kind in ours.keys() - {"methods"}:
                foreign = neighbour.call(verb, path, body_with(ours[kind]))
                assert disguised(foreign) == disguised(absent), (path, kind)


def rows(**more):
    return {"rows": [{"score": 1}], **more}


def test_a_name_looks_like_one_that_does_not_exist(owner, neighbour, ours, theirs):
    study = theirs["studies"]

    def attempts():
        return [
            neighbour.call("POST", f"studies/{study}/{path}/", body)
            for path, body in [
                ("analyses", SPEC | {"markers": ["ours"]}),
                ("analyses", SPEC | {"reference": "ours"}),
                ("analyses/batch", {"specs": [SPEC, SPEC | {"markers": ["ours"]}]}),
                ("datasets", rows(recipe="ours")),
                ("inventory", rows(recipe="ours")),
            ]
        ] + [neighbour.upload(study, TABLE, recipe="ours")]

    with unchanged():
        foreign = attempts()
    for kind in ("recipes", "markers", "reference-standards"):
        assert owner.call("DELETE", f"{kind}/{ours[kind]}/").status_code == 204
    for reply, absent in zip(foreign, attempts(), strict=True):
        assert refusal(reply, 400) == refusal(absent, 400)


def test_the_same_name_or_table_in_another_group_is_no_clash(neighbour, ours, theirs):
    study = neighbour.create("studies/", {"group": theirs["groups"], "name": "ours"})["id"]
    neighbour.create(f"studies/{study}/markers/", {"name": "ours", "column": "gcs"})
    reply = neighbour.upload(study, TABLE)
    assert (reply.status_code, reply.json()["study"]) == (201, study)


def test_a_filter_finds_nothing_of_anothers(cast, neighbour, ours, theirs):
    cast.owner.create(f"analyses/{ours['analyses']}/reproduce/")
    hashed = cast.owner.upload(ours["studies"], TABLE + b"good,0,15,low,i\n").json()["sha256"]
    for query in [
        f"analyses/?dataset={ours['datasets']}",
        f"analyses/?reproduces={ours['analyses']}",
        "analyses/?created_by=owner",
        f"datasets/?sha256={hashed}",
        "recipes/?name=ours",
        "markers/?name=ours",
        "reference-standards/?name=ours",
    ]:
        assert cast.owner.read(f"studies/{ours['studies']}/{query}")["results"], query
        assert neighbour.read(f"studies/{theirs['studies']}/{query}")["results"] == [], query


def test_an_outsider_finds_no_group_or_study(cast, ours, theirs):
    for query in [f"studies/?group={ours['groups']}", "studies/?name=ours", "groups/?name=Neuro"]:
        assert cast.owner.read(query)["results"], query
        assert cast.outsider.read(query)["results"] == [], query


def test_a_borrowed_cursor_shows_only_the_callers_own_rows(cast, ours, theirs):
    """It holds only a time, which here is after all of `theirs`."""
    first = cast.owner.read(f"studies/{ours['studies']}/analyses/?limit=1")
    cursor = urlsplit(first["next"]).query.replace("limit=1", "limit=50")
    paths = ["groups/", "studies/", f"groups/{theirs['groups']}/members/"]
    for path in [*paths, *(f"studies/{theirs['studies']}/{kind}/" for kind in LISTS)]:
        own = cast.outsider.read(path)["results"]
        assert own
        assert cast.outsider.read(f"{path}?{cursor}")["results"] == own, path
    refusal(cast.outsider.http.get(first["next"]), 404)


@pytest.mark.parametrize(("path", "body"), [("", SPEC), ("batch/", {"specs": [SPEC, SPEC]})])
def test_a_borrowed_key_repeats_nothing(cast, neighbour, ours, theirs, path, body):
    here, there = (f"studies/{ids['studies']}/analyses/{path}" for ids in (ours, theirs))
    cast.owner.create(here, body, **KEY)
    with unchanged():
        borrowed, fresh = (neighbour.call("POST", here, body, **key) for key in (KEY, {}))
    refusal(borrowed, 403 if neighbour is cast.viewer else 404)
    assert disguised(borrowed) == disguised(fresh)
    assert ours["studies"] not in str(neighbour.create(there, body, **KEY))


def test_a_role_that_was_lowered_counts_at_once(cast, ours):
    path = f"studies/{ours['studies']}/analyses/"
    cast.analyst.create(path, SPEC)
    membership = Membership.objects.get(user=cast.analyst.user, group=ours["groups"])
    cast.owner.call("PATCH", f"members/{membership.pk}/", {"role": "viewer"})
    with unchanged():
        refusal(cast.analyst.call("POST", path, SPEC), 403)
        refusal(cast.analyst.call("PATCH", f"members/{membership.pk}/", {"role": "owner"}), 403)
