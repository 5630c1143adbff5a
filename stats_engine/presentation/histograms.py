"""The two classes' distributions on either side of a cutoff."""

from itertools import pairwise, product
from typing import Any

from stats_engine.core.distributions import Histogram
from stats_engine.presentation import charts, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Columns, Series

Cells = tuple[int, int, int, int]
"""True positives, false positives, false negatives and true negatives."""

CELL_NAMES = ("True positives", "False positives", "False negatives", "True negatives")
CELL_COLOURS = ("#F5D3B8", charts.COLOURS[0], charts.COLOURS[1], "#BBD9EC")  # errors stand out
HEADROOM = 0.09  # of the height, above and below the bars, for the cells' names


def histogram_chart(histogram: Histogram, cells: Cells, rule: str, marker: str) -> Chart:
    """Cases above the axis and controls below it, each as shares of their own class."""
    if edges := histogram.edges:
        scale = {"domain": [min(edges), max(edges)], "nice": False}
        x, layers = charts.quantity("x", marker, scale=scale, axis={"tickCount": 7}), []
        bins, cutoff = list(pairwise(edges)), edges[histogram.n_negative_bins]
    else:
        x, text = charts.category_axis(histogram.labels or [], marker)
        bins = [(place - 0.4, place + 0.4) for place in range(len(histogram.cases))]
        layers, cutoff = [text], histogram.n_negative_bins - 0.5
    rows, spots = _bars(histogram, cells, bins)
    y = _share_axis([row["y"] for row in rows])
    fill = {"field": "fill", "type": "nominal", "scale": None}
    bars = {"type": "rect", "stroke": "white", "strokeWidth": 0.5}
    cut = [{"x": cutoff, "y": min(row["y"] for row in rows), "y2": max(row["y"] for row in rows)}]
    layers += [
        charts.layer(rows, bars, x=x, x2={"field": "x2"}, y=y, y2={"datum": 0}, color=fill),
        charts.horizontal([0], {"color": "#333333"}),
        charts.layer(cut, {"type": "rule", **charts.DASHED}, x=x, y=y, y2={"field": "y2"}),
        *_corner_labels(cells, rising=bins[0][0] <= bins[-1][1]),
        hover(spots, x, y),
    ]
    notes = [f"Dashed: {rule}", "Dark bars: the subjects whom it gets wrong"]
    if n_beyond := sum(cells) - sum(histogram.cases) - sum(histogram.controls):
        notes.append(f"Outlying subjects beyond the axis: {n_beyond:,}")
    coordinates = [histogram_series(marker, histogram)]
    return charts.chart("Cases and controls", layers, coordinates=coordinates, notes=notes)


def histogram_series(name: str, histogram: Histogram) -> Series:
    edges = histogram.edges
    bins: Columns = (
        {"From": edges[:-1], "To": edges[1:]} if edges else {"Result": histogram.labels or []}
    )
    return Series(name, {**bins, "Cases": histogram.cases, "Controls": histogram.controls})


def _bars(
    histogram: Histogram, cells: Cells, bins: list[tuple[float, float]]
) -> tuple[list[dict[str, Any]], list[Spot]]:
    tp, fp, fn, tn = cells
    classes = ("Cases", histogram.cases, tp + fn), ("Controls", histogram.controls, -(fp + tn))
    results = histogram.labels or [f"{min(ends):.4g} to {max(ends):.4g}" for ends in bins]
    rows: list[dict[str, Any]] = []
    spots: list[Spot] = []
    for place, (start, end) in enumerate(bins):
        fills = CELL_COLOURS[:2] if place >= histogram.n_negative_bins else CELL_COLOURS[2:]
        for (name, counts, signed_total), fill in zip(classes, fills, strict=True):
            height = counts[place] / signed_total
            rows.append({"x": start, "x2": end, "y": height, "fill": fill})
            count = f"{counts[place]:,} ({words.rounded_percent(abs(height))})"
            facts = {"Result": results[place], "Class": name, "Subjects": count}
            if counts[place]:
                spots.append((start / 2 + end / 2, height, facts))
    return rows, spots


def _share_axis(heights: list[float]) -> dict[str, Any]:
    room = HEADROOM * (max(heights) - min(heights))
    scale = {"domain": [min(heights) - room, max(heights) + room], "nice": False}
    axis = {"labelExpr": "format(abs(datum.value), '~%')", "tickCount": 7}
    title = "Share of the controls (down) and of the cases (up)"
    return charts.quantity("y", title, scale=scale, axis=axis)


def _corner_labels(cells: Cells, *, rising: bool) -> list[Layer]:
    """Each cell is named in its own corner, so that none has to be known by its colour."""
    left = {"align": "left", "dx": 6}, {"value": 0}
    right = {"align": "right", "dx": -2}, {"value": "width"}
    top = {"baseline": "top", "dy": 2}, {"value": 0}
    bottom = {"baseline": "bottom", "dy": -4}, {"value": "height"}
    corners = product((right, left) if rising else (left, right), (top, bottom))
    return [
        charts.layer(
            [{"label": f"{name}: {count:,}"}],
            {"type": "text", **across, **up},
            x=x,
            y=y,
            text={"field": "label"},
        )
        for name, count, ((across, x), (up, y)) in zip(CELL_NAMES, cells, corners, strict=True)
    ]
