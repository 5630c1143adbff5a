"""Signing in with OpenID Connect, against a provider on loopback."""

import pytest
import requests
from allauth.socialaccount.models import SocialAccount

from analyses.models import Invitation, ResearchGroup, User
from analyses.services.invitations import NewInvitation, invite
from analyses.services.sign_in_links import issue_link
from benchmarks.processes import PATIENCE, free_port
from rocservice.settings.sign_in import providers_at
from tests.service.web.provider import CLIENT_ID, CLIENT_SECRET, GRACE, running_provider
from tests.service.web.signing_in import (
    _quick_passwords,  # noqa: F401
    app_code,
    let_time_pass,
    stranger,
    turn_on_two_factor,
    who_is,
    with_password,
)

pytestmark = pytest.mark.usefixtures("_quick_passwords", "provider")

START, CONNECT = "/sign-in/provider/", "/account/provider/connect/"


def use(settings, url):
    settings.OIDC_URL = url
    settings.SOCIALACCOUNT_PROVIDERS = providers_at(url, CLIENT_ID, CLIENT_SECRET)


@pytest.fixture
def provider(settings, cast):
    with running_provider() as provider:
        use(settings, provider.url)
        yield provider


@pytest.fixture
def invitation(owner, group):
    details = NewInvitation(role="analyst")
    return invite(actor=owner.user, group=ResearchGroup.objects.get(), details=details).secret


@pytest.fixture
def connected(visit):
    client = visit("analyst")
    assert through_provider(client, CONNECT).url == "/account/"
    return client


def way_back(client, page=START, **sent):
    there = client.post(page, sent)["Refresh"].removeprefix("0; url=")
    return requests.get(there, allow_redirects=False, timeout=PATIENCE).headers["Location"]


def through_provider(client, page=START, **sent):
    return client.get(way_back(client, page, **sent))


def test_a_connected_person_signs_in_and_goes_on(connected):
    client = stranger()
    assert "Continue with your institution" in client.get("/sign-in/").text
    assert through_provider(client, next="/groups/").url == "/groups/"
    assert who_is(client) == "analyst"
    assert SocialAccount.objects.get().extra_data == {}


def test_a_stranger_is_refused_though_name_and_address_match_a_user(cast, provider):
    User.objects.filter(username="owner").update(email=GRACE["email"])
    provider.person = GRACE | {"preferred_username": "owner"}
    client = stranger()
    reply = through_provider(client)
    assert (reply.status_code, who_is(client)) == (403, None)
    assert "invitation" in reply.text
    assert User.objects.count() == 4


def test_an_invitation_makes_an_account_of_its_own_once(invitation, provider):
    provider.person = GRACE | {"preferred_username": "Owner"}
    client = stranger()
    assert through_provider(client, invitation=invitation).url == "/"
    person = Invitation.objects.get().accepted_by
    assert who_is(client) == person.username
    assert person.username.lower() != "owner"
    assert (person.memberships.get().role, person.has_usable_password()) == ("analyst", False)

    provider.person = GRACE | {"sub": "1815"}
    assert through_provider(stranger(), invitation=invitation).status_code == 404
    assert SocialAccount.objects.get().user == person


def test_the_same_subject_of_another_issuer_is_a_stranger(connected, settings):
    with running_provider() as other:
        use(settings, other.url)
        assert through_provider(stranger()).status_code == 403
        assert not connected.get("/account/").context["is_connected"]


def test_one_account_there_is_not_connected_to_two_people(connected, visit):
    through_provider(visit("viewer"), CONNECT)
    assert SocialAccount.objects.get().user.username == "analyst"


def test_the_second_factor_is_still_asked_for(connected):
    secret, _ = turn_on_two_factor(connected)
    client = stranger()
    page = through_provider(client).url
    assert who_is(client) is None
    client.post(page, {"code": app_code(secret)})
    assert who_is(client) == "analyst"


def test_a_deactivated_person_is_refused(connected):
    User.objects.filter(username="analyst").update(is_active=False)
    assert through_provider(stranger()).status_code == 403


def test_a_reply_counts_only_in_the_browser_that_asked_and_for_this_service(connected, provider):
    client = stranger()
    assert "was not completed" in client.get(way_back(stranger()), follow=True).text
    provider.audience = "another service"
    assert through_provider(client).url == "/sign-in/"
    assert who_is(client) is None


def test_it_confirms_a_change_for_somebody_with_no_password(connected, provider):
    let_time_pass(connected)
    assert "Continue with" in connected.get("/account/tokens/new/", follow=True).text
    back = way_back(connected, next="/account/tokens/new/")
    assert [asked["prompt"] for asked in provider.asked.values()] == ["login"]
    assert "Create token" in connected.get(back, follow=True).text


def test_an_older_session_cannot_connect_it(visit):
    client = visit("analyst")
    let_time_pass(client)
    assert client.post(CONNECT).url.startswith("/account/confirm/")


def test_the_only_way_in_is_not_disconnected(cast, connected):
    assert "Set a password first" in connected.post("/account/provider/disconnect/").text
    connected.post(issue_link(with_password(cast.analyst.user)))
    assert connected.post("/account/provider/disconnect/").url == "/account/"
    assert through_provider(stranger()).status_code == 403


def test_a_provider_that_is_away_is_named(settings):
    use(settings, f"http://127.0.0.1:{free_port()}")
    reply = stranger().post(START)
    assert reply.status_code == 503
    assert "not answering" in reply.text
