"""A document, in no format. All of its text is plain, and all its numbering is done."""

import re
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict

from stats_engine.presentation.model import Chart

PAGE_MM, MARGIN_MM = (210, 297), 20  # A4
TEXT_MM = PAGE_MM[0] - 2 * MARGIN_MM
TALLEST_FIGURE_MM = 225  # with its caption, it then fits on a page

# What XML forbids, and the overrides that would turn the numbers after them back to front.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
BREAKS = re.compile("[\t-\r\x85\u2028\u2029]+")


def _printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", BREAKS.sub(" ", text))


Text = Annotated[str, BeforeValidator(_printable)]
Tone = Literal["body", "finding", "warning", "quiet"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Heading(Part):
    kind: Literal["heading"] = "heading"
    level: Literal[1, 2, 3]
    text: Text
    starts_page: bool = False


class Paragraph(Part):
    kind: Literal["paragraph"] = "paragraph"
    lead: Text = ""
    """Its first words, in bold."""
    text: Text
    tone: Tone = "body"


class Facts(Part):
    kind: Literal["facts"] = "facts"
    rows: list[tuple[Text, Text]]


class Row(Part):
    cells: list[Text]
    role: Literal["plain", "indented", "band", "open"] = "plain"
    """A band has one cell, and heads the rows beneath. An open row is for the reader to fill."""


class Column(Part):
    heading: Text
    width_mm: float
    is_numeric: bool
    indent_mm: float
    """Keeps its words away from the numbers to their left."""


class Table(Part):
    kind: Literal["table"] = "table"
    number: int
    caption: Text
    columns: list[Column]
    rows: list[Row]
    note: Text
    is_dense: bool
    """Whether it needs the smaller type to fit."""
    stays_whole: bool
    """Whether it is short enough to keep on one page."""


class Figure(Part):
    number: int
    caption: Text
    description: Text
    """For those who cannot see it."""
    chart: Chart
    width_mm: float
    is_erasable: bool = False
    """Whether it shows what would go if its data were erased, so that no copy may be kept."""


class Figures(Part):
    """Side by side."""

    kind: Literal["figures"] = "figures"
    figures: list[Figure]


Block = Heading | Paragraph | Facts | Table | Figures


class Document(Part):
    title: Text
    subtitle: Text
    running_title: Text
    author: Text
    created: AwareDatetime
    blocks: list[Block]

    @property
    def figures(self) -> list[Figure]:
        return [each for row in self.blocks if isinstance(row, Figures) for each in row.figures]
