"""Fitted curves and their bands over the observed points, on plain and on normal-deviate axes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import special

from stats_engine.methods.fits.smooth.schema import SmoothEntry, SmoothOptions
from stats_engine.presentation import charts, operating_points, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.curve_charts import (
    X,
    Y,
    band_layer,
    band_note,
    joined,
    legend,
    lines_through,
    partial_layer,
    partial_note,
)
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series
from stats_engine.results import Band

MOST_BANDS = 3  # more would hide each other
MOST_LARGE_POINTS = 20
FURTHEST_DEVIATE = 2.8
TICKS = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
SHAPES = {
    "circle": "circles",
    "square": "squares",
    "triangle-up": "triangles",
    "diamond": "diamonds",
    "cross": "crosses",
    "triangle-down": "inverted triangles",
    "triangle-left": "left arrows",
    "triangle-right": "right arrows",
}


def curve_charts(
    entries: Sequence[SmoothEntry], options: SmoothOptions, model: str, interval: str
) -> list[Chart]:
    """`model` and `interval` are what to call them."""
    shown, notes = entries, []
    if len(entries) > charts.MOST_SERIES:
        shown = sorted(entries, key=lambda entry: -(entry.auc.estimate or 0))[: charts.MOST_SERIES]
        notes.append(f"The {len(shown)} highest fitted AUCs of {len(entries):,}")
    bands = [
        (entry.band, colour)
        for entry, colour in zip(shown, charts.COLOURS, strict=False)
        if entry.band and len(shown) <= MOST_BANDS
    ]
    if bands:
        notes.append(band_note(bands[0][0], options.level))
    heading = f"Fitted AUC ({interval})" if any(entry.auc.ci for entry in shown) else "Fitted AUC"
    plain = [
        *([partial_layer(options.partial)] if options.partial else []),
        charts.guide((0, 0), (1, 1)),
        *(band_layer(*each) for each in bands),
        *_curve_layers(shown, heading, deviates=False),
    ]
    straightened = [
        charts.guide((-FURTHEST_DEVIATE,) * 2, (FURTHEST_DEVIATE,) * 2),
        *(_deviate_band(*each) for each in bands),
        *_curve_layers(shown, heading, deviates=True),
    ]
    title = f"ROC curve{'s' if shown[1:] else ''} by the {model}"
    notes.insert(0, _points_note(shown))
    shading = [partial_note(options.partial)] if options.partial else []
    coordinates = [series for entry in shown for series in _coordinates(entry)]
    return [
        charts.chart(title, plain, coordinates=coordinates, notes=notes + shading),
        charts.chart(
            "On normal-deviate axes",
            straightened,
            coordinates=coordinates,
            notes=["A binormal curve is a straight line here", *notes],
        ),
    ]


def _points_note(entries: Sequence[SmoothEntry]) -> str:
    if len(entries) == 1 or not any(map(_has_large_points, entries)):
        return "Dots: the observed operating points"
    shapes = words.series(list(SHAPES.values())[: len(entries)])
    return f"Observed operating points, in the legend's order: {shapes}"


def _has_large_points(entry: SmoothEntry) -> bool:
    return entry.empirical_curve.n_points <= MOST_LARGE_POINTS


def _coordinates(entry: SmoothEntry) -> Iterator[Series]:
    name = entry.name
    yield operating_points.empirical_series(name, entry.empirical_curve, f"{name}, observed")
    if curve := entry.curve:
        columns = operating_points.accuracy_columns(curve.sensitivity, curve.specificity)
        yield Series(f"{name}, fitted", columns)
    if entry.band:
        yield operating_points.band_series(name, entry.band)


def _curve_layers(entries: Sequence[SmoothEntry], heading: str, *, deviates: bool) -> list[Layer]:
    axes = _deviate_axes() if deviates else {"x": X, "y": Y}
    placed = _as_deviates if deviates else list
    layers, fitted, observed = [], [], []
    for entry, colour, shape in zip(entries, charts.COLOURS, SHAPES, strict=False):
        spots = operating_points.spots(entry.empirical_curve, f"{entry.name}, observed")
        observed.append(placed(spots[1:-1]))
        fitted.append(placed(_fitted_spots(entry)))
        size, opacity = (42, 1) if _has_large_points(entry) else (9, 0.55)
        mark = {"type": "point", "filled": True, "shape": shape, "color": colour}
        mark |= {"size": size, "opacity": opacity, "clip": deviates}
        layers.append(charts.layer([{"x": x, "y": y} for x, y, _ in observed[-1]], mark, **axes))
    areas = [words.with_interval(entry.auc) if entry.curve else "no fit" for entry in entries]
    labels, title = legend(entries, areas, heading)
    in_view = [s for s in joined(observed + fitted) if max(map(abs, s[:2])) <= FURTHEST_DEVIATE]
    lines = lines_through(labels, fitted, title, **axes, clip=deviates)
    return [*layers, lines, hover(in_view, **axes)]


def _fitted_spots(entry: SmoothEntry) -> list[Spot]:
    if not (curve := entry.curve):
        return []
    named = {"Curve": f"{entry.name}, fitted"}
    points = zip([0, *curve.sensitivity], [1, *curve.specificity], strict=True)
    return [(1 - sp, se, named | operating_points.accuracy_facts(se, sp)) for se, sp in points]


def _as_deviates(spots: Sequence[Spot]) -> list[Spot]:
    return [
        (float(special.ndtri(x)), float(special.ndtri(y)), facts)
        for x, y, facts in spots
        if 0 < x < 1 and 0 < y < 1
    ]


def _deviate_axes() -> dict[str, Any]:
    axis = {"values": special.ndtri(TICKS).tolist()}
    axis["labelExpr"] = "format(cumulativeNormal(datum.value), '.2f')"
    scale = {"domain": [-FURTHEST_DEVIATE, FURTHEST_DEVIATE], "nice": False}
    return {"x": X | {"scale": scale, "axis": axis}, "y": Y | {"scale": scale, "axis": axis}}


def _deviate_band(band: Band, colour: str) -> Layer:
    edges = special.ndtri([1 - np.array(band.specificity), band.lower, band.upper])
    beyond = 2 * FURTHEST_DEVIATE
    rows = [{"x": x, "y": y, "y2": y2} for x, y, y2 in edges.clip(-beyond, beyond).T.tolist()]
    mark = band_layer(band, colour)["mark"] | {"clip": True}
    return charts.layer(rows, mark, **_deviate_axes(), y2={"field": "y2"})
