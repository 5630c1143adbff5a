"""The charts of `groc`."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from stats_engine.core.distributions import Histogram
from stats_engine.core.tails import Cutoff
from stats_engine.labels import label_text
from stats_engine.methods.generalized.groc.schema import GrocEntry, GrocOptions
from stats_engine.methods.generalized.groc.youden import axis_position
from stats_engine.presentation import charts, gaucs, operating_points, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.curve_charts import X, Y
from stats_engine.presentation.histograms import histogram_series
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart
from stats_engine.presentation.stacking import stacked
from stats_engine.spec import Marker, Spec

MOST_CUTOFF_CHARTS = 3
HAIR = 1e-9  # an area is drawn in the order of its heights, so no two may be equal
DENSITY_HEIGHT, CUTOFFS_HEIGHT = 110, 216
CLASS_COLOURS = {"Cases": charts.COLOURS[1], "Controls": "#333333"}
BARE_AXIS = {"labels": False, "ticks": False, "grid": False}  # densities can take many digits
BEST_RULE = {"type": "circle", "color": "black", "size": 60, "opacity": 1}


def groc_charts(entries: Sequence[GrocEntry], options: GrocOptions, spec: Spec) -> list[Chart]:
    normal, level = options.model == "normal", f"{words.percent(options.level)} CI"
    notes = ["Assumes normal values in each class" if normal else gaucs.AS_FITTED]
    kind = "Normal-model" if normal else "Cross-validated"
    if len(entries) == 1:
        curves = _beside_ordinary(entries[0], kind, f"Area ({level})", notes, options)
    else:
        legend = f"{kind} gAUC ({level})"
        curves = gaucs.gauc_chart(entries, legend, notes=notes, as_steps=not options.restricted)
    by_name = {} if spec.columns.get("group") else {each.name: each for each in spec.markers}
    return [curves] + [
        _cutoffs_chart(entry, entry.distribution, by_name.get(entry.name, spec.markers[0]), normal)
        for entry in gaucs.highest(entries, MOST_CUTOFF_CHARTS)
        if entry.distribution
    ]


def _beside_ordinary(
    entry: GrocEntry, kind: str, legend: str, notes: list[str], options: GrocOptions
) -> Chart:
    two_sided = f"Both ends: {kind.lower()} gAUC {words.with_interval(entry.gauc)}"
    ordinary = f"High values alone: AUC {words.with_interval(entry.auc)}"
    both = operating_points.spots(entry.curve, "Both ends")
    high = operating_points.spots(entry.empirical_curve, "High values alone")
    paths = [gaucs.path(both, as_steps=not options.restricted), high]
    legend += f"; {entry.n_cases:,} cases, {entry.n_controls:,} controls"
    best = [{"x": 1 - entry.youden.specificity, "y": entry.youden.sensitivity}]
    layers = [
        *gaucs.curve_layers([two_sided, ordinary], paths, legend, both + high),
        charts.layer(best, BEST_RULE, x=X, y=Y),
    ]
    coordinates = [
        operating_points.two_sided_series("Both ends", entry.curve),
        operating_points.empirical_series(entry.name, entry.empirical_curve, "High values alone"),
    ]
    notes = [*notes, f"Dot: the best rule by Youden's index, {entry.youden.rule}"]
    title = f"Generalized ROC curve of {entry.name}"
    return charts.chart(title, layers, coordinates=coordinates, notes=notes)


class _MarkerAxis:
    """The histogram's range, along which grades stand at their positions."""

    def __init__(self, marker: Marker, edges: Sequence[float]) -> None:
        self.low, self.high = edges[0], edges[-1]
        self._marker = marker
        self._grades = {
            place: label_text(level)
            for place, level in enumerate(marker.levels or [])
            if self.low <= place <= self.high
        }
        self._labels, self._labels_height = charts.category_labels(self._grades)

    def place(self, cutoff: Cutoff, *, upper: bool) -> float:
        if cutoff is None:
            return self.high if upper else self.low
        return min(max(axis_position(cutoff, self._marker, upper=upper), self.low), self.high)

    def encoding(self, *, labelled: bool) -> dict[str, Any]:
        numbered = labelled and not self._grades
        axis = {"tickCount": 6, "grid": False, "labels": numbered, "ticks": not self._grades}
        axis["titlePadding"] = self._labels_height if self._grades else 4
        scale = {"domain": [self.low, self.high], "nice": False, "zero": False}
        x = charts.quantity("x", self._marker.name, scale=scale, axis=axis)
        return x if labelled else x | {"title": None}

    def grade_labels(self) -> list[Layer]:
        x = self.encoding(labelled=True)
        return [charts.labels_beneath(self._labels, x)] if self._labels else []


