"""A report in one of its formats."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from analyses.reports.documents import pdf, word
from analyses.reports.documents.checklists import CHECKLISTS, ChecklistName
from analyses.reports.documents.composing import compose
from analyses.reports.documents.images import Image, draw_all
from analyses.reports.documents.material import Material
from analyses.reports.documents.model import Document
from analyses.reports.figures import ImageFormat

ReportFormat = Literal["docx", "pdf"]


class Format(NamedTuple):
    name: str
    media_type: str
    figures: ImageFormat
    render: Callable[[Document, Mapping[int, Image]], bytes]


WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FORMATS: dict[ReportFormat, Format] = {
    "docx": Format("Word", WORD_TYPE, "png", word.render),
    "pdf": Format("PDF", "application/pdf", "pdf", pdf.render),
}


class OutOfTime(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise OutOfTime


NO_DEADLINE = Deadline(math.inf)


def write(
    material: Material,
    file_format: ReportFormat,
    checklist: ChecklistName,
    deadline: Deadline = NO_DEADLINE,
) -> bytes:
    """The deadline is checked up to the last figure. A draft's limits bound the work after it."""
    chosen = FORMATS[file_format]
    document = compose(material, CHECKLISTS[checklist])
    return chosen.render(document, draw_all(document, chosen.figures, deadline.check))
