"""A result's tables as CSV and as Excel workbooks, in which numbers are numbers."""

import io
import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from analyses.reports.origin import Origin
from analyses.reports.spreadsheets import csv_bytes
from stats_engine.presentation.model import Presentation, Table

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
NUMBER = re.compile(r"[−-]?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.(?P<decimals>[0-9]+))?%?")
EXCELS_DIGITS = 15
NARROWEST, WIDEST, NARROWEST_PROSE, PROVENANCE_WIDTH = 9, 50, 60, 100  # in characters
LINE_POINTS, TALLEST_ROW = 15, 409
ON_A_SERVER = {"analysis": "Analysis", "created_by": "Run by", "finished_at": "Finished"}


class Number(NamedTuple):
    plain: str
    """With an ASCII minus, and no separator of thousands."""
    pattern: str
    """Excel's format for the digits that the table shows."""

    @property
    def value(self) -> float:
        return float(self.plain.replace("%", "e-2"))


def table_csv(table: Table, printed_id: str) -> bytes:
    """The headings come first. The note and the id follow the rows, after an empty one."""
    rows = [[c.plain if isinstance(c, Number) else c for c in row] for row in _typed_rows(table)]
    beneath = [[line] for line in (table.note, printed_id) if line]
    return csv_bytes([table.columns, *rows, *([[], *beneath] if beneath else [])])


def workbook(
    tables: Mapping[int, Table], shown: Presentation, answer: Mapping[str, Any], printed_id: str
) -> bytes:
    """A sheet for each table, by its number, and one that says where they came from."""
    written = io.BytesIO()
    with xlsxwriter.Workbook(written, {"in_memory": True}) as book:
        book.set_properties({"title": "Tables", "comments": Origin.of(answer).label})
        for number, table in tables.items():
            _write_table(_Sheet(book, f"Table {number}"), table, printed_id)
        _write_provenance(_Sheet(book, "Provenance"), shown, answer)
    return written.getvalue()


def _typed_rows(table: Table) -> list[list[str | Number]]:
    """Where there are several rows, the first column names them, however much it looks a number."""
    n_names = int(len(table.rows) > 1)
    return [[*row[:n_names], *map(_typed, row[n_names:])] for row in table.rows]


def _typed(cell: str) -> str | Number:
    match = NUMBER.fullmatch(cell)
    if not match or len(re.sub(r"\D", "", cell).lstrip("0")) > EXCELS_DIGITS:
        return cell
    decimals = f".{'0' * len(match['decimals'])}" if match["decimals"] else ""
    pattern = ("#,##0" if "," in cell else "0") + decimals + "%" * cell.endswith("%")
    return Number(cell.replace("−", "-").replace(",", ""), pattern)


class _Sheet:
    def __init__(self, book: xlsxwriter.Workbook, name: str) -> None:
        self._book = book
        self._formats: dict[str, Format] = {}
        self.cells: Worksheet = book.add_worksheet(name)
        self.cells.hide_gridlines(2)
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)

    def put(self, row: int, column: int, cell: str | Number, **style: Any) -> None:
        """Never through `write`, which guesses at formulas and links."""
        if isinstance(cell, Number):
            look = self._format(num_format=cell.pattern, **style)
            self.cells.write_number(row, column, cell.value, look)
        elif cell.startswith("<r>"):  # the library would take it for its own XML
            self.cells.write_rich_string(row, column, "<", "r", cell[2:], self._format(**style))
        else:
            self.cells.write_string(row, column, cell, self._format(**style))

    def put_across(self, row: int, widths: list[int], text: str, **style: Any) -> None:
        """In cells that are merged from the first column to the last."""
        self.cells.merge_range(row, 0, row, len(widths) - 1, "", self._format(**style))
        self.put(row, 0, text, **style)
        self.fit(row, [text], [sum(widths)])

    def fit(self, row: int, texts: list[str], widths: list[int]) -> None:
        """Programs do not reliably fit a row to its wrapped text when they open a file."""
        n_lines = max(len(textwrap.wrap(*cell)) for cell in zip(texts, widths, strict=True))
        self.cells.set_row(row, min(LINE_POINTS * max(n_lines, 1), TALLEST_ROW))

    def _format(self, **style: Any) -> Format:
        if (key := repr(style)) not in self._formats:
            self._formats[key] = self._book.add_format({"text_wrap": True, "valign": "top"} | style)
        return self._formats[key]


def _write_table(sheet: _Sheet, table: Table, printed_id: str) -> None:
    rows, widths = _typed_rows(table), []
    for column, heading in enumerate(table.columns):
        longest = max(len(row[column]) for row in [table.columns, *table.rows])
        widths.append(min(max(longest + 3, NARROWEST), WIDEST))
        is_numeric = any(isinstance(row[column], Number) for row in rows)
        side = {"align": "right" if is_numeric else "left", "indent": int(column > 0)}
        sheet.put(1, column, heading, bold=True, top=1, bottom=1, **side)
        for place, row in enumerate(rows, 1):
            sheet.put(1 + place, column, row[column], bottom=int(place == len(rows)), **side)
    for place, texts in enumerate([table.columns, *table.rows], 1):
        sheet.fit(place, texts, [width - 2 for width in widths])
    widths.append(max(NARROWEST_PROSE - sum(widths), 1))  # an empty column, to make room for notes
    for column, width in enumerate(widths):
        sheet.cells.set_column(column, column, width)
    sheet.put_across(0, widths, table.title, bold=True)
    for place, line in enumerate(filter(None, (table.note, printed_id)), len(rows) + 3):
        sheet.put_across(place, widths, line, font_size=9, font_color="#555555")
    sheet.cells.freeze_panes(2, 0)


def _write_provenance(sheet: _Sheet, shown: Presentation, answer: Mapping[str, Any]) -> None:
    sheet.cells.set_column(0, 0, 20)
    sheet.cells.set_column(1, 1, PROVENANCE_WIDTH)
    for row, (heading, fact) in enumerate(_facts(shown, answer)):
        sheet.put(row, 0, heading, bold=True)
        sheet.put(row, 1, fact)
        sheet.fit(row, [fact], [PROVENANCE_WIDTH])


def _facts(shown: Presentation, answer: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    provenance = answer["provenance"]
    yield "Finding", shown.headline
    yield from (("Warning", warning["message"]) for warning in answer["warnings"])
    yield "Methods", shown.methods
    for key, heading in ON_A_SERVER.items():
        if fact := provenance.get(key):
            yield heading, str(fact)
    if dataset := provenance.get("dataset"):
        yield "Data", f"Version {dataset['version']}, SHA-256 {dataset['sha256']}"
    yield "Result's SHA-256", provenance["result_sha256"]
    yield "Software", ", ".join(map(" ".join, provenance["software"].items()))
    yield "Spec", json.dumps(provenance["spec"], ensure_ascii=False)