def _cutoffs_chart(entry: GrocEntry, histogram: Histogram, marker: Marker, smooth: bool) -> Chart:
    axis, best = _MarkerAxis(marker, histogram.edges or []), entry.youden
    x, y = axis.encoding(labelled=True), charts.share_axis("y", "1 − specificity")
    layers = []
    dots = []
    for upper, cutoff in ((False, best.lower_cutoff), (True, best.upper_cutoff)):
        rows = _tail(entry, axis, upper=upper, smooth=smooth)
        shade = {"type": "area", "orient": "horizontal", "color": charts.COLOURS[0], "opacity": 0.2}
        line = {"type": "line", "color": charts.COLOURS[0], "strokeWidth": 2}
        inside = [row | {"x": None} if row["x"] == row["x2"] else row for row in rows]
        layers += [
            charts.layer(rows, shade, x=x, x2={"field": "x2"}, y=y),
            charts.layer(inside, line, x=x, y=y, order=charts.quantity("point")),
        ]
        if cutoff is not None:
            dots.append({"x": axis.place(cutoff, upper=upper), "y": 1 - best.specificity})
    layers += [charts.layer(dots, BEST_RULE, x=x, y=y), *axis.grade_labels()]
    layers.append(hover(_spots(entry, axis), x, y))
    above = axis.encoding(labelled=False)
    cuts = charts.layer(dots, {"type": "rule", "color": charts.GREY, "strokeDash": [2, 2]}, x=above)
    panels = [
        ([*_densities(entry, histogram, above), cuts], DENSITY_HEIGHT),
        (layers, CUTOFFS_HEIGHT),
    ]
    notes = ["Shaded below: the values called positive at each specificity", "Dots: the best rule"]
    coordinates = [
        operating_points.two_sided_series(entry.name, entry.curve),
        histogram_series(f"{entry.name}, distribution", histogram),
    ]
    return stacked(f"Cutoffs for {entry.name}", panels, coordinates=coordinates, notes=notes)


def _spots(entry: GrocEntry, axis: _MarkerAxis) -> list[Spot]:
    curve = entry.curve
    rules = operating_points.spots(curve)
    return [
        (axis.place(cutoff, upper=upper), false_share, facts)
        for upper, cutoffs in ((False, curve.lower_cutoffs), (True, curve.upper_cutoffs))
        for cutoff, (false_share, _, facts) in zip(cutoffs, rules, strict=True)
        if cutoff is not None
    ]


def _tail(
    entry: GrocEntry, axis: _MarkerAxis, *, upper: bool, smooth: bool
) -> list[dict[str, Any]]:
    """One cutoff's path. A fitted rule holds until the next one's specificity."""
    curve, edge = entry.curve, axis.place(None, upper=upper)
    cutoffs = curve.upper_cutoffs if upper else curve.lower_cutoffs
    points = []
    for cutoff, (own, following) in zip(cutoffs, pairwise(curve.specificity), strict=False):
        if following < own:
            spanned = [own] if smooth and following else [own, following + HAIR]
            points += [(axis.place(cutoff, upper=upper), 1 - each) for each in spanned]
    return [{"point": k, "x": x, "x2": edge, "y": y} for k, (x, y) in enumerate(points)]


def _densities(entry: GrocEntry, histogram: Histogram, x: dict[str, Any]) -> list[Layer]:
    classes = (histogram.cases, entry.n_cases), (histogram.controls, entry.n_controls)
    rows = [
        {"series": name, "x": edge, "y": count / n / (right - left)}
        for name, (counts, n) in zip(CLASS_COLOURS, classes, strict=True)
        for count, (left, right) in zip(counts, pairwise(histogram.edges or []), strict=True)
        if right - left >= sys.float_info.min  # else the density would overflow
        for edge in (left, right)
    ]
    y = charts.quantity("y", "Density", stack=None, axis=BARE_AXIS)
    style = charts.by_series(list(CLASS_COLOURS))
    style["color"]["scale"]["range"] = list(CLASS_COLOURS.values())
    return [charts.layer(rows, {"type": "line", "strokeWidth": 1.5}, x=x, y=y, **style)]
