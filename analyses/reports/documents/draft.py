"""A document while it is written. It numbers what is added, and returns the name to cite it by."""

import string
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from analyses.reports.documents import fitting
from analyses.reports.documents.evidence import Evidence
from analyses.reports.documents.model import (
    TEXT_MM,
    Block,
    Facts,
    Figure,
    Figures,
    Heading,
    Paragraph,
    Row,
    Table,
    Tone,
)
from stats_engine import InputError
from stats_engine.presentation.model import Chart

HALF_MM = 83
MOST_ROWS = 500
MOST_LINES_KEPT_TOGETHER = 18
MOST_FIGURES = 200
MOST_CELLS = 50_000
MOST_CHARACTERS = 2_000_000


class Picture(NamedTuple):
    chart: Chart
    caption: str
    description: str


class Draft:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.evidence = Evidence()
        self._n_sections = self._n_appendices = self._n_tables = self._n_figures = 0
        self._n_cells = self._n_characters = 0

    def section(self, title: str) -> str:
        self._n_sections += 1
        self.blocks.append(Heading(level=1, text=f"{self._n_sections}. {title}"))
        return f"Section {self._n_sections}"

    def appendix(self, title: str) -> str:
        name = f"Appendix {string.ascii_uppercase[self._n_appendices]}"
        self._n_appendices += 1
        self.blocks.append(Heading(level=1, text=f"{name}. {title}", starts_page=True))
        return name

    def heading(self, title: str, level: Literal[2, 3] = 2) -> None:
        self.blocks.append(Heading(level=level, text=title))

    def say(self, text: str, *, lead: str = "", tone: Tone = "body") -> None:
        """A paragraph for each line."""
        for line in filter(str.strip, text.splitlines()):
            self._count([[line]])
            self.blocks.append(Paragraph(lead=lead, text=line, tone=tone))
            lead = ""

    def facts(self, rows: Iterable[tuple[str, str | None]]) -> None:
        """Those that are known."""
        if known := [(name, value) for name, value in rows if value]:
            self._count(known)
            self.blocks.append(Facts(rows=known))

    def table(
        self, caption: str, headings: Sequence[str], rows: Sequence[Row], note: str = ""
    ) -> str:
        if len(rows) > MOST_ROWS:
            note = f"Only the first {MOST_ROWS} of {len(rows):,} rows are printed. {note}"
            rows = rows[:MOST_ROWS]
        self._count([row.cells for row in rows])
        first, parts = self._n_tables + 1, fitting.parts_of(len(headings))
        for places in parts:
            self._n_tables += 1
            shown = [_only(places, row) for row in rows] if len(parts) > 1 else list(rows)
            columns, is_dense, n_lines = fitting.fit([headings[place] for place in places], shown)
            self.blocks.append(
                Table(
                    number=self._n_tables,
                    caption=caption if places is parts[0] else f"Table {first}, continued",
                    columns=columns,
                    rows=shown,
                    note=note.strip() if places is parts[-1] else "",
                    is_dense=is_dense,
                    stays_whole=max(n_lines, len(rows)) <= MOST_LINES_KEPT_TOGETHER,
                )
            )
        return f"Table {first}"

    def diagram(self, picture: Picture) -> str:
        """Of the data rather than of a result, and as wide as the page."""
        figure = self._figure(picture, TEXT_MM).model_copy(update={"is_erasable": True})
        self.blocks.append(Figures(figures=[figure]))
        return f"Figure {self._n_figures}"

    def figures(self, pictures: Sequence[Picture]) -> None:
        """In pairs, each about as wide as a journal's column."""
        figures = [self._figure(picture, HALF_MM) for picture in pictures]
        self.blocks += [Figures(figures=figures[at : at + 2]) for at in range(0, len(figures), 2)]

    def _figure(self, picture: Picture, width_mm: float) -> Figure:
        self._n_figures += 1
        _refuse_above(MOST_FIGURES, self._n_figures, "figures")
        return Figure(number=self._n_figures, width_mm=width_mm, **picture._asdict())

    def _count(self, rows: Sequence[Sequence[str]]) -> None:
        self._n_cells += sum(map(len, rows))
        self._n_characters += sum(len(cell) for row in rows for cell in row)
        _refuse_above(MOST_CELLS, self._n_cells, "paragraphs and table cells")
        _refuse_above(MOST_CHARACTERS, self._n_characters, "characters")


def plain_rows(rows: Iterable[Sequence[str]]) -> list[Row]:
    return [Row(cells=list(cells)) for cells in rows]


def _only(places: Sequence[int], row: Row) -> Row:
    if row.role == "band":
        return row
    return Row(cells=[row.cells[place] for place in places], role=row.role)


def _refuse_above(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise InputError(f"A report holds at most {limit:,} {what}. Choose fewer analyses.")
