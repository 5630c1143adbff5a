"""The markers of a question, and those that can be added to it.

A marker goes into the spec in full and never by its name, which a column could share.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms

from analyses.importing.readings.names import RATING
from analyses.web.analyses.forms.fields import Grammar, ValuesField, lines_of, written
from analyses.web.analyses.forms.part import Entries, Part, Setting, Typed, as_labels
from analyses.web.analyses.glossary import Glossary
from analyses.web.data.choices import ColumnChoice
from stats_engine import InputError, Marker, validated
from stats_engine.labels import label_text
from stats_engine.spec import MAX_MARKERS, MAX_NAME_LENGTH

ROWS = "marker"
"""The control that lists the rows' prefixes, in order."""
MOST_LOOKED_AT = 20
TOO_FEW_GRADES = "List at least two grades, one on each line."
DIRECTIONS = {
    "higher": "Higher values suggest the condition",
    "lower": "Lower values suggest the condition",
    "both": "Both low and high values suggest it",
}


@dataclass(frozen=True)
class Candidate:
    key: str
    name: str
    column: str
    meaning: Mapping[str, Any]
    is_defined: bool


class MarkerForm(Part):
    column = forms.CharField(widget=forms.HiddenInput, strip=False)
    direction = forms.ChoiceField(
        label="Direction", error_messages={"required": "Say which values suggest the condition."}
    )
    levels = forms.CharField(
        label="Grades, lowest first, one on each line",
        required=False,
        widget=forms.Textarea({"rows": 4}),
    )
    name = forms.CharField(label="Name in the results", required=False, max_length=MAX_NAME_LENGTH)
    low = ValuesField(Grammar(fractions=True), label="Lower detection limit")
    high = ValuesField(Grammar(fractions=True), label="Upper detection limit")
    panel = forms.JSONField(widget=forms.HiddenInput, required=False)

    def __init__(self, typed: Typed, prefix: str, setting: Setting, *, look: bool) -> None:
        super().__init__(typed, prefix)
        name = self["column"].value() or ""
        unseen = setting.columns.get(name, ColumnChoice(name, "unknown"))
        self.facts = setting.looked_at(name) if look else unseen
        if self.panel_json:  # a column of the same name has nothing to do with it
            self.facts = ColumnChoice(name, "number")
        self.limits_found = setting.traits.limits.get(name)
        choices = {each: DIRECTIONS[each] for each in setting.offer.method.data.directions}
        if sides := setting.offer.method.asking.sides:
            choices = {each: f"{each.capitalize()} values {sides.meaning}" for each in choices}
        direction = self.fields["direction"]
        assert isinstance(direction, forms.ChoiceField)  # noqa: S101 - as declared
        if not choices:
            direction.choices, direction.widget = list(DIRECTIONS.items()), forms.HiddenInput()
        elif self["direction"].value() in choices:
            direction.choices = list(choices.items())
        else:  # such as a two-sided marker of the study's, which must not become one-sided unasked
            direction.choices = [("", "Choose…"), *choices.items()]

    @property
    def title(self) -> str:
        return str(self["name"].value() or self.facts.name)

    @property
    def panel_json(self) -> str:
        return "".join(self.entered("panel")[-1:])

    @property
    def is_graded(self) -> bool:
        return self.facts.kind == "text" or bool(self["levels"].value())

    @property
    def is_unfolded(self) -> bool:
        limits = self["low"], self["high"]
        has_fault = self["name"].errors or (self["levels"].errors and not self.is_graded)
        return bool(has_fault) or any(limit.errors or limit.value() for limit in limits)

    def read(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        limits = [
            None if cleaned[side] is None else float(cleaned[side]) for side in ("low", "high")
        ]
        return {
            "column": cleaned["column"],
            "name": cleaned["name"] or cleaned["column"],
            "direction": cleaned["direction"],
            "levels": as_labels(lines_of(cleaned["levels"]), self.facts) or None,
            "limits": limits,
            "panel": cleaned["panel"],
        }

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_valid():
            self._check_as_a_whole()

    def _check_as_a_whole(self) -> None:
        marker = self.read()
        if len(marker["levels"] or "..") < 2:
            self.add_error("levels", TOO_FEW_GRADES)
            return
        try:
            validated(Marker, marker)
        except InputError as error:
            key, _, cause = str(error).partition(": ")
            field = {"levels": "levels", "limits": "low"}.get(key)
            glossary = Glossary({}, lines_of(self.cleaned_data["levels"]))
            self.add_error(field, glossary.translate(cause if field else str(error)))


def marker_forms(typed: Typed, setting: Setting) -> list[MarkerForm]:
    prefixes = list(dict.fromkeys(typed.values.getlist(ROWS)))[: MAX_MARKERS + 1]
    look = len(prefixes) <= MOST_LOOKED_AT
    return [MarkerForm(typed, prefix, setting, look=look) for prefix in prefixes]


def marker_entries(setting: Setting, markers: Sequence[Marker]) -> Entries:
    entries: Entries = {ROWS: []}
    for marker in markers:
        prefix = f"{ROWS}-{secrets.token_hex(4)}"
        column = marker.column if marker.panel else setting.spelt(marker.column) or marker.column
        found = setting.traits.limits.get(column)
        # A limit that the import found must not pass for the marker's own in another version.
        limits = zip(
            marker.limits or (None, None), found.bounds if found else (None, None), strict=True
        )
        low, high = (written(None if own == imported else own) for own, imported in limits)
        texts = {
            "column": column,
            "name": "" if marker.name == column else marker.name,
            "direction": marker.direction,
            "levels": "\n".join(map(label_text, marker.levels or [])),
            "low": low,
            "high": high,
            "panel": marker.panel.model_dump_json() if marker.panel else "",
        }
        entries[ROWS].append(prefix)
        entries |= {f"{prefix}-{name}": [text] for name, text in texts.items()}
    return entries


def rating_entries(setting: Setting) -> Entries:
    """Stacked readings have one marker, unless the study defines it in several ways."""
    if not (setting.readings and setting.offer.method.data.takes_markers):
        return {}
    meant = [each.meaning for each in candidates(setting) if each.column == RATING]
    return marker_entries(setting, [Marker.model_validate(meant[0])]) if len(meant) == 1 else {}


def candidates(setting: Setting, search: str = "") -> list[Candidate]:
    """The study's markers stand in for their columns, so that a direction is not lost unseen."""
    defined = [
        Candidate(
            f"marker:{marker.pk}",
            marker.name,
            marker.name if "panel" in marker.meaning else setting.spelt(marker.columns[0]) or "",
            {"name": marker.name, **marker.meaning},
            is_defined=True,
        )
        for marker in setting.markers
    ]
    taken, direction = {each.column for each in defined}, setting.offer.question.direction
    plain = [
        Candidate(f"column:{name}", name, name, {"column": name, "direction": direction}, False)
        for name, column in setting.columns.items()
        if name not in taken and column.kind != "identifier"
    ]
    wanted = search.strip().casefold()
    return [c for c in defined + plain if wanted in f"{c.name}\n{c.column}".casefold()]
