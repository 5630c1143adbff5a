"""The house style of charts, as Vega-Lite data. Users' text goes into data, never expressions."""

from collections.abc import Sequence
from typing import Any, TypeVar

from stats_engine.presentation.model import Chart

Layer = dict[str, Any]
Item = TypeVar("Item")

SIDE = 340
GREY = "#777777"
# Okabe and Ito's colours suit colour-blind readers; the dashes survive greyscale.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9", "#777777"]
DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [12, 4], [4, 4], [1, 4], [8, 2, 2, 2, 2, 2]]
MOST_SERIES = len(COLOURS)
MOST_CATEGORY_LABELS = 12
DASHED = {"color": "#333333", "strokeDash": [5, 3]}
CONFIG = {
    "font": "Arial, Helvetica, Liberation Sans, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "title": {"fontSize": 14, "anchor": "start", "frame": "group", "subtitleColor": "#444444"},
    "axis": {
        "labelFontSize": 11,
        "labelLimit": 260,
        "labelFlush": False,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "gridColor": "#EEEEEE",
        "domainColor": "#333333",
        "tickColor": "#333333",
    },
    "legend": {
        "orient": "bottom",
        "direction": "vertical",
        "labelFontSize": 11,
        "labelLimit": 600,
        "titleFontWeight": "normal",
        "titleLimit": 600,
        "symbolType": "stroke",
        "symbolSize": 700,
        "symbolStrokeWidth": 2,
        "symbolOpacity": 1,
        "rowPadding": -10,
    },
}


def chart(
    title: str, layers: Sequence[Layer], *, notes: Sequence[str] = (), height: int = SIDE
) -> Chart:
    definition = {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "title": {"text": title, "subtitle": list(notes)} if notes else title,
        "width": SIDE,
        "height": height,
        "layer": list(layers),
        "config": CONFIG,
    }
    return Chart(title=title, vega_lite=definition)


def overlaid(base: Chart, title: str, layers: Sequence[Layer], notes: Sequence[str]) -> Chart:
    """A chart under a new title and notes, with more layers on top."""
    definition = base.vega_lite
    return chart(title, [*definition["layer"], *layers], notes=notes, height=definition["height"])


def first_few(items: Sequence[Item], most: int, what: str) -> tuple[Sequence[Item], list[str]]:
    """Those that there is room to draw, and a note if that is not all."""
    notes = [f"Only the first {most} of {len(items):,} {what} are drawn"]
    return items[:most], notes if len(items) > most else []


def layer(rows: Sequence[dict[str, Any]], mark: dict[str, Any], **encoding: Any) -> Layer:
    return {"data": {"values": list(rows)}, "mark": mark, "encoding": encoding}


def quantity(field: str, title: str | None = None, **more: Any) -> dict[str, Any]:
    return {"field": field, "type": "quantitative", **({"title": title} if title else {}), **more}


def share_axis(field: str, title: str) -> dict[str, Any]:
    axis = {"values": [0, 0.2, 0.4, 0.6, 0.8, 1], "format": ".1f"}
    return quantity(field, title, scale={"domain": [0, 1]}, axis=axis)


def category_axis(labels: Sequence[str], title: str) -> tuple[dict[str, Any], Layer]:
    """An x axis with the i-th label at i, so that marks can also lie between two of them."""
    axis = {"labels": False, "ticks": False, "grid": False, "titlePadding": 24}
    scale = {"domain": [-0.5, len(labels) - 0.5], "nice": False}
    x = quantity("x", title, scale=scale, axis=axis)
    rows = [{"x": place, "label": label} for place, label in enumerate(labels)]
    rows = rows[:: 1 + (len(rows) - 1) // MOST_CATEGORY_LABELS]
    text = {"type": "text", "baseline": "top", "dy": 6, "limit": SIDE / len(rows)}
    return x, layer(rows, text, x=x, y={"value": "height"}, text={"field": "label"})


def dots(rows: Sequence[dict[str, Any]], colour: str, **encoding: Any) -> Layer:
    """Points that stand out from a line."""
    mark = {"type": "circle", "size": 90, "opacity": 1, "color": colour, "stroke": "white"}
    return layer(rows, mark, **encoding)


def by_series(labels: Sequence[str], legend_title: str | None = None) -> dict[str, Any]:
    """Colour and dash for the field `series`, with one legend for both."""

    def channel(styles: Sequence[Any]) -> dict[str, Any]:
        scale = {"domain": list(labels), "range": list(styles[: len(labels)])}
        return {"field": "series", "type": "nominal", "scale": scale, "title": legend_title}

    return {"color": channel(COLOURS), "strokeDash": channel(DASHES)}


def guide(start: tuple[float, float], end: tuple[float, float]) -> Layer:
    """A thin line that the eye compares with, such as the diagonal of chance."""
    rows = [{"x": x, "y": y} for x, y in (start, end)]
    mark = {"type": "line", "color": "#AAAAAA", "strokeWidth": 1}
    return layer(rows, mark, x=quantity("x"), y=quantity("y"))


def upright(xs: Sequence[float], style: dict[str, Any]) -> Layer:
    """Vertical lines across the whole chart."""
    return layer([{"x": x} for x in xs], {"type": "rule", **style}, x=quantity("x"))


def horizontal(ys: Sequence[float], style: dict[str, Any]) -> Layer:
    """Level lines across the whole chart."""
    return layer([{"y": y} for y in ys], {"type": "rule", **style}, y=quantity("y"))


def hover(rows: Sequence[dict[str, Any]], fields: Sequence[str], **encoding: Any) -> Layer:
    """Unseen points that show `fields` under the pointer."""
    tooltip = [{"field": field, "type": "nominal"} for field in fields]
    return layer(rows, {"type": "circle", "size": 80, "opacity": 0}, tooltip=tooltip, **encoding)
