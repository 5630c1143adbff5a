from typing import Any

from django import forms

from analyses import schedules
from analyses.models import Source, Study
from analyses.services.sources.details import MAX_FILTERS, MAX_FILTERS_LENGTH, SourceDetails
from analyses.services.sources.keys import LONGEST_PEM, NewKey
from stats_engine import validated

LEVELS = {
    "group": "Export a Group of patients",
    "patient": "Export all patients",
    "system": "Export the whole system",
    "search": "Search, for a server without Bulk Data export",
}
OWN_RECIPE = " "  # which no name can be


class SourceForm(forms.Form):
    base_url = forms.CharField(
        label="FHIR base URL",
        max_length=2000,
        help_text="Such as https://ehr.example.org/fhir/r4. An administrator must allow its host.",
    )
    client_id = forms.CharField(
        label="Client id",
        required=False,
        max_length=2000,
        help_text="Leave it empty if you have none yet. Saving gives you the key to register.",
    )
    level = forms.ChoiceField(label="What to ask for", choices=LEVELS, widget=forms.RadioSelect)
    group_id = forms.CharField(
        label="Group id", required=False, max_length=200, help_text="Only for a Group's export."
    )
    recipe = forms.ChoiceField(help_text="It decides which types of resource are asked for.")
    type_filters = forms.CharField(
        label="Filters",
        required=False,
        max_length=MAX_FILTERS_LENGTH,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="One on each line, such as Observation?code=67151-1. They keep an export small.",
    )
    cron = forms.CharField(
        label="Schedule",
        required=False,
        max_length=schedules.LONGEST_CRON,
        help_text=(
            "Minute, hour, day, month and weekday: 0 2 1 * * is 02:00 on the first of each month."
            " Leave it empty to pull only when you ask."
        ),
    )
    timezone = forms.ChoiceField(
        label="Time zone", choices=lambda: [(zone, zone) for zone in schedules.zone_names()]
    )
    scope = forms.CharField(
        label="Scopes",
        required=False,
        max_length=2000,
        help_text="Only if the server's administrator has given you particular ones.",
    )

    def __init__(self, data: Any, study: Study, source: Source | None) -> None:
        saved = source.details if source else {"level": "group", "timezone": "UTC"}
        initial = saved | {"type_filters": "\n".join(saved.get("type_filters", []))}
        recipes = study.recipe_set.order_by("name").values_list("name", "meaning")
        self.recipes = {name: name for name, keys in recipes if keys.get("format") == "fhir"}
        self._own_recipe = saved.get("recipe")
        if isinstance(self._own_recipe, dict):
            self.recipes[OWN_RECIPE], initial["recipe"] = "The source's own recipe", OWN_RECIPE
        elif self._own_recipe:  # as it was typed, and even if it is gone: never another unasked
            self.recipes.setdefault(self._own_recipe, self._own_recipe)
        super().__init__(data, initial=initial)
        self.fields["recipe"].choices = self.recipes  # type: ignore[attr-defined]

    def clean_type_filters(self) -> list[str]:
        lines = [line for line in self.cleaned_data["type_filters"].splitlines() if line.strip()]
        if len(lines) > MAX_FILTERS:
            raise forms.ValidationError(f"Give at most {MAX_FILTERS} filters.")
        return lines

    def clean_recipe(self) -> Any:
        chosen = self.cleaned_data["recipe"]
        return self._own_recipe if chosen == OWN_RECIPE else chosen

    def details(self) -> SourceDetails:
        return validated(SourceDetails, self.cleaned_data)


class Unechoed(forms.Textarea):
    def format_value(self, value: object) -> None:
        """A private key is in no reply, not even that of a refusal."""


class KeyForm(forms.Form):
    algorithm = forms.ChoiceField(
        label="Kind of key to generate",
        choices={"ES384": "ES384", "RS384": "RS384, for a server that takes only RSA keys"},
        initial="ES384",
        widget=forms.RadioSelect,
    )
    private_key = forms.CharField(
        label="Or a private key of your own",
        required=False,
        max_length=LONGEST_PEM,
        widget=Unechoed({"rows": 4, "spellcheck": "false", "autocomplete": "off"}),
        help_text="In PEM form. It is stored encrypted, and never shown again.",
    )
    kid = forms.RegexField(
        r"^[!-~]*$",
        label="Key id",
        required=False,
        max_length=200,
        strip=True,
        help_text="Only for a key that is already registered under one.",
        error_messages={"invalid": "Use plain letters, digits and signs, with no space."},
    )

    def details(self) -> NewKey:
        return validated(NewKey, self.cleaned_data)
