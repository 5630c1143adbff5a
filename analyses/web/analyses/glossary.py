"""Refusals and warnings quote the keys of a spec. A page has other words for them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from stats_engine import METHODS, Method, Spec
from stats_engine.asking import Wording
from stats_engine.labels import label_text

QUOTED = re.compile(r'"([^"]*)"')
LEADING_PLACE = re.compile(r"^(?:markers|columns|reference|options)(?:\.([\w.]+))?: ")
JSON_LIST = re.compile(r"(?:(?<=such as )|(?<=as in ))\[(-?[0-9.]+), (-?[0-9.]+)\]")
BARE_WORDS = {
    "markers": "markers",
    "reference": "reference standard",
    "levels": "grades",
    "limits": "detection limits",
    "direction": "direction",
    "columns.group": "column of groups",
    "positive": "positive",
    "negative": "negative",
}


@dataclass(frozen=True)
class Glossary:
    wordings: Mapping[str, Wording]
    """Of the method's options and roles."""
    users_words: Collection[str]
    """The names and labels in the data, which stay as they are though a key be spelt the same."""

    @classmethod
    def of(cls, method: Method, users_words: Collection[str]) -> Self:
        names = [*method.options.model_fields, *method.roles]
        return cls(
            {n: wording for n in names if (wording := method.asking.wording(n))}, users_words
        )

    @classmethod
    def of_answer(cls, answer: Mapping[str, Any]) -> Self:
        groups = [group["name"] for group in answer["result"].get("groups") or []]
        return cls.of_spec(Spec.model_validate(answer["provenance"]["spec"]), groups)

    @classmethod
    def of_spec(cls, spec: Spec, groups: Collection[str] = ()) -> Self:
        words = {*spec.used_columns, *groups}
        for marker in spec.markers:
            words.add(marker.name)
        for each in spec.inputs:
            words.update(map(label_text, each.levels or []))
        return cls.of(METHODS[spec.method], words)

    def keys_in(self, message: str) -> list[str]:
        place = LEADING_PLACE.match(message)
        quoted = [word for word in QUOTED.findall(message) if word not in self.users_words]
        named = [word.removeprefix("columns.") for word in quoted]
        return [place[1], *named] if place and place[1] else named

    def translate(self, message: str) -> str:
        text = QUOTED.sub(self._word, LEADING_PLACE.sub("", message))
        text = text.replace("”: true", "”").replace("”: false", "”: “No”")
        return JSON_LIST.sub(r"\1; \2", text)

    def _word(self, quote: re.Match[str]) -> str:
        word = quote[1]
        if word in self.users_words:
            return f"“{word}”"
        return BARE_WORDS.get(word) or f"“{self._labels.get(word, word)}”"

    @cached_property
    def _labels(self) -> dict[str, str]:
        methods = {name: method.asking.title for name, method in METHODS.items()}
        choices = {v: text for w in self.wordings.values() for v, text in w.choices.items()}
        labels = {name: each.label for name, each in self.wordings.items()}
        return methods | choices | labels | {f"columns.{key}": text for key, text in labels.items()}
