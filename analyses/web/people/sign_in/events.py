"""A log line for each sign-in, each failure, and each change to the means of signing in.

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
from analyses.web.people.sign_in import sessions

logger = logging.getLogger("rocservice.sign_in")

FAILURES = ("failed", "refused", "throttled")


def note(event: str, user: User | None, **facts: object) -> None:
    address = context.request and get_client_ip(context.request)
    facts |= {"user": user and user.pk, "address": address}
    level = logging.WARNING if event.endswith(FAILURES) else logging.INFO
    logger.log(level, event, extra={"facts": facts})


def named(credentials: Mapping[str, Any]) -> User | None:
    return User.objects.filter(username=credentials.get("username")).first()


@receiver(django.user_logged_in)
def _signed_in(request: HttpRequest, user: User, **_: object) -> None:
    sessions.mark_fresh(request)
    with writing():
        SessionStore.clear_expired()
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
    note("password.changed", user)


@receiver(mfa.authenticator_added)
def _factor_added(user: User, authenticator: Any, **_: object) -> None:
    note("second_factor.added", user, kind=str(authenticator.type))


@receiver(mfa.authenticator_reset)
def _factor_renewed(user: User, authenticator: Any, **_: object) -> None:
    note("second_factor.renewed", user, kind=str(authenticator.type))


@receiver(mfa.authenticator_removed)
def _factor_removed(user: User, authenticator: Any, **_: object) -> None:
    note("second_factor.removed", user, kind=str(authenticator.type))


@receiver(provider.social_account_added)
def _provider_connected(sociallogin: Any, **_: object) -> None:
    note("provider.connected", sociallogin.user)
