"""Form fields for values that come from data: any text, however odd, and lists of it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms

from stats_engine.labels import label_text


class OneOf(forms.ChoiceField):
    """A menu. Its values travel as JSON, so that a tab or an empty text is a choice like any."""

    def __init__(
        self, options: Mapping[Any, str], current: Any, blank: str | None = "", **how: Any
    ) -> None:
        choices = _choices(options, [] if current is None else [current])
        super().__init__(
            choices=choices if blank is None else [("", blank), *choices],
            initial="" if current is None else json.dumps(current),
            **_optional(how),
        )

    def clean(self, value: Any) -> Any:
        return json.loads(chosen) if (chosen := super().clean(value)) else None


class SomeOf(forms.MultipleChoiceField):
    def __init__(self, options: Mapping[Any, str], current: Sequence[Any], **how: Any) -> None:
        super().__init__(
            choices=_choices(options, current),
            initial=[json.dumps(value) for value in dict.fromkeys(current)],
            widget=forms.CheckboxSelectMultiple,
            **_optional(how),
        )

    def clean(self, value: Any) -> list[Any]:
        return [json.loads(chosen) for chosen in super().clean(value)]


class Lines(forms.CharField):
    """A list with an item on each line, since a comma may be part of one."""

    def __init__(self, current: Sequence[Any], item: forms.Field | None = None, **how: Any) -> None:
        self._item = item or forms.CharField()
        super().__init__(
            initial="\n".join(map(label_text, current)),
            widget=forms.Textarea({"rows": min(max(len(current), 2), 8)}),
            **_optional(how),
        )

    def clean(self, value: Any) -> list[Any]:
        return [self._item.clean(line) for line in _lines(super().clean(value))]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return _lines(initial) != _lines(data)


class Number(forms.FloatField):
    """A whole number stays whole, so that 6 is not shown again as 6.0."""

    def __init__(self, current: float | None = None, **how: Any) -> None:
        super().__init__(initial=current, **_optional(how))

    def clean(self, value: Any) -> float | None:
        number: float | None = super().clean(value)
        is_whole = number is not None and number.is_integer() and abs(number) < 2**53
        return int(number or 0) if is_whole else number


class Text(forms.CharField):
    def __init__(self, current: str | None = None, **how: Any) -> None:
        super().__init__(initial=current, empty_value=None, **_optional(how))


def named(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}


def _optional(how: dict[str, Any]) -> dict[str, Any]:
    return {"required": False, **how}


def _choices(options: Mapping[Any, str], current: Sequence[Any]) -> list[tuple[str, str]]:
    """What is chosen now is always on offer, or merely sending the form would lose it."""
    offered = {json.dumps(value): text for value, text in options.items()}
    for value in current:
        offered.setdefault(json.dumps(value), label_text(value) or "(blank)")
    return list(offered.items())


def _lines(text: str | None) -> list[str]:
    return [line.strip() for line in (text or "").splitlines() if line.strip()]
