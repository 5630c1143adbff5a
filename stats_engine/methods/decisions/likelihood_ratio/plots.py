"""`likelihood_ratio` in charts."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from stats_engine.core.ratios import Ratio
from stats_engine.methods.decisions.likelihood_ratio.schema import (
    LikelihoodRatioEntry,
    LikelihoodRatioOptions,
    Tangent,
    TimesOnTest,
)
from stats_engine.presentation import aucs, charts, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series
from stats_engine.presentation.ratios import post_test_chart, ratio_with_interval
from stats_engine.spec import Spec

MOST_CHARTED = 4
FARTHEST = 1000  # ratios beyond this, or its inverse, all mean much the same to a patient
SMOOTH, STEPS = charts.COLOURS[:2]


class RatioAxis(NamedTuple):
    """A log axis. What lies beyond it, such as 0 and infinity, is drawn at its edge."""

    low: float
    high: float

    @classmethod
    def around(cls, entry: LikelihoodRatioEntry) -> Self:
        values = [each.ratio.value for each in entry.tangents or []]
        for each in entry.intervals:
            values += [each.ratio.value, *(each.ratio.ci or ())]
        finite = [0.5, 2, *(value for value in values if value and value < math.inf)]
        return cls(max(min(finite) / 1.5, 1 / FARTHEST), min(max(finite) * 1.5, FARTHEST))

    def clamp(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def encoding(self, field: str = "y") -> dict[str, Any]:
        steps = (1, 2, 5) if self.high / self.low < 2000 else (1,)
        ticks = [step * 10.0**power for power in range(-3, 4) for step in steps]
        axis = {"values": [tick for tick in ticks if tick == self.clamp(tick)], "format": "~g"}
        scale = {"type": "log", "domain": list(self), "nice": False}
        return charts.quantity(field, "Likelihood ratio", scale=scale, axis=axis)


def likelihood_ratio_charts(
    entries: Sequence[LikelihoodRatioEntry], options: LikelihoodRatioOptions, spec: Spec
) -> list[Chart]:
    shown, notes = charts.first_few(entries, MOST_CHARTED, f"{aucs.entry_heading(spec).lower()}s")
    drawn = []
    for entry in shown:
        name = (
            f"{spec.markers[0].name} in {entry.name}" if spec.columns.get("group") else entry.name
        )
        drawn += [
            _ratios_chart(entry, name, options, notes),
            _post_test_chart(entry, name, options.level),
            *([_time_on_test_chart(entry.ttt, name)] if entry.ttt else []),
        ]
    return drawn


def _ratios_chart(
    entry: LikelihoodRatioEntry, name: str, options: LikelihoodRatioOptions, notes: list[str]
) -> Chart:
    axis, level = RatioAxis.around(entry), words.percent(options.level)
    x, spans, layers = _marker_axis(entry, name)
    layers.append(charts.horizontal([1], {"color": "#AAAAAA"}))
    said = [f"Dots and steps: from the counts, with {level} intervals"]
    if entry.tangents:
        joined = not options.at_value and len(entry.tangents) >= 10
        layers += _tangent_layers(entry.tangents, x, axis, joined)
        marks = "Curve" if joined else "Squares"
        said.append(f"{marks}: the {options.model} model, with pointwise {level} limits")
    rows, spots = (
        [],
        [
            _spot(each.value, f"{each.value:.6g}, by the model", each.ratio, axis)
            for each in entry.tangents or []
            if (each.ratio.value or 0) == axis.clamp(each.ratio.value or 0)
        ],
    )
    for each, (start, end) in zip(entry.intervals, spans, strict=True):
        if (value := each.ratio.value) is not None:
            y = axis.clamp(value)
            low, high = map(axis.clamp, each.ratio.ci or (y, y))
            shape = "circle" if y == value else "triangle-up" if value > y else "triangle-down"
            place = {"x": start / 2 + end / 2, "start": start, "end": end}
            rows.append(place | {"y": y, "low": low, "high": high, "shape": shape})
            spots.append(_spot(place["x"], each.name, each.ratio, axis))
    within = [row for row in rows if row["shape"] == "circle"]
    if within != rows:
        said.append("Triangles: beyond the axis, as are 0 and ∞")
    layers += [*_interval_layers(rows, within, x, axis), hover(spots, x, axis.encoding())]
    coordinates = _coordinates(entry, name)
    return charts.chart("Likelihood ratios", layers, coordinates=coordinates, notes=said + notes)


def _interval_layers(
    rows: list[dict[str, Any]], within: list[dict[str, Any]], x: dict[str, Any], axis: RatioAxis
) -> list[Layer]:
    step = {"type": "rule", "color": STEPS, "strokeWidth": 2}
    point = {"type": "point", "filled": True, "color": STEPS, "size": 60, "opacity": 1}
    shapes = {"field": "shape", "type": "nominal", "scale": None}
    return [
        charts.layer(
            within, step, x=x | {"field": "start"}, x2={"field": "end"}, y=axis.encoding()
        ),
        charts.layer(
            rows, step | {"strokeWidth": 1}, x=x, y=axis.encoding("low"), y2={"field": "high"}
        ),
        charts.layer(rows, point, x=x, y=axis.encoding(), shape=shapes),
    ]


def _spot(x: float, result: str, ratio: Ratio, axis: RatioAxis) -> Spot:
    facts = {"Result": result, "Likelihood ratio": ratio_with_interval(ratio)}
    return x, axis.clamp(ratio.value or 0), facts


def _coordinates(entry: LikelihoodRatioEntry, name: str) -> list[Series]:
    def columns(ratios: list[Ratio]) -> dict[str, Sequence[float | None]]:
        lower, upper = zip(*(ratio.ci or (None, None) for ratio in ratios), strict=True)
        values = [ratio.value for ratio in ratios]
        return {"Likelihood ratio": values, "Lower limit": lower, "Upper limit": upper}

    results = {"Result": [each.name for each in entry.intervals]}
    counted = Series(name, {**results, **columns([each.ratio for each in entry.intervals])})
    if not entry.tangents:
        return [counted]
    values = {"Value": [each.value for each in entry.tangents]}
    modelled = {**values, **columns([each.ratio for each in entry.tangents])}
    return [counted, Series(f"{name}, by the model", modelled)]


def _marker_axis(
    entry: LikelihoodRatioEntry, title: str
) -> tuple[dict[str, Any], list[tuple[float, float]], list[Layer]]:
    """The axis, each interval's span on it, and any labels."""
    if entry.central_range is None:
        x, text = charts.category_axis([each.name for each in entry.intervals], title)
        return x, [(place - 0.3, place + 0.3) for place in range(len(entry.intervals))], [text]
    ends = [end for each in entry.intervals for end in (each.lower, each.upper) if end is not None]
    ends += [*entry.central_range, *(each.value for each in entry.tangents or [])]
    margin = max(ends) / 25 - min(ends) / 25 or 1
    low, high = np.nan_to_num([min(ends) - margin, max(ends) + margin]).tolist()
    spans = [
        (low if each.lower is None else each.lower, high if each.upper is None else each.upper)
        for each in entry.intervals
    ]
    scale = {"domain": [low, high], "nice": False}
    return charts.quantity("x", title, scale=scale, axis={"tickCount": 7}), spans, []


