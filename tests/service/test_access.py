"""Every address, called by everybody."""

import re
import uuid
from datetime import timedelta

import pytest
from django.apps import apps
from django.core import serializers
from django.utils import timezone
from knox.models import AuthToken

from analyses.api.urls import urlpatterns
from analyses.services import sizes
from analyses.services.users import ensure_user
from tests.service.api import refusal, work
from tests.service.examples import REFERENCE, SPEC, TABLE

RANK = ["anonymous", "outsider", "viewer", "analyst", "owner"]
PUBLIC = {"", "schema/"}

# The least that a caller must be, and a valid body. Reading needs a viewer unless it is listed.
CALLS = {
    ("GET", "groups/"): ("outsider", None),
    ("GET", "studies/"): ("outsider", None),
    ("GET", "methods/"): ("outsider", None),
    ("GET", "methods/*/"): ("outsider", None),
    ("POST", "groups/"): ("outsider", {"name": "New"}),
    ("PATCH", "groups/*/"): ("owner", {"name": "New"}),
    ("POST", "groups/*/members/"): ("owner", {"user": "newcomer"}),
    ("PATCH", "members/*/"): ("owner", {"role": "analyst"}),
    ("DELETE", "members/*/"): ("owner", None),
    ("POST", "studies/"): ("analyst", {"name": "New"}),
    ("PATCH", "studies/*/"): ("analyst", {"name": "New"}),
    ("POST", "studies/*/datasets/"): ("analyst", TABLE),
    ("POST", "studies/*/inventory/"): ("analyst", TABLE),
    ("POST", "datasets/*/cancel/"): ("analyst", None),
    ("POST", "datasets/*/erase/"): ("owner", None),
    ("POST", "studies/*/recipes/"): ("analyst", {"name": "new"}),
    ("PATCH", "recipes/*/"): ("analyst", {"missing": [-999]}),
    ("DELETE", "recipes/*/"): ("analyst", None),
    ("POST", "studies/*/markers/"): ("analyst", {"name": "new", "column": "gcs"}),
    ("PATCH", "markers/*/"): ("analyst", {"direction": "lower"}),
    ("DELETE", "markers/*/"): ("analyst", None),
    ("POST", "studies/*/reference-standards/"): ("analyst", {"name": "new", **REFERENCE}),
    ("PATCH", "reference-standards/*/"): ("analyst", {"positive": "good"}),
    ("DELETE", "reference-standards/*/"): ("analyst", None),
    ("POST", "studies/*/analyses/"): ("analyst", SPEC),
    ("POST", "analyses/*/cancel/"): ("analyst", None),
    ("POST", "analyses/*/reproduce/"): ("viewer", None),
}
ROUTES = [
    (verb.upper(), re.sub("<.*?>", "*", str(route.pattern)))
    for route in urlpatterns
    if str(route.pattern) not in PUBLIC
    for verb in route.callback.actions
    if verb != "head"
]


@pytest.fixture
def ids(owner, group, study, dataset, submit, monkeypatch):
    ensure_user("newcomer")
    ensure_user("colleague")
    finished = submit()
    work()
    other_study = owner.create("studies/", {"group": group, "name": "Other"})["id"]
    with monkeypatch.context() as patch:
        patch.setattr(sizes, "MOST_BYTES", 0)
        importing = owner.upload(other_study, TABLE).json()["id"]
    marker, reference = {"name": "old", "column": "score"}, {"name": "old", **REFERENCE}
    return {
        "groups": group,
        "members": owner.create(f"groups/{group}/members/", {"user": "colleague"})["id"],
        "studies": study,
        "datasets": dataset["id"],
        "markers": owner.create(f"studies/{study}/markers/", marker)["id"],
        "reference-standards": owner.create(f"studies/{study}/reference-standards/", reference)[
            "id"
        ],
        "analyses": finished,
        "analyses/*/cancel/": submit(),
        "datasets/*/cancel/": importing,
        "recipes": owner.create(f"studies/{study}/recipes/", {"name": "old"})["id"],
        "methods": "roc",
    }


