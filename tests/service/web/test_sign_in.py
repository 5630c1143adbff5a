"""Passwords, one-time links, second factors and sessions."""

import logging
from datetime import timedelta
from urllib.parse import quote

import pytest
from allauth.mfa.models import Authenticator
from django.conf import settings as django_settings
from django.contrib.sessions.models import Session
from django.core import signing
from django.db import OperationalError, connection
from django.utils import timezone

from analyses.models import AuditEntry, SignInLink, User
from analyses.services.operating import reset_two_factor
from analyses.services.sign_in_links import issue_link
from analyses.services.users import ensure_user, issue_token
from benchmarks.processes import free_port
from rocservice.logs import JSONFormatter
from tests.service.web.signing_in import (
    PASSWORD,
    _quick_passwords,  # noqa: F401
    app_code,
    let_time_pass,
    sign_in,
    stranger,
    turn_on_two_factor,
    who_is,
    with_password,
)

pytestmark = pytest.mark.usefixtures("_quick_passwords")

THROTTLED = "too many wrong attempts"
NEW_PASSWORD = {"password1": "nine otters swim south", "password2": "nine otters swim south"}


@pytest.fixture
def ada(db):
    return with_password(ensure_user("ada"))


@pytest.fixture
def client():
    return stranger()


@pytest.fixture
def signed_in(ada):
    client = stranger()
    sign_in(client, "ada")
    return client


def test_a_password_leads_on_to_the_page_that_was_asked_for(ada, client):
    form = client.get("/groups/").url
    assert form == "/sign-in/?next=/groups/"
    assert client.post(form, {"login": "ada", "password": PASSWORD}).url == "/groups/"
    assert who_is(client) == "ada"
    client.get("/sign-out/")
    assert who_is(client) == "ada"
    client.post("/sign-out/")
    assert who_is(client) is None


def test_somebody_with_a_password_is_not_sent_to_the_operator_to_confirm(signed_in):
    let_time_pass(signed_in)
    page = signed_in.get("/account/tokens/new/", follow=True).text
    assert ("Confirm that it is you" in page, "Sign in again" in page) == (True, False)


def test_a_sign_in_never_leads_to_another_site(ada, client):
    sent = {"login": "ada", "password": PASSWORD, "next": "https://elsewhere.test/"}
    assert client.post("/sign-in/", sent).url == "/"


@pytest.mark.parametrize("change", [{"is_active": False}, {"is_service": True}])
def test_only_active_people_sign_in_or_stay_so(ada, signed_in, client, change):
    link = issue_link(ada)
    User.objects.update(**change)
    assert "or the password is wrong" in sign_in(client, "ada").text
    assert client.post(link).status_code in (403, 404)
    assert who_is(client) is None
    assert who_is(signed_in) is None


@pytest.mark.parametrize("password", ["", "!", "demo", "\0"])
def test_a_new_user_has_no_password(db, client, password):
    ensure_user("demo")
    assert sign_in(client, "demo", password).context["form"].errors
    assert who_is(client) is None


@pytest.mark.parametrize("path", ["/accounts/signup/", "/signup/", "/account/provider/connect/"])
def test_what_is_not_in_use_has_no_address(signed_in, path):
    assert signed_in.get(path).status_code == 404


def test_after_five_wrong_passwords_not_even_the_right_one_is_tried(ada, client):
    for attempt in range(5):
        assert THROTTLED not in sign_in(client, "ada", "no", REMOTE_ADDR=f"192.0.2.{attempt}").text
    assert THROTTLED in sign_in(client, "ada").text
    assert who_is(client) is None
    assert client.post(issue_link(ada)).url == "/"


@pytest.mark.parametrize("proxies", [0, 1])
def test_an_address_is_limited_and_only_a_proxy_is_believed_about_it(ada, settings, proxies):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    for n in range(30):
        sign_in(stranger(), f"user{n}", HTTP_X_FORWARDED_FOR=f"198.51.100.{n}, 192.0.2.1")
    assert THROTTLED in sign_in(stranger(), "ada", HTTP_X_FORWARDED_FOR="192.0.2.1").text
    neighbour = sign_in(stranger(), "ada", HTTP_X_FORWARDED_FOR="192.0.2.2")
    assert (neighbour.status_code == 302) == bool(proxies)


def test_without_redis_no_password_is_tried_but_sessions_go_on(signed_in, client, settings):
    backend = "django.core.cache.backends.redis.RedisCache"
    nobody = f"redis://127.0.0.1:{free_port()}"
    settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": nobody}}
    reply = sign_in(client, "ada")
    assert (reply.status_code, who_is(client)) == (503, None)
    assert "cannot be checked just now" in reply.text
    assert who_is(signed_in) == "ada"


def test_a_link_survives_a_look_and_signs_in_once(ada, client):
    link = issue_link(ada, then="/groups/")
    page = client.get(link)
    assert page["Referrer-Policy"] == "strict-origin"
    assert who_is(client) is None
    assert client.post(link).url == "/groups/"
    assert who_is(client) == "ada"
    again = stranger().post(link)
    assert again.status_code == 404
    assert "has been used" in again.text


