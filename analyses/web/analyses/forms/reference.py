"""The truth: one of the study's reference standards, or a column and what its labels mean."""

import json
from collections.abc import Sequence
from typing import Any

from django import forms

from analyses.models import ReferenceStandard
from analyses.web.analyses.forms.fields import lines_of
from analyses.web.analyses.forms.markers import TOO_FEW_GRADES
from analyses.web.analyses.forms.part import (
    Entries,
    LongSelect,
    Part,
    Setting,
    Typed,
    as_labels,
    with_entered,
)
from analyses.web.analyses.forms.roles import likely_columns
from analyses.web.data.choices import ColumnChoice
from stats_engine import Reference
from stats_engine.asking import EVENT_SIDES
from stats_engine.data.truth import SELF_EXPLAINING
from stats_engine.labels import label_key, label_text
from stats_engine.spec import as_list

PREFIX = "reference"
STANDARD, COLUMN, NONE = "standard:", "column:", "none"
MOST_BUTTONS = 8
MOST_LABELS_OF_A_RIVAL = 5
MOST_NUMBERED_GRADES = 10  # a column with more different numbers is taken for a measurement
KINDS = {
    "binary": "Present or absent",
    "ordinal": "Grades",
    "continuous": "A measurement",
    "survival": "An event in time",
    "fuzzy": "A probability",
}
KEYS_OF_KIND = {
    "binary": ["positive", "negative"],
    "ordinal": ["levels"],
    "survival": ["positive", "negative", "time"],
}
ASKING_FOR_CLASSES = {
    "binary": (
        "Which label means that the condition is present?",
        "Which mean that it is absent? Rows with any other label are left out.",
    ),
    "survival": (EVENT_SIDES.positive, EVENT_SIDES.negative),
}


class ReferenceForm(Part):
    def __init__(self, typed: Typed, setting: Setting) -> None:
        super().__init__(typed, PREFIX)
        self.setting = setting
        self.kinds = setting.offer.method.data.reference_kinds
        source = "".join(self.entered("source")[-1:])
        self.standard = next((s for s in setting.standards if _source(s) == source), None)
        is_column = source.startswith(COLUMN)
        self.column = setting.looked_at(source.removeprefix(COLUMN)) if is_column else None
        self.sides = setting.offer.method.asking.sides
        picked = (kind for kind in self.entered("kind") if kind in self.kinds)
        self.kind = next(picked, None) or _likely_kind(self.kinds, self.column)
        self.fields["source"] = self._source_field()
        if self.column:
            self.fields.update(self._meaning_fields(self.column))

    @property
    def column_name(self) -> str:
        if self.standard:
            return self.setting.spelt(self.standard.meaning["column"]) or ""
        return self.column.name if self.column else ""

    @property
    def details(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "source"]

    @property
    def described(self) -> str:
        """The standard as the page gives it, which the page sends back."""
        return json.dumps(self.standard.meaning, sort_keys=True) if self.standard else ""

    def clean_source(self) -> str:
        if self.standard and self.entered("described") != [self.described]:
            raise forms.ValidationError(
                "This reference standard is not as the form showed it: it may have been edited."
                " Check what it says now, and run the analysis again."
            )
        return str(self.cleaned_data["source"])

    def clean_levels(self) -> str:
        if len(lines_of(self.cleaned_data["levels"])) < 2:
            raise forms.ValidationError(TOO_FEW_GRADES)
        return str(self.cleaned_data["levels"])

    def read(self) -> dict[str, Any] | None:
        if self.standard:
            return dict(self.standard.meaning)
        if self.column is None:
            return None
        reference: dict[str, Any] = {"column": self.column.name, "kind": self.kind}
        for key in ("positive", "negative", "levels"):
            if given := self.cleaned_data.get(key):
                texts = given if isinstance(given, list) else lines_of(given)
                labels = as_labels(texts, self.column)
                reference[key] = labels if len(labels) > 1 else labels[0]
        return reference | {"time": self.cleaned_data.get("time")}

    def refuse(self, name: str | None, message: str) -> None:
        self.add_error(name if name in self.fields else "source", message)

    def _source_field(self) -> forms.Field:
        standards = {_source(each): f"{each.name} (defined)" for each in self.setting.standards}
        columns = [column.name for column in _candidates(self.setting)]
        columns += [self.column.name] if self.column else []
        choices = standards | {COLUMN + name: name for name in columns}
        if self.setting.offer.method.data.reference_is_optional:
            choices[NONE] = "Nothing: there is none"
        is_short = len(choices) <= MOST_BUTTONS
        return forms.ChoiceField(
            label=self.sides.column if self.sides else "What holds the true diagnosis?",
            choices=choices if is_short else {"": "Choose…"} | choices,
            widget=forms.RadioSelect if is_short else LongSelect,
            error_messages=dict.fromkeys(
                ["required", "invalid_choice"],
                "Pick one." if self.sides else "Pick what holds the true diagnosis.",
            ),
        )

    def _meaning_fields(self, column: ColumnChoice) -> dict[str, forms.Field]:
        fields: dict[str, forms.Field] = {}
        if len(self.kinds) > 1:
            kinds = {kind: KINDS[kind] for kind in self.kinds}
            fields["kind"] = forms.ChoiceField(label="What kind of truth is it?", choices=kinds)
        keys = KEYS_OF_KIND.get(self.kind, [])
        if "positive" in keys:
            fields |= self._class_fields(column)
        if "levels" in keys:
            fields["levels"] = _lines(
                "Its grades, lowest first, one on each line",
                help_text="Rows with any other label are left out.",
                error_messages={"required": TOO_FEW_GRADES},
            )
        if "time" in keys:
            names = [("", "Choose…"), *((name, name) for name in self.setting.columns)]
            choices = with_entered(names, self.entered("time"))
            fields["time"] = forms.ChoiceField(
                label="Follow-up time", choices=choices, widget=LongSelect
            )
        return fields

    def _class_fields(self, column: ColumnChoice) -> dict[str, forms.Field]:
        present, absent = ASKING_FOR_CLASSES[self.kind]
        unpicked = "Pick the label of the cases.", "Pick the controls' labels."
        if self.sides:
            present, absent = self.sides.positive, self.sides.negative
            unpicked = "Pick a label.", "Pick a label."
        if not column.labels:
            return {
                "positive": _lines(f"{present} Write one on each line."),
                "negative": _lines(absent),
            }
        counted = {each.label: f"{each.label} ({each.count:,} rows)" for each in column.labels}
        needed = {"required": unpicked[0]}
        if len(counted) <= 2:
            radios = forms.RadioSelect
            field = forms.ChoiceField(
                label=present, choices=counted, widget=radios, error_messages=needed
            )
            return {"positive": field}
        boxes: dict[str, Any] = {"choices": counted, "widget": forms.CheckboxSelectMultiple}
        return {
            "positive": forms.MultipleChoiceField(label=present, error_messages=needed, **boxes),
            "negative": forms.MultipleChoiceField(
                label=absent, error_messages={"required": unpicked[1]}, **boxes
            ),
        }


