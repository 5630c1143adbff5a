"""Every address and verb of the API, called by everybody, and with every kind of token."""

import re
import uuid
from datetime import timedelta

import pytest
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from analyses.models import AuditEntry, Membership, Role, Token, User
from tests.service.api import ROOT, Caller, refusal
from tests.service.examples import FHIR_SOURCE, REFERENCE, SPEC, TABLE
from tests.service.holdings import LISTED_HOST, disguised, unchanged

RANK = ["anonymous", "outsider", "viewer", "analyst", "owner"]
VERBS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"]

# These belong to no group, and only answer GET.
PUBLIC = ["/healthz", "/readyz", ROOT, f"{ROOT}schema/"]
METRICS = "/metrics"

# To a group's other members, these do not exist. The token is a service account's.
ONLY_OWNERS_SEE = ("invitations/*", "service-accounts/*", "tokens/*")
OF_THE_WHOLE_GROUP = ("groups/*", "members/*", *ONLY_OWNERS_SEE)

# The least that a caller must be, and a valid body.
CALLS = {
    ("GET", "methods/"): ("outsider", None),
    ("GET", "methods/*/"): ("outsider", None),
    ("GET", "groups/"): ("outsider", None),
    ("POST", "groups/"): ("outsider", {"name": "New"}),
    ("GET", "groups/*/"): ("viewer", None),
    ("PATCH", "groups/*/"): ("owner", {"name": "New"}),
    ("GET", "groups/*/members/"): ("viewer", None),
    ("POST", "groups/*/members/"): ("owner", {"user": "newcomer"}),
    ("GET", "members/*/"): ("viewer", None),
    ("PATCH", "members/*/"): ("owner", {"role": "analyst"}),
    ("DELETE", "members/*/"): ("owner", None),
    ("GET", "groups/*/audit/"): ("owner", None),
    ("GET", "groups/*/audit/csv/"): ("owner", None),
    ("GET", "groups/*/invitations/"): ("owner", None),
    ("POST", "groups/*/invitations/"): ("owner", {"role": "analyst"}),
    ("GET", "invitations/*/"): ("owner", None),
    ("POST", "invitations/*/revoke/"): ("owner", None),
    ("GET", "tokens/"): ("outsider", None),
    ("POST", "tokens/"): ("outsider", {"name": "New"}),
    ("GET", "tokens/*/"): ("owner", None),
    ("POST", "tokens/*/revoke/"): ("owner", None),
    ("GET", "groups/*/service-accounts/"): ("owner", None),
    ("POST", "groups/*/service-accounts/"): ("owner", {"name": "new"}),
    ("GET", "service-accounts/*/"): ("owner", None),
    ("GET", "service-accounts/*/tokens/"): ("owner", None),
    ("POST", "service-accounts/*/tokens/"): ("owner", {"name": "New"}),
    ("POST", "service-accounts/*/deactivate/"): ("owner", None),
    ("GET", "studies/"): ("outsider", None),
    ("POST", "studies/"): ("analyst", {"name": "New"}),
    ("GET", "studies/*/"): ("viewer", None),
    ("PATCH", "studies/*/"): ("analyst", {"name": "New"}),
    ("GET", "studies/*/source/"): ("viewer", None),
    ("PUT", "studies/*/source/"): ("owner", FHIR_SOURCE | {"base_url": LISTED_HOST}),
    ("POST", "studies/*/source/pause/"): ("owner", None),
    ("POST", "studies/*/source/resume/"): ("owner", None),
    ("POST", "studies/*/source/keys/"): ("owner", {}),
    ("POST", "studies/*/source/keys/switch/"): ("owner", None),
    ("GET", "studies/*/pulls/"): ("viewer", None),
    ("POST", "studies/*/pulls/"): ("owner", None),
    ("GET", "pulls/*/"): ("viewer", None),
    ("POST", "pulls/*/cancel/"): ("owner", None),
    ("DELETE", "studies/*/source/"): ("owner", None),
    ("GET", "studies/*/monitors/"): ("viewer", None),
    ("POST", "studies/*/monitors/"): ("analyst", {"name": "New", "spec": SPEC}),
    ("GET", "monitors/*/"): ("viewer", None),
    ("PATCH", "monitors/*/"): ("analyst", {"cron": "0 6 1 * *"}),
    ("POST", "monitors/*/pause/"): ("analyst", None),
    ("POST", "monitors/*/resume/"): ("analyst", None),
    ("GET", "monitors/*/periods/"): ("viewer", None),
    ("GET", "monitors/*/history/"): ("viewer", None),
    ("GET", "monitor-runs/*/"): ("viewer", None),
    ("POST", "monitor-runs/*/accept/"): ("analyst", {"reason": "Checked"}),
    ("POST", "monitors/*/run/"): ("analyst", None),
    ("GET", "monitors/*/runs/"): ("viewer", None),
    ("GET", "monitors/*/plans/"): ("viewer", None),
    ("POST", "monitors/*/plans/"): ("analyst", {"lag_days": 7, "reason": "Coding is slow"}),
    ("GET", "monitors/*/notes/"): ("viewer", None),
    ("POST", "monitors/*/notes/"): ("analyst", {"period": "2024-04", "text": "New ward"}),
    ("DELETE", "notes/*/"): ("analyst", None),
    ("GET", "studies/*/alerts/"): ("viewer", None),
    ("GET", "monitors/*/alerts/"): ("viewer", None),
    ("GET", "alerts/*/"): ("viewer", None),
    ("POST", "alerts/*/acknowledge/"): ("analyst", {"reason": "Known"}),
    ("GET", "studies/*/recipes/"): ("viewer", None),
    ("POST", "studies/*/recipes/"): ("analyst", {"name": "new"}),
    ("GET", "recipes/*/"): ("viewer", None),
    ("PATCH", "recipes/*/"): ("analyst", {"missing": [-999]}),
    ("DELETE", "recipes/*/"): ("analyst", None),
    ("GET", "studies/*/markers/"): ("viewer", None),
    ("POST", "studies/*/markers/"): ("analyst", {"name": "new", "column": "gcs"}),
    ("GET", "markers/*/"): ("viewer", None),
    ("PATCH", "markers/*/"): ("analyst", {"direction": "lower"}),
    ("DELETE", "markers/*/"): ("analyst", None),
    ("GET", "studies/*/reference-standards/"): ("viewer", None),
    ("POST", "studies/*/reference-standards/"): ("analyst", {"name": "new", **REFERENCE}),
    ("GET", "reference-standards/*/"): ("viewer", None),
    ("PATCH", "reference-standards/*/"): ("analyst", {"positive": "good"}),
    ("DELETE", "reference-standards/*/"): ("analyst", None),
    ("GET", "studies/*/analyses/"): ("viewer", None),
    ("POST", "studies/*/analyses/"): ("analyst", SPEC),
    ("POST", "studies/*/analyses/batch/"): ("analyst", {"specs": [SPEC, SPEC]}),
    ("GET", "analyses/*/"): ("viewer", None),
    ("PATCH", "analyses/*/"): ("analyst", {"title": "New"}),
    ("GET", "analyses/*/presentation/"): ("viewer", None),
    ("GET", "analyses/*/figure/"): ("viewer", None),
    ("GET", "analyses/*/tables/"): ("viewer", None),
    ("GET", "analyses/*/report/"): ("viewer", None),
    ("GET", "analyses/*/archive/"): ("owner", None),
    ("GET", "analyses/by-id/*/"): ("viewer", None),
    ("GET", "studies/*/report/"): ("viewer", None),
    ("POST", "analyses/*/cancel/"): ("analyst", None),
    ("POST", "analyses/*/reproduce/"): ("viewer", None),
    ("GET", "studies/*/deliveries/"): ("owner", None),
    ("GET", "deliveries/*/"): ("owner", None),
    ("POST", "deliveries/*/retry/"): ("owner", None),
    ("GET", "studies/*/webhooks/"): ("owner", None),
    ("POST", "studies/*/webhooks/"): ("owner", {"url": LISTED_HOST}),
    ("GET", "webhooks/*/"): ("owner", None),
    ("PATCH", "webhooks/*/"): ("owner", {"events": ["analysis.finished"]}),
    ("POST", "webhooks/*/rotate/"): ("owner", None),
    ("POST", "webhooks/*/test/"): ("owner", None),
    ("POST", "webhooks/*/retry/"): ("owner", None),
    ("DELETE", "webhooks/*/"): ("owner", None),
    ("GET", "studies/*/datasets/"): ("viewer", None),
    ("POST", "studies/*/datasets/"): ("analyst", TABLE),
    ("POST", "studies/*/inventory/"): ("analyst", TABLE),
    ("GET", "datasets/*/"): ("viewer", None),
    ("GET", "datasets/*/summary/"): ("viewer", None),
    ("POST", "datasets/*/cancel/"): ("analyst", None),
    ("GET", "datasets/*/difference/"): ("viewer", None),
    ("GET", "datasets/*/reruns/"): ("viewer", None),
    ("POST", "datasets/*/reruns/"): ("analyst", None),
    ("GET", "datasets/*/traces/"): ("viewer", None),
    ("POST", "datasets/*/erase/"): ("owner", {"results": "keep"}),
}


