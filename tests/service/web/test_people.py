"""The pages of groups, invitations, tokens, service accounts and the audit trail."""

import csv
import html
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from analyses.models import (
    AuditEntry,
    Invitation,
    Membership,
    ResearchGroup,
    ServiceAccount,
    Token,
    User,
)
from analyses.services import audit
from analyses.services.users import ensure_user
from analyses.web.people import invitation_mail, trail
from benchmarks.processes import free_port
from tests.service.web.signing_in import (
    PASSWORD,
    _quick_passwords,  # noqa: F401
    let_time_pass,
    shown_once,
    sign_in,
    stranger,
    who_is,
)

pytestmark = pytest.mark.usefixtures("_quick_passwords")

MARKUP = '<b onclick="x">&'
NEWCOMER = {"username": "grace", "password1": PASSWORD, "password2": PASSWORD}
INVITED = {"role": "analyst", "email": "grace@hospital.test"}


@pytest.fixture
def boss(visit):
    return visit("owner")


@pytest.fixture
def home(group):
    return f"/groups/{group}/"


@pytest.fixture
def link(boss, home):
    return urlsplit(shown_once(boss.post(f"{home}invite/", INVITED))).path


@pytest.fixture
def robot(boss, home):
    boss.post(f"{home}service-accounts/new/", {"name": "nightly", "role": "analyst"})
    return ServiceAccount.objects.get()


@pytest.fixture
def with_mail(settings):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://roc.test"


def member(name):
    return f"/members/{Membership.objects.get(user__username=name).pk}/"


def roles():
    return dict(Membership.objects.values_list("user__username", "role"))


def api(secret, verb="get", path="studies/"):
    return getattr(Client(headers={"Authorization": f"Token {secret}"}), verb)(f"/api/v1/{path}")


def test_a_group_is_created_renamed_and_listed_as_text(boss):
    assert "in no group yet" in boss.get("/groups/").text
    assert boss.post("/groups/new/", {"name": " "}).status_code == 400
    page = boss.post("/groups/new/", {"name": "Neurology"}).url
    boss.post(f"{page}rename/", {"name": MARKUP})
    for path in ("/groups/", page, f"{page}leave/", f"{page}audit/"):
        text = boss.get(path).text
        assert html.escape(MARKUP) in text
        assert MARKUP not in text


def test_an_owner_changes_roles_and_removes_after_being_asked(boss, home):
    boss.post(f"{member('viewer')}role/", {"role": "owner"})
    removal = f"{member('analyst')}remove/"
    assert "Remove analyst?" in boss.get(removal).text
    assert "analyst" in roles()
    assert boss.post(removal).url == home
    assert roles() == {"owner": "owner", "viewer": "owner"}


def test_anybody_leaves_but_the_last_owner(boss, visit, home):
    assert visit("viewer").post(f"{home}leave/").url == "/groups/"
    for path in (f"{home}leave/", f"{member('owner')}role/"):
        reply = boss.post(path, {"role": "viewer"})
        assert reply.status_code == 400
        assert "Make somebody else an owner first" in reply.text
    assert roles() == {"owner": "owner", "analyst": "analyst"}


def test_only_owners_see_or_use_what_manages_a_group(boss, visit, home, link, robot):
    boss.post(f"/service-accounts/{robot.pk}/tokens/new/", {"name": "Robot's", "days": 1})
    ends = ["rename/", "invite/", "service-accounts/", "service-accounts/new/", "audit/"]
    paths = [
        *(home + end for end in [*ends, "audit/download/"]),
        *(member("viewer") + end for end in ["role/", "remove/"]),
        *(f"/service-accounts/{robot.pk}/{end}" for end in ["deactivate/", "tokens/new/"]),
        f"/invitations/{Invitation.objects.get().pk}/revoke/",
        f"/tokens/{robot.user.tokens.get().pk}/revoke/",
    ]
    assert {boss.get(path).status_code for path in paths} == {200}
    n_entries, sent = AuditEntry.objects.count(), {"name": "x", "role": "analyst", "days": 1}
    for who, refusals in [("analyst", {403, 404}), ("outsider", {404}), ("anonymous", {302})]:
        client = visit(who)
        assert {client.get(path).status_code for path in paths} == refusals
        assert {client.post(path, sent).status_code for path in paths} <= refusals | {405}
    assert AuditEntry.objects.count() == n_entries
    shown = visit("analyst").get(home).text
    assert [each for each in [*paths, INVITED["email"]] if each in shown] == []


