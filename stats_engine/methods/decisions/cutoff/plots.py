"""`cutoff` in charts."""

import math
from collections.abc import Sequence
from typing import Any

from stats_engine.methods.decisions.cutoff.schema import TARGETED, CutoffEntry, CutoffOptions
from stats_engine.presentation import aucs, charts, operating_points, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.curve_charts import X, Y, roc_chart
from stats_engine.presentation.histograms import histogram_chart
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series
from stats_engine.spec import Spec

MOST_CHARTED = 4

Lines = dict[str, Sequence[float | None]]


def cutoff_charts(
    entries: Sequence[CutoffEntry], options: CutoffOptions, spec: Spec, value_name: str
) -> list[Chart]:
    shown, notes = charts.first_few(entries, MOST_CHARTED, f"{aucs.entry_heading(spec).lower()}s")
    drawn = [_chosen_points_chart(shown, options, notes)]
    grouped = spec.columns.get("group")
    for entry in shown:
        marker = aucs.marker_of(entry, spec).name
        title = f"{entry.rule} in {entry.name}" if grouped else entry.rule
        tp = round(entry.apparent.sensitivity.estimate * entry.n_cases)
        tn = round(entry.apparent.specificity.estimate * entry.n_controls)
        cells = tp, entry.n_controls - tn, entry.n_cases - tp, tn
        drawn += [
            _trade_off_chart(entry, options, title, marker, value_name),
            histogram_chart(entry.distribution, cells, title, marker),
        ]
    return drawn


def _chosen_points_chart(
    entries: Sequence[CutoffEntry], options: CutoffOptions, notes: list[str]
) -> Chart:
    layers, chosen = [], []
    for entry, colour in zip(entries, charts.COLOURS, strict=False):
        x, y = 1 - entry.apparent.specificity.estimate, entry.apparent.sensitivity.estimate
        if entry.slope:
            ends = max(0, x - y / entry.slope), min(1, x + (1 - y) / entry.slope)
            rows = [{"x": end, "y": y + entry.slope * (end - x)} for end in ends]
            line = {"type": "line", "strokeWidth": 1, **charts.DASHED}
            layers.append(charts.layer(rows, line, x=X, y=Y))
        layers.append(charts.dots([{"x": x, "y": y}], colour, x=X, y=Y))
        point = operating_points.accuracy_columns([y], [entry.apparent.specificity.estimate])
        chosen.append(Series(f"{entry.name}, chosen", {"Cutoff": [entry.cutoff.estimate], **point}))
    said = [f"Ringed{_where(entry, entries)}: {entry.rule}" for entry in entries]
    if options.criterion == "cost":
        said.append("Tangent: the points of equal expected cost")
    curves = roc_chart(entries, options.level)
    return charts.overlaid(curves, layers, chosen, said + notes)


def _where(entry: CutoffEntry, entries: Sequence[CutoffEntry]) -> str:
    """A rule names its marker, but not its group."""
    return f" for {entry.name}" if entries[1:] and not entry.rule.startswith(entry.name) else ""


def _trade_off_chart(
    entry: CutoffEntry, options: CutoffOptions, title: str, marker: str, value_name: str
) -> Chart:
    x, places, layers = _cutoff_axis(entry, f"Cutoff of {marker}")
    lines = _lines(entry, options, value_name)
    notes = [f"Upright line: {title}"]
    if entry.cutoff.ci and entry.cutoff.ci[0] != entry.cutoff.ci[1]:
        low, high = (places.get(end, end) for end in entry.cutoff.ci)
        shade = {"type": "rect", "color": charts.GREY, "opacity": 0.15, "clip": True}
        layers.append(charts.layer([{"x": low, "x2": high}], shade, x=x, x2={"field": "x2"}))
        notes.append(f"Grey: its approximate {words.percent(options.level)} interval")
    if options.target:
        layers.append(charts.horizontal([options.target], {"color": charts.GREY}))
        notes.append(f"Level line: the target {TARGETED[options.criterion]}")
    rows = [
        {"series": name, "x": places.get(cutoff, cutoff), "y": value}
        for name, values in lines.items()
        for cutoff, value in zip(entry.curve.cutoffs, values, strict=True)
        if cutoff is not None
    ]
    y = charts.quantity("y", "Apparent value", axis={"format": ".1f", "tickCount": 6})
    style = charts.by_series(list(lines))
    if entry.distribution.labels:
        spot = {"type": "circle", "opacity": 1, "size": 40}
        layers.append(charts.layer(rows, spot, x=x, y=y, color=style["color"]))
    layers += [
        charts.layer(rows, {"type": "line", "strokeWidth": 2, "clip": True}, x=x, y=y, **style),
        charts.upright([places.get(entry.cutoff.estimate, entry.cutoff.estimate)], charts.DASHED),
    ]
    layers.append(hover(_spots(entry, lines, places, x), x, y))
    criterion = {"Cutoff": entry.curve.cutoffs, value_name: entry.criterion_values}
    coordinates = [operating_points.empirical_series(entry.name, entry.curve)]
    if not options.target:
        coordinates.append(Series(value_name, criterion, thinned=entry.curve.thinned))
    return charts.chart("Accuracy at each cutoff", layers, coordinates=coordinates, notes=notes)


def _lines(entry: CutoffEntry, options: CutoffOptions, value_name: str) -> Lines:
    lines: Lines = {"Sensitivity": entry.curve.sensitivity, "Specificity": entry.curve.specificity}
    if options.criterion == "cost":  # in any units, so scaled to share the axis
        most = max(value or 0 for value in entry.criterion_values) or 1
        name = f"{value_name}, as a share of {most:.3g}"
        lines[name] = [value and value / most for value in entry.criterion_values]
    elif not options.target:
        lines[value_name] = entry.criterion_values
    return lines


def _spots(
    entry: CutoffEntry, lines: Lines, places: dict[Any, Any], x: dict[str, Any]
) -> list[Spot]:
    """On each line, at the cutoffs that the axis reaches."""
    low, high = x["scale"].get("domain", (-math.inf, math.inf))
    facts = [facts for *_, facts in operating_points.spots(entry.curve)]
    return [
        (place, value, said)
        for values in lines.values()
        for cutoff, value, said in zip(entry.curve.cutoffs, values, facts, strict=True)
        if cutoff is not None and value is not None
        if low <= (place := places.get(cutoff, cutoff)) <= high
    ]


def _cutoff_axis(
    entry: CutoffEntry, title: str
) -> tuple[dict[str, Any], dict[Any, Any], list[Layer]]:
    """The axis and, for a marker with levels, each level's place on it and their labels."""
    labels, edges = entry.distribution.labels, entry.distribution.edges
    if labels and isinstance(entry.cutoff.estimate, str):
        x, text = charts.category_axis(labels[1:], title)
        return x, {label: place for place, label in enumerate(labels[1:])}, [text]
    scale: dict[str, Any] = {"zero": False, "nice": False, "padding": 12}
    if edges:
        scale = {"domain": [min(edges), max(edges)], "nice": False}
    return charts.quantity("x", title, scale=scale, axis={"tickCount": 7}), {}, []
