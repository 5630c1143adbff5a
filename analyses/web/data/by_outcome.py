"""One column's distribution in each group of an outcome, to look at before any analysis."""

import math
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
from analyses.web.data.pictures import Box, short
from stats_engine.labels import in_label_order, label_key, label_text

BINS = 20
MOST_GROUPS = 10
MOST_TICKS = 7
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


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    is_logarithmic: bool

    @property
    def edges(self) -> Floats:
        if self.low == self.high:
            return np.array([self.low, self.high])
        if self.is_logarithmic:
            return np.geomspace(self.low, self.high, BINS + 1)
        shares = np.linspace(0, 1, BINS + 1)
        return self.low * (1 - shares) + self.high * shares  # their difference could overflow

    @property
    def ticks(self) -> list[tuple[float, float]]:
        """Round numbers, each after the share of the axis that lies below it."""
        span = self.high - self.low
        if not 1e-300 < span < 1e300:
            return [(0.5, self.low)] if span == 0 else [(0, self.low), (1, self.high)]
        if self.is_logarithmic and self.high > 10 * self.low:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)))
            factors = (1, 3) if len(powers) < MOST_TICKS else (1,)
            values = [f * 10.0**p for p in powers[:: 1 + len(powers) // 10] for f in factors]
        else:
            power = 10.0 ** math.floor(math.log10(span / MOST_TICKS))
            step = next(f * power for f in (1, 2, 5, 10, 20) if f * power * MOST_TICKS >= span)
            values = [(math.ceil(self.low / step) + n) * step for n in range(MOST_TICKS + 1)]
        scale = math.log if self.is_logarithmic else float
        start, end = scale(self.low), scale(self.high)
        inside = (value for value in values if self.low <= value <= self.high)
        return [((scale(value) - start) / ((end - start) or 1), value) for value in inside]


def split(
    outcome: "pd.Series[Any]", limits: DetectionLimits | None, reference: Mapping[str, Any]
) -> dict[str, Rows]:
    """The rows of each label or, by a reference standard's labels, of its classes."""
    codes, values = pd.factorize(outcome)
    found_labels = {label_text(value): code for code, value in enumerate(values)}
    beyond = limits.labels if limits else {}
    labels = {
        beyond.get(text, text): found_labels[text] for text in in_label_order([*found_labels])
    }
    groups = {label: [label] for label in labels}
    if reference.get("positive"):
        cases = _among(labels, reference["positive"])
        rest = [label for label in labels if label not in cases]
        # As in an analysis, a third label is never taken for a control.
        controls = _among(labels, reference.get("negative") or rest[: len(labels) <= 2])
        groups = {
            f"With the condition ({', '.join(cases)})": cases,
            f"Without it ({', '.join(controls)})": controls,
            "Other labels": [label for label in rest if label not in controls],
        }
    elif levels := reference.get("levels"):
        groups = {label: [label] for level in levels for label in _among(labels, [level])}
        groups["Other labels"] = [label for label in labels if label not in groups]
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
    """One for each group, on one axis."""
    limits, numbers = summary.limits or DetectionLimits(), summary.measurements
    low, high = (numbers.min, numbers.max) if numbers else (0.0, 0.0)
    may_be_logarithmic = 0 < low < high
    axis = Axis(low, high, logarithmic and may_be_logarithmic)
    described = [_group(name, stored[rows], axis, limits) for name, rows in groups.items()]
    names, bins = pictures.beyond(limits), axis.edges.size - 1
    ticks = [
        (round(100 * (share * bins + (-1 in names)) / (bins + len(names)), 2), short(value))
        for share, value in (axis.ticks if numbers else [])
    ]
    return Histograms(described, list(names.values()), ticks, may_be_logarithmic)


def _group(name: str, stored: Floats, axis: Axis, limits: DetectionLimits) -> Group:
    (values, signs), edges = without_stand_ins(stored, limits), axis.edges
    measured = values[(signs == MEASURED) & np.isfinite(values)]
    places = (np.searchsorted(edges, measured, side="right") - 1).clip(0, edges.size - 2)
    bins = pictures.bins(edges.tolist(), np.bincount(places, minlength=edges.size - 1).tolist())
    beyond = {int(side): int((np.sign(signs) == side).sum()) for side in limits.sides}
    boxes = pictures.upright(pictures.with_limits(bins, pictures.beyond(limits), beyond))
    missing = int(np.isnan(stored).sum())
    return Group(name, stored.size, missing, [*beyond.values()], _quartiles(stored, limits), boxes)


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
