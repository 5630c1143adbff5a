"""A marker against a truth in degrees, as box plots."""

from collections.abc import Sequence
from typing import Any

from stats_engine.core.spreads import PERCENTS, Spread
from stats_engine.data.grades import Grading
from stats_engine.labels import label_text
from stats_engine.presentation import charts, wrapping
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series
from stats_engine.spec import Marker

FIELDS = ("lowest", "low", "y", "high", "highest")
WIDEST_BOX, BOX_ALONG_A_SCALE, WIDEST_LABEL = 44, 10, 90
FILL = "#BBD9EC"


def box_chart(marker: Marker, spreads: Sequence[Spread], reference: Grading) -> Chart:
    rows = [{"x": each.at, **dict(zip(FIELDS, each.percentiles, strict=True))} for each in spreads]
    notes = ["Boxes: the median and quartiles", "Lines: the 5th to the 95th percentile"]
    if reference.levels:
        x, labels = charts.category_axis(reference.levels, reference.column)
        layers, width = [labels], min(0.6 * charts.SIDE / len(rows), WIDEST_BOX)
    else:
        x = charts.quantity("x", reference.column, scale={"zero": False, "padding": 16})
        layers, width = [], BOX_ALONG_A_SCALE
        notes.append(f"Subjects are grouped by {reference.column}; a box is at its group's median")
    if marker.limits:
        notes.append("Results beyond a detection limit are drawn on it")
    y, names = _marker_axis(marker)
    colour = charts.COLOURS[0]
    whisker = {"type": "rule", "color": colour, "strokeWidth": 1.5}
    box = {"type": "bar", "orient": "vertical", "size": width, "fill": FILL, "stroke": colour}
    median = {"type": "tick", "orient": "horizontal", "size": width, "thickness": 2.5, "opacity": 1}
    layers += [
        charts.layer(rows, whisker, x=x, y=y | {"field": "lowest"}, y2={"field": "highest"}),
        charts.layer(rows, box, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
        charts.layer(rows, median | {"color": "black"}, x=x, y=y),
        *names,
        hover([_spot(marker, each, reference) for each in spreads], x, y),
    ]
    title, coordinates = f"{marker.name} by {reference.column}", _series(marker, spreads, reference)
    return charts.chart(title, layers, coordinates=[coordinates], notes=notes)


def _marker_axis(marker: Marker) -> tuple[dict[str, Any], list[Layer]]:
    """A marker's levels are named by marks, as an axis could do so only through an expression."""
    if not marker.levels:
        snug = {"zero": False, "nice": False, "padding": 8}
        return charts.quantity("y", marker.name, scale=snug), []
    step = 1 + (len(marker.levels) - 1) // charts.MOST_CATEGORY_LABELS
    shown = dict(list(enumerate(map(label_text, marker.levels)))[::step])
    room = min(max(wrapping.width_of(label, 11) for label in shown.values()), WIDEST_LABEL)
    axis = {"labels": False, "values": list(shown), "titlePadding": room + 10}
    scale = {"domain": [-0.5, len(marker.levels) - 0.5], "nice": False}
    y = charts.quantity("y", marker.name, scale=scale, axis=axis)
    rows = [{"y": place, "label": label} for place, label in shown.items()]
    text = {"type": "text", "align": "right", "dx": -8, "limit": WIDEST_LABEL}
    return y, [charts.layer(rows, text, x={"value": 0}, y=y, text={"field": "label"})]


def _in_units(value: float, levels: Sequence[object] | None) -> float | str:
    return label_text(levels[int(value)]) if levels else value


def _spot(marker: Marker, spread: Spread, reference: Grading) -> Spot:
    def text(value: float, levels: Sequence[object] | None) -> str:
        return str(_in_units(value, levels)) if levels else f"{value:.4g}"

    _, low, median, high, _ = (text(value, marker.levels) for value in spread.percentiles)
    facts = {
        "Reference": text(spread.at, reference.levels),
        "Subjects": f"{spread.n_total:,}",
        "Median": median,
        "Quartiles": f"{low} to {high}",
    }
    return spread.at, spread.percentiles[2], facts


def _series(marker: Marker, spreads: Sequence[Spread], reference: Grading) -> Series:
    percentiles = {
        f"Percentile {percent}": [_in_units(each.percentiles[i], marker.levels) for each in spreads]
        for i, percent in enumerate(PERCENTS)
    }
    places = [_in_units(each.at, reference.levels) for each in spreads]
    counts = [each.n_total for each in spreads]
    return Series(marker.name, {"Reference": places, "Subjects": counts, **percentiles})
