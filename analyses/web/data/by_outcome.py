"""One column's distribution in each group of an outcome, to look at before any analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analyses.importing.cells.detection import MEASURED, without_stand_ins
from analyses.importing.summary import ColumnSummary
from analyses.importing.traits import DetectionLimits
from analyses.web.data import pictures
from analyses.web.data.pictures import Bar, Box, short
from stats_engine.labels import in_label_order, label_key, label_text

BINS = 20
MOST_GROUPS = 10
EVERYBODY = "All rows"

Rows = NDArray[np.bool_]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    missing: int
    beyond: list[int]
    """For each detection limit."""
    quartiles: tuple[str, ...]
    """Lowest, lower quartile, median, upper quartile and highest. Empty without any result."""
    boxes: list[Box]


@dataclass(frozen=True)
class Histograms:
    groups: list[Group]
    limits: list[str]
    ticks: list[tuple[float, str]]
    """Each with its place along the axis, in percent."""
    may_be_logarithmic: bool


def split(outcome: "pd.Series[Any]", reference: Mapping[str, Any] | None) -> dict[str, Rows]:
    """The rows of each label or, by a reference standard's labels, of cases and controls."""
    codes, values = pd.factorize(outcome)
    labels = {label_text(value): code for code, value in enumerate(values)}
    groups = {label: [label] for label in in_label_order(list(labels))}
    if reference and reference.get("positive"):
        cases = _among(labels, reference["positive"])
        rest = [label for label in labels if label not in cases]
        # As in an analysis, a third label is never taken for a control.
        controls = _among(labels, reference.get("negative") or rest[: len(labels) <= 2])
        groups = {
            f"With the condition ({', '.join(cases)})": cases,
            f"Without it ({', '.join(controls)})": controls,
            "Other labels": [label for label in rest if label not in controls],
        }
    found = {name: np.isin(codes, [labels[one] for one in some]) for name, some in groups.items()}
    return {name: rows for name, rows in (found | {"No outcome": codes < 0}).items() if rows.any()}


def _among(labels: Mapping[str, int], wanted: Sequence[Any]) -> list[str]:
    keys = {label_key(label) for label in wanted}
    return [label for label in labels if label_key(label) in keys]


def cross_table(
    cells: "pd.Series[Any]", summary: ColumnSummary, groups: Mapping[str, Rows]
) -> list[tuple[str, list[tuple[int, float]]]]:
    """For each of the commonest labels, its count and its percentage in each group."""
    kinds = {each.label: (cells == each.label).to_numpy() for each in summary.labels or []}
    missing = cells.isna().to_numpy()
    others = ~np.any([missing, *kinds.values()], axis=0)
    return [
        (label, [(int(rows[group].sum()), 100 * rows[group].mean()) for group in groups.values()])
        for label, rows in [*kinds.items(), ("Other labels", others), ("Missing", missing)]
        if rows.any()
    ]


def histograms(
    stored: Floats, summary: ColumnSummary, groups: Mapping[str, Rows], *, logarithmic: bool
) -> Histograms:
    """On one axis, each in shares of its own group, so that a small group can be compared."""
    limits, numbers = summary.limits or DetectionLimits(), summary.measurements
    values, signs = without_stand_ins(stored, limits)
    low, high = (numbers.min, numbers.max) if numbers else (0.0, 0.0)
    edges = _edges(low, high, logarithmic=logarithmic and low > 0)
    names, sides = pictures.beyond(limits), np.sign(signs)
    bars = {}
    for name, rows in groups.items():
        measured = values[rows & (signs == MEASURED) & np.isfinite(values)]
        places = (np.searchsorted(edges, measured, side="right") - 1).clip(0, edges.size - 2)
        counts = np.bincount(places, minlength=edges.size - 1).tolist()
        ends = {side: int((sides[rows] == side).sum()) for side in names}
        bars[name] = pictures.with_limits(pictures.bins(edges.tolist(), counts), names, ends)
    tallest = max(bar.count / _total(some) for some in bars.values() for bar in some) or 1
    described = [
        Group(
            name,
            int(rows.sum()),
            int(np.isnan(stored[rows]).sum()),
            [bar.count for bar in bars[name] if bar.is_beyond_limit],
            _quartiles(stored[rows], limits),
            pictures.upright(bars[name], tallest * _total(bars[name])),
        )
        for name, rows in groups.items()
    ]
    slots = edges.size - 1 + len(names)
    marked = range(0, edges.size, max(1, (edges.size - 1) // 4)) if numbers else []
    ticks = [(round(100 * (n + (-1 in names)) / slots, 2), short(edges[n])) for n in marked]
    return Histograms(described, list(names.values()), ticks, may_be_logarithmic=0 < low < high)


def _total(bars: Sequence[Bar]) -> int:
    return sum(bar.count for bar in bars) or 1


def _edges(low: float, high: float, *, logarithmic: bool) -> Floats:
    if low == high:
        return np.array([low, high])
    shares = np.linspace(0, 1, BINS + 1)
    return np.geomspace(low, high, BINS + 1) if logarithmic else low * (1 - shares) + high * shares


def _quartiles(stored: Floats, limits: DetectionLimits) -> tuple[str, ...]:
    """Results beyond a limit keep their rank, and a quartile among them is given as the limit."""
    present = np.sort(stored[~np.isnan(stored)])
    if not present.size:
        return ()
    names, texts = pictures.beyond(limits), []
    for share in (0, 0.25, 0.5, 0.75, 1):
        weight, place = np.modf(share * (present.size - 1))
        pair = present[[int(place), int(place) + (weight > 0)]]
        (lower, upper), signs = without_stand_ins(pair, limits)
        if signs[0] < MEASURED:
            texts.append(names[-1] if signs[1] < MEASURED else f"below {short(upper)}")
        elif signs[1] > MEASURED:
            texts.append(names[1] if signs[0] > MEASURED else f"above {short(lower)}")
        else:
            texts.append(short(lower if lower == upper else lower * (1 - weight) + upper * weight))
    return tuple(texts)