def first_entries(setting: Setting) -> Entries:
    """A reference is picked beforehand only where nothing else could be meant."""
    if setting.standards:
        only, *others = setting.standards
        return {} if others else {f"{PREFIX}-source": [_source(only)]}
    truth = setting.readings.get("truth")
    if any(column.name == truth for column in _candidates(setting)):
        return source_entries(setting, f"{COLUMN}{truth}")
    rivals = [
        column
        for column in _candidates(setting)
        if column.kind == "unknown" or 2 <= len(column.labels) <= MOST_LABELS_OF_A_RIVAL
    ]
    has_classes = ASKING_FOR_CLASSES.keys() & {*setting.offer.method.data.reference_kinds}
    if has_classes and len(rivals) == 1 and len(rivals[0].labels) == 2:
        return source_entries(setting, COLUMN + rivals[0].name)
    return {}


def source_entries(setting: Setting, source: str) -> Entries:
    """With what the labels say themselves: that yes is positive, and that 1 comes before 2."""
    column = setting.looked_at(source.removeprefix(COLUMN))
    spelt = {label_key(each.label): each.label for each in column.labels}
    positive = [spelt[yes] for yes, no in SELF_EXPLAINING.items() if spelt.keys() == {yes, no}]
    entries = {
        "source": [source],
        "kind": [_likely_kind(setting.offer.method.data.reference_kinds, column)],
        "positive": positive,
        "levels": ["\n".join(spelt.values())] if column.kind == "number" else [],
    }
    return {f"{PREFIX}-{key}": texts for key, texts in entries.items()}


def reference_entries(setting: Setting, reference: Reference | None) -> Entries:
    if reference is None:
        return {f"{PREFIX}-source": [NONE]}
    for standard in setting.standards:
        if Reference.model_validate(standard.meaning) == reference:
            return {f"{PREFIX}-source": [_source(standard)]}
    column = setting.looked_at(reference.column)
    spelt = {label_key(each.label): each.label for each in column.labels}
    entries = source_entries(setting, COLUMN + column.name)
    for key in ("positive", "negative", "levels"):
        if labels := as_list(getattr(reference, key)):
            texts = [spelt.get(label_key(label), label_text(label)) for label in labels]
            is_picked = column.labels and key != "levels"
            entries[f"{PREFIX}-{key}"] = texts if is_picked else ["\n".join(texts)]
    return entries | {f"{PREFIX}-kind": [reference.kind], f"{PREFIX}-time": as_list(reference.time)}


def _candidates(setting: Setting) -> list[ColumnChoice]:
    """The likeliest first: those that play no role, and of those the ones with fewest labels."""
    kinds = {*setting.offer.method.data.reference_kinds}
    takes_labels, takes_numbers = kinds & KEYS_OF_KIND.keys(), kinds - KEYS_OF_KIND.keys()
    possible = [
        column
        for column in setting.columns.values()
        if len(column.labels) != 1 and column.kind != "identifier"
        if column.labels or column.kind != "number" or takes_numbers
        if column.kind != "text" or takes_labels
    ]
    if not takes_numbers:
        possible.sort(key=lambda column: (not column.labels, len(column.labels)))
    playing = {*likely_columns(setting).values()}
    return sorted(possible, key=lambda column: column.name in playing)


def _likely_kind(kinds: Sequence[str], column: ColumnChoice | None) -> str:
    """The first that suits a column of labels, or one of measurements."""
    is_measured = (
        column is not None
        and column.kind == "number"
        and not 0 < len(column.labels) <= MOST_NUMBERED_GRADES
    )
    return min(kinds, key=lambda kind: (kind in KEYS_OF_KIND) == is_measured)


def _source(standard: ReferenceStandard) -> str:
    return f"{STANDARD}{standard.pk}"


def _lines(label: str, **more: Any) -> forms.Field:
    return forms.CharField(label=label, widget=forms.Textarea({"rows": 4}), **more)
