"""A document's figures, drawn for either format."""

from collections.abc import Callable
from typing import NamedTuple

from analyses.reports.documents.model import Document, Figure
from analyses.reports.figures import ImageFormat, Layout, draw

BOXES = (
    "Some characters in this figure are in no font that is installed where the report was made, "
    "and show as empty boxes. The figure's SVG file has them."
)


class Image(NamedTuple):
    content: bytes
    caution: str
    """To print beneath it."""


def draw_all(
    document: Document, image_format: ImageFormat, check_time: Callable[[], None]
) -> dict[int, Image]:
    """By the figures' numbers."""
    images = {}
    for figure in document.figures:
        check_time()
        images[figure.number] = _draw(figure, image_format)
    check_time()
    return images


def _draw(figure: Figure, image_format: ImageFormat) -> Image:
    problems: list[str] = []
    layout = Layout(width=figure.width_mm, print_id=False)
    content = draw(figure.chart, image_format, layout, on_missing_font=problems.append)
    return Image(content, BOXES if problems else "")
