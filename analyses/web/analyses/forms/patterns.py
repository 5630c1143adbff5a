"""The patterns of a question, each of which stands for all the columns that match it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django import forms

from analyses.web.analyses.forms.fields import lines_of
from analyses.web.analyses.forms.markers import DIRECTIONS
from analyses.web.analyses.forms.part import Entries, Part, Setting, Typed
from stats_engine import InputError, validated
from stats_engine.patterns import matching
from stats_engine.spec import MAX_MARKERS, MAX_NAME_LENGTH, Pattern

ROWS = "pattern"
"""The control that lists the rows' prefixes, in order."""
BLANK: Entries = {ROWS: [f"{ROWS}-0"], f"{ROWS}-0-direction": ["higher"]}


class PatternForm(Part):
    text = forms.CharField(
        label="Columns to screen",
        help_text="A pattern such as gene_*, where * stands for any text and ? for one character.",
        max_length=MAX_NAME_LENGTH,
        error_messages={"required": "Give a pattern, such as gene_*, or * for every column."},
    )
    direction = forms.ChoiceField(
        label="Direction",
        help_text="A marker that runs the other way has an AUC below 0.5, and is not flipped.",
        choices=[(key, DIRECTIONS[key]) for key in ("higher", "lower")],
    )
    exclude = forms.CharField(
        label="Leave out",
        help_text="Columns or patterns, one on each line.",
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )

    def __init__(self, typed: Typed, prefix: str, setting: Setting) -> None:
        super().__init__(typed, prefix)
        self.setting = setting

    @cached_property
    def matches(self) -> list[str] | None:
        """None while what was typed is no pattern."""
        try:
            return matching(validated(Pattern, self._wanted()), self.setting.dataset.columns)
        except InputError:
            return None

    def read(self) -> dict[str, Any]:
        return self._wanted() | {"direction": self.cleaned_data["direction"]}

    def _wanted(self) -> dict[str, Any]:
        text, exclude = (self[name].value() or "" for name in ("text", "exclude"))
        return {"pattern": text.strip(), "exclude": lines_of(exclude)}


def pattern_forms(typed: Typed, setting: Setting) -> list[PatternForm]:
    prefixes = list(dict.fromkeys(typed.values.getlist(ROWS)))[: MAX_MARKERS + 1]
    return [PatternForm(typed, prefix, setting) for prefix in prefixes]


def pattern_entries(patterns: Sequence[Pattern]) -> Entries:
    entries: Entries = {ROWS: [f"{ROWS}-{place}" for place in range(len(patterns))]}
    for prefix, each in zip(entries[ROWS], patterns, strict=True):
        texts = {"text": each.pattern, "direction": each.direction}
        texts["exclude"] = "\n".join(each.exclude)
        entries |= {f"{prefix}-{name}": [text] for name, text in texts.items()}
    return entries