def routes(resolver, prefix="/"):
    for entry in resolver.url_patterns:
        route = prefix + re.sub("<.*?>", "*", str(entry.pattern))
        if isinstance(entry, URLResolver):
            yield from routes(entry, route)
        else:
            yield route


def allows(who, call):
    return RANK.index(who) >= RANK.index(CALLS[call][0])


def address(route, ids):
    return route.replace("*", ids.get(route) or ids[route.split("/")[0]])


def send(caller, call, ids, **headers):
    (verb, route), (_, body) = call, CALLS[call]
    if body is TABLE:
        return caller.upload(ids["studies"], TABLE, to=route.split("/")[2], headers=headers)
    if call == ("POST", "studies/"):
        body = body | {"group": ids["groups"]}
    return caller.call(verb, address(route, ids), body, **headers)


def test_every_address_has_an_expectation():
    pages = set(routes(get_resolver("analyses.web.urls")))  # web/test_access.py walks these
    expected = {*PUBLIC, METRICS, *(ROOT + path for _, path in CALLS)}
    assert set(routes(get_resolver())) - pages == expected


def test_every_other_verb_is_refused(owner, ours):
    expected = {(verb, ROOT + address(route, ours)) for verb, route in CALLS}
    expected |= {("GET", path) for path in [*PUBLIC, METRICS]}
    with unchanged():
        answered = {
            (verb, path)
            for path in {path for _, path in expected}
            for verb in VERBS
            if (verb, path) in expected or owner.http.generic(verb, path).status_code != 405
        }
    assert answered == expected


