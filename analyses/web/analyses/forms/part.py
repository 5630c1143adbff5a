"""What the parts of a question's form share: what was typed, and the data that it is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.datastructures import MultiValueDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from analyses.importing import Traits
from analyses.models import Dataset, Marker, ReferenceStandard, Study
from analyses.web.analyses.questions import Offer
from analyses.web.data.choices import ColumnChoice, column_choice, column_choices

Entries = dict[str, list[str]]
"""What the controls hold, by their names, as a browser would send it."""

WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")


@dataclass(frozen=True)
class Typed:
    values: MultiValueDict[str, Any]
    is_sent: bool = False
    """Whether it is to be judged, or only shown."""

    @classmethod
    def of(cls, entries: Entries) -> "Typed":
        return cls(MultiValueDict(entries))


@dataclass(frozen=True)
class Setting:
    """A question, and what its answers can be picked from."""

    offer: Offer
    study: Study
    dataset: Dataset
    is_replacement: bool = False
    """Whether the dataset stands in for one that can no longer be used."""

    @cached_property
    def columns(self) -> dict[str, ColumnChoice]:
        return {column.name: column for column in column_choices(self.dataset)}

    @cached_property
    def traits(self) -> Traits:
        return Traits.model_validate(self.dataset.traits)

    @cached_property
    def readings(self) -> dict[str, Any]:
        """What the import found, if it stacked readers' ratings."""
        return dict(self.dataset.report.get("readings", {}))

    @cached_property
    def markers(self) -> list[Marker]:
        """The study's, as far as this version has their columns."""
        defined = self.study.marker_set.order_by("name")
        return [marker for marker in defined if all(map(self.spelt, marker.columns))]

    @cached_property
    def standards(self) -> list[ReferenceStandard]:
        """The study's, as far as the method can read them in this version."""
        return [
            standard
            for standard in self.study.referencestandard_set.order_by("name")
            if standard.meaning["kind"] in self.offer.method.data.reference_kinds
            and self.spelt(standard.meaning["column"])
        ]

    def spelt(self, name: str) -> str | None:
        """A column's name as this version has it, if it does."""
        return name if name in self.columns else self._by_key.get(name.strip().casefold())

    def looked_at(self, name: str) -> ColumnChoice:
        """With its labels, though the table be too large for `columns` to know them."""
        spelt = self.spelt(name)
        if spelt is None:
            return ColumnChoice(name, "unknown")
        known = self.columns[spelt]
        return column_choice(self.dataset, spelt) if known.kind == "unknown" else known

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name.strip().casefold(): name for name in self.columns}


class Part(forms.Form):
    """Shows what was typed whether or not it is judged, so that there is one way to fill it."""

    use_required_attribute = False  # a browser cannot point at a control that is folded away

    def __init__(self, typed: Typed, prefix: str | None = None) -> None:
        super().__init__(typed.values if typed.is_sent else None, prefix=prefix)
        self.typed = typed

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        name = self.add_prefix(field_name)
        return field.widget.value_from_datadict(self.typed.values, MultiValueDict(), name)

    def entered(self, name: str) -> list[str]:
        return [value for value in self.typed.values.getlist(self.add_prefix(name)) if value]

    def refuse(self, name: str | None, message: str) -> None:
        self.add_error(name, message)


class LongSelect(forms.Select):
    """Django renders a template for each option, which takes seconds for thousands of columns."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value) or []
        options = format_html_join(
            "",
            '<option value="{}"{}>{}</option>',
            ((key, " selected" if key in chosen else "", text) for key, text in self.choices),
        )
        own = {"name": name, "multiple": self.allow_multiple_selected}
        attributes = flatatt(self.build_attrs(self.attrs, (attrs or {}) | own))
        return format_html("<select{}>{}</select>", attributes, options)


class LongMultipleSelect(LongSelect, forms.SelectMultiple):
    pass


def with_entered(
    choices: Iterable[tuple[str, str]], entered: Sequence[str]
) -> list[tuple[str, str]]:
    """What was picked from another version stays in view, rather than be dropped unnoticed."""
    known = dict(choices)
    return [*known.items(), *((value, value) for value in entered if value not in known)]


def as_labels(texts: Iterable[str], column: ColumnChoice) -> list[str | int]:
    """As somebody who wrote the spec would: 1, and not "1", in a column of numbers."""
    is_numeric = column.kind == "number"
    return [int(text) if is_numeric and WHOLE_NUMBER.fullmatch(text) else text for text in texts]
