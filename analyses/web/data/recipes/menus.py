"""What an inventory has to offer to the controls of a recipe. Without one, every menu is empty."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analyses.importing import Inventory
from analyses.importing.cells.names import folded
from analyses.importing.exports.fhir.tables import TABLES as FHIR_TABLES
from analyses.importing.inventory.model import InventoryCode, InventoryColumn, InventoryTable, Tally
from analyses.importing.readings.names import MODALITY, ROLES, names_of
from stats_engine.spec import as_list

MOST_OFFERED = 300
ICD_CATEGORY = re.compile(r"[A-Z][0-9]{2}(?=\.?[0-9A-Z]{0,4}$)")


@dataclass(frozen=True)
class Menus:
    inventory: Inventory | None
    recipe: Mapping[str, Any]

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(file.name for file in self._listed("files")))

    @property
    def tables(self) -> list[str]:
        filled = [table.name for table in self._listed("tables") if table.n_events]
        return list(dict.fromkeys([*self.recipe.get("tables", {}), *filled]))

    @property
    def files_and_sheets(self) -> list[str]:
        """Each table by its shortest name that no other has."""
        names = [names_of(file.name, file.sheet) for file in self._listed("files")]
        uses = Counter(name for each in names for name in each)
        return [min(each[:2], key=lambda name: (uses[name], len(name))) for each in names]

    @property
    def stored_columns(self) -> list[str]:
        """Of the table that a recipe without events makes."""
        names = [column.name for column in self.columns()]
        if (readings := self.recipe.get("readings")) is None:
            return names
        keys = ("case", "ratings", "reader_column", "modality_column")
        used = [name for key in keys for name in as_list(readings.get(key))]
        roles = [role for role in ROLES if role != MODALITY or readings.get("modality")]
        return [*roles, *(name for name in names if name not in (*used, *roles))]

    def sheets(self, file: str | None = None) -> list[str]:
        fitting = [each for each in self._listed("files") if file in (None, each.name)]
        return list(dict.fromkeys(each.sheet for each in fitting if each.sheet))

    def columns(self, file: str | None = None, sheet: str | None = None) -> list[InventoryColumn]:
        """Of every file and sheet that could be meant."""
        sheet = sheet or self.recipe.get("read", {}).get("sheet")
        fitting = [
            each
            for each in self._listed("files")
            if file in (None, each.name) and (not each.sheet or sheet in (None, each.sheet))
        ]
        return list({column.name: column for each in fitting for column in each.columns}.values())

    def source_columns(self, table: str) -> dict[str, list[Tally]]:
        """Those that a condition may name, each with its values if they are few."""
        if self.recipe.get("format") == "fhir":
            status = FHIR_TABLES[table].status if table in FHIR_TABLES else None
            seen = {tally.value: tally for code in self.codes(table) for tally in code.statuses}
            return {status: list(seen.values())} if status else {}
        roles = self.recipe.get("tables", {}).get(table) or {}
        found = self.columns(roles["file"], roles.get("sheet")) if roles.get("file") else []
        return {column.name: column.values for column in found}

    def codes(self, table: str) -> list[InventoryCode]:
        tables: list[InventoryTable] = self._listed("tables")
        fitting = [each for each in tables if folded(each.name) == folded(table)]
        return [code for each in fitting for code in each.codes]

    def meant_by(self, table: str, wanted: Sequence[str]) -> list[InventoryCode]:
        """No codes at all choose every event."""
        codes = self.codes(table)
        return [c for c in codes if any(_fits(one, c.code) for one in wanted)] if wanted else codes

    def units(self, table: str, wanted: Sequence[str]) -> list[str]:
        counts = Counter[str]()
        for code in self.meant_by(table, wanted):
            counts.update({tally.value: tally.n for tally in code.units})
        return [unit for unit, _ in counts.most_common()]

    def offered_codes(self, table: str, search: str = "") -> dict[str, str]:
        """The commonest that fit the search, after the families of diagnoses among them."""
        found = [
            code
            for code in self.codes(table)
            if code.code and folded(search) in folded(f"{code.code} {code.meaning or ''}")
        ][:MOST_OFFERED]
        families = Counter(m[0] for code in found if (m := ICD_CATEGORY.match(_bare(code.code))))
        return {
            f"{family}*": f"Every code that starts with {family}"
            for family, size in families.items()
            if size > 1
        } | {code.code: f"{_title(code)}: {code.n_subjects:,} patients" for code in found}

    def describe(self, table: str, wanted: str) -> str:
        found = self.meant_by(table, [wanted])
        if len(found) == 1 and not wanted.endswith("*"):
            return f"{_title(found[0])}: {found[0].n_events:,} events"
        if found:
            titles = [_title(code) for code in found[:3]] + ["…"] * bool(found[3:])
            return f"{wanted}, which covers {'; '.join(titles)}"
        return f"{wanted} (not among the codes listed)" if self.codes(table) else wanted

    def _listed(self, what: str) -> list[Any]:
        return list(getattr(self.inventory, what, []))


def _bare(code: str) -> str:
    return code.rpartition("|")[2]


def _fits(wanted: str, code: str) -> bool:
    if wanted.endswith("*"):
        return any(spelling.startswith(wanted[:-1]) for spelling in (code, _bare(code)))
    return wanted in (code, _bare(code))


def _title(code: InventoryCode) -> str:
    return f"{code.meaning} ({_bare(code.code)})" if code.meaning else _bare(code.code)
