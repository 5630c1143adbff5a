"""Fields for numbers, words and lists of them. What has two readings is refused, not guessed."""

import re
from dataclasses import dataclass, replace
from typing import Any

from django import forms

from stats_engine.errors import quoted
from stats_engine.labels import label_text
from stats_engine.spec import as_list

Scalar = str | int | float

LONGEST_ENTRY = 20_000
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,18}")
NUMBERS_WITH_COMMAS = re.compile(rf"{NUMBER}(?:,\s+{NUMBER})+")
ONLY_DIGITS_AND_SIGNS = re.compile(r"[0-9.,\s'+-]+")
NAMED_LINE = re.compile(r"(.*?[^<>\s])\s*=\s*(.*)")
BETWEEN_CELLS = re.compile(r",?\s+")


@dataclass(frozen=True)
class Grammar:
    """What may be written in a field."""

    fractions: bool = False
    whole_numbers: bool = False
    words: bool = False
    lists: bool = False

    def read(self, text: str) -> Scalar | list[Scalar]:
        text = text.replace("−", "-") if self._has_numbers else text
        if not self.lists:
            return self._one(text.strip())
        pieces = [piece.strip() for piece in re.split("[;\n]", text) if piece.strip()]
        return [self._one(item) for piece in pieces for item in self._items(piece)]

    @property
    def _has_numbers(self) -> bool:
        return self.fractions or self.whole_numbers

    def _items(self, piece: str) -> list[str]:
        """A comma parts numbers only with a space after it."""
        is_list = self._has_numbers and NUMBERS_WITH_COMMAS.fullmatch(piece)
        return re.split(r",\s+", piece) if is_list else [piece]

    def _one(self, text: str) -> Scalar:
        if not self._has_numbers:
            return text
        if WHOLE_NUMBER.fullmatch(text):
            return int(text)
        if self.fractions and re.fullmatch(NUMBER, text):
            return float(text)
        if self.words and not ONLY_DIGITS_AND_SIGNS.fullmatch(text):
            return text
        raise forms.ValidationError(f"{quoted(text)} cannot be read. {self._advice(text)}")

    def _advice(self, text: str) -> str:
        several = " Part several values with semicolons." if self.lists else ""
        if not self.fractions:
            return f"Write a whole number in digits alone, such as 2000.{several}"
        if text.endswith("%"):
            return "Write a share, such as 0.9 for 90%."
        return f"Write decimals with a point, such as 0.8, and no sign between thousands.{several}"


class ValuesField(forms.CharField):
    """None when it is blank."""

    def __init__(self, grammar: Grammar, **options: Any) -> None:
        super().__init__(required=False, **options)
        self.grammar = grammar

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        if len(text) > LONGEST_ENTRY:
            raise forms.ValidationError(f"Write at most {LONGEST_ENTRY:,} characters.")
        return self.read(text) if text else None

    def read(self, text: str) -> Any:
        return self.grammar.read(text)

    def write(self, value: Any) -> str:
        return written(value)


class NamedValuesField(ValuesField):
    """Values, or else lines of the form "name = values"."""

    widget = forms.Textarea({"rows": 2})

    def read(self, text: str) -> Any:
        lines = [NAMED_LINE.fullmatch(line) for line in lines_of(text)]
        if not any(lines):
            return self.grammar.read(text)
        named = {line[1]: self.grammar.read(line[2]) for line in lines if line}
        if len(named) < len(lines):
            raise forms.ValidationError("Start every line with a name of its own and “=”, or none.")
        return named


class LinesField(ValuesField):
    """A list with an item on each line, which is a label unless a subclass reads it otherwise."""

    widget = forms.Textarea({"rows": 3})
    hint = "One on each line."

    def __init__(self, grammar: Grammar, **options: Any) -> None:
        super().__init__(grammar, **options)
        self.help_text = f"{self.help_text} {self.hint}".strip()

    def read(self, text: str) -> Any:
        return [self.read_line(line) for line in lines_of(text)]

    def read_line(self, line: str) -> Any:
        return line

    def write(self, value: Any) -> str:
        return "\n".join(written(item).replace("\n", "; ") for item in as_list(value))


class MatrixField(LinesField):
    hint = "A row on each line, with spaces or semicolons between its cells."

    def read_line(self, line: str) -> Any:
        return self.grammar.read(BETWEEN_CELLS.sub(";", line))


class RecordsField(LinesField):
    hint = "One on each line, such as: age = 60; sex = female"

    def read_line(self, line: str) -> Any:
        pairs = [NAMED_LINE.fullmatch(part.strip()) for part in line.split(";") if part.strip()]
        single = replace(self.grammar, lists=False)
        record = {pair[1]: single.read(pair[2]) for pair in pairs if pair}
        if len(record) < len(pairs):
            raise forms.ValidationError("Give every value a name of its own and “=”.")
        return record


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def written(value: Any) -> str:
    """What these fields read back as `value`."""
    if isinstance(value, dict):
        return "\n".join(f"{name} = {written(each)}" for name, each in value.items())
    return "; ".join(label_text(each) for each in as_list(value))
