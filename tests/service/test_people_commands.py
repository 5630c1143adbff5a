"""The operator's commands, run on the test's own database."""

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import TOTP
from django.contrib.auth import get_user
from django.urls import resolve, reverse
from typer.testing import CliRunner

from analyses.models import User
from analyses.services.invitations import accept_as_new_user
from analyses.services.sign_in_links import redeem
from rocservice import installation
from rocservice.cli import app, people
from tests.service.api import Caller, refusal


@pytest.fixture
def run(cast, monkeypatch):
    monkeypatch.setattr(people, "use", lambda data_dir: None)
    monkeypatch.setattr(installation, "start_django", lambda: None)

    def run(*arguments, status=0):
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout.strip()

    return run


def follow(url, origin):
    assert url.startswith(f"{origin}/")
    return redeem(*resolve(url.removeprefix(origin)).kwargs.values())


def test_sign_in_prints_only_a_link_to_this_service(run, settings):
    link = follow(run("sign-in", "ada", "--port", "8123"), "http://127.0.0.1:8123")
    assert (link.user.username, link.then) == ("ada", "/")
    settings.PUBLIC_URL = "https://roc.example.org"
    assert follow(run("sign-in", "ada"), "https://roc.example.org").user == link.user


def test_a_forgotten_password_is_cleared_and_its_sessions_end(run, owner, client):
    client.force_login(owner.user)
    User.objects.update(password="forgotten")
    link = follow(run("sign-in", "owner", "--forgot-password"), "http://127.0.0.1:8000")
    assert (link.user.has_usable_password(), link.then) == (False, reverse("account_set_password"))
    assert get_user(client).is_anonymous
    run("sign-in", "onwer", "--forgot-password", status=2)


def test_tokens_are_issued_listed_and_revoked(run, owner, study):
    secret = run("token", "owner", "--name", "A\x1b[2Jb", "--study", study, "--read-only")
    script, listing = Caller(None, secret), run("user", "tokens", "owner")
    token, *facts, _, last_use, name = listing.splitlines()[1].split("\t")
    assert [*facts, last_use, name] == ["active", "read", study, "never", "A [2Jb"]
    assert secret not in listing

    run("user", "revoke", "owner", status=2)
    run("user", "revoke", "viewer", token, status=2)
    script.read("studies/")
    assert run("user", "revoke", "owner", token) == "Tokens revoked: 1"
    refusal(script.call("GET", "studies/"), 401)
    assert run("user", "revoke", "owner", "--all") == "Tokens revoked: 1"
    refusal(owner.call("GET", "studies/"), 401)


def test_a_name_that_a_guest_chose_gets_no_token_or_link_until_vouched_for(run, owner, group):
    secret = owner.create(f"groups/{group}/invitations/", {})["link"].split("/")[-2]
    accept_as_new_user(secret=secret, username="ada", password=None)
    run("token", "ada", status=2)
    run("sign-in", "ada", status=2)
    assert "ada\tactive\tnever\towner" in run("user", "list")
    run("sign-in", "ada", "--forgot-password")

    run("user", "vouch", "ada")
    assert Caller(None, run("token", "ada")).read("groups/")["results"]
    assert "ada\tactive\tnever\t-" in run("user", "list")


def test_a_refused_token_leaves_no_user_behind(run, study):
    run("token", "ada", "--study", study, status=2)
    assert "ada" not in run("user", "list")


def test_deactivating_ends_every_way_in_and_the_group_can_get_a_new_owner(run, cast, group, client):
    client.force_login(cast.owner.user)
    assert f"make-owner USER {group}" in run("user", "deactivate", "owner")
    assert "owner\tdeactivated" in run("user", "list")
    run("token", "owner", status=2)
    run("user", "make-owner", "analyst", group)
    own = f"members/{cast.analyst.user.memberships.get().pk}/"
    assert "needs an owner" in refusal(cast.analyst.call("DELETE", own), 409)

    run("user", "reactivate", "owner")
    refusal(cast.owner.call("GET", "groups/"), 401)
    assert get_user(client).is_anonymous
    trail = cast.analyst.read(f"groups/{group}/audit/")["results"]
    assert [entry["action"] for entry in reversed(trail) if not entry["created_by"]] == [
        *["user.deactivated", "token.revoked", "member.made_owner", "user.reactivated"]
    ]


def test_two_factor_is_reset_for_one_user(run, cast):
    for caller in (cast.owner, cast.viewer):
        TOTP.activate(caller.user, "JBSWY3DPEHPK3PXP")
    assert "is now off" in run("user", "reset-two-factor", "owner")
    assert "was already off" in run("user", "reset-two-factor", "owner")
    assert Authenticator.objects.get().user == cast.viewer.user
