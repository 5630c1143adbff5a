"""The names of columns, sheets and files, and the readers and modalities that they tell."""

import re
from collections.abc import Collection, Iterator

from analyses.importing.cells.names import folded
from analyses.importing.recipe import Origin
from stats_engine import InputError
from stats_engine.errors import listed

CASE, READER, MODALITY, RATING = ROLES = "case", "reader", "modality", "rating"
"""The columns that a table of readings starts with."""

SEPARATOR = re.compile(r"[\s_./:|,(\[–-]+")
ENDING = re.compile(r"(?i)(\.[a-z][a-z0-9]*)?(\.gz)?$")

Halves = dict[str, tuple[str, str]]


def names_of(file: str, sheet: str | None) -> list[str]:
    """What a recipe may call a table, the most exact first."""
    return [file] if sheet is None else [f"{file}: {sheet}", sheet, file]


def name_from(origin: Origin, file: str, sheet: str | None, header: str) -> str:
    if origin == "header":
        return header
    if origin == "file":
        return ENDING.sub("", file, count=1)
    if sheet is None:
        raise InputError(
            f"{file} has no sheets, so no sheet's name can tell who read it or in which "
            "modality. Check `readings.reader` and `readings.modality`."
        )
    return sheet


def split_names(names: Collection[str]) -> Halves:
    """Each name such as reader_1_low_dose, cut in the one place that gives the fewest labels."""
    ways = [way for way in _ways_to_split(names) if all(map(all, way.values()))]
    # A half that never changes, as "reader" in reader_1_CT, tells nothing.
    ways = [way for way in ways if min(_count_labels(way)) > 1] or ways
    fewest = min((sum(_count_labels(way)) for way in ways), default=0)
    best = [way for way in ways if sum(_count_labels(way)) == fewest]
    if not best:
        raise InputError(
            f"The names {listed(names)} do not all hold a reader and a modality, as R1_CT does. "
            "Check `readings.ratings`, `readings.reader` and `readings.modality`."
        )
    # Ways that group the names alike differ only in a word that all share, as in R1_score_CT.
    if any(_grouping(way) != _grouping(best[0]) for way in best):
        raise InputError(
            f"The names {listed(names)} can be cut into a reader and a modality in several ways. "
            "Rename them so that each has one separator, as R1_CT has."
        )
    return best[0]


def _ways_to_split(names: Collection[str]) -> Iterator[Halves]:
    """At the n-th separator, counted from either end."""
    gaps = {name: list(SEPARATOR.finditer(name)) for name in names}
    most = min(map(len, gaps.values()))
    for n in (*range(most), *range(-most, 0)):
        yield {name: _cut(name, found[n]) for name, found in gaps.items()}


def _cut(name: str, gap: re.Match[str]) -> tuple[str, str]:
    first, second = name[: gap.start()], name[gap.end() :]
    return first, second.rstrip(")]") if {*gap[0]} & {*"(["} else second


def _count_labels(way: Halves) -> list[int]:
    return [len(set(map(folded, half))) for half in zip(*way.values(), strict=True)]


def _grouping(way: Halves) -> list[list[int]]:
    """For each half of each name, the first name that shares it."""
    halves = ([folded(label) for label in half] for half in zip(*way.values(), strict=True))
    return [list(map(half.index, half)) for half in halves]