def _tangent_layers(
    tangents: list[Tangent], x: dict[str, Any], axis: RatioAxis, joined: bool
) -> list[Layer]:
    """Scattered values say nothing of the curve between them, so they are not `joined`."""
    far = RatioAxis(1e-12, 1e12)  # off the chart, and yet finite
    rows = [
        {"x": each.value, "y": far.clamp(each.ratio.value or 0), "low": low, "high": high}
        for each in tangents
        for low, high in [map(far.clamp, each.ratio.ci or ())]
    ]
    limits = {"type": "area", "opacity": 0.16} if joined else {"type": "rule"}
    line = {"type": "line", "strokeWidth": 2} if joined else {"type": "square", "opacity": 1}
    style = {"color": SMOOTH, "clip": True, "xOffset": 0 if joined else 5}
    return [
        charts.layer(rows, limits | style, x=x, y=axis.encoding("low"), y2={"field": "high"}),
        charts.layer(rows, line | style, x=x, y=axis.encoding()),
    ]


def _post_test_chart(entry: LikelihoodRatioEntry, name: str, level: float) -> Chart:
    shown, notes = entry.intervals, []
    if len(shown) > charts.MOST_SERIES:
        notes = [f"{charts.MOST_SERIES} of the {len(shown)} results, evenly spaced"]
        shown = [shown[round(i)] for i in np.linspace(0, len(shown) - 1, charts.MOST_SERIES)]
    results = {each.name: each.ratio for each in shown}
    return post_test_chart(
        results, level, f"Result of {name}, and its likelihood ratio (LR)", notes
    )


def _time_on_test_chart(curves: TimesOnTest, name: str) -> Chart:
    classes = {"Controls": curves.controls, "Cases": curves.cases}
    rows = [
        {"series": label, "x": x, "y": y}
        for label, curve in classes.items()
        for x, y in zip(curve.fraction, curve.scaled_ttt, strict=True)
    ]
    lines = charts.layer(
        rows,
        {"type": "line", "strokeWidth": 2},
        x=charts.share_axis("x", f"Share of the class, by rising {name}"),
        y=charts.share_axis("y", "Scaled total time on test"),
        **charts.by_series(list(classes)),
    )
    notes = ["Diagonal: an exponential distribution", "A concave curve means a rising hazard"]
    coordinates = [
        Series(label, {"Share of the class": curve.fraction, "Scaled total time": curve.scaled_ttt})
        for label, curve in classes.items()
    ]
    layers = [charts.guide((0, 0), (1, 1)), lines]
    return charts.chart("Total time on test", layers, coordinates=coordinates, notes=notes)
