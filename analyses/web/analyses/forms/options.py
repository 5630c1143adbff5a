"""A method's options."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from django import forms
from django.utils.html import escape
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from analyses.web.analyses.forms.controls import Control, Single, Slot
from analyses.web.analyses.forms.fields import LinesField
from analyses.web.analyses.forms.part import Entries, Part, Typed, with_entered
from analyses.web.analyses.questions import Offer
from analyses.web.data.choices import LabelChoice
from stats_engine import InputError, Method
from stats_engine.asking import Wording
from stats_engine.options import Options

PREFIX = "option"


@dataclass(frozen=True)
class Block:
    """One option on the page."""

    wording: Wording
    fields: list[forms.BoundField]
    is_nested: bool
    labels: Sequence[LabelChoice] = ()
    """Those from which a list can be picked, in order."""

    @property
    def is_in_use(self) -> bool:
        return any(field.errors or field.value() for field in self.fields)

    @property
    def condition(self) -> str:
        """For the page's script: the control that it depends on, and the values that matter."""
        if self.wording.when is None:
            return ""
        option, values = self.wording.when
        return json.dumps({"name": f"{PREFIX}-{option}", "values": list(values)})


class OptionsForm(Part):
    def __init__(
        self,
        typed: Typed,
        offer: Offer,
        labels: Mapping[str, Sequence[LabelChoice] | None],
        *,
        without: Collection[str] = (),
    ) -> None:
        """`labels` are those of the roles that options pick from."""
        super().__init__(typed, PREFIX)
        self.offer, self._labels = offer, labels
        self.slots = {n: slot for n, slot in _slots(offer.method).items() if n not in without}
        self._controls = {
            name: self._control(slot, labels.get(slot.wording.among, ()))
            for name, slot in self.slots.items()
        }
        filled = {name.removeprefix(f"{PREFIX}-") for name, text in typed.values.items() if text}
        self._paths: dict[str, list[str]] = {}
        for name, control in self._controls.items():
            fields = control.fields(filled)
            self._paths[name] = list(fields)
            self.fields.update(fields)

    @property
    def shown(self) -> list[Block]:
        return [self._block(name) for name in self.offer.question.shown if name in self.slots]

    @property
    def folded(self) -> list[Block]:
        return [self._block(name) for name in self.slots if name not in self.offer.question.shown]

    @property
    def is_unfolded(self) -> bool:
        return any(block.is_in_use for block in self.folded)

    def read(self) -> Options | None:
        """None if a field has been told of a fault. One among several raises `InputError`."""
        if not self.is_valid():
            return None
        given = {name: self._read_one(name, control) for name, control in self._controls.items()}
        if self.errors:
            return None
        try:
            return self.offer.method.options.model_validate(
                {name: value for name, value in given.items() if value is not None}
            )
        except ValidationError as error:
            faults = [f for f in error.errors() if f["type"] != "default_factory_not_called"]
        for fault in faults:
            if not fault["loc"]:
                raise InputError(_in_words(fault))
            self.refuse(".".join(map(str, fault["loc"])), _in_words(fault))
        return None

    def refuse(self, name: str | None, message: str) -> None:
        """On the first field at that path, or else at the nearest path above it."""
        steps = (name or "").split(".")
        for depth in range(len(steps), 0, -1):
            for path in self.fields:
                if path.split(".")[:depth] == steps[:depth]:
                    if path not in self.errors:  # a union has a fault for each of its members
                        self.add_error(path, message)
                    return

    def _control(self, slot: Slot, labels: Sequence[LabelChoice] | None) -> Control:
        """A column with too many labels to list has none, and then one is typed."""
        control = slot.control()
        if _is_list_of_labels(control) or (labels is not None and not labels):
            return control
        blank = "Choose…" if slot.is_required else f"Default: {slot.wording.default or 'none'}"
        if labels is None:
            blank = f"First pick the {slot.wording.among} column"
        counted = ((each.label, f"{each.label} ({each.count:,} rows)") for each in labels or ())
        field = forms.TypedChoiceField(
            choices=[("", blank), *with_entered(counted, self.entered(slot.path))],
            empty_value=None,
            required=False,
            label=slot.wording.label,
            help_text=escape(slot.wording.help),
        )
        return Single(slot.path, field)

    def _read_one(self, name: str, control: Control) -> Any:
        given = {path: each for path, each in self.cleaned_data.items() if each is not None}
        try:
            return control.read(given)
        except forms.ValidationError as error:
            self.refuse(name, error.messages[0])
            return None

    def _block(self, name: str) -> Block:
        fields = [self[path] for path in self._paths[name]]
        control, wording = self._controls[name], self.slots[name].wording
        labels = self._labels.get(wording.among) if _is_list_of_labels(control) else None
        return Block(wording, fields, not isinstance(control, Single), labels or ())


def _is_list_of_labels(control: Control) -> bool:
    return isinstance(control, Single) and type(control.field) is LinesField


def option_entries(method: Method, options: Mapping[str, Any]) -> Entries:
    slots = _slots(method)
    return {
        f"{PREFIX}-{path}": texts
        for name, value in options.items()
        if value is not None
        for path, texts in slots[name].control().write(value).items()
    }


def without_defaults(method: Method, options: Mapping[str, Any]) -> dict[str, Any]:
    """A default can depend on other options, so each is left out on trial."""
    meant, kept = method.options.model_validate(options), dict(options)
    for name in options:
        fewer = {key: value for key, value in kept.items() if key != name}
        try:
            if method.options.model_validate(fewer).model_dump() == meant.model_dump():
                kept = fewer
        except ValidationError:
            continue
    return kept


def _slots(method: Method) -> dict[str, Slot]:
    return Slot.of_options(_schema(method.options), method.asking)


@cache
def _schema(options: type[Options]) -> dict[str, Any]:
    return options.model_json_schema()


def _in_words(fault: ErrorDetails) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if fault["type"] == "missing" or fault["input"] is None:
        return "This is needed."
    if fault["type"] == "too_long":
        return f"Give at most {fault['ctx']['max_length']} values."
    return f"{fault['msg'].replace('Input should', 'This must')}."
