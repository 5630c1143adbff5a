"""The parts of a recipe that choose events: its index, and each of its columns."""

from collections.abc import Iterator
from typing import Any

from django import forms

from analyses.importing.recipe import VALUE_PICKS, Index, OutputColumn
from analyses.web.data.fields import Number, OneOf, SomeOf, Text, named
from analyses.web.data.recipes.parts import Part, menu_or_text, put, ticks_or_lines
from analyses.web.data.wording import KEYS, Words

SEARCH = "search"
"""A key that only a draft has: the words that narrow its menu of codes."""
MOST_UNITS = 10
OF_ITS_TABLE = ("codes", "descendants", "where", "value", "unit", "convert", SEARCH)
WINDOWS = ("days", "hours")
ROWS = (
    ("name", "from", "pick", "value"),
    ("code", SEARCH, "codes", "descendants", "where"),
    ("start", "end", "scale", "before"),
    ("unit", "factor", "discard"),
)
NO_UNIT = "(no unit)"


class Selecting(Part):
    """A table, some of its codes, and conditions on its other columns."""

    @property
    def table(self) -> str:
        return str(self.at("from") or "")

    def offer_events(self, blank: str) -> None:
        words = Words(KEYS["from"].label, blank=blank)
        self.derive(Index, "from", options=named(self.menus.tables), words=words, redraws=True)
        if self.table:
            self._offer_codes()
            self._offer_conditions()

    def _offer_codes(self) -> None:
        chosen, listed = self.texts("codes"), self.menus.codes(self.table)
        has_none = (listed and not any(code.code for code in listed)) or self._lacks("code")
        if has_none and not chosen:
            return  # such as the table of patients
        if chosen:
            options = {code: self.menus.describe(self.table, code) for code in chosen}
            self.add("codes", SomeOf(options, chosen, label="Codes"), ("codes",), redraws=True)
        found = self.menus.offered_codes(self.table, self.at(SEARCH) or "")
        if offered := {code: text for code, text in found.items() if code not in chosen}:
            blank = "Choose another" if chosen else "Every event, until you choose one"
            self.add("code", OneOf(offered, None, blank, label="Add a code"), redraws=True)
        hint = "I21* covers I21.0, I21.4, …"
        search = Text(self.at(SEARCH), label="Search, or type a code", help_text=hint)
        self.add(SEARCH, search, (SEARCH,), redraws=True)
        if self.menus.recipe.get("format") == "omop":
            self.derive(Index, "descendants")

    def _lacks(self, role: str) -> bool:
        """Whether it is a long table in which no column plays that role."""
        roles = self.menus.recipe.get("tables", {}).get(self.table)
        is_long = self.menus.recipe.get("format", "table") == "table"
        return is_long and roles is not None and not roles.get(role)

    def _offer_conditions(self) -> None:
        columns, conditions = self.menus.source_columns(self.table), self.at("where") or {}
        for number, column in enumerate(conditions):
            values = named(tally.value for tally in columns.get(column, []))
            current, label = self.texts("where", column), f"Only where {column} is"
            field = ticks_or_lines(values, current, label=label, help_text="With none, all count.")
            self.add(f"where{number}", field, ("where", column))
        free = named(column for column in columns if column not in conditions)
        if free or not (columns or self.menus.recipe.get("format") == "fhir"):
            field = menu_or_text(free, None, KEYS["where"].blank, label=KEYS["where"].label)
            self.add("where", field, redraws=True)

    def applied(self) -> dict[str, Any]:
        changed, sent = super().applied(), self.cleaned_data
        if "from" in self.changed_data:
            return {key: value for key, value in changed.items() if key not in OF_ITS_TABLE}
        added = sent.get("code")
        if not added and SEARCH in self.changed_data and self._is_code(sent[SEARCH] or ""):
            added = sent[SEARCH]
        if added:
            changed["codes"] = list(dict.fromkeys([*sent.get("codes", []), added]))
            changed.pop(SEARCH, None)
        if sent.get("where"):
            changed["where"] = (changed.get("where") or {}) | {sent["where"]: []}
        return changed

    def _is_code(self, typed: str) -> bool:
        """Otherwise it is words to search for."""
        is_known = self.menus.meant_by(self.table, [typed])
        return bool(typed) and bool(is_known or not self.menus.offered_codes(self.table, typed))

    def gaps(self) -> Iterator[str]:
        if self.at(SEARCH) and not self.at("codes"):  # which would choose every event
            yield "You searched for a code, but chose none. Add one from the menu."

    @property
    def anchors(self) -> dict[str, str]:
        aliases = {"where": "where", "codes": SEARCH, "convert": "factor0"}
        found = {key: self[name].auto_id for key, name in aliases.items() if name in self.fields}
        return super().anchors | found


class IndexEvent(Selecting):
    def build(self) -> None:
        self.offer_events(blank="No index event")
        self.derive(Index, "pick" if self.table else "date")
        self.order_fields(["from", "pick"])

    def applied(self) -> dict[str, Any]:
        changed = super().applied()
        changed.pop("date" if changed.get("from") else "pick", None)
        return changed