def send(caller, verb, route, body, ids):
    if body is TABLE:
        return caller.upload(ids["studies"], TABLE, to=route.split("/")[2])
    if (verb, route) == ("POST", "studies/"):
        body = body | {"group": ids["groups"]}
    kind = route if route in ids else route.split("/")[0]
    return caller.call(verb, route.replace("*", ids[kind]), body)


def everything_stored():
    models = apps.get_app_config("analyses").get_models()
    return [serializers.serialize("json", model.objects.order_by("pk")) for model in models]


@pytest.mark.parametrize(("verb", "route"), ROUTES)
def test_each_call_needs_its_role(cast, ids, verb, route):
    least, body = (
        CALLS.get((verb, route), ("viewer", None)) if verb == "GET" else CALLS[verb, route]
    )
    before = everything_stored()
    for who in RANK[: RANK.index(least)]:
        reply = send(getattr(cast, who), verb, route, body, ids)
        refusal(reply, {"anonymous": 401, "outsider": 404}.get(who, 403))
    assert everything_stored() == before


@pytest.mark.parametrize("who", RANK[1:])
def test_each_role_can_make_its_calls(cast, ids, who):
    for verb, route in sorted(ROUTES, key=lambda call: call[0] == "DELETE" or "erase" in call[1]):
        least, body = CALLS.get((verb, route), ("viewer", None))
        if RANK.index(who) >= RANK.index(least):
            reply = send(getattr(cast, who), verb, route, body, ids)
            assert reply.status_code in (200, 201, 204), (verb, route, reply.content)


def test_lists_hold_only_the_callers_groups(cast, group, study):
    own = cast.outsider.create("groups/", {"name": "Cardiology"})
    assert cast.outsider.read("groups/")["results"] == [own]
    assert cast.outsider.read("studies/")["results"] == []
    assert cast.outsider.read(f"studies/?group={group}")["results"] == []


def test_another_groups_id_in_a_body_looks_like_one_that_does_not_exist(cast, group, dataset):
    outsider, nothing = cast.outsider, str(uuid.uuid4())
    own_group = outsider.create("groups/", {"name": "Cardiology"})["id"]
    own_study = outsider.create("studies/", {"group": own_group, "name": "Own"})["id"]
    outsider.upload(own_study, TABLE)
    for path, body, key, theirs in [
        ("studies/", {"name": "New"}, "group", group),
        (f"studies/{own_study}/analyses/", SPEC, "dataset", dataset["id"]),
    ]:
        foreign = refusal(outsider.call("POST", path, body | {key: theirs}), 404)
        absent = refusal(outsider.call("POST", path, body | {key: nothing}), 404)
        assert foreign.replace(theirs, nothing) == absent


@pytest.mark.parametrize(("kind", "key"), [("studies", "group"), ("markers", "study")])
def test_an_edit_cannot_move_a_row(owner, ids, kind, key):
    reply = owner.call("PATCH", f"{kind}/{ids[kind]}/", {key: str(uuid.uuid4())})
    assert f'Unknown key "{key}"' in refusal(reply, 400)


def test_an_expired_token_is_refused(owner):
    AuthToken.objects.update(expiry=timezone.now() - timedelta(seconds=1))
    refusal(owner.call("GET", "groups/"), 401)


def test_a_deactivated_user_is_refused(owner):
    owner.user.is_active = False
    owner.user.save()
    refusal(owner.call("GET", "groups/"), 401)


@pytest.mark.parametrize("path", ["/", "/healthz", "/api/v1/", "/api/v1/schema/"])
def test_what_is_public_needs_no_database_and_loads_nothing_from_elsewhere(client, path):
    reply = client.get(path, follow=True)
    assert reply.status_code == 200
    assert "default-src 'self'" in reply["Content-Security-Policy"]


def test_an_unknown_host_name_is_refused(client):
    assert "ALLOWED_HOSTS" in refusal(client.get("/healthz", headers={"Host": "other.test"}), 400)
