"""The part of a recipe that says where a reader study's ratings and its truth are."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.forms import BoundField

from analyses.importing.recipe import Readings
from analyses.web.data.fields import named
from analyses.web.data.recipes.parts import Part, ticks_or_lines
from analyses.web.data.wording import KEYS

SECTIONS = {
    "Cases and ratings": ("case", "ratings"),
    "Readers and modalities": (
        "reader",
        "reader_column",
        "modality",
        "modality_column",
        "modality_first",
    ),
    "The truth": ("truth", "truth_in"),
    "Other files and sheets": ("skip",),
}


def stacks_ratings(recipe: Mapping[str, Any]) -> bool:
    return recipe.get("readings") is not None


class Ratings(Part):
    """Of the whole recipe, its `readings`."""

    def build(self) -> None:
        columns = named(column.name for column in self.menus.columns())
        tables, given = named(self.menus.files_and_sheets), self.at("readings")
        self._ticks("case", columns)
        self._ticks("ratings", columns)
        for role in ("reader", "modality"):
            self.derive(Readings, "readings", role, redraws=True)
            if given.get(role) == "column":
                self.derive(Readings, "readings", f"{role}_column", options=columns)
        if given.get("modality") == given.get("reader", "header") != "column":
            self.derive(Readings, "readings", "modality_first")
        self.derive(Readings, "readings", "truth", options=columns)
        if len(tables) != 1:
            self.derive(Readings, "readings", "truth_in", options=tables)
            self._ticks("skip", tables)

    def _ticks(self, key: str, options: Mapping[str, str]) -> None:
        words, path = KEYS[f"readings.{key}"], ("readings", key)
        field = ticks_or_lines(options, self.texts(*path), label=words.label, help_text=words.help)
        self.add(key, field, path)

    @property
    def sections(self) -> Iterator[tuple[str, list[BoundField]]]:
        for title, names in SECTIONS.items():
            if fields := [self[name] for name in names if name in self.fields]:
                yield title, fields

    def readings(self) -> dict[str, Any]:
        """Without a column that no longer tells its role, whose control goes too."""
        readings = dict(self.applied().get("readings", {}))
        for role in ("reader", "modality"):
            if readings.get(role) != "column":
                readings.pop(f"{role}_column", None)
        return readings

    def gaps(self) -> Iterator[str]:
        for key in ("case", "ratings"):
            if not self.at("readings", key):
                yield f"Tick at least one under `readings.{key}`."
        for role in ("reader", "modality"):
            if self.at("readings", role) == "column" and not self.at("readings", f"{role}_column"):
                yield f"Choose the `readings.{role}_column`."
        if self.at("readings", "truth_in") and not self.at("readings", "truth"):
            yield "Choose the `readings.truth`."
