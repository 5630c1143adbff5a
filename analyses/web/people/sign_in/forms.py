from typing import Any

from allauth.account.fields import PasswordField, SetPasswordField
from allauth.account.forms import LoginForm, PasswordVerificationMixin
from django import forms
from django.http import HttpRequest, HttpResponse

from analyses.models import User
from analyses.web.people.sign_in import sessions

NAME_INPUT = {"autocomplete": "username", "autocapitalize": "none", "spellcheck": "false"}


class SignInForm(LoginForm):  # type: ignore[misc]  # allauth is not checked
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = "User name"
        self.fields["login"].widget.attrs = NAME_INPUT | {"autofocus": True}

    def login(self, request: HttpRequest, redirect_url: str | None = None) -> HttpResponse:
        reply: HttpResponse = super().login(request, redirect_url)
        sessions.fix_end(request)  # allauth has just replaced it
        return reply


class NewPersonForm(PasswordVerificationMixin, forms.Form):  # type: ignore[misc]
    username = forms.CharField(
        label="User name",
        help_text="Colleagues see it beside your work. Letters, digits and @ . + - _",
        max_length=150,
        validators=[User.username_validator],
        widget=forms.TextInput(NAME_INPUT),
    )
    password1 = SetPasswordField(label="Password")
    password2 = PasswordField(label="Password again", autocomplete="new-password")
