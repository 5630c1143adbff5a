"""The parts of a recipe that say how files and cells are read, and which rows are eligible."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from analyses.importing.identifiers import identifies
from analyses.importing.readings.names import CASE
from analyses.importing.recipe import Criterion, ReadOptions, Recipe, TableRoles
from analyses.web.data.fields import Lines, Text, named
from analyses.web.data.recipes.parts import Part, menu_or_text, properties
from analyses.web.data.recipes.ratings import stacks_ratings
from analyses.web.data.wording import KEYS, ROLES, WIDE_AS_OF

MOST_COLUMNS_WITH_CODES = 30


def builds_table(recipe: Mapping[str, Any]) -> bool:
    """Whether it is for an export of events, and not for a file that is itself the table."""
    return "columns" in recipe


class Reading(Part):
    """Of the whole recipe, the keys that say how its files are read."""

    def build(self) -> None:
        if self.given.get("format") != "fhir":
            options = {"sheet": named(self.menus.sheets())}
            for key in properties(ReadOptions):
                if key != "sheet" or self.at("read", key) or not stacks_ratings(self.given):
                    self.derive(ReadOptions, "read", key, options=options.get(key))
        self._offer_missing_codes()
        if not builds_table(self.given):
            names = self.menus.stored_columns
            identifying = list(filter(identifies, names))
            self.derive(Recipe, "subject", options=named(names))
            if stacks_ratings(self.given):
                identifying.append(CASE)
            else:
                self.derive(Recipe, "repeats")
                self.derive(Recipe, "encounter", options=named(names))
            self.derive(Recipe, "as_of", words=WIDE_AS_OF)
            self.derive(Recipe, "drop", options=named(names))
            self.derive(Recipe, "retain", options=named(identifying))

    def _offer_missing_codes(self) -> None:
        missing, words = self.at("missing") or [], KEYS["missing"]
        if isinstance(missing, list):
            self.add(
                "missing", Lines(missing, label=words.label, help_text=words.help), ("missing",)
            )
            return
        for number, column in enumerate(list(missing)[:MOST_COLUMNS_WITH_CODES]):
            field = Lines(missing[column], label=f"{words.label} of {column}", help_text=words.help)
            self.add(f"missing{number}", field, ("missing", column))


class Cohort(Part):
    """Of the whole recipe, the keys that hold for all events."""

    def build(self) -> None:
        self.derive(Recipe, "subjects", options=named(self.menus.tables))
        self.derive(Recipe, "timezone", options=_time_zones())
        self.derive(Recipe, "as_of")


class Roles(Part):
    """A long table: its file, and the column that plays each role."""

    def build(self) -> None:
        file, sheet = self.at("file"), self.at("sheet")
        columns = named(column.name for column in self.menus.columns(file, sheet))
        menus = {"file": named(self.menus.files), "sheet": named(self.menus.sheets(file))}
        for key in properties(TableRoles):
            if key == "value":
                self.derive_one_of_several(key, options=columns, words=ROLES[key])
            elif key != "sheet" or sheet or menus["sheet"]:
                options, words = menus.get(key, columns), ROLES.get(key)
                self.derive(TableRoles, key, options=options, words=words, redraws=key in menus)


class Eligibility(Part):
    def build(self) -> None:
        recipe = self.menus.recipe
        if builds_table(recipe):
            names = [column["name"] for column in recipe["columns"] if column.get("name")]
        else:
            names = self.menus.stored_columns
        self.derive(Criterion, "column", options=named(names))
        for key in ("min", "max", "in"):
            self.derive(Criterion, key)

    def gaps(self) -> Iterator[str]:
        has_bounds = self.at("min") is not None or self.at("max") is not None
        if not self.at("column"):
            yield "Choose its column."
        if has_bounds == bool(self.at("in")):
            yield "Give either limits or labels."


class Replacement(Part):
    """One cell of `recode`, as a row of its own."""

    def build(self) -> None:
        columns = named(self.menus.stored_columns)
        column = menu_or_text(columns, self.at("column"), KEYS["column"].blank, label="Column")
        self.add("column", column, ("column",))
        self.add("cell", Text(self.at("cell"), label="Cells that read"), ("cell",))
        becomes = Text(self.at("becomes"), label="Become", help_text="Empty makes them missing.")
        self.add("becomes", becomes, ("becomes",))

    def clean(self) -> None:
        if any(self.cleaned_data.values()):
            for name in ("column", "cell"):
                if not self.cleaned_data.get(name):
                    self.add_error(name, "Fill this in, or empty the whole row.")


@cache
def _time_zones() -> dict[str, str]:
    return named(["UTC", *sorted(zone for zone in available_timezones() if "/" in zone)])
