"""A blank Word file with the report's styles, so that one change restyles all of a kind."""

from typing import NamedTuple

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor

from analyses.reports.documents.model import MARGIN_MM, PAGE_MM, TEXT_MM

FONT = "Arial"
INK, QUIET, ACCENT, FAINT, PALE, AMBER = "1B2733", "566472", "005F94", "DDE3E9", "E8F2F8", "FDF0D0"
TABLE_STYLE, LAYOUT_STYLE = "ReportTable", "ReportLayout"
WORD_2013 = "15"  # an older file opens in compatibility mode


class Look(NamedTuple):
    points: float
    before: float = 0
    after: float = 6
    colour: str = INK
    is_bold: bool = False
    keeps_with_next: bool = False
    fill: str = ""
    base: str = "Normal"


LOOKS = {
    "Normal": Look(10),
    "Title": Look(20, is_bold=True),
    "Subtitle": Look(10, after=10, colour=QUIET),
    "Heading 1": Look(14, 18, colour=ACCENT, is_bold=True, keeps_with_next=True),
    "Heading 2": Look(11.5, 16, 4, is_bold=True, keeps_with_next=True),
    "Heading 3": Look(10, 10, 3, colour=QUIET, is_bold=True, keeps_with_next=True),
    "Caption": Look(9, 4, 8),
    "Footer": Look(8, after=0, colour=QUIET),
    "Table Caption": Look(9, 12, 4, keeps_with_next=True, base="Caption"),
    "Finding": Look(10, 4, 8, keeps_with_next=True, fill=PALE),
    "Warning": Look(9, 2, 4, fill=AMBER),
    "Remark": Look(9, colour=QUIET, keeps_with_next=True),
    "Note": Look(8, 4, 8, colour=QUIET),
    "Figure": Look(10, 10, 0, keeps_with_next=True),
    "Fact": Look(8.5, after=2),
    "Spacer": Look(2, after=2),
    "Table Text": Look(9, after=0),
    "Table Number": Look(9, after=0, base="Table Text"),
    "Dense Text": Look(7.5, after=0, base="Table Text"),
    "Dense Number": Look(7.5, after=0, base="Table Number"),
}
FACT_INDENT = Mm(32)

RULED_TABLE = f"""
<w:style w:type="table" w:customStyle="1" w:styleId="{TABLE_STYLE}">
  <w:name w:val="Report Table"/>
  <w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top w:val="single" w:sz="6" w:color="{INK}"/>
      <w:bottom w:val="single" w:sz="6" w:color="{INK}"/>
      <w:insideH w:val="single" w:sz="4" w:color="{FAINT}"/>
    </w:tblBorders>
    <w:tblCellMar>
      <w:top w:w="45" w:type="dxa"/><w:left w:w="85" w:type="dxa"/>
      <w:bottom w:w="45" w:type="dxa"/><w:right w:w="85" w:type="dxa"/>
    </w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="4" w:color="{INK}"/></w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""
UNSEEN_TABLE = f"""
<w:style w:type="table" w:customStyle="1" w:styleId="{LAYOUT_STYLE}">
  <w:name w:val="Report Layout"/>
  <w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:right w:w="0" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
</w:style>"""


def blank() -> Document:
    file = docx.Document()
    section = file.sections[0]
    section.page_width, section.page_height = map(Mm, PAGE_MM)
    section.left_margin = section.right_margin = Mm(MARGIN_MM)
    section.top_margin = section.bottom_margin = Mm(MARGIN_MM)
    section.footer_distance = Mm(MARGIN_MM / 2)
    for name, look in LOOKS.items():
        _define(file, name, look)
    _refine(file)
    file.styles.element.extend(map(element, (RULED_TABLE, UNSEEN_TABLE)))
    _forget_template(file)
    return file


def element(xml: str) -> BaseOxmlElement:
    """Of our own markup, for what python-docx has no property. Users' text never passes here."""
    parsed: BaseOxmlElement = parse_xml(f"<w:any {nsdecls('w')}>{xml}</w:any>")[0]
    return parsed


def shading(fill: str) -> BaseOxmlElement:
    return element(f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>')


def _define(file: Document, name: str, look: Look) -> None:
    styles = file.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    style.element.remove_all("w:rPr")  # the template's theme fonts would win over ours
    if name != "Normal":
        style.base_style = styles[look.base]
    font, layout = style.font, style.paragraph_format
    font.name, font.size, font.bold = FONT, Pt(look.points), look.is_bold
    font.color.rgb = RGBColor.from_string(look.colour)
    if look.fill:  # first, since python-docx puts what follows in the schema's order around it
        sides = "".join(
            f'<w:{side} w:val="single" w:sz="4" w:space="4" w:color="{look.fill}"/>'
            for side in ("top", "left", "bottom", "right")
        )
        style.element.get_or_add_pPr().extend(
            [element(f"<w:pBdr>{sides}</w:pBdr>"), shading(look.fill)]
        )
        layout.left_indent = layout.right_indent = Pt(5)
        layout.keep_together = True
    layout.space_before, layout.space_after = Pt(look.before), Pt(look.after)
    layout.line_spacing = 1.1
    layout.keep_with_next, layout.widow_control = look.keeps_with_next, True


def _refine(file: Document) -> None:
    styles = file.styles
    styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    fact = styles["Fact"].paragraph_format
    fact.left_indent, fact.first_line_indent = FACT_INDENT, -FACT_INDENT
    fact.tab_stops.add_tab_stop(FACT_INDENT)
    styles.add_style("Fact Name", WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor.from_string(
        QUIET
    )
    stops = styles["Footer"].paragraph_format.tab_stops
    stops.clear_all()
    stops.add_tab_stop(Mm(TEXT_MM), WD_TAB_ALIGNMENT.RIGHT)
    for language in styles.element.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:val"), "en-GB")


def _forget_template(file: Document) -> None:
    """Its thumbnail, its statistics and its version of Word are those of another document."""
    relationships = file.part.package.rels
    stale = (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES)
    for key in [key for key, each in relationships.items() if each.reltype in stale]:
        del relationships[key]
    for mode in file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), WORD_2013)