@pytest.mark.parametrize("who", RANK)
def test_a_role_makes_its_calls_and_no_others(cast, ours, who):
    """The outsider, viewer and analyst all own another group, which must count for nothing."""
    caller, status = getattr(cast, who), {"anonymous": 401, "outsider": 404}.get(who, 403)
    with unchanged():
        for call in CALLS:
            if not allows(who, call):
                is_hidden = status == 403 and call[1].startswith(ONLY_OWNERS_SEE)
                assert send(caller, call, ours).status_code == (404 if is_hidden else status), call
    for call in CALLS:
        if allows(who, call):
            assert send(caller, call, ours).status_code in (200, 201, 204), call


def test_a_read_only_token_reads_all_and_writes_nothing(owner, ours):
    reader = owner.limited(read_only=True)
    with unchanged():
        for call in CALLS:
            if call[0] != "GET":
                assert "read-only" in refusal(send(reader, call, ours), 403), call
    for call in CALLS:
        if call[0] == "GET":
            assert send(reader, call, ours).status_code == 200, call


def test_a_token_for_one_study_does_all_in_it_and_nothing_to_its_group(owner, ours):
    inside = owner.limited(study=ours["studies"])
    widening = [("POST", "groups/"), ("POST", "studies/"), ("POST", "tokens/")]
    elsewhere = [call for call in CALLS if call[1].startswith(OF_THE_WHOLE_GROUP)]
    elsewhere.append(("POST", "datasets/*/cancel/"))  # which imports into another study
    with unchanged():
        for call in widening:
            assert "limited to one study" in refusal(send(inside, call, ours), 403), call
        for call in elsewhere:
            assert send(inside, call, ours).status_code == 404, call
    for call in CALLS:
        if call not in widening + elsewhere:
            assert send(inside, call, ours).status_code in (200, 201, 204), call


def test_to_a_token_for_another_study_nothing_here_exists(owner, group, ours):
    other = owner.create("studies/", {"group": group, "name": "Its own"})["id"]
    outside = owner.limited(study=other)
    nothing = {kind: str(uuid.uuid4()) for kind in ours}
    with unchanged():
        for call in CALLS:
            if "*" in call[1] and not allows("outsider", call):
                foreign = send(outside, call, ours)
                refusal(foreign, 404)
                assert disguised(foreign) == disguised(send(outside, call, nothing)), call
    assert outside.read("groups/")["results"] == []
    assert [study["id"] for study in outside.read("studies/")["results"]] == [other]
    assert [token["study"] for token in outside.read("tokens/")["results"]] == [other]


