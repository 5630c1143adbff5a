"""Fitted curves and their bands over the observed points, on plain and on normal-deviate axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from stats_engine.methods.fits.smooth.schema import SmoothEntry, SmoothOptions
from stats_engine.presentation import charts, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.curve_charts import (
    X,
    Y,
    band_layer,
    band_note,
    partial_layer,
    partial_note,
)
from stats_engine.presentation.model import Chart
from stats_engine.results import Band

MOST_BANDS = 3  # more would hide each other
MOST_LARGE_POINTS = 20
FURTHEST_DEVIATE = 2.8
TICKS = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)

Row = dict[str, Any]


def curve_charts(
    entries: Sequence[SmoothEntry], options: SmoothOptions, model: str, interval: str
) -> list[Chart]:
    """`model` and `interval` are what to call them."""
    shown, notes = entries, ["Dots: the observed operating points"]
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
    legend = f"Fitted AUC ({interval})" if any(entry.auc.ci for entry in shown) else "Fitted AUC"
    style = charts.by_series([_label(entry) for entry in shown], legend)
    plain = [
        *([partial_layer(options.partial)] if options.partial else []),
        charts.guide((0, 0), (1, 1)),
        *(band_layer(*each) for each in bands),
        *_curve_layers(shown, style, deviates=False),
    ]
    straightened = [
        charts.guide((-FURTHEST_DEVIATE,) * 2, (FURTHEST_DEVIATE,) * 2),
        *(_deviate_band(*each) for each in bands),
        *_curve_layers(shown, style, deviates=True),
    ]
    title = f"ROC curve{'s' if shown[1:] else ''} by the {model}"
    shading = [partial_note(options.partial)] if options.partial else []
    return [
        charts.chart(title, plain, notes=notes + shading),
        charts.chart(
            "On normal-deviate axes",
            straightened,
            notes=["A binormal curve is a straight line here", *notes[1:]],
        ),
    ]


def _label(entry: SmoothEntry) -> str:
    auc = words.with_interval(entry.auc) if entry.curve else "no fit"
    return f"{entry.name}: {auc}; {entry.n_cases:,} cases, {entry.n_controls:,} controls"


def _curve_layers(
    entries: Sequence[SmoothEntry], style: dict[str, Any], *, deviates: bool
) -> list[Layer]:
    axes = _deviate_axes() if deviates else {"x": X, "y": Y}
    layers, lines = [], []
    for entry, colour in zip(entries, charts.COLOURS, strict=False):
        observed = entry.empirical_curve
        dots = _rows(observed.specificity[1:-1], observed.sensitivity[1:-1], deviates)
        size, opacity = (42, 1) if observed.n_points <= MOST_LARGE_POINTS else (9, 0.55)
        mark = {"type": "circle", "color": colour, "size": size, "opacity": opacity}
        layers.append(charts.layer(dots, mark | {"clip": deviates}, **axes))
        if curve := entry.curve:
            rows = _rows([1, *curve.specificity], [0, *curve.sensitivity], deviates)
            lines += [row | {"series": _label(entry), "point": k} for k, row in enumerate(rows)]
    line = {"type": "line", "strokeWidth": 2, "strokeJoin": "round", "clip": deviates}
    return [*layers, charts.layer(lines, line, **axes, order=charts.quantity("point"), **style)]


def _rows(
    specificities: Sequence[float], sensitivities: Sequence[float], deviates: bool
) -> list[Row]:
    points = np.column_stack([1 - np.array(specificities), sensitivities])
    if deviates:
        points = special.ndtri(points)
        points = points[np.isfinite(points).all(axis=1)]
    return [{"x": x, "y": y} for x, y in points.tolist()]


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