def test_a_link_is_not_used_by_another_sites_form(ada):
    assert stranger(enforce_csrf_checks=True).post(issue_link(ada)).status_code == 403
    assert SignInLink.objects.count() == 1


def test_a_link_replaces_whoever_was_signed_in(signed_in):
    signed_in.post(issue_link(ensure_user("grace")))
    assert who_is(signed_in) == "grace"


@pytest.mark.parametrize(
    ("password", "complaint"),
    [
        ("short one", "12 characters"),
        ("1q2w3e4r5t6y", "too common"),
        ("314159265358", "numeric"),
    ],
)
def test_a_weak_password_is_refused(signed_in, password, complaint):
    sent = {"oldpassword": PASSWORD, "password1": password, "password2": password}
    errors = signed_in.post("/account/password/", sent).context["form"].errors
    assert complaint in errors["password1"].as_text()


def test_a_change_of_password_needs_the_old_one_and_ends_other_sessions(signed_in, client):
    sign_in(client, "ada")
    wrong = signed_in.post("/account/password/", NEW_PASSWORD | {"oldpassword": "no"})
    assert "not your current password" in wrong.text
    reply = signed_in.post("/account/password/", NEW_PASSWORD | {"oldpassword": PASSWORD})
    assert reply.url == "/account/"
    assert (who_is(signed_in), who_is(client)) == ("ada", None)


def test_somebody_with_no_password_proves_themselves_with_a_new_link(db, client):
    grace = ensure_user("grace")
    client.post(issue_link(grace))
    let_time_pass(client)
    refused = client.post("/account/password/new/", NEW_PASSWORD, follow=True)
    assert "rocservice sign-in grace" in refused.text
    assert not User.objects.get().has_usable_password()
    client.post(issue_link(grace))
    assert client.post("/account/password/new/", NEW_PASSWORD).url == "/account/"
    assert sign_in(stranger(), "grace", NEW_PASSWORD["password1"]).url == "/"


@pytest.mark.parametrize("path", ["/account/tokens/new/", "/account/two-factor/on/"])
def test_an_older_session_is_asked_for_the_password_first(signed_in, path):
    let_time_pass(signed_in)
    confirmation = signed_in.get(path).url
    assert confirmation == f"/account/confirm/?next={quote(path, safe='')}"
    assert signed_in.post(confirmation, {"password": "no"}).context["form"].errors
    assert signed_in.get(path).status_code == 302
    assert signed_in.post(confirmation, {"password": PASSWORD}).url == path
    assert signed_in.get(path).status_code == 200


def test_a_form_that_waited_for_the_password_is_not_lost(ada, signed_in):
    let_time_pass(signed_in)
    confirmation = signed_in.post("/account/tokens/new/", {"name": "R", "days": 5}).url
    assert not ada.tokens.exists()
    assert "Copy the token now" in signed_in.post(confirmation, {"password": PASSWORD}).text
    assert ada.tokens.get().name == "R"


@pytest.mark.parametrize("way", ["password", "link"])
def test_no_way_in_passes_the_second_factor(ada, signed_in, client, way):
    secret, _ = turn_on_two_factor(signed_in)
    first = sign_in(client, "ada") if way == "password" else client.post(issue_link(ada))
    assert (first.url, who_is(client)) == ("/sign-in/code/", None)
    assert "That code is wrong" in client.post(first.url, {"code": app_code(secret, 9)}).text
    assert client.post(first.url, {"code": app_code(secret)}).url == "/"
    assert who_is(client) == "ada"


def test_each_code_works_once(signed_in):
    secret, recovery_codes = turn_on_two_factor(signed_in)
    for code in (app_code(secret), recovery_codes[0]):
        for expected in ("ada", None):
            client = stranger()
            client.post(sign_in(client, "ada").url, {"code": code})
            assert who_is(client) == expected


def test_codes_are_throttled_too(signed_in, client):
    secret, _ = turn_on_two_factor(signed_in)
    page = sign_in(client, "ada").url
    for _ in range(5):
        client.post(page, {"code": "none"})
    assert THROTTLED in client.post(page, {"code": app_code(secret)}).text


def test_a_form_with_no_code_signs_nobody_in(signed_in, client):
    turn_on_two_factor(signed_in)
    assert client.post(sign_in(client, "ada").url).status_code < 500
    assert who_is(client) is None


def test_with_no_password_a_code_confirms_a_change(db, client):
    client.post(issue_link(ensure_user("grace")))
    secret, _ = turn_on_two_factor(client)
    let_time_pass(client)
    confirmation = client.get("/account/two-factor/off/").url
    client.post(client.post(confirmation, {"code": app_code(secret)}).url)
    assert not Authenticator.objects.exists()


