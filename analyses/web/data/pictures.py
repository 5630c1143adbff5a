"""Distributions as bars, in shares of a picture's size, for templates to draw as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from analyses.importing.traits import DetectionLimits

THINNEST = 3.0
"""In percent. One wild value must be seen beside thousands of ordinary ones."""


@dataclass(frozen=True)
class Bar:
    title: str
    count: int
    is_beyond_limit: bool = False


@dataclass(frozen=True)
class Box:
    """In percent of the picture, from its top left."""

    bar: Bar
    x: float
    y: float
    width: float
    height: float


def short(number: float) -> str:
    """Four significant digits, and no exponent for numbers of an everyday size."""
    text = f"{number:,.0f}" if 1000 <= abs(number) < 1e9 else f"{number:.4g}"
    return text.replace("-", "−")


def beyond(limits: DetectionLimits | None) -> dict[int, str]:
    """What the results beyond each limit are called, by its side."""
    words = {
        (-1, False): "below",
        (-1, True): "at most",
        (1, False): "above",
        (1, True): "at least",
    }
    sides = limits.sides.items() if limits else []
    return {side: f"{words[side, lim.inclusive]} {short(lim.value)}" for side, lim in sides}


def bins(edges: Sequence[float], counts: Sequence[int]) -> list[Bar]:
    ranges = (f"{short(low)} to {short(high)}" for low, high in pairwise(edges))
    return [Bar(title, count) for title, count in zip(ranges, counts, strict=True)]


def upright(bars: Sequence[Bar]) -> list[Box]:
    """Side by side, with the tallest filling the picture."""
    tallest, step = max(bar.count for bar in bars), 100 / len(bars)
    boxes = []
    for place, bar in enumerate(bars):
        height = length(bar.count, tallest)
        x, width = round(step * (place + 0.05), 2), round(step * 0.9, 2)
        boxes.append(Box(bar, x, round(100 - height, 2), width, height))
    return [box for box in boxes if box.height]


def length(count: float, longest: float) -> float:
    return round(max(THINNEST, 100 * count / longest), 2) if count else 0


def with_limits(measured: list[Bar], names: dict[int, str], counts: dict[int, int]) -> list[Bar]:
    ends = {side: [Bar(name, counts[side], is_beyond_limit=True)] for side, name in names.items()}
    return [*ends.get(-1, []), *measured, *ends.get(1, [])]
