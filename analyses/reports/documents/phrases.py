"""Counts, times and references, as a report prints them."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from itertools import groupby

from stats_engine.presentation.words import series


def counted(n: int, one: str, several: str = "") -> str:
    return f"{n:,} {one if n == 1 else several or f'{one}s'}"


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def moment(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{day(when)}, {when:%H:%M} UTC"


def ranges(numbers: Iterable[int]) -> str:
    """`1–3, 5 and 6`."""
    parts = []
    for _, places in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in places]
        parts += [f"{run[0]}–{run[-1]}"] if len(run) > 2 else run
    return series(parts, most=len(parts))


def cited(places: Iterable[str]) -> str:
    """`Table 1`, `Analysis 2` and `Analysis 3` as `Table 1; Analyses 2 and 3`."""
    by_kind: dict[str, set[int]] = {}
    for place in places:
        kind, number = place.split()
        by_kind.setdefault(kind, set()).add(int(number))
    plurals = {kind: "Analyses" if kind == "Analysis" else f"{kind}s" for kind in by_kind}
    return "; ".join(
        f"{plurals[kind] if len(numbers) > 1 else kind} {ranges(numbers)}"
        for kind, numbers in by_kind.items()
    )
