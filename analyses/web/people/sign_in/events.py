"""A log line for each sign-in, each failure, and each change to the means of signing in.

Sign-ins and changes also go into the audit trails of the user's groups. Failures do not, or anybody
could fill a trail that nobody can empty.

A line names the user by id. What was typed is never logged: it may be a misplaced password.
"""

import logging
from collections.abc import Mapping
from typing import Any

from allauth.account import signals as account
from allauth.core import context
from allauth.core.internal.httpkit import get_client_ip
from allauth.mfa import signals as mfa
from allauth.socialaccount import signals as provider
from django.contrib.auth import signals as django
from django.contrib.sessions.backends.db import SessionStore
from django.dispatch import receiver
from django.http import HttpRequest

from analyses.models import User, writing
from analyses.services import audit
from analyses.web.people.sign_in import sessions

logger = logging.getLogger("rocservice.sign_in")

FAILURES = ("failed", "refused", "throttled")


def note(event: str, user: User | None, **facts: object) -> None:
    address = context.request and get_client_ip(context.request)
    facts |= {"user": user.pk if user else None, "address": address}
    level = logging.WARNING if event.endswith(FAILURES) else logging.INFO
    logger.log(level, event, extra={"facts": facts})


@writing()
def note_change(event: str, user: User, **change: str) -> None:
    audit.record_in_groups_of(user, user, "account.changed", user, **change)
    note(event, user)


def named(credentials: Mapping[str, Any]) -> User | None:
    return User.objects.filter(username=credentials.get("username")).first()


@receiver(django.user_logged_in)
def _session_began(request: HttpRequest, **_: object) -> None:
    sessions.begin(request)
    with writing():
        SessionStore.clear_expired()


@receiver(account.user_logged_in)
@writing()
def _signed_in(user: User, **_: object) -> None:
    audit.record_in_groups_of(user, user, "account.signed_in_to", user)
    note("sign_in.succeeded", user)


@receiver(django.user_logged_out)
def _signed_out(user: User | None, **_: object) -> None:
    note("sign_in.ended", user)


@receiver(account.authentication_step_completed)
def _step_passed(user: User, method: str, **_: object) -> None:
    note("sign_in.step_passed", user, step=method)


@receiver(django.user_login_failed)
def _wrong_password(credentials: Mapping[str, Any], **_: object) -> None:
    note("sign_in.failed", named(credentials), step="password")


@receiver(mfa.authentication_failed)
def _wrong_code(user: User, **_: object) -> None:
    note("sign_in.failed", user, step="mfa")


@receiver([account.password_set, account.password_changed])
def _password_changed(user: User, **_: object) -> None:
    note_change("password.changed", user, password="new")  # noqa: S106 - not a password


@receiver(mfa.authenticator_added)
def _factor_added(user: User, authenticator: Any, **_: object) -> None:
    if authenticator.type == authenticator.Type.TOTP:  # recovery codes come and go with it
        note_change("two_factor.turned_on", user, two_factor="on")


@receiver(mfa.authenticator_reset)
def _codes_renewed(user: User, **_: object) -> None:
    note_change("two_factor.codes_renewed", user, recovery_codes="new")


@receiver(mfa.authenticator_removed)
def _factor_removed(user: User, authenticator: Any, **_: object) -> None:
    if authenticator.type == authenticator.Type.TOTP:
        note_change("two_factor.turned_off", user, two_factor="off")


@receiver(provider.social_account_added)
def _provider_connected(sociallogin: Any, **_: object) -> None:
    note_change("provider.connected", sociallogin.user, provider="connected")
