"""The further columns that a method reads, such as groups and repeated subjects."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.html import escape
from django.utils.text import capfirst

from analyses.web.analyses.forms.part import (
    Entries,
    LongMultipleSelect,
    LongSelect,
    Part,
    Setting,
    Typed,
    with_entered,
)
from analyses.web.data.choices import LabelChoice
from stats_engine.asking import Wording
from stats_engine.spec import as_list

PREFIX = "role"
INDEPENDENT = "independent_rows"


class RolesForm(Part):
    def __init__(self, typed: Typed, setting: Setting) -> None:
        super().__init__(typed, PREFIX)
        self.setting = setting
        self.method, self.needed = setting.offer.method, setting.offer.question.roles
        has_repeats = setting.traits.repeats and self.method.reads_data
        self.repeated_subject = setting.traits.subject if has_repeats else None
        for role in self.method.roles:
            self.fields[role] = self._field(role, setting)
        if self.repeated_subject:
            self.fields[INDEPENDENT] = forms.BooleanField(
                label="Treat the rows as independent, though intervals may then be too narrow",
                required=not self.allows_for_clusters,
                error_messages={
                    "required": "Tick this, or upload the data with one row for each subject."
                },
            )

    @property
    def allows_for_clusters(self) -> bool:
        return "cluster" in self.method.roles

    @property
    def labels(self) -> dict[str, tuple[LabelChoice, ...] | None]:
        """For each role that options pick from: its column's labels, or None until it has one."""
        roles = {wording.among for wording in self.method.asking.words.values() if wording.among}
        picked = {role: self[role].value() for role in roles}
        return {
            role: self.setting.looked_at(name).labels if name else None
            for role, name in picked.items()
        }

    @property
    def shown(self) -> list[forms.BoundField]:
        return [self[role] for role in self.needed]

    @property
    def folded(self) -> list[forms.BoundField]:
        return [self[role] for role in self.method.roles if role not in self.needed]

    @property
    def is_unfolded(self) -> bool:
        return any(field.errors or field.value() for field in self.folded)

    def clean(self) -> None:
        cluster = self.cleaned_data.get("cluster")
        if cluster and self.cleaned_data.get(INDEPENDENT):
            self.add_error(
                INDEPENDENT,
                f"The rows cannot be independent and also clustered by “{cluster}”."
                " Untick this, or take that column out below.",
            )

    def read(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        columns = {role: cleaned[role] for role in self.method.roles if cleaned[role]}
        return columns | {"cluster": None} if cleaned.get(INDEPENDENT) else columns

    def _field(self, role: str, setting: Setting) -> forms.Field:
        wording = self.method.asking.wording(role) or Wording(capfirst(role))
        blank = "Choose…" if role in self.needed else "None"
        if role == "cluster" and self.repeated_subject:
            blank = f"{self.repeated_subject} (found at import)"
        columns = with_entered(((name, name) for name in setting.columns), self.entered(role))
        shared: dict[str, Any] = {
            "label": wording.label,
            "help_text": escape(wording.help),
            "required": role in self.needed,
            "error_messages": {"required": "Pick a column."},
        }
        if wording.many:
            return forms.MultipleChoiceField(choices=columns, widget=LongMultipleSelect, **shared)
        return forms.ChoiceField(choices=[("", blank), *columns], widget=LongSelect, **shared)


def usual_entries(setting: Setting) -> Entries:
    wordings = setting.offer.method.asking.words
    return role_entries(
        {role: each.usual for role, each in wordings.items() if each.usual in setting.columns}
    )


def role_entries(columns: Mapping[str, Any]) -> Entries:
    entries = {f"{PREFIX}-{role}": as_list(names) for role, names in columns.items()}
    if "cluster" in columns and columns["cluster"] is None:
        entries[f"{PREFIX}-{INDEPENDENT}"] = ["on"]
    return entries