class Variable(Selecting):
    def build(self) -> None:
        self.other_units: list[str] = []
        self.derive(OutputColumn, "name")
        self.offer_events(blank="Choose a table")
        self.derive(OutputColumn, "pick", redraws=True)
        if self.table and _reads_values(self.at("pick")):
            if self.menus.recipe.get("format") != "fhir":
                columns = named(self.menus.source_columns(self.table))
                self.derive_one_of_several("value", options=columns, words=KEYS["value"])
            self._offer_units()
        if self._window or (self.menus.recipe.get("index") and self.at("pick") != "age"):
            self._offer_window()
        outcomes = [
            column["name"]
            for column in self.menus.recipe["columns"]
            if column.get("pick") == "exists" and column.get("name") not in (None, self.at("name"))
        ]
        if self.at("before") or (outcomes and self.at("pick") != "age"):
            self.derive(OutputColumn, "before", options=named(outcomes))

    @property
    def rows(self) -> list[list[forms.BoundField]]:
        """Its controls in rows: which events, when, and in what unit."""
        rows: dict[int, list[forms.BoundField]] = {}
        for field in self:
            kind = field.name.rstrip("0123456789")
            rows.setdefault(next(n for n, row in enumerate(ROWS) if kind in row), []).append(field)
        return [rows[number] for number in sorted(rows)]

    @property
    def _window(self) -> str | None:
        return next((key for key in WINDOWS if self.at(key)), None)

    def _offer_window(self) -> None:
        start, end = self.at(self._window) if self._window else (None, None)
        hint = "0 is the index. Empty: no limit."
        self.add("start", Number(start, label="Window from", help_text=hint))
        self.add("end", Number(end, label="Window to"))
        options = {"days": "Calendar days", "hours": "Hours"}
        self.add("scale", OneOf(options, self._window or "days", None, label="Counted in"))

    def _offer_units(self) -> None:
        unit, factors = self.at("unit"), self.at("convert") or {}
        has_codes = any(code.code for code in self.menus.codes(self.table))
        if has_codes and not self.at("codes") and unit is None:
            return  # every unit of every test would be listed
        found = self.menus.units(self.table, self.texts("codes"))
        if (found == [""] or self._lacks("unit")) and unit is None:
            return
        options = {name: name or NO_UNIT for name in found}
        self.derive(OutputColumn, "unit", options=options, redraws=True)
        if len(found) > 1 and unit is None:
            self.fields["unit"].help_text = "The results come in several units. Choose one."
        others = [name for name in dict.fromkeys([*factors, *found]) if name != unit]
        self.other_units = [] if unit is None else others[:MOST_UNITS]
        for number, other in enumerate(self.other_units):
            name, is_discarded = other or NO_UNIT, other in factors and factors[other] is None
            label = f"1 {name} is how many {unit or NO_UNIT}?"
            self.add(f"factor{number}", Number(factors.get(other), label=label))
            label = f"Or leave out results in {name}"
            discard = forms.BooleanField(required=False, initial=is_discarded, label=label)
            self.add(f"discard{number}", discard)

    def clean(self) -> None:
        sent = self.cleaned_data
        start, end = sent.get("start"), sent.get("end")
        if start is not None and end is not None and start > end:
            self.add_error("end", "The window ends before it starts.")
        for name in ("start", "end"):
            if sent.get("scale") == "days" and isinstance(sent.get(name), float):
                self.add_error(name, "Give whole days, or count in hours.")
        for number in range(len(self.other_units)):
            factor = sent.get(f"factor{number}")
            if factor is not None and factor <= 0:
                self.add_error(f"factor{number}", "A factor is above 0.")
            elif factor is not None and sent.get(f"discard{number}"):
                self.add_error(f"factor{number}", "Give a factor or leave them out, not both.")

    def applied(self) -> dict[str, Any]:
        changed, sent = super().applied(), self.cleaned_data
        if {"start", "end", "scale"} & {*self.changed_data}:
            ends = [sent["start"], sent["end"]]
            changed = {key: value for key, value in changed.items() if key not in WINDOWS}
            put(changed, (sent["scale"] or "days",), None if ends == [None, None] else ends)
        # Factors lead to one unit, and would be wrong for any other.
        is_same_unit = not {"from", "unit"} & {*self.changed_data}
        put(changed, ("convert",), self._factors() if is_same_unit else None)
        if not _reads_values(changed.get("pick")):
            changed = {k: v for k, v in changed.items() if k not in ("value", "unit", "convert")}
        if not changed.get("name"):
            put(changed, ("name",), self._suggested_name(changed))
        return changed

    def _factors(self) -> dict[str, float | None]:
        factors = dict(self.at("convert") or {})
        for number, other in enumerate(self.other_units):
            factors[other] = self.cleaned_data[f"factor{number}"]
            if factors[other] is None and not self.cleaned_data[f"discard{number}"]:
                del factors[other]
        return factors

    def _suggested_name(self, column: dict[str, Any]) -> str | None:
        if isinstance(column.get("value"), str):
            return str(column["value"])
        codes = column["codes"] if isinstance(column.get("codes"), list) else []
        found = self.menus.meant_by(self.table, [str(codes[0])]) if codes else []
        return (found[0].meaning or found[0].code) if len(found) == 1 else None

    def gaps(self) -> Iterator[str]:
        if not self.at("name"):
            yield "Give it a name."
        if not self.table:
            yield "Choose its table."
        yield from super().gaps()
        if _reads_values(self.at("pick")) and not self.at("value"):
            is_narrowed = self.at("codes") or self.at("where") or self.at(SEARCH)
            if self._lacks("value"):
                yield "Choose the column to read it from."
            elif len(self.menus.codes(self.table)) > 1 and not is_narrowed:
                yield "Add a code, or the results of different tests would be mixed."
        is_timed = self._window or self.at("pick") in ("nearest", "days_to", "age")
        if is_timed and not self.menus.recipe.get("index"):
            yield "It is measured from the index, so choose an `index`."


def _reads_values(pick: str | None) -> bool:
    return pick is None or pick in VALUE_PICKS
