"""The house style of charts, as Vega-Lite data. Users' text goes into data, never expressions."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from stats_engine.presentation import wrapping
from stats_engine.presentation.hovering import is_hover
from stats_engine.presentation.model import Chart, Series

Layer = dict[str, Any]
Item = TypeVar("Item")

SIDE = 340
LEGEND_LABEL_WIDTH = SIDE - 36
LINE_HEIGHT = 13
FIXED_HEIGHT = {"fixed_height": True}
GREY = "#777777"
# Okabe and Ito's colours suit colour-blind readers; the dashes survive greyscale, and the
# palest colours have those with the most ink.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9", "#777777"]
DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [15, 3], [4, 2], [12, 2, 5, 2], [8, 2, 2, 2, 2, 2]]
MOST_SERIES = len(COLOURS)
MOST_CATEGORY_LABELS = 12
DASHED = {"color": "#333333", "strokeDash": [5, 3]}
CONFIG = {
    "font": "Arial, Helvetica, Liberation Sans, sans-serif",
    "background": "white",
    "lineBreak": "\n",
    # Vega-Lite would describe each mark by an expression with the axes' titles, users' text, in it.
    "aria": False,
    "view": {"stroke": None},
    "title": {
        "fontSize": 14,
        "anchor": "start",
        "frame": "group",
        "subtitleColor": "#444444",
        "subtitleFontSize": 11,
        "offset": 8,
    },
    "text": {"fontSize": 11, "lineHeight": LINE_HEIGHT},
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
        # A stroke that is long enough to show its dashes, in a row no taller than its text.
        "symbolType": "M-1,0L5,0",
        "symbolSize": 100,
        "labelOffset": 23,
        "symbolStrokeWidth": 2,
        "symbolOpacity": 1,
        "rowPadding": 3,
        "offset": 10,
    },
}


def chart(
    title: str,
    layers: Sequence[Layer],
    *,
    coordinates: Sequence[Series],
    notes: Sequence[str] = (),
    height: int = SIDE,
    width: int = SIDE,
) -> Chart:
    heading = {
        "text": wrapping.lines(title, width, font_size=15),  # bold is wider
        "subtitle": [line for note in notes for line in wrapping.lines(note, width)],
    }
    definition = {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "description": ". ".join([title, *notes]),
        "title": heading if notes else {"text": heading["text"]},
        "width": width,
        "height": height,
        "layer": sorted(layers, key=is_hover),  # on top, or marks would take the pointer from it
        "config": CONFIG,
    }
    return Chart(title=title, vega_lite=definition, coordinates=list(coordinates))


def overlaid(
    base: Chart, layers: Sequence[Layer], coordinates: Sequence[Series], notes: Sequence[str]
) -> Chart:
    """A chart with new notes, and more layers on top."""
    return chart(
        base.title,
        [*base.vega_lite["layer"], *layers],
        coordinates=[*base.coordinates, *coordinates],
        notes=notes,
        height=base.vega_lite["height"],
    )


def first_few(items: Sequence[Item], most: int, what: str) -> tuple[Sequence[Item], list[str]]:
    """Those that there is room to draw, and a note if that is not all."""
    notes = [f"Only the first {most} of {len(items):,} {what} are drawn"]
    return items[:most], notes if len(items) > most else []


def layer(rows: Sequence[dict[str, Any]], mark: dict[str, Any], **encoding: Any) -> Layer:
    """A row's `series` is its label in the legend of `by_series`."""
    broken = {label: _legend_label(label) for label in {row.get("series") for row in rows} if label}
    values = [row | {"series": broken[row["series"]]} for row in rows] if broken else list(rows)
    return {"data": {"values": values}, "mark": mark, "encoding": encoding}


def _legend_label(label: str) -> str:
    return "\n".join(wrapping.lines(label, LEGEND_LABEL_WIDTH))


def quantity(field: str, title: str | None = None, **more: Any) -> dict[str, Any]:
    titled = {"title": wrapping.lines(title, SIDE, font_size=12)} if title else {}
    return {"field": field, "type": "quantitative", **titled, **more}


def share_axis(field: str, title: str) -> dict[str, Any]:
    axis = {"values": [0, 0.2, 0.4, 0.6, 0.8, 1], "format": ".1f"}
    return quantity(field, title, scale={"domain": [0, 1]}, axis=axis)


def category_axis(labels: Sequence[str], title: str) -> tuple[dict[str, Any], Layer]:
    """An x axis with the i-th label at i, so that marks can also lie between two of them."""
    rows, padding = category_labels(dict(enumerate(labels)))
    axis = {"labels": False, "ticks": False, "grid": False, "titlePadding": padding}
    scale = {"domain": [-0.5, len(labels) - 0.5], "nice": False}
    x = quantity("x", title, scale=scale, axis=axis)
    return x, labels_beneath(rows, x)


def category_labels(labels: Mapping[int, str]) -> tuple[list[dict[str, Any]], int]:
    """Rows for `labels_beneath` of as many as there is room for, and the height that they need."""
    shown = list(labels.items())[:: 1 + max(len(labels) - 1, 0) // MOST_CATEGORY_LABELS]
    broken = {place: wrapping.lines(label, SIDE / len(shown) - 3) for place, label in shown}
    rows = [{"x": place, "label": "\n".join(lines)} for place, lines in broken.items()]
    return rows, 11 + LINE_HEIGHT * max(map(len, broken.values()), default=0)


def labels_beneath(rows: Sequence[dict[str, Any]], x: dict[str, Any]) -> Layer:
    """As marks, because an axis could show them only through an expression."""
    text = {"type": "text", "baseline": "top", "dy": 6}
    return layer(rows, text, x=x, y={"value": "height"}, text={"field": "label"})


def dots(rows: Sequence[dict[str, Any]], colour: str, **encoding: Any) -> Layer:
    """Points that stand out from a line."""
    mark = {"type": "circle", "size": 110, "opacity": 1, "color": colour, "stroke": "black"}
    return layer(rows, mark, **encoding)


def by_series(labels: Sequence[str], legend_title: str | None = None) -> dict[str, Any]:
    """Colour and dash for the field `series`, with one legend for both."""

    title = legend_title and wrapping.lines(legend_title, SIDE)

    def channel(styles: Sequence[Any]) -> dict[str, Any]:
        scale = {"domain": list(map(_legend_label, labels)), "range": list(styles[: len(labels)])}
        return {"field": "series", "type": "nominal", "scale": scale, "title": title}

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
