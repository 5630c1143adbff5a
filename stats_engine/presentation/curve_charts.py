"""ROC and precision-recall curves."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from stats_engine.core.points import precision_recall_points
from stats_engine.options import Partial
from stats_engine.presentation import charts, operating_points, words, wrapping
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Columns, Series
from stats_engine.results import AucEntry, Band, CurvePoints, PrecisionRecall

X = charts.share_axis("x", "1 − specificity")
Y = charts.share_axis("y", "Sensitivity")
MOST_LABELLED_POINTS = 10
CURVE = {"type": "line", "strokeWidth": 2, "strokeJoin": "round"}


class Counted(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def n_cases(self) -> int: ...
    @property
    def n_controls(self) -> int: ...


def roc_chart(
    entries: Sequence[AucEntry],
    level: float,
    *,
    bands: Mapping[str, Band] | None = None,
    partial: Partial | None = None,
) -> Chart:
    shown, notes = _best_few(entries)
    layers = [charts.guide((0, 0), (1, 1))]
    coordinates = [operating_points.empirical_series(entry.name, entry.curve) for entry in shown]
    if partial:
        layers.insert(0, partial_layer(partial))
        notes.append(partial_note(partial))
    for entry, colour in zip(shown, charts.COLOURS, strict=False):
        if bands and (band := bands.get(entry.name)):
            layers.append(band_layer(band, colour))
            coordinates.append(operating_points.band_series(entry.name, band))
    if bands:
        notes.append(band_note(next(iter(bands.values())), level))
    areas = [words.with_interval(entry.auc) for entry in shown]
    labels, title = legend(shown, areas, f"AUC ({words.percent(level)} CI)")
    curves = [operating_points.spots(e.curve, e.name if shown[1:] else None) for e in shown]
    layers += [lines_through(labels, curves, title, X, Y), hover(joined(curves), X, Y)]
    if len(shown) == 1 and 2 < len(curves[0]) <= MOST_LABELLED_POINTS + 2:
        layers += _cutoff_labels(curves[0][1:-1])
    title = "ROC curves" if shown[1:] else "ROC curve"
    return charts.chart(title, layers, coordinates=coordinates, notes=notes)


def curves_chart(
    title: str,
    curves: Sequence[tuple[str, str, CurvePoints]],
    legend_title: str,
    notes: Sequence[str] = (),
) -> Chart:
    """Any few curves, each with its name and its figure for the legend."""
    spots = [operating_points.spots(curve, name) for name, _, curve in curves]
    labels = [f"{name}: {figure}" for name, figure, _ in curves]
    lines = lines_through(labels, spots, legend_title, X, Y)
    layers = [charts.guide((0, 0), (1, 1)), lines, hover(joined(spots), X, Y)]
    coordinates = [
        Series(name, operating_points.curve_columns(curve), curve.thinned)
        for name, _, curve in curves
    ]
    return charts.chart(title, layers, coordinates=coordinates, notes=notes)


def legend(entries: Sequence[Counted], figures: Sequence[str], title: str) -> tuple[list[str], str]:
    """Each entry's label, and the title. Counts that all of them share are given once."""
    labels = [f"{entry.name}: {figure}" for entry, figure in zip(entries, figures, strict=True)]
    counts = [f"{entry.n_cases:,} cases, {entry.n_controls:,} controls" for entry in entries]
    if len(set(counts)) == 1:
        return labels, f"{title}; {counts[0]}"
    return [f"{label}; {count}" for label, count in zip(labels, counts, strict=True)], title


def joined(curves: Sequence[Sequence[Spot]]) -> list[Spot]:
    return [spot for curve in curves for spot in curve]


def lines_through(
    labels: Sequence[str],
    curves: Sequence[Sequence[Spot]],
    legend_title: str | None,
    x: dict[str, Any],
    y: dict[str, Any],
    **style: Any,
) -> Layer:
    rows = [
        {"series": label, "point": k, "x": across, "y": up}
        for label, curve in zip(labels, curves, strict=True)
        for k, (across, up, _) in enumerate(curve)
    ]
    series = charts.by_series(labels, legend_title)
    return charts.layer(rows, CURVE | style, x=x, y=y, order=charts.quantity("point"), **series)