def test_a_newcomer_joins_by_a_link_once(link):
    client = stranger()
    assert "owner invites you to this group as analyst" in client.get(link).text
    assert client.post(link, NEWCOMER).url == "/"
    assert (who_is(client), roles()["grace"]) == ("grace", "analyst")
    assert sign_in(stranger(), "grace").url == "/"
    assert stranger().post(link, NEWCOMER | {"username": "ada"}).status_code == 404


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"username": "Viewer"}, "is taken"),
        ({"username": "grace hopper"}, "valid username"),
        ({"username": "six.herons.wade.north"}, "too similar"),
        ({"password2": "another"}, "same password"),
    ],
)
def test_a_refused_newcomer_keeps_the_name_and_the_invitation(link, change, complaint):
    sent = NEWCOMER | change
    reply = stranger().post(link, sent)
    assert reply.status_code == 400
    assert complaint in reply.text
    assert f'value="{sent["username"]}"' in reply.text
    assert PASSWORD not in reply.text
    assert "is-valid" not in reply.text
    assert Invitation.objects.open().exists()


def test_somebody_with_an_account_joins_by_one_button(visit, link):
    assert "already in this group" in visit("viewer").post(link).text
    client = visit("outsider")
    client.get(link)
    assert "outsider" not in roles()
    client.post(link)
    assert roles()["outsider"] == "analyst"


def test_a_revoked_invitation_is_dead(boss, home, link):
    assert INVITED["email"] in boss.get(home).text
    boss.post(f"/invitations/{Invitation.objects.get().pk}/revoke/")
    assert INVITED["email"] not in boss.get(home).text
    assert "was revoked" in stranger().get(link).text


def test_an_older_session_cannot_invite(boss, home):
    let_time_pass(boss)
    assert boss.post(f"{home}invite/", INVITED).url.startswith("/account/confirm/")
    assert not Invitation.objects.exists()


@pytest.mark.parametrize("missing", ["SENDS_MAIL", "PUBLIC_URL"])
def test_mail_is_not_promised_or_sent_unless_it_is_set_up(
    boss, home, with_mail, settings, mailoutbox, missing
):
    setattr(settings, missing, None)
    assert "Nothing is sent" in boss.get(f"{home}invite/").text
    assert "Pass this link on" in boss.post(f"{home}invite/", INVITED).text
    assert mailoutbox == []


def test_a_mailed_link_has_the_public_address_whatever_the_host(boss, home, with_mail, mailoutbox):
    link = shown_once(boss.post(f"{home}invite/", INVITED, headers={"Host": "localhost:1"}))
    [mail] = mailoutbox
    assert link.startswith("https://roc.test/join/")
    assert (mail.to, link in mail.body) == ([INVITED["email"]], True)


def test_mail_is_limited_and_the_link_still_shown(boss, home, with_mail, mailoutbox, monkeypatch):
    monkeypatch.setattr(invitation_mail, "MOST_IN_AN_HOUR", 1)
    _, reply = (boss.post(f"{home}invite/", INVITED) for _ in range(2))
    assert (len(mailoutbox), "No mail was sent" in reply.text) == (1, True)
    assert shown_once(reply)