def test_every_write_is_on_the_trail_with_its_token(owner, ours):
    token = owner.user.tokens.get()
    for call in CALLS:
        if call[0] != "GET":
            before = list(AuditEntry.objects.values_list("pk", flat=True))
            assert send(owner, call, ours).status_code in (200, 201, 204), call
            added = AuditEntry.objects.exclude(pk__in=before)
            doers = set(added.values_list("created_by", "token"))
            assert doers == {(owner.user.pk, token.pk)}, call


def test_head_needs_what_get_needs(cast, ours):
    for path in (address(route, ours) for verb, route in CALLS if verb == "GET"):
        for caller in (cast.anonymous, cast.outsider, cast.viewer):
            assert caller.call("HEAD", path).status_code == caller.call("GET", path).status_code


@pytest.mark.parametrize("who", ["anonymous", "outsider", "removed"])
def test_another_groups_object_looks_like_one_that_does_not_exist(cast, ours, who):
    """The removed member made all of these objects."""
    caller = cast.owner if who == "removed" else getattr(cast, who)
    if who == "removed":
        Membership.objects.filter(user=cast.analyst.user).update(role=Role.OWNER)
        membership = caller.user.memberships.get()
        assert cast.analyst.call("DELETE", f"members/{membership.pk}/").status_code == 204
    nothing = {kind: str(uuid.uuid4()) for kind in ours}
    with unchanged():
        for call in CALLS:
            if not allows("outsider", call):
                foreign = send(caller, call, ours)
                refusal(foreign, 401 if who == "anonymous" else 404)
                assert disguised(foreign) == disguised(send(caller, call, nothing)), call


def test_a_key_repeats_nothing_for_somebody_who_has_left(cast, ours):
    creating = [call for call in CALLS if call[0] == "POST" and "cancel" not in call[1]]
    creating.remove(("POST", "tokens/"))  # which stay the caller's own
    keys = {call: {"Idempotency-Key": call[1]} for call in creating}
    for call in creating:
        assert send(cast.owner, call, ours, **keys[call]).status_code in (200, 201), call
    cast.owner.user.memberships.all().delete()
    with unchanged():
        for call in creating:
            status = 404 if "*" in call[1] else 409
            assert send(cast.owner, call, ours, **keys[call]).status_code == status, call


@pytest.mark.parametrize("lapse", ["deactivated", "expired", "revoked"])
def test_a_token_that_has_lapsed_opens_nothing(owner, ours, lapse):
    if lapse == "deactivated":
        User.objects.update(is_active=False)
    elif lapse == "expired":
        Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    else:
        Token.objects.update(revoked_at=timezone.now())
    with unchanged():
        for call in CALLS:
            refusal(send(owner, call, ours), 401)


@pytest.mark.parametrize("path", PUBLIC)
def test_what_is_public_is_the_same_for_all_and_loads_nothing_from_elsewhere(cast, group, path):
    replies = [getattr(cast, who).http.get(path, follow=True) for who in RANK]
    assert {(reply.status_code, reply.content) for reply in replies} == {(200, replies[0].content)}
    assert "default-src 'self'" in replies[0]["Content-Security-Policy"]


def test_no_role_opens_the_metrics_and_their_token_opens_nothing_else(cast, ours, settings):
    for token, status in [(None, 404), ("only-for-prometheus", 401)]:
        settings.METRICS_TOKEN = token
        for who in RANK:
            refusal(getattr(cast, who).http.get(METRICS), status)
    prometheus = Caller(None)
    prometheus.headers = {"Authorization": "Bearer only-for-prometheus"}
    assert prometheus.http.get(METRICS).status_code == 200
    for call in CALLS:
        refusal(send(prometheus, call, ours), 401)


@pytest.mark.parametrize("path", ["/healthz", ROOT, f"{ROOT}schema/"])
def test_the_front_pages_need_no_database(client, path):
    assert client.get(path, follow=True).status_code == 200


def test_an_unknown_host_name_is_refused(client):
    assert "ALLOWED_HOSTS" in refusal(client.get("/healthz", headers={"Host": "other.test"}), 400)