def precision_recall_chart(
    entries: Sequence[AucEntry], curves: Mapping[str, PrecisionRecall], level: float
) -> Chart:
    shown, notes = _best_few(entries)
    x = charts.share_axis("x", "Recall (sensitivity)")
    y = charts.share_axis("y", "Precision (positive predictive value)")
    averages = [words.with_interval(curves[entry.name].average_precision) for entry in shown]
    labels, title = legend(shown, averages, f"Average precision ({words.percent(level)} CI)")
    spots = [_precision_spots(entry, curves[entry.name]) for entry in shown]
    from_edge = [[(0.0, *curve[0][1:]), *curve] for curve in spots]
    baselines = sorted({curves[entry.name].baseline for entry in shown})
    layers = [
        *(charts.guide((0, each), (1, each)) for each in baselines),
        # Straight lines between the points would overstate precision (Davis, Goadrich 2006).
        lines_through(labels, from_edge, title, x, y, interpolate="step-before"),
        hover(joined(spots), x, y),
    ]
    prevalences = words.series(list(dict.fromkeys(words.number(each) for each in baselines)))
    notes.append(f"Grey line: chance, at a prevalence of {prevalences}")
    coordinates = [
        operating_points.empirical_series(
            entry.name,
            entry.curve,
            columns_of=functools.partial(_precision_columns, curves[entry.name]),
        )
        for entry in shown
    ]
    return charts.chart("Precision and recall", layers, coordinates=coordinates, notes=notes)


def _precision_spots(entry: AucEntry, curve: PrecisionRecall) -> list[Spot]:
    points = zip(operating_points.spots(entry.curve, entry.name)[1:], curve.precision, strict=True)
    return [
        (recall, precision, {**facts, "Precision": words.number(precision)})
        for (_, recall, facts), precision in points
    ]


def _precision_columns(drawn: PrecisionRecall, curve: CurvePoints) -> Columns:
    points = precision_recall_points(curve, drawn.baseline, drawn.average_precision)
    signs = operating_points.curve_columns(curve)["Positive if"][1:]
    measures = {"Recall": points.recall, "Precision": points.precision}
    return {"Positive if": signs, "Cutoff": points.cutoffs, **measures}


def _best_few(entries: Sequence[AucEntry]) -> tuple[Sequence[AucEntry], list[str]]:
    if len(entries) <= charts.MOST_SERIES:
        return entries, []
    best = sorted(entries, key=lambda entry: -entry.auc.estimate)[: charts.MOST_SERIES]
    return best, [f"The {len(best)} highest AUCs of {len(entries):,}"]


def partial_note(partial: Partial) -> str:
    low, high = partial.limits
    return f"Grey box: the partial range, {partial.axis} {low:g} to {high:g}"


def band_note(band: Band, level: float) -> str:
    pointwise = band.distance is None
    covers = "each point by itself, not the whole curve" if pointwise else "the whole curve"
    return f"Band: {words.percent(level)} limits for {covers}"


def partial_layer(partial: Partial) -> Layer:
    low, high = partial.limits
    corners = (1 - high, 1 - low, 0, 1) if partial.specificity else (0, 1, low, high)
    return charts.layer(
        [dict(zip(("x", "x2", "y", "y2"), corners, strict=True))],
        {"type": "rect", "fill": charts.GREY, "fillOpacity": 0.12, "stroke": charts.GREY},
        x=X,
        y=Y,
        x2={"field": "x2"},
        y2={"field": "y2"},
    )


def band_layer(band: Band, colour: str) -> Layer:
    rows = [
        {"x": 1 - specificity, "y": lower, "y2": upper}
        for specificity, lower, upper in zip(band.specificity, band.lower, band.upper, strict=True)
    ]
    mark = {"type": "area", "color": colour, "opacity": 0.16}
    return charts.layer(rows, mark, x=X, y=Y, y2={"field": "y2"})


def _cutoff_labels(spots: Sequence[Spot]) -> list[Layer]:
    """Below and right of each point, where a rising curve never passes, if there is room there."""
    rows: list[dict[str, Any]] = [
        {"x": x, "y": y, "rule": _comparison(facts["Cutoff"])} for x, y, facts in spots
    ]
    apart = [rows[0]]
    for row in rows[1:]:  # labels closer than a line of text would print over each other
        if row["y"] - apart[-1]["y"] > 0.04 or row["x"] - apart[-1]["x"] > 0.3:
            apart.append(row)
    dots = {"type": "circle", "color": charts.COLOURS[0], "size": 40, "opacity": 1}
    fitting = [r for r in apart if wrapping.width_of(r["rule"], 11) < (1 - r["x"]) * charts.SIDE]
    text = {"type": "text", "baseline": "top", "dy": 6}
    at_edge = {"align": "right", "dy": 10, "limit": charts.SIDE / 2}
    place = {"y": Y, "text": {"field": "rule"}}
    crowded = [row for row in apart if row not in fitting]
    return [
        charts.layer(rows, dots, x=X, y=Y),
        charts.layer(fitting, text | {"align": "left", "dx": 6}, x=X, **place),
        charts.layer(crowded, text | at_edge, x={"value": "width"}, **place),
    ]


def _comparison(rule: str) -> str:
    """Without the marker's name, which the legend has."""
    return rule[max(rule.rfind(f" {sign} ") for sign in ("<", "<=", ">", ">=")) + 1 :]