def test_a_mail_server_that_is_away_does_not_lose_the_link(boss, home, with_mail, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    reply = boss.post(f"{home}invite/", INVITED)
    assert "No mail was sent" in reply.text
    assert stranger().get(urlsplit(shown_once(reply)).path).status_code == 200


@pytest.mark.parametrize("who", ["viewer", "analyst"])
def test_a_guest_is_offered_no_group_and_a_study_only_where_it_may_work(visit, group, who):
    User.objects.update(is_guest=True)
    guest = visit(who)
    assert "New group" not in guest.get("/groups/").text
    assert guest.post("/groups/new/", {"name": "Mine"}).status_code == 403
    assert ("New study" in guest.get("/").text) == (who == "analyst")
    made = guest.post("/studies/new/", {"name": "Mine"})
    assert made.status_code == (302 if who == "analyst" else 403)


def test_a_token_has_its_limits_is_shown_once_and_is_revoked(boss, owner, group, study):
    owner.create("studies/", {"group": group, "name": "Another"})
    sent = {"name": "R script", "study": study, "read_only": "on", "days": 7}
    secret = shown_once(boss.post("/account/tokens/new/", sent))
    token = Token.objects.get(name="R script")
    assert round((token.expires_at - token.created_at).total_seconds() / 86_400) == 7
    assert [each["id"] for each in api(secret).json()["results"]] == [study]
    assert token.read_only
    page = boss.get("/account/").text
    assert ("Only in Stroke" in page, secret in page) == (True, False)
    boss.get(f"/tokens/{token.pk}/revoke/")
    assert api(secret).status_code == 200
    assert token not in boss.post(f"/tokens/{token.pk}/revoke/", follow=True).context["tokens"]
    assert api(secret).status_code == 401


@pytest.mark.parametrize("days", ["", "0", "91", "nan", "soon"])
def test_a_token_with_a_bad_lifetime_is_refused_as_typed(boss, days):
    reply = boss.post("/account/tokens/new/", {"name": "R script", "days": days})
    assert (reply.status_code, list(reply.context["form"].errors)) == (400, ["days"])
    assert 'value="R script"' in reply.text


def test_a_token_cannot_name_another_groups_study(visit, study):
    sent = {"name": "x", "study": study, "days": 1}
    reply = visit("outsider").post("/account/tokens/new/", sent)
    assert (reply.status_code, "Stroke" in reply.text) == (400, False)


def test_a_service_account_works_by_tokens_until_it_is_deactivated(boss, home, study, robot):
    again = boss.post(f"{home}service-accounts/new/", {"name": "nightly", "role": "viewer"})
    assert "already has a service account" in again.text
    issuing = f"/service-accounts/{robot.pk}/tokens/new/"
    secret = shown_once(boss.post(issuing, {"name": "Laboratory", "days": 1}))
    assert api(secret).json()["results"][0]["id"] == study
    assert "Laboratory" in boss.get(f"{home}service-accounts/").text
    assert boss.post(f"/members/{robot.membership_id}/role/", {"role": "owner"}).status_code == 400
    boss.post(f"/service-accounts/{robot.pk}/deactivate/")
    assert (api(secret).status_code, boss.get(issuing).status_code) == (401, 404)


def test_the_trail_is_filtered_and_downloaded_alike(boss, home, study, link):
    def actions(**filters):
        rows = boss.get(f"{home}audit/", filters).context["rows"]
        file = boss.get(f"{home}audit/download/", filters).content.decode("utf-8-sig")
        shown = [entry.action for entry, *_ in rows]
        assert [row["action"] for row in csv.DictReader(file.splitlines())] == shown
        return shown

    today = AuditEntry.objects.earliest("created_at").created_at.date()
    assert actions(study=study) == ["study.created"]
    assert actions(action="invitation.issued", user="owner") == ["invitation.issued"]
    assert actions(action="group.created", since=today, until=today) == ["group.created"]
    assert actions(user="viewer") == actions(until="2001-01-01") == []
    assert actions(since="0001-01-01", until="9999-12-31")[0] == "trail.downloaded"


@pytest.mark.parametrize("page", ["audit/", "audit/download/"])
def test_a_bad_filter_shows_its_fault_and_no_entries(boss, home, page):
    for bad in ({"since": "May"}, {"since": "2030-01-02", "until": "2030-01-01"}, {"study": "1"}):
        reply = boss.get(home + page, bad)
        assert (reply.status_code, reply.context["rows"]) == (400, [])
    assert boss.get(f"{home}audit/?before=1").status_code == 404


def test_pages_of_the_trail_lose_no_entry_of_one_moment(boss, owner, home, monkeypatch):
    monkeypatch.setattr(trail, "PAGE", 2)
    with monkeypatch.context() as clock:
        clock.setattr("django.utils.timezone.now", lambda: datetime(2020, 1, 1, tzinfo=UTC))
        for _ in range(5):
            audit.record(owner.user, "group.renamed", ResearchGroup.objects.get())
    seen, older = [], ""
    while older is not None:
        context = boss.get(f"{home}audit/", {"before": older}).context
        seen, older = [*seen, *(entry.pk for entry, *_ in context["rows"])], context["older"]
    assert sorted(seen) == sorted(AuditEntry.objects.values_list("pk", flat=True))


def test_queries_do_not_grow_with_rows(boss, owner, group, home, study):
    def add_rows(n):
        owner.create(f"groups/{group}/members/", {"user": ensure_user(f"user{n}").username})
        owner.create(
            "studies/", {"group": owner.create("groups/", {"name": "G"})["id"], "name": "S"}
        )
        boss.post(f"{home}invite/", INVITED)
        boss.post(f"{home}service-accounts/new/", {"name": f"robot{n}", "role": "viewer"})
        robot = ServiceAccount.objects.get(name=f"robot{n}")
        for issuer in ("/account", f"/service-accounts/{robot.pk}"):
            boss.post(f"{issuer}/tokens/new/", {"name": "t", "study": study, "days": 1})

    def count(path):
        with CaptureQueriesContext(connection) as queries:
            assert boss.get(path).status_code == 200
        return len(queries)

    pages = ["/groups/", "/account/", "/account/tokens/new/", home]
    pages += [f"{home}service-accounts/", f"{home}audit/"]
    add_rows(0)
    few = list(map(count, pages))
    add_rows(1)
    assert list(map(count, pages)) == few
