"""Text broken into lines, which Vega does not do, so that no name makes a chart wider."""

import re
import unicodedata
from collections.abc import Iterator

# Where a line may end, from the best place to the worst. A word and a colon are no line.
BREAKS = (r"(?<=; )|(?<=.{12}: )|(?<= − )", r"(?<= )", r"(?<=[_./-])", r"(?<=.)")
EMS = {" ,.:;!|'ijltfI/": 0.28, "()[]-r": 0.34, "cksvxyzJ": 0.5, "wmMW%@": 0.9}  # in Arial
EM_OF = {letter: em for letters, em in EMS.items() for letter in letters}


def width_of(text: str, font_size: float) -> float:
    """Roughly, in pixels."""
    return font_size * sum(EM_OF.get(letter) or _em(letter) for letter in text)


def lines(text: str, width: float, font_size: float = 11) -> list[str]:
    """Together they are the text, spaces and all, so different labels stay different."""
    return [line for part in text.split("\n") for line in _lines(part, width, font_size)]


def _lines(text: str, width: float, font_size: float) -> list[str]:
    found = [""]
    for piece in _pieces(text, width, font_size, BREAKS):
        if found[-1] and width_of((found[-1] + piece).rstrip(), font_size) > width:
            found.append("")
        found[-1] += piece
    return found


def _pieces(text: str, width: float, font_size: float, breaks: tuple[str, ...]) -> Iterator[str]:
    if not breaks or width_of(text.rstrip(), font_size) <= width:
        yield text
        return
    for piece in re.split(breaks[0], text):
        yield from _pieces(piece, width, font_size, breaks[1:])


def _em(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.72 if letter.isupper() else 0.56 if letter.isascii() else 0.6
