"""The form for one object of a recipe, with controls that follow from its pydantic model."""

import copy
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import BaseModel

from analyses.web.data.fields import Lines, Number, OneOf, SomeOf, Text
from analyses.web.data.recipes.menus import Menus
from analyses.web.data.wording import CHOICES, KEYS, USUAL, Words
from stats_engine.labels import label_text
from stats_engine.spec import as_list

LONGEST_MENU = 1000

Path = tuple[str, ...]


class Part(forms.Form):
    """Only a control that was changed is written back, so all else in the object survives."""

    use_required_attribute = False

    def __init__(
        self, given: Mapping[str, Any], menus: Menus, data: QueryDict | None, prefix: str
    ) -> None:
        super().__init__(data, prefix=prefix, label_suffix="")
        self.given, self.menus = given, menus
        self.paths: dict[str, Path] = {}
        """Where each control's value belongs, for those that stand for one key."""
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def gaps(self) -> Iterator[str]:
        """What is still to be said. A draft may have gaps, and a recipe may not."""
        return iter(())

    def applied(self) -> dict[str, Any]:
        changed = copy.deepcopy(dict(self.given))
        for name in self.changed_data:
            if name in self.paths:
                put(changed, self.paths[name], self.cleaned_data[name])
        return changed

    def at(self, *path: str) -> Any:
        value: Any = self.given
        for key in path:
            value = (value or {}).get(key)
        return value

    def texts(self, *path: str) -> list[str]:
        return [label_text(value) for value in as_list(self.at(*path))]

    def add(self, name: str, field: forms.Field, path: Path = (), *, redraws: bool = False) -> None:
        """`redraws` says that other controls depend on it."""
        self.fields[name] = field
        if path:
            self.paths[name] = path
        if redraws:
            field.widget.attrs["data-redraws"] = True

    def derive(
        self,
        model: type[BaseModel],
        *path: str,
        options: Mapping[str, str] | None = None,
        words: Words | None = None,
        redraws: bool = False,
    ) -> None:
        """The control for the key of `model` that ends the path."""
        schema = properties(model)[path[-1]]
        fallback = Words(schema.get("title", path[-1]), schema.get("description", ""))
        words = words or KEYS.get(".".join(path), fallback)
        field = _control(path[-1], schema, self.at(*path), options or {}, words.blank)
        field.label, field.help_text = words.label, words.help
        self.add(path[-1], field, path, redraws=redraws)

    def derive_one_of_several(self, *path: str, options: Mapping[str, str], words: Words) -> None:
        """For a key that takes a list, but as a rule has one item."""
        current = self.texts(*path)
        how: dict[str, Any] = {"label": words.label, "help_text": words.help}
        field: forms.Field
        if len(current) > 1:
            field = Lines(current, **how)
        else:
            field = menu_or_text(options, current[0] if current else None, words.blank, **how)
        self.add(path[-1], field, path)

    @property
    def anchors(self) -> dict[str, str]:
        """The id of each key's control."""
        return {".".join(path): self[name].auto_id for name, path in self.paths.items()}


@cache
def properties(model: type[BaseModel]) -> dict[str, dict[str, Any]]:
    return dict(model.model_json_schema()["properties"])


def put(target: dict[str, Any], path: Path, value: Any) -> None:
    """An empty value takes the key out, and with it any object that is then empty."""
    key, *deeper = path
    if deeper:
        inner = dict(target.get(key) or {})
        put(inner, tuple(deeper), value)
        value = inner
    if value is None or value is False or value in ([], {}):
        target.pop(key, None)
    else:
        target[key] = value


def menu_or_text(
    options: Mapping[str, str], current: str | None, blank: str | None, **how: Any
) -> forms.Field:
    is_menu = 0 < len(options) <= LONGEST_MENU
    return OneOf(options, current, blank, **how) if is_menu else Text(current, **how)


def ticks_or_lines(options: Mapping[str, str], current: list[str], **how: Any) -> forms.Field:
    is_menu = 0 < len(options) <= LONGEST_MENU
    return SomeOf(options, current, **how) if is_menu else Lines(current, **how)


def _control(
    key: str, schema: Mapping[str, Any], current: Any, options: Mapping[str, str], blank: str
) -> forms.Field:
    form, default = schema.get("anyOf", [schema])[0], schema.get("default")
    if "enum" in form:
        options = {value: CHOICES.get(key, {}).get(value, value) for value in form["enum"]}
    match form:
        case {"type": "boolean"}:
            return forms.BooleanField(required=False, initial=current)
        case {"type": "integer"}:
            return forms.IntegerField(
                required=False, initial=current, min_value=form.get("minimum")
            )
        case {"type": "number"}:
            return Number(current)
        case {"format": "date"}:
            return Text(current, widget=forms.TextInput({"type": "date"}))
        case {"type": "array", "items": {"type": "number"}}:
            return Lines(as_list(current), Number())
        case {"type": "array"}:
            return ticks_or_lines(options, [label_text(item) for item in as_list(current)])
    chosen = default if current is None else current
    return menu_or_text(options or USUAL.get(key, {}), chosen, None if default else blank)
