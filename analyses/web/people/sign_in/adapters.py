"""Where django-allauth asks this service what to do about passwords and second factors."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from cryptography.fernet import InvalidToken
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from analyses.encryption import cipher
from analyses.models import User
from analyses.services.errors import Conflict, Forbidden
from analyses.web.people.sign_in import events, provider, sessions
from analyses.web.people.sign_in.backend import may_sign_in


class Accounts(DefaultAccountAdapter):  # type: ignore[misc]  # allauth is not checked
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "The user name or the password is wrong.",
        "enter_current_password": "That is not your current password.",
        "too_many_login_attempts": "There have been too many wrong attempts. Wait five minutes.",
    }

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        try:
            super().pre_authenticate(request, **credentials)
        except ValidationError:
            events.note("sign_in.throttled", events.named(credentials))
            raise

    def pre_login(self, request: HttpRequest, user: User, **_: Any) -> HttpResponse | None:
        """Every way in passes here: a password, a link, an invitation and the provider."""
        if not may_sign_in(user):
            events.note("sign_in.refused", user)
            raise Forbidden("This account cannot sign in. Ask the service's administrator.")
        return None

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def is_reauthentication_required(self, *, app: str, **_: Any) -> bool:
        """allauth does not count the sign-in itself, which is all that some people can offer."""
        return not sessions.is_fresh(self.request)

    def get_reauthentication_methods(self, user: User) -> list[dict[str, str]]:
        methods: list[dict[str, str]] = super().get_reauthentication_methods(user)
        if methods and not provider.connections_of(user).exists():
            return methods
        again = {"id": "again", "description": "Sign in again", "url": reverse("sign-in-again")}
        return [*methods, again]


class SecondFactors(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is wrong, or has been used. Enter the one that shows now."
    }

    def encrypt(self, text: str) -> str:
        return cipher("second factors").encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return cipher("second factors").decrypt(encrypted_text).decode()
        except InvalidToken:
            raise Conflict(
                "Your codes cannot be checked, because the server's secret key has changed. Ask"
                " the service's administrator to put it back, or to reset your two-factor sign-in."
            ) from None
