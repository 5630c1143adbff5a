from typing import Any

from django import forms
from django.db.models import QuerySet

from analyses.models import Role, Study
from analyses.models.base import NAME_LENGTH
from analyses.services import service_accounts
from analyses.services.tokens import NewToken, longest_days

ROLES = {
    Role.VIEWER: "Viewer: reads studies and results",
    Role.ANALYST: "Analyst: also uploads data and runs analyses",
    Role.OWNER: "Owner: also manages people and sees the audit trail",
}
ROLES_OF_PROGRAMS = {role: ROLES[role] for role in (Role.VIEWER, Role.ANALYST)}
FIRST_FIELD = {"autofocus": True}


def role_field(roles: dict[Role, str]) -> forms.ChoiceField:
    return forms.ChoiceField(choices=roles.items(), initial=Role.VIEWER, widget=forms.RadioSelect)


class GroupForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, widget=forms.TextInput(FIRST_FIELD))


class RoleForm(forms.Form):
    role = role_field(ROLES)


class ProgramRoleForm(forms.Form):
    role = role_field(ROLES_OF_PROGRAMS)


class InvitationForm(forms.Form):
    email = forms.EmailField(
        label="Email address (optional)",
        required=False,
        max_length=254,
        widget=forms.EmailInput(FIRST_FIELD),
    )
    role = role_field(ROLES)


class ServiceAccountForm(forms.Form):
    name = forms.RegexField(
        service_accounts.NAME_PATTERN,
        max_length=service_accounts.NAME_LENGTH,
        strip=True,
        help_text="Such as nightly-upload.",
        error_messages={"invalid": "Use letters a to z, digits and . _ - with no spaces."},
        widget=forms.TextInput(FIRST_FIELD),
    )
    role = role_field(ROLES_OF_PROGRAMS)


class StudyChoice(forms.ModelChoiceField):  # type: ignore[type-arg]  # generic only in the stubs
    def label_from_instance(self, obj: Study) -> str:
        return f"{obj.group.name}: {obj.name}"


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=NAME_LENGTH, help_text="What it is for.", widget=forms.TextInput(FIRST_FIELD)
    )

    def __init__(self, data: Any, studies: QuerySet[Study]) -> None:
        super().__init__(data)
        longest = longest_days()
        self.fields["study"] = StudyChoice(
            studies.select_related("group").order_by("group__name", "name"),
            required=False,
            empty_label="Every study",
        )
        self.fields["days"] = forms.FloatField(
            label="Days until it expires",
            initial=f"{longest:g}",
            min_value=min(1, longest),
            max_value=longest,
            help_text=f"At most {longest:g}.",
        )
        self.fields["read_only"] = forms.BooleanField(label="It may only read", required=False)

    def details(self) -> NewToken:
        study = self.cleaned_data["study"]
        return NewToken(**self.cleaned_data | {"study": study and study.pk})
