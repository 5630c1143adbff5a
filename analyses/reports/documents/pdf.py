"""A document as PDF. `report.typ` lays it out, and gets it as JSON, so no text is ever markup."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typst

from analyses.importing.scratch import scratch_folder
from analyses.reports.documents.images import Image
from analyses.reports.documents.model import (
    MARGIN_MM,
    PAGE_MM,
    TALLEST_FIGURE_MM,
    Document,
    Paragraph,
)

TEMPLATE = Path(__file__).with_name("report.typ")
WITHOUT_CHARTS = {"blocks": {"__all__": {"figures": {"__all__": {"chart"}}}}}
# Typst draws a box for what no font has, and says so only if the PDF is to be archival.
EACH_CHARACTER = b"#for letter in sys.inputs.letters.codepoints() { par(letter) }"
NOT_DISPLAYED = re.compile(r'the text `"(?:\\u\{(\w+)\}|(.))"` could not be displayed')
STAND_INS = (
    "Some characters are in no font that is installed where this report was made. Each is printed "
    "as its Unicode number in square brackets. The Word report has the characters themselves."
)


def render(document: Document, images: Mapping[int, Image]) -> bytes:
    content: dict[str, Any] = document.model_dump(mode="json", exclude=WITHOUT_CHARTS) | {
        "page_mm": PAGE_MM,
        "margin_mm": MARGIN_MM,
        "tallest_figure_mm": TALLEST_FIGURE_MM,
        "cautions": {number: image.caution for number, image in images.items()},
    }
    text = json.dumps(content, ensure_ascii=False)
    if missing := _in_no_font(text):
        notice = Paragraph(lead="Fonts.", text=STAND_INS, tone="warning")
        content["blocks"].insert(0, notice.model_dump())
        stand_ins = {ord(letter): f"[U+{ord(letter):04X}]" for letter in missing}
        text = json.dumps(content, ensure_ascii=False).translate(stand_ins)
    with scratch_folder() as root:  # which is all that Typst may read
        for number, image in images.items():
            (root / f"figure-{number}.pdf").write_bytes(image.content)
        main = Path(shutil.copy(TEMPLATE, root))
        created = document.created.replace(microsecond=0)
        return typst.compile(main, root=root, sys_inputs={"report": text}, timestamp=created)


def _in_no_font(text: str) -> set[str]:
    letters = "".join(letter for letter in set(text) if not letter.isascii())
    try:
        typst.compile(EACH_CHARACTER, sys_inputs={"letters": letters}, pdf_standards=["a-2b"])
    except typst.TypstError as error:
        found = NOT_DISPLAYED.findall(error.diagnostic)
        return {letter or chr(int(code, 16)) for code, letter in found}
    return set()
