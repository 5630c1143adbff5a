"""What an import or an inventory found, as sentences and tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from analyses import importing
from analyses.importing.inventory.model import InventoryCode, InventoryFile, InventoryTable, Tally
from analyses.importing.readings.showing import design_table
from analyses.importing.summary import ColumnSummary
from stats_engine.errors import listed
from stats_engine.presentation.model import Table
from stats_engine.results import Caution

MOST_TALLIES = 4


def warnings_of(table: importing.Table) -> list[Caution]:
    return [Caution(**warning) for warning in table.report["warnings"]]


def main_counts(report: Mapping[str, Any]) -> str:
    """The size of the table, and all that did not get into it."""
    source = report.get("file") or f"{report['subjects']['found']:,} subjects"
    left_out = {
        **report.get("rows_skipped", {}),
        "without_index": report.get("subjects", {}).get("without_index"),
        "without_subject": report.get("rows_without_subject"),
        "repeated": report.get("rows_merged"),
    }
    unmet = [f"{step['removed']:,} by `keep` on {step['column']}" for step in report["keep"]]
    columns = [name for names in report.get("columns_left_out", {}).values() for name in names]
    further = {
        "Rows skipped": ", ".join(filter(None, [_counts(left_out), *unmet])),
        "Columns left out": columns and listed(columns),
    }
    size = f"{report['rows']:,} rows read from {source}."
    return " ".join([size, *(f"{title}: {text}." for title, text in further.items() if text)])


def source_tables(report: Mapping[str, Any]) -> Iterator[Table]:
    """What the rows were made from, if the file was not itself the table."""
    if design := design_table(report):
        yield design
    if events := report.get("events"):
        rows = [[name, _counts(counts)] for name, counts in events.items()]
        yield Table(title="Events", columns=["Column", "What became of its events"], rows=rows)


def column_table(summaries: Iterable[ColumnSummary]) -> Table:
    return Table(
        title="Columns",
        columns=["Column", "Kind", "Missing", "Distinct", "Values"],
        rows=[
            [each.name, each.kind, f"{each.missing:,}", f"{each.distinct:,}", _values(each)]
            for each in summaries
        ],
    )


def inventory_tables(inventory: importing.Inventory) -> Iterator[Table]:
    yield from map(_file_table, inventory.files)
    for table in inventory.tables:
        yield from _code_tables(table, has_systems=inventory.format == "fhir")


def _file_table(file: InventoryFile) -> Table:
    name = f'{file.name}, sheet "{file.sheet}"' if file.sheet else file.name
    return Table(
        title=name if file.n_rows is None else f"{name}: {file.n_rows:,} rows",
        columns=["Column", "Filled", "Values"],
        rows=[[each.name, f"{each.n_filled:,}", _tallies(each.values)] for each in file.columns],
        note=file.problem or "",
    )


def _code_tables(table: InventoryTable, *, has_systems: bool) -> Iterator[Table]:
    """FHIR's systems are long, so each heads a table of its own."""
    rows = defaultdict(list)
    for code in table.codes:
        system, _, bare = code.code.rpartition("|") if has_systems else ("", "", code.code)
        rows[system].append([bare, *_describe(code)])
    unlisted = table.n_codes - len(table.codes)
    headings = ["Code", "Meaning", "Events", "Subjects", "Values", "Units", "Statuses"]
    yield Table(
        title=f"{table.name}: {table.n_events:,} events of {table.n_subjects:,} subjects",
        columns=headings,
        rows=rows.pop("", []),
        note=f"{unlisted:,} rarer codes are not listed." if unlisted else "",
    )
    for system, codes in rows.items():
        yield Table(title=f"Codes from {system}", columns=headings, rows=codes)


def _describe(code: InventoryCode) -> list[str]:
    kinds = {"numbers": code.n_numbers, "beyond_a_limit": code.n_beyond_limit}
    values = [_counts(kinds | {"texts": code.n_texts}), _tallies(code.texts)]
    return [
        code.meaning or "",
        f"{code.n_events:,}",
        f"{code.n_subjects:,}",
        ": ".join(filter(None, values)),
        _tallies(code.units),
        _tallies(code.statuses),
    ]


def _values(column: ColumnSummary) -> str:
    parts = [_tallies([Tally(value=each.label, n=each.count) for each in column.labels or []])]
    if numbers := column.measurements:
        parts.append(f"median {numbers.median:g}, from {numbers.min:g} to {numbers.max:g}")
    for side, limit in column.limits.sides.items() if column.limits else []:
        parts.append(f"{limit.count:,} {'below' if side < 0 else 'above'} {limit.value:g}")
    if column.unusable:
        parts.append(f"cannot be analysed: {column.unusable}")
    return "; ".join(filter(None, parts))


def _tallies(tallies: list[Tally]) -> str:
    shown = [f"{each.value or '(none)'} ({each.n:,})" for each in tallies[:MOST_TALLIES]]
    return ", ".join([*shown, "…"] if tallies[MOST_TALLIES:] else shown)


def _counts(counts: Mapping[str, Any]) -> str:
    """Those that are not zero, such as "3 above header"."""
    parts = (
        _counts(n) if isinstance(n, Mapping) else f"{n:,} {name.replace('_', ' ')}"
        for name, n in counts.items()
        if n
    )
    return ", ".join(filter(None, parts))
