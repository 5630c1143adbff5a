"""The parts that make a spec, and where a refusal belongs among them."""

import hashlib
import json
import secrets
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from django import forms

from analyses.models import Receipt, User
from analyses.web.analyses.forms import patterns, reference
from analyses.web.analyses.forms.fields import Grammar, ValuesField
from analyses.web.analyses.forms.markers import (
    MarkerForm,
    marker_entries,
    marker_forms,
    rating_entries,
)
from analyses.web.analyses.forms.options import OptionsForm, option_entries, without_defaults
from analyses.web.analyses.forms.part import Entries, Part, Setting, Typed
from analyses.web.analyses.forms.roles import RolesForm, role_entries, usual_entries
from analyses.web.analyses.glossary import QUOTED, Glossary
from analyses.web.analyses.questions import Offer
from stats_engine import InputError, Spec
from stats_engine.options import Options
from stats_engine.spec import MAX_SEED, Pattern

REFERENCE_KEYS = ("reference", "positive", "negative", "levels", "time")


class Fault(NamedTuple):
    anchor: str
    label: str
    message: str


class SpecForm(Part):
    """Its own errors are those that belong to no part."""

    settled: Collection[str] = ()
    """Options that are not asked for, since whatever runs the spec sets them."""

    ticket = forms.CharField(widget=forms.HiddenInput, max_length=64)
    seed = ValuesField(
        Grammar(whole_numbers=True),
        label="Seed",
        help_text="Fixes the random draws. Left blank, one is drawn and recorded.",
    )

    def __init__(self, typed: Typed, offer: Offer, setting: Setting | None) -> None:
        """A method that reads no data has no setting."""
        super().__init__(typed)
        self.offer, self.setting = offer, setting
        needs_truth = bool(offer.method.data.reference_kinds)
        self.reference = (
            reference.ReferenceForm(typed, setting) if setting and needs_truth else None
        )
        self.asks_markers = bool(setting and offer.method.data.takes_markers)
        self.markers: list[MarkerForm] = (
            marker_forms(typed, setting) if setting and self.asks_markers else []
        )
        self.patterns = patterns.pattern_forms(typed, setting) if setting else []
        self.markers_fault = ""
        self.asks_directions = bool(offer.method.data.directions)
        self.roles = RolesForm(typed, setting) if setting else None
        labels = self.roles.labels if self.roles else {}
        self.options = OptionsForm(typed, offer, labels, without=self.settled)

    @property
    def parts(self) -> list[Part]:
        everything = [self.reference, *self.markers, *self.patterns, self.roles, self.options, self]
        return [part for part in everything if part is not None]

    @property
    def faults(self) -> list[Fault]:
        return list(self._faults())

    def clean_seed(self) -> int | None:
        seed: int | None = self.cleaned_data["seed"]
        if seed is not None and not 0 <= seed <= MAX_SEED:
            raise forms.ValidationError(f"Give a whole number from 0 to {MAX_SEED}.")
        return seed

    def clean(self) -> None:
        """Another version can bring other labels, limits and repeated subjects."""
        if self.setting and self.entered("drawn_for") != [str(self.setting.dataset.pk)]:
            raise forms.ValidationError(
                "The form showed another version of the data, which may have been erased. It now"
                f" shows version {self.setting.dataset.version}: check it, and run it again."
            )

    def read_spec(self) -> dict[str, Any] | None:
        """None if there are faults, all of which are then on their fields."""
        for part in self.parts:
            part.full_clean()
        options = self._read_options()
        if self.asks_markers and not (self.markers or self.patterns):
            self.markers_fault = "Pick at least one marker."
        if options is None or self.faults:
            return None
        return {
            "method": self.offer.method.name,
            "reference": self.reference and self.reference.read(),
            "markers": [each.read() for each in self.markers] + [p.read() for p in self.patterns],
            "columns": self.roles and self.roles.read(),
            "options": options.model_dump(mode="json"),
            "seed": self.cleaned_data["seed"],
        }

    def receipt(self, user: User, submission: object) -> Receipt:
        """The same for a double click, but not for a form that one went back to and changed."""
        content = json.dumps([self.cleaned_data["ticket"], submission], default=str)
        sha256 = hashlib.sha256(content.encode()).hexdigest()
        return Receipt(user=user, key=f"form:{sha256}", request_sha256=sha256)

    def place_refusal(self, message: str) -> None:
        """On the first option that it names; failing that, on a marker, a role or the truth."""
        glossary = self._glossary()
        keys, text = glossary.keys_in(message), glossary.translate(message)
        quoted = QUOTED.findall(message)
        option = next((key for key in keys if key in self.options.slots), None)
        marker = next((m for m in self.markers if {m.title, m.facts.name} & {*quoted}), None)
        before_markers = takewhile(lambda key: key != "markers", keys)
        role = next((key for key in before_markers if key in self.offer.method.roles), None)
        role = role or (self.roles.playing(quoted) if self.roles and not marker else None)
        if option:
            self.options.refuse(option, text)
        elif self.roles and role:
            self.roles.refuse(role, text)
        elif marker:
            marker.refuse("levels" if "levels" in keys else None, text)
        elif self.asks_markers and {"markers", "direction"} & {*keys}:
            self.markers_fault = text
        elif self.reference and {self.reference.column_name, *REFERENCE_KEYS} & {*quoted, *keys}:
            self.reference.refuse(next((k for k in keys if k in self.reference.fields), None), text)
        else:
            self.refuse(None, text)

    def _read_options(self) -> Options | None:
        try:
            options = self.options.read()
        except InputError as error:
            self.place_refusal(str(error))
            return None
        if options and self.roles and not self.roles.errors:
            is_clustered = self.roles.read().get("cluster", self.roles.repeated_subject)
            for option in options.needing_independent_rows if is_clustered else ():
                advice = "Choose the bootstrap, or treat the rows as independent."
                self.options.refuse(option, f"This cannot allow for repeated subjects. {advice}")
        return options

    def _glossary(self) -> Glossary:
        columns = [marker.facts for marker in self.markers]
        words = {marker.title for marker in self.markers}
        if self.reference and self.setting:
            columns.append(self.setting.looked_at(self.reference.column_name))
        for column in columns:
            words |= {column.name, *(each.label for each in column.labels)}
        if self.roles:
            words |= {name for role in self.offer.method.roles for name in self.roles.entered(role)}
        return Glossary.of(self.offer.method, words)

    def _faults(self) -> Iterator[Fault]:
        if self.markers_fault:
            yield Fault("markers", "Markers", self.markers_fault)
        for part in self.parts:
            whose = part.title if isinstance(part, MarkerForm) else ""
            for message in part.non_field_errors():
                yield Fault(part.prefix or "", whose, str(message))
            for field in part:
                for message in field.errors:
                    yield Fault(f"at-{field.html_name}", whose or str(field.label), str(message))


def first_entries(offer: Offer, setting: Setting | None) -> Entries:
    entries = option_entries(offer.method, offer.question.presets) | _ticket()
    if setting:
        entries |= reference.first_entries(setting) | rating_entries(setting)
        entries |= usual_entries(setting) | (patterns.BLANK if offer.question.by_pattern else {})
    return entries


def spec_entries(spec: Spec, offer: Offer, setting: Setting | None) -> Entries:
    """The seed stays, so that only what is changed moves the result."""
    entries = option_entries(offer.method, without_defaults(offer.method, spec.options))
    entries |= _ticket() | {"seed": [str(spec.seed)]}
    if setting:
        listed = [marker for marker in spec.markers if not isinstance(marker, Pattern)]
        entries |= marker_entries(setting, listed) | role_entries(spec.columns)
        entries |= patterns.pattern_entries(spec.patterns)
        entries |= reference.reference_entries(setting, spec.reference)
    return entries


def _ticket() -> Entries:
    return {"ticket": [secrets.token_hex(16)]}
