"""The chart of who read what."""

from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from stats_engine.methods.readers.reader_design.schema import ReaderDesignResult, ReaderInModality
from stats_engine.presentation import charts
from stats_engine.presentation.model import Chart, Series

MOST_ROWS = 60
ROW_HEIGHT = 18
WIDTH, LABEL_WIDTH = 250, 150  # together they stay legible in a journal's column
ALL, SOME, NONE = "All read", "Some missing", "Not read"
SHADES = {ALL: charts.COLOURS[0], SOME: charts.COLOURS[5], NONE: "#E4E4E4"}


def coverage_chart(result: ReaderDesignResult) -> Chart:
    by_reader = sorted(range(len(result.cells)), key=lambda i: i % result.n_readers)
    places, notes = charts.first_few(by_reader, MOST_ROWS, "rows")
    cells = [result.cells[place] for place in places]
    titles = [c.reader + f", {c.modality}" * (result.n_modalities > 1) for c in cells]
    bars = [
        bar | {"y": row + 0.1, "y2": row + 0.9}
        for row, cell in enumerate(cells)
        for bar in _bars(cell, result.stretches)
    ]
    order = "by block, then by label" if result.n_blocks > 1 else "in the order of their labels"
    scale = {"domain": [0, result.n_read], "nice": False}
    x = charts.quantity("x", f"Cases, {order}", scale=scale, axis={"grid": False, "tickMinStep": 1})
    y = charts.quantity("y", scale={"domain": [len(cells), 0], "nice": False}, axis=None)
    shades = {"domain": list(SHADES), "range": list(SHADES.values())}
    legend = {"direction": "horizontal", "symbolType": "square", "labelOffset": 4}
    fill = {"field": "state", "type": "nominal", "scale": shades, "title": None, "legend": legend}
    labels = [{"y": row + 0.5, "label": title} for row, title in enumerate(titles)]
    text = {"type": "text", "align": "right", "dx": -6, "limit": LABEL_WIDTH}
    layers = [
        charts.layer(
            bars, {"type": "rect"}, x=x, x2={"field": "x2"}, y=y, y2={"field": "y2"}, fill=fill
        ),
        charts.layer(labels, text, x={"value": 0}, y=y, text={"field": "label"}),
    ]
    coordinates = [
        Series(title, {"Cases in the stretch": result.stretches, "Cases read": cell.coverage})
        for title, cell in zip(titles, cells, strict=True)
    ]
    title, height = f"Who read what: {result.marker}", ROW_HEIGHT * max(len(cells), 3)
    return charts.chart(
        title, layers, coordinates=coordinates, notes=notes, height=height, width=WIDTH
    )


def _bars(cell: ReaderInModality, stretches: list[int]) -> Iterator[dict[str, Any]]:
    """Neighbouring stretches in one state are one bar."""
    states = (
        ALL if read == size else SOME if read else NONE
        for read, size in zip(cell.coverage, stretches, strict=True)
    )
    start = 0
    for state, run in groupby(zip(states, accumulate(stretches), strict=True), lambda s: s[0]):
        *_, (_, end) = run
        yield {"x": start, "x2": end, "state": state}
        start = end
