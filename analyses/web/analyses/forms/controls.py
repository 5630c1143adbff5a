"""The controls that set one option, whatever its shape, made from its JSON Schema."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from django import forms
from django.utils.html import escape
from django.utils.text import capfirst

from analyses.web.analyses.forms.fields import (
    Grammar,
    LinesField,
    MatrixField,
    NamedValuesField,
    RecordsField,
    ValuesField,
    written,
)
from analyses.web.analyses.forms.part import Entries
from stats_engine.asking import Asking, Wording
from stats_engine.labels import label_text
from stats_engine.spec import as_list

Schema = Mapping[str, Any]

SPARE_ITEMS = 3
YES_OR_NO = {"true": "Yes", "false": "No"}


class Control(ABC):
    """None stands for a value that is left out."""

    @abstractmethod
    def fields(self, filled: Container[str]) -> dict[str, forms.Field]:
        """By their dotted paths. A list has room for the items that are `filled`, and more."""

    @abstractmethod
    def read(self, cleaned: Mapping[str, Any]) -> Any: ...

    @abstractmethod
    def write(self, value: Any) -> Entries: ...

    @abstractmethod
    def takes(self, value: Any) -> bool: ...


@dataclass(frozen=True)
class Single(Control):
    path: str
    field: forms.Field

    def fields(self, filled: Container[str]) -> dict[str, forms.Field]:
        return {self.path: self.field}

    def read(self, cleaned: Mapping[str, Any]) -> Any:
        value = cleaned.get(self.path)
        is_unticked = value is False and isinstance(self.field, forms.BooleanField)
        return None if is_unticked or value == [] else value

    def write(self, value: Any) -> Entries:
        if isinstance(self.field, forms.MultipleChoiceField):
            return {self.path: [label_text(each) for each in as_list(value)]}
        write = self.field.write if isinstance(self.field, ValuesField) else written
        return {self.path: [write(value)]}

    def takes(self, value: Any) -> bool:
        return not isinstance(value, dict) or isinstance(self.field, NamedValuesField)


@dataclass(frozen=True)
class Keyed(Control):
    """A nested model."""

    parts: Mapping[str, Control]

    def fields(self, filled: Container[str]) -> dict[str, forms.Field]:
        return _fields_of(list(self.parts.values()), filled)

    def read(self, cleaned: Mapping[str, Any]) -> Any:
        values = {key: part.read(cleaned) for key, part in self.parts.items()}
        return {key: value for key, value in values.items() if value is not None} or None

    def write(self, value: Any) -> Entries:
        given = [(self.parts[key], each) for key, each in value.items() if each is not None]
        return {path: texts for part, each in given for path, texts in part.write(each).items()}

    def takes(self, value: Any) -> bool:
        return isinstance(value, dict) and value.keys() <= self.parts.keys()


@dataclass(frozen=True)
class Positional(Control):
    """A tuple, such as a range."""

    parts: Sequence[Control]

    def fields(self, filled: Container[str]) -> dict[str, forms.Field]:
        return _fields_of(self.parts, filled)

    def read(self, cleaned: Mapping[str, Any]) -> Any:
        values = [part.read(cleaned) for part in self.parts]
        return values if any(value is not None for value in values) else None

    def write(self, value: Any) -> Entries:
        return _written_by(zip(self.parts, value, strict=True))

    def takes(self, value: Any) -> bool:
        return isinstance(value, list) and len(value) == len(self.parts)


@dataclass(frozen=True)
class Repeated(Control):
    """A list of nested models or of tuples."""

    item: "Slot"

    def fields(self, filled: Container[str]) -> dict[str, forms.Field]:
        return _fields_of(self._items(filled), filled)

    def read(self, cleaned: Mapping[str, Any]) -> Any:
        values = (item.read(cleaned) for item in self._items(cleaned))
        return [value for value in values if value is not None] or None

    def write(self, value: Any) -> Entries:
        return _written_by((self.item.numbered(i).control(), each) for i, each in enumerate(value))

    def takes(self, value: Any) -> bool:
        return isinstance(value, list)

    def _items(self, filled: Container[str]) -> list[Control]:
        items, n_blank = [], 0
        for place in count():
            items.append(self.item.numbered(place).control())
            is_filled = any(path in filled for path in items[-1].fields(filled))
            n_blank = 0 if is_filled else n_blank + 1
            if n_blank == SPARE_ITEMS:
                break
        return items


@dataclass(frozen=True)
class Either(Control):
    """A union of shapes, of which one is filled in."""

    ways: Sequence[Control]

    def fields(self, filled: Container[str]) -> dict[str, forms.Field]:
        return _fields_of(self.ways, filled)

    def read(self, cleaned: Mapping[str, Any]) -> Any:
        given = [value for way in self.ways if (value := way.read(cleaned)) is not None]
        if len(given) > 1:
            raise forms.ValidationError("These are alternatives. Fill in only one of them.")
        return given[0] if given else None

    def write(self, value: Any) -> Entries:
        return next(way for way in reversed(self.ways) if way.takes(value)).write(value)

    def takes(self, value: Any) -> bool:
        return any(way.takes(value) for way in self.ways)


@dataclass(frozen=True)
class Slot:
    """An option, or a place within one."""

    schema: Schema
    definitions: Mapping[str, Schema]
    asking: Asking
    name: str
    """By which its wording is found. Unlike its path, it has no positions."""
    path: str
    wording: Wording
    is_required: bool = False

    @classmethod
    def of_options(cls, model: Schema, asking: Asking) -> dict[str, "Slot"]:
        return cls(model, model.get("$defs", {}), asking, "", "", Wording(""))._keys(model)

    def control(self) -> Control:
        shapes = self._shapes(self.schema)
        nested = [shape for shape in shapes if not self._fits_one_field(shape)]
        flat = [shape for shape in shapes if shape not in nested]
        if not nested:
            return Single(self.path, self._field(flat))
        if len(shapes) == 1:
            return self._nested(nested[0])
        ways = [replace(self, path=f"{self.path}.{i}")._nested(s) for i, s in enumerate(nested)]
        return Either([Single(self.path, self._field(flat)), *ways] if flat else ways)

    def numbered(self, place: int) -> "Slot":
        return self._at(place, self.schema, f"{self.wording.label} {place + 1}")

    def _nested(self, shape: Schema) -> Control:
        if "properties" in shape:
            return Keyed({key: slot.control() for key, slot in self._keys(shape).items()})
        if "prefixItems" not in shape:
            return Repeated(replace(self, schema=shape["items"]))
        items, label = shape["prefixItems"], self.wording.label
        ends = ["from", "to"] if len(items) == 2 else [str(n + 1) for n in range(len(items))]
        return Positional(
            [self._at(i, item, f"{label} {ends[i]}").control() for i, item in enumerate(items)]
        )

    def _at(self, place: int, schema: Schema, label: str) -> "Slot":
        wording = replace(self.wording, label=label, help="")
        return replace(self, schema=schema, path=f"{self.path}.{place}", wording=wording)

    def _keys(self, model: Schema) -> dict[str, "Slot"]:
        slots = {}
        for key, schema in model["properties"].items():
            name, path = (f"{start}.{key}".lstrip(".") for start in (self.name, self.path))
            plain = Wording(capfirst(key.replace("_", " ")), schema.get("description", ""))
            wording = self.asking.wording(name) or plain
            is_required = not self.path and key in model.get("required", [])
            slots[key] = Slot(
                schema, self.definitions, self.asking, name, path, wording, is_required
            )
        return slots

    def _shapes(self, schema: Schema) -> list[Schema]:
        """The members of a union, but for null."""
        if "$ref" in schema:
            return self._shapes(self.definitions[schema["$ref"].rpartition("/")[2]])
        if members := schema.get("anyOf") or schema.get("oneOf"):
            return [shape for member in members for shape in self._shapes(member)]
        return [] if schema.get("type") == "null" else [schema]

    def _within(self, shape: Schema) -> Iterator[Schema]:
        """A shape, and those of all that it lists or names."""
        yield shape
        if inner := shape.get("items") or shape.get("additionalProperties"):
            for member in self._shapes(inner):
                yield from self._within(member)

    def _fits_one_field(self, shape: Schema) -> bool:
        return not any(each.keys() & {"properties", "prefixItems"} for each in self._within(shape))

    def _field(self, shapes: Sequence[Schema]) -> forms.Field:
        everything = [each for shape in shapes for each in self._within(shape)]
        types = {shape.get("type") for shape in everything}
        scalars = [shape for shape in everything if shape.get("type") not in ("array", "object")]
        words: dict[str, Any] = {
            "label": self.wording.label,
            "help_text": escape(self.wording.help),
        }
        if types == {"boolean"} and self.schema.get("default") is False:
            return forms.BooleanField(required=False, **words)
        if "object" not in types and all(map(_listed_values, scalars)):
            values = [value for shape in scalars for value in _listed_values(shape)]
            return self._choice(values, words, several="array" in types)
        grammar = Grammar(
            "number" in types, "integer" in types, "string" in types, "array" in types
        )
        field = self._kind_of_field(everything)(grammar, **words)
        if default := self.wording.default or field.write(self.schema.get("default")):
            field.widget.attrs["placeholder"] = f"Default: {default}"
        return field

    def _kind_of_field(self, shapes: Sequence[Schema]) -> type[ValuesField]:
        lists = [shape for shape in shapes if "items" in shape]
        listed = {item.get("type") for shape in lists for item in self._shapes(shape["items"])}
        if "array" in listed:
            return MatrixField
        if "object" in listed:
            return RecordsField
        if any(shape.get("type") == "object" for shape in shapes):
            return NamedValuesField
        return LinesField if lists and self.wording.among else ValuesField

    def _choice(self, values: list[Any], words: dict[str, Any], *, several: bool) -> forms.Field:
        by_text = {label_text(value): value for value in values}
        wordings = YES_OR_NO | dict(self.wording.choices)
        labels = {text: wordings.get(text, capfirst(text.replace("_", " "))) for text in by_text}
        words = words | {"coerce": by_text.get, "required": False}
        if several:
            boxes = forms.CheckboxSelectMultiple
            return forms.TypedMultipleChoiceField(choices=labels, widget=boxes, **words)
        default = written(self.schema.get("default"))
        meaning = labels.pop(default, self.wording.default or "None")
        blank = "Choose…" if self.is_required else f"{meaning} (default)"
        select = forms.Select({"data-default": default})
        return forms.TypedChoiceField(
            choices={"": blank} | labels, empty_value=None, widget=select, **words
        )


def _listed_values(shape: Schema) -> list[Any]:
    if shape.get("type") == "boolean":
        return [True, False]
    return [shape["const"]] if "const" in shape else list(shape.get("enum", []))


def _fields_of(controls: Sequence[Control], filled: Container[str]) -> dict[str, forms.Field]:
    return {path: field for each in controls for path, field in each.fields(filled).items()}


def _written_by(pairs: Iterator[tuple[Control, Any]]) -> Entries:
    given = (control.write(value) for control, value in pairs if value is not None)
    return {path: texts for entries in given for path, texts in entries.items()}
