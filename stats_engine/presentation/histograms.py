"""The two classes' distributions on either side of a cutoff."""

from itertools import pairwise
from typing import Any

from stats_engine.core.distributions import Histogram
from stats_engine.presentation import charts
from stats_engine.presentation.model import Chart

Cells = tuple[int, int, int, int]
"""True positives, false positives, false negatives and true negatives."""

CELL_NAMES = ("True positives", "False positives", "False negatives", "True negatives")
CELL_COLOURS = ("#F5D3B8", charts.COLOURS[0], charts.COLOURS[1], "#BBD9EC")  # errors stand out


def histogram_chart(histogram: Histogram, cells: Cells, rule: str, marker: str) -> Chart:
    """Cases above the axis and controls below it, each as shares of their own class."""
    labels = [f"{name}: {count:,}" for name, count in zip(CELL_NAMES, cells, strict=True)]
    tp, fp, fn, tn = cells
    if edges := histogram.edges:
        scale = {"domain": [min(edges), max(edges)], "nice": False}
        x, layers = charts.quantity("x", marker, scale=scale, axis={"tickCount": 7}), []
        bins, cutoff = list(pairwise(edges)), edges[histogram.n_negative_bins]
    else:
        x, text = charts.category_axis(histogram.labels or [], marker)
        bins = [(place - 0.4, place + 0.4) for place in range(len(histogram.cases))]
        layers, cutoff = [text], histogram.n_negative_bins - 0.5
    rows: list[dict[str, Any]] = []
    for place, (start, end) in enumerate(bins):
        of_cases, of_controls = labels[:2] if place >= histogram.n_negative_bins else labels[2:]
        span = {"x": start, "x2": end}
        rows.append(span | {"cell": of_cases, "y": histogram.cases[place] / (tp + fn)})
        rows.append(span | {"cell": of_controls, "y": -histogram.controls[place] / (fp + tn)})
    axis = {"labelExpr": "format(abs(datum.value), '~%')", "tickCount": 7}
    y = charts.quantity("y", "Share of the controls (down) and of the cases (up)", axis=axis)
    colour = {
        "field": "cell",
        "type": "nominal",
        "scale": {"domain": labels, "range": list(CELL_COLOURS)},
        "legend": {"title": None, "symbolType": "square", "symbolSize": 160, "rowPadding": 2},
    }
    bars = {"type": "rect", "stroke": "white", "strokeWidth": 0.5}
    layers += [
        charts.layer(rows, bars, x=x, x2={"field": "x2"}, y=y, y2={"datum": 0}, color=colour),
        charts.horizontal([0], {"color": "#333333"}),
        charts.upright([cutoff], charts.DASHED),
    ]
    notes = [f"Dashed: {rule}"]
    if n_beyond := sum(cells) - sum(histogram.cases) - sum(histogram.controls):
        notes.append(f"Outlying subjects beyond the axis: {n_beyond:,}")
    return charts.chart("Cases and controls", layers, notes=notes)