def test_the_database_holds_no_second_factor_in_the_clear(signed_in):
    pending = signed_in.get("/account/two-factor/on/").context["form"].secret
    stored = Session.objects.get().session_data
    as_bytes = type("AsBytes", (), {"loads": staticmethod(bytes)})
    assert pending.encode() not in signing.loads(
        stored, salt=signed_in.session.key_salt, serializer=as_bytes
    )
    secret, _ = turn_on_two_factor(signed_in)
    assert secret not in str(list(Authenticator.objects.values_list("data")))


def test_with_another_secret_key_the_second_factor_stays_shut(ada, signed_in, client, settings):
    secret, _ = turn_on_two_factor(signed_in)
    settings.SECRET_KEY = "another"
    reply = client.post(sign_in(client, "ada").url, {"code": app_code(secret)})
    assert "secret key has changed" in reply.text
    assert who_is(client) is None
    reset_two_factor(ada)
    assert sign_in(client, "ada").url == "/"


def test_the_cookie_is_kept_from_scripts_and_other_sites_and_ends(ada, client):
    cookie = sign_in(client, "ada").cookies[django_settings.SESSION_COOKIE_NAME]
    assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
    end = Session.objects.get().expire_date
    assert round((end - timezone.now()) / timedelta(hours=1)) == 12
    client.get("/account/two-factor/on/")  # which changes the session
    assert Session.objects.get().expire_date == end
    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    assert who_is(client) is None
    sign_in(stranger(), "ada")
    assert not Session.objects.filter(pk=cookie.value).exists()


def test_no_page_is_stored_by_the_browser(signed_in):
    for path in ("/groups/", "/account/", "/nowhere/"):
        assert signed_in.get(path)["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("page", "back"), [("http://testserver/groups/?a=1", "/groups/%3Fa%3D1"), ("//[", "/")]
)
def test_htmx_leaves_the_page_when_the_session_has_ended(client, page, back):
    reply = client.get("/account/", headers={"HX-Request": "true", "HX-Current-URL": page})
    assert (reply["HX-Redirect"], reply.content) == (f"/sign-in/?next={back}", b"")


def test_the_api_neither_accepts_nor_reads_a_session(ada, signed_in, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert signed_in.get("/api/v1/groups/", HTTP_ACCEPT="*/*").status_code == 401
    token = {"Authorization": f"Token {issue_token(ada)}", "Accept": "*/*"}
    signed_in.get("/api/v1/methods/", headers=token)
    with django_assert_num_queries(1):  # the token
        assert "Cookie" not in signed_in.get("/api/v1/methods/", headers=token).get("Vary", "")


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/groups/", 503, "<p>The database is not answering"),
        ("/sign-in/", 500, "<h1>Something went wrong"),
        ("/healthz", 200, ""),
        ("/api/v1/nowhere/", 404, "No such address"),
    ],
)
def test_a_session_that_cannot_be_loaded_still_gets_an_answer(signed_in, path, status, words):
    def away(*_):
        raise OperationalError

    signed_in.raise_request_exception = False
    with connection.execute_wrapper(away):
        reply = signed_in.get(path)
    assert (reply.status_code, words in reply.text) == (status, True)


def test_past_a_limit_of_requests_the_page_says_so(signed_in):
    *_, reply = (signed_in.post("/account/password/") for _ in range(6))
    assert (reply.status_code, "Wait a minute" in reply.text) == (429, True)


def test_owners_read_of_sign_ins_and_changes_but_not_of_failures(cast, group, client):
    earlier = list(AuditEntry.objects.values_list("pk", flat=True))
    sign_in(client, with_password(cast.viewer.user).username, "no")
    sign_in(client, "viewer")
    turn_on_two_factor(client)
    client.post("/account/two-factor/off/")
    entries = AuditEntry.objects.exclude(pk__in=earlier).order_by("created_at")
    assert [(entry.action, entry.details) for entry in entries] == [
        ("account.signed_in_to", {}),
        ("account.changed", {"two_factor": "on"}),
        ("account.changed", {"two_factor": "off"}),
    ]


def test_the_log_tells_who_signed_in_or_failed_and_holds_no_secret(ada, client, caplog):
    caplog.set_level(logging.INFO)
    link = issue_link(ada)
    sign_in(client, PASSWORD, "typed in the wrong place")
    sign_in(client, "ada", "nearly right")
    client.post(link)
    client.post("/account/password/", NEW_PASSWORD | {"oldpassword": PASSWORD})
    secret, _ = turn_on_two_factor(client)
    client.post("/sign-out/")

    records = [record for record in caplog.records if record.name == "rocservice.sign_in"]
    assert [(record.msg, record.facts["user"]) for record in records[:5]] == [
        ("sign_in.failed", None),
        ("sign_in.failed", ada.pk),
        ("sign_in.step_passed", ada.pk),
        ("sign_in.succeeded", ada.pk),
        ("password.changed", ada.pk),
    ]
    assert {record.facts["address"] for record in records} == {"127.0.0.1"}
    log = "".join(map(JSONFormatter().format, caplog.records))
    for private in (link.split("/")[-2], PASSWORD, "nearly right", secret):
        assert private not in log
