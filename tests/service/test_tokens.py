"""Issuing, limiting and ending tokens. test_access.py walks the whole API with limited ones."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analyses.api import throttling
from analyses.models import Membership, ResearchGroup, Study, Token
from analyses.services import audit, groups, tokens
from analyses.services.errors import Forbidden, Missing
from analyses.services.roles import role_in
from analyses.services.tokens import NewToken, bearer_of
from tests.service.api import Caller, refusal, together
from tests.service.examples import SPEC
from tests.service.holdings import unchanged

KEY = {"Idempotency-Key": "first-try"}


def test_a_secret_is_shown_once_and_stored_nowhere(owner, group):
    reply = owner.call("POST", "tokens/", {"name": "Laptop"}, **KEY)
    issued = reply.json()
    secret = issued.pop("secret")
    assert reply["Cache-Control"] == "no-store"
    assert owner.create("tokens/", {"name": "Laptop"}, **KEY) == issued | {"secret": None}
    assert owner.read(f"tokens/{issued['id']}/") == owner.read("tokens/")["results"][0] == issued
    assert secret not in str([list(Token.objects.values()), owner.read(f"groups/{group}/audit/")])
    assert Caller(None, secret).read("groups/")["results"]


def test_nobody_sees_or_revokes_a_colleagues_token(cast, group):
    token = cast.analyst.user.tokens.get().pk
    assert [each["user"] for each in cast.owner.read("tokens/")["results"]] == ["owner"]
    refusal(cast.owner.call("GET", f"tokens/{token}/"), 404)
    refusal(cast.owner.call("POST", f"tokens/{token}/revoke/"), 404)


def test_no_token_issues_a_wider_or_longer_lived_one(owner, group, study):
    other = owner.create("studies/", {"group": group, "name": "Other"})["id"]
    account = owner.create(f"groups/{group}/service-accounts/", {"name": "robot"})["id"]
    narrow, brief = owner.limited(study=study), owner.limited(days=1)
    with unchanged():
        for wider in ({}, {"study": other}):
            assert "one study" in refusal(
                narrow.call("POST", "tokens/", {"name": "a"} | wider), 403
            )
        for path in ("tokens/", f"service-accounts/{account}/tokens/"):
            assert "lasts longer" in refusal(
                brief.call("POST", path, {"name": "a", "days": 2}), 403
            )
    assert narrow.create("tokens/", {"name": "a", "study": study})["study"] == study
    child = brief.create("tokens/", {"name": "a"})
    assert child["expires_at"] == owner.read(f"tokens/{child['parent']}/")["expires_at"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"name": " "}, 400, "blank"),
        ({"name": "a", "days": 0}, 400, "greater than 0"),
        ({"name": "a", "days": 1e300}, 400, "at most 90 days"),
        ({"name": "a", "readonly": True}, 400, "read_only"),
    ],
)
def test_a_bad_token_is_refused(owner, body, status, cause):
    assert cause in refusal(owner.call("POST", "tokens/", body), status)


def test_a_token_is_for_no_study_of_another_group_and_not_without_number(cast, study, monkeypatch):
    refusal(cast.outsider.call("POST", "tokens/", {"name": "a", "study": study}), 404)
    monkeypatch.setattr(tokens, "MOST_ACTIVE", 1)
    assert "Revoke one" in refusal(cast.owner.call("POST", "tokens/", {"name": "a"}), 409)


def test_revoking_a_token_ends_those_issued_with_it_and_no_other(owner):
    leaked = owner.create("tokens/", {"name": "Leaked"})
    thief = Caller(owner.user, leaked["secret"])
    copy = thief.limited()
    copy_of_copy, sibling = copy.limited(), owner.limited()
    for _ in range(2):
        assert owner.call("POST", f"tokens/{leaked['id']}/revoke/").json()["status"] == "revoked"
    for caller in (thief, copy, copy_of_copy):
        refusal(caller.call("GET", "groups/"), 401)
    sibling.read("groups/")


def test_no_token_survives_by_being_issued_during_a_revocation(owner):
    leaked = owner.create("tokens/", {"name": "Leaked"})
    thief = Caller(owner.user, leaked["secret"])
    together(
        lambda: owner.call("POST", f"tokens/{leaked['id']}/revoke/"),
        *[lambda: thief.call("POST", "tokens/", {"name": "Copy"})] * 3,
    )
    assert Token.objects.active().filter(user=owner.user).count() == 1


def test_last_use_is_noted_but_not_on_every_request(owner):
    token = owner.user.tokens.all()
    assert token.get().last_used_at is None
    owner.read("methods/roc/")
    first = token.get().last_used_at
    with CaptureQueriesContext(connection) as queries:
        owner.read("methods/roc/")
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"]
    token.update(last_used_at=timezone.now() - timedelta(minutes=6))
    owner.read("methods/roc/")
    assert token.get().last_used_at > first


def test_a_key_is_shared_only_by_tokens_with_the_same_limits(owner, study, dataset):
    path, narrow = f"studies/{study}/analyses/", owner.limited(study=study)
    first = owner.create(path, SPEC, **KEY)["id"]
    assert owner.limited().create(path, SPEC, **KEY)["id"] == first
    refusal(owner.limited(read_only=True).call("POST", path, SPEC, **KEY), 403)
    own = narrow.create(path, SPEC | {"seed": 1}, **KEY)["id"]  # no sign that the key was used
    assert owner.limited(study=study).create(path, SPEC | {"seed": 1}, **KEY)["id"] == own != first


def test_the_services_keep_to_a_tokens_study_whatever_the_view(owner, group, study):
    narrow = bearer_of(owner.create("tokens/", {"name": "a", "study": study})["secret"])
    ours, own = ResearchGroup.objects.get(), Membership.objects.get(user=owner.user)
    with pytest.raises(Missing):
        role_in(narrow, owner.create("groups/", {"name": "Other"})["id"])
    for deed in [
        lambda: tokens.create_token(actor=narrow, details=NewToken(name="a")),
        lambda: groups.remove_member(actor=narrow, membership=own),
        lambda: audit.trail(actor=narrow, group=ours, only=audit.AuditFilter()),
    ]:
        with pytest.raises(Forbidden):
            deed()
    assert Study.objects.visible_to(narrow).count() == 1


def test_failures_are_limited_and_lock_out_no_valid_token(cast, settings, monkeypatch):
    settings.ANONYMOUS_REQUESTS_PER_MINUTE = 3
    monkeypatch.setattr(throttling, "time", SimpleNamespace(time=lambda: 45, monotonic=lambda: 0))
    strangers = [Caller(None, "0" * 64), cast.anonymous, Caller(None, "two words")]
    for stranger in strangers:
        refusal(stranger.call("GET", "groups/"), 401)
    for stranger in strangers:
        refused = stranger.call("GET", "groups/")
        assert "3 requests without a valid token" in refusal(refused, 429)
        assert refused["Retry-After"] == "15"
    cast.owner.read("groups/")
    cast.anonymous.read("schema/")
