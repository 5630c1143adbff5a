from typing import Any

from allauth.account.fields import PasswordField, SetPasswordField
from allauth.account.forms import LoginForm, PasswordVerificationMixin
from django import forms

from analyses.models import User

NAME_INPUT = {"autocomplete": "username", "autocapitalize": "none", "spellcheck": "false"}


class SignInForm(LoginForm):  # type: ignore[misc]  # allauth is not checked
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = "User name"
        self.fields["login"].widget.attrs = NAME_INPUT | {"autofocus": True}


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
