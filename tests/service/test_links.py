"""Invitations and sign-in links. tests/service/web has the pages that they lead to."""

from functools import partial

import pytest
from django.urls import resolve
from django.utils import timezone

from analyses.models import Invitation, Membership, SignInLink, User
from analyses.services import invitations, operating
from analyses.services.errors import Conflict, Forbidden, Missing
from analyses.services.invitations import accept, accept_as_new_user, open_invitation
from analyses.services.sign_in_links import issue_link, redeem
from analyses.services.users import ensure_user
from stats_engine import InputError
from tests.service.api import Caller, refusal, together
from tests.service.holdings import unchanged

PASSWORD = "eight purple stethoscopes"


@pytest.fixture(autouse=True)
def _quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def secret_in(link):
    (secret,) = resolve(link.removeprefix("http://testserver")).kwargs.values()
    return secret


def winners(*steps):
    def attempt(step):
        try:
            return step()
        except Missing:
            return None

    return [won for won in together(*(partial(attempt, step) for step in steps)) if won]


@pytest.fixture
def invited(owner, group):
    body = {"role": "analyst", "email": "ada@example.org"}
    return owner.create(f"groups/{group}/invitations/", body)


@pytest.fixture
def secret(invited):
    return secret_in(invited["link"])


def test_an_invitation_lets_one_user_in_with_its_role(cast, group, invited, secret):
    assert secret not in str(
        [list(Invitation.objects.values()), cast.owner.read(f"groups/{group}/audit/")]
    )
    with pytest.raises(Conflict, match="already in this group"):
        accept(actor=cast.viewer.user, secret=secret)
    assert accept(actor=cast.outsider.user, secret=secret).role == "analyst"

    shown = cast.owner.read(f"invitations/{invited['id']}/")
    assert (shown["status"], shown["accepted_by"], "link" in shown) == (
        "accepted",
        "outsider",
        False,
    )
    with unchanged(), pytest.raises(Missing):
        accept_as_new_user(secret=secret, username="ada", password=PASSWORD)
    refusal(cast.owner.call("POST", f"invitations/{invited['id']}/revoke/"), 409)


def test_a_new_user_chooses_a_free_name_and_a_fit_password(secret):
    for name, password, error in [
        ("OWNER", PASSWORD, Conflict),
        ("service:ada:1", PASSWORD, InputError),
        ("ada", "short", InputError),
    ]:
        with unchanged(), pytest.raises(error):
            accept_as_new_user(secret=secret, username=name, password=password)
    with pytest.raises(Missing):  # and so a stranger learns of no name
        accept_as_new_user(secret="0" * 64, username="owner", password=PASSWORD)
    ada = accept_as_new_user(secret=secret, username="ada", password=PASSWORD).user
    assert ada.check_password(PASSWORD)
    assert ada.email == ""  # the inviter's word for it is no proof


def test_letter_case_makes_no_name_new_in_any_script(secret):
    ensure_user("émile")
    with pytest.raises(Conflict, match="is taken"):
        accept_as_new_user(secret=secret, username="Émile", password=PASSWORD)


def test_a_guest_starts_no_group_and_is_not_added_by_name_until_vouched_for(cast, secret):
    ada = Caller(accept_as_new_user(secret=secret, username="ada", password=None).user)
    members = f"groups/{cast.outsider.create('groups/', {'name': 'Other'})['id']}/members/"
    assert "administrator" in refusal(ada.call("POST", "groups/", {"name": "Mine"}), 403)
    assert "Invite" in refusal(cast.outsider.call("POST", members, {"user": "ada"}), 400)

    operating.vouch_for(ada.user)
    ada.create("groups/", {"name": "Mine"})
    cast.outsider.create(members, {"user": "ada"})


def test_of_those_who_race_for_an_invitation_one_gets_in(secret):
    join = partial(accept_as_new_user, secret=secret, password=PASSWORD)
    assert len(winners(*(partial(join, username=f"new{n}") for n in range(4)))) == 1
    assert User.objects.filter(username__startswith="new").count() == 1


@pytest.mark.parametrize("end", ["revoked", "expired", "demoted", "removed", "deactivated"])
def test_an_invitation_ends_for_good(cast, group, invited, secret, end):
    Membership.objects.filter(user=cast.analyst.user).update(role="owner")
    issuer = f"members/{cast.owner.user.memberships.get().pk}/"
    match end:
        case "revoked":
            cast.analyst.call("POST", f"invitations/{invited['id']}/revoke/")
        case "expired":
            Invitation.objects.update(expires_at=timezone.now())
        case "demoted":
            cast.analyst.call("PATCH", issuer, {"role": "analyst"})
            cast.analyst.call("PATCH", issuer, {"role": "owner"})
        case "removed":
            cast.analyst.call("DELETE", issuer)
            cast.analyst.create(f"groups/{group}/members/", {"user": "owner", "role": "owner"})
        case "deactivated":
            operating.deactivate(cast.owner.user)
            operating.reactivate(cast.owner.user)
    with pytest.raises(Missing):
        open_invitation(secret)
    status = cast.analyst.read(f"invitations/{invited['id']}/")["status"]
    assert status == ("expired" if end == "expired" else "revoked")


def test_a_service_account_accepts_no_invitation(cast, secret):
    other = cast.outsider.create("groups/", {"name": "Other"})["id"]
    name = cast.outsider.create(f"groups/{other}/service-accounts/", {"name": "robot"})["user"]
    with pytest.raises(Forbidden):
        accept(actor=User.objects.get(username=name), secret=secret)


def test_a_bad_invitation_or_one_too_many_is_refused(owner, group, invited, monkeypatch):
    path = f"groups/{group}/invitations/"
    for body in [{"email": "ada"}, {"email": "a@b.org\nBcc: c@d.org"}, {"days": 31}]:
        refusal(owner.call("POST", path, body), 400)
    monkeypatch.setattr(invitations, "MOST_OPEN", 1)
    assert "Revoke one" in refusal(owner.call("POST", path, {}), 409)


def test_of_those_who_race_for_a_sign_in_link_one_gets_in(owner):
    secret = secret_in(issue_link(owner.user, then="/groups/"))
    assert secret not in str(list(SignInLink.objects.values()))
    (link,) = winners(*[partial(redeem, secret)] * 4)
    assert (link.user, link.then) == (owner.user, "/groups/")


def test_a_sign_in_link_ends_with_its_time_or_its_user(cast):
    late, orphaned = (secret_in(issue_link(each.user)) for each in (cast.owner, cast.viewer))
    cast.owner.user.sign_in_links.update(expires_at=timezone.now())
    operating.deactivate(cast.viewer.user)
    with pytest.raises(Forbidden, match="deactivated"):
        issue_link(cast.viewer.user)
    operating.reactivate(cast.viewer.user)
    for secret in (late, orphaned):
        with pytest.raises(Missing):
            redeem(secret)
