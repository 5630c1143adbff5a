"""A document as a Word file."""

import io
from collections.abc import Mapping, Sequence
from functools import singledispatchmethod

import docx.table
import docx.text.paragraph
from docx.blkcntnr import BlockItemContainer
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.shared import Mm

from analyses.reports.documents import word_styles
from analyses.reports.documents.images import Image
from analyses.reports.documents.model import (
    TALLEST_FIGURE_MM,
    TEXT_MM,
    Block,
    Document,
    Facts,
    Figure,
    Figures,
    Heading,
    Paragraph,
    Row,
    Table,
    Tone,
)
from analyses.reports.documents.word_styles import element, shading

WordParagraph = docx.text.paragraph.Paragraph

TONES: dict[Tone, str] = {
    "body": "Normal",
    "finding": "Finding",
    "warning": "Warning",
    "quiet": "Remark",
}
INDENT = Mm(3.5)


def render(document: Document, images: Mapping[int, Image]) -> bytes:
    writer = Writer(images)
    writer.begin(document)
    for block in document.blocks:
        writer.add(block)
    saved = io.BytesIO()
    writer.file.save(saved)
    return saved.getvalue()


class Writer:
    def __init__(self, images: Mapping[int, Image]) -> None:
        self.file = word_styles.blank()
        self._images = images
        self._style_ids = {style.name: style.style_id for style in self.file.styles}

    def begin(self, document: Document) -> None:
        properties = self.file.core_properties
        properties.title, properties.language, properties.comments = document.title, "en-GB", ""
        properties.author = properties.last_modified_by = document.author
        properties.created = properties.modified = document.created
        self._paragraph("Title", document.title)
        self._paragraph("Subtitle", document.subtitle)
        footer = self.file.sections[0].footer.paragraphs[0]
        footer.add_run(f"{document.running_title}\tPage ")
        _field(footer, "PAGE", "1")
        footer.add_run(" of ")
        _field(footer, "NUMPAGES", "1")

    @singledispatchmethod
    def add(self, block: Block) -> None:
        raise TypeError(type(block))

    @add.register
    def _heading(self, block: Heading) -> None:
        heading = self._paragraph(f"Heading {block.level}", block.text)
        heading.paragraph_format.page_break_before = block.starts_page or None

    @add.register
    def _prose(self, block: Paragraph) -> None:
        paragraph = self._paragraph(TONES[block.tone])
        if block.lead:
            self._run(paragraph, f"{block.lead} ", "Strong")
        paragraph.add_run(block.text)

    @add.register
    def _facts(self, block: Facts) -> None:
        for place, (name, value) in enumerate(block.rows, 1):
            paragraph = self._paragraph("Fact")
            self._run(paragraph, f"{name}\t", "Fact Name")
            paragraph.add_run(value)
            if place < len(block.rows):
                paragraph.paragraph_format.keep_with_next = True
            else:
                paragraph.paragraph_format.space_after = Mm(3)

    @add.register
    def _table(self, block: Table) -> None:
        self._caption(self._paragraph("Table Caption"), "Table", block.number, block.caption)
        table = self._grid(word_styles.TABLE_STYLE, [each.width_mm for each in block.columns])
        headings = Row(cells=[column.heading for column in block.columns])
        self._row(table, block, headings, is_header=True, sticks=True)
        for place, row in enumerate(block.rows, 1):
            is_last = place == len(block.rows)
            sticks = bool(block.note) if is_last else block.stays_whole or row.role == "band"
            self._row(table, block, row, is_header=False, sticks=sticks)
        self._paragraph("Note" if block.note else "Spacer", block.note)

    @add.register
    def _figures(self, block: Figures) -> None:
        if len(block.figures) == 1:
            self._figure(block.figures[0], self._paragraph("Figure"), self.file._body)
            return
        table = self._grid(word_styles.LAYOUT_STYLE, [TEXT_MM / 2] * 2)
        row = _unsplit_row(table)
        for figure, cell in zip(block.figures, row.cells, strict=True):
            paragraph = self._styled(cell.paragraphs[0], "Figure")
            paragraph.paragraph_format.keep_with_next = False  # or it would hold on to the next row
            self._figure(figure, paragraph, cell)
        self._paragraph("Spacer")  # Word joins tables that touch

    def _figure(self, figure: Figure, paragraph: WordParagraph, place: BlockItemContainer) -> None:
        image = self._images[figure.number]
        picture = paragraph.add_run().add_picture(io.BytesIO(image.content), Mm(figure.width_mm))
        if (excess := picture.height / Mm(TALLEST_FIGURE_MM)) > 1:
            picture.width, picture.height = Mm(figure.width_mm / excess), Mm(TALLEST_FIGURE_MM)
        for side in ("distL", "distR"):  # LibreOffice's own default would push it off the margin
            picture._inline.set(side, "0")
        picture._inline.docPr.set("descr", figure.description)
        caption = self._styled(place.add_paragraph(), "Caption")
        self._caption(caption, "Figure", figure.number, figure.caption)
        if image.caution:
            self._styled(place.add_paragraph(image.caution), "Note")

    def _grid(self, style_id: str, widths_mm: Sequence[float]) -> docx.table.Table:
        table = self.file._body.add_table(0, len(widths_mm), Mm(TEXT_MM))
        table._tbl.tblStyle_val = style_id
        table.autofit, table.alignment = False, WD_TABLE_ALIGNMENT.CENTER
        for column, width in zip(table.columns, widths_mm, strict=True):
            column.width = Mm(width)
        return table

    def _row(
        self, table: docx.table.Table, block: Table, row: Row, *, is_header: bool, sticks: bool
    ) -> None:
        """One that sticks stays on the page of the next."""
        added = _unsplit_row(table)
        if is_header:
            added._tr.get_or_add_trPr().append(element("<w:tblHeader/>"))
        cells = added.cells
        if row.role == "band":
            cells[0].merge(cells[-1])._tc.get_or_add_tcPr().append(shading(word_styles.PALE))
        for cell in cells[-2:] if row.role == "open" else ():
            cell._tc.get_or_add_tcPr().append(shading(word_styles.AMBER))
        size = "Dense" if block.is_dense else "Table"
        for cell, column, text in zip(cells, block.columns, row.cells, strict=False):
            kind = "Number" if column.is_numeric else "Text"
            paragraph = self._styled(cell.paragraphs[0], f"{size} {kind}")
            self._run(paragraph, text, "Strong" if is_header or row.role == "band" else None)
            if column.indent_mm:
                paragraph.paragraph_format.left_indent = Mm(column.indent_mm)
            if sticks:
                paragraph.paragraph_format.keep_with_next = True
            if is_header:
                cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
        if row.role == "indented":
            cells[0].paragraphs[0].paragraph_format.left_indent = INDENT

    def _caption(self, paragraph: WordParagraph, label: str, number: int, text: str) -> None:
        """Numbered by a field, so that Word can list it, refer to it and renumber it."""
        self._run(paragraph, f"{label} ", "Strong")
        _field(paragraph, f"SEQ {label} \\* ARABIC", str(number), self._style_ids["Strong"])
        self._run(paragraph, ". ", "Strong")
        paragraph.add_run(text)

    def _paragraph(self, style: str, text: str = "") -> WordParagraph:
        return self._styled(self.file.add_paragraph(text), style)

    def _styled(self, paragraph: WordParagraph, style: str) -> WordParagraph:
        """By its id, since python-docx would search all styles for each paragraph."""
        paragraph._p.style = self._style_ids[style]
        return paragraph

    def _run(self, paragraph: WordParagraph, text: str, style: str | None) -> None:
        run = paragraph.add_run(text)
        if style:
            run._r.style = self._style_ids[style]


def _unsplit_row(table: docx.table.Table) -> docx.table._Row:
    row: docx.table._Row = table.add_row()  # type: ignore[no-untyped-call]
    row._tr.get_or_add_trPr().append(element("<w:cantSplit/>"))
    return row


def _field(paragraph: WordParagraph, code: str, value: str, style_id: str | None = None) -> None:
    parts = [
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {code} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
        f"<w:t>{value}</w:t>",
        '<w:fldChar w:fldCharType="end"/>',
    ]
    for part in parts:
        run = paragraph.add_run()._r
        run.style = style_id
        run.append(element(part))
