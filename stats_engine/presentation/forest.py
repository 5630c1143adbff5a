"""Forest plots: estimates with their intervals, one to a row."""

from collections.abc import Sequence
from typing import Any

from stats_engine.presentation import charts, words, wrapping
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.model import Chart, Series
from stats_engine.results import OpenEstimate, Pair

MOST_ROWS = 28
WIDTH = 380  # there is no axis at the side
INSET, INTERVAL_HEIGHT = 4, 20


def forest_chart(
    title: str,
    estimates: Sequence[tuple[str, OpenEstimate]],
    x_title: str,
    *,
    notes: Sequence[str] = (),
    guides: Sequence[Layer] = (),
) -> Chart:
    """Each interval lies under a strip with its label and figures, so a column is wide enough.

    `guides` are drawn behind them.
    """
    rows, height = _rows(estimates)
    x = charts.quantity("x", x_title, scale={"padding": 16, "zero": False}, axis={"tickCount": 6})
    top, y = (charts.quantity(field, scale=None) for field in ("top", "y"))
    left, right = {"value": 0}, {"value": "width"}
    strip = {"type": "rect", "color": "#F1F1F1"}
    text = {"type": "text", "baseline": "top", "dy": INSET}
    label, figures = text | {"align": "left", "dx": INSET}, text | {"align": "right", "dx": -INSET}
    line = {"type": "rule", "color": charts.COLOURS[0], "strokeWidth": 2}
    square = {"type": "square", "color": charts.COLOURS[0], "size": 70, "opacity": 1}
    layers = [
        *guides,
        charts.layer(rows, strip, x=left, x2=right, y=top, y2={"field": "bottom"}),
        charts.layer(rows, label, x=left, y=top, text={"field": "label"}),
        charts.layer(rows, figures, x=right, y=top, text={"field": "shown"}),
        charts.layer(rows, line, x=x | {"field": "low"}, x2={"field": "high"}, y=y),
        charts.layer(rows, square, x=x, y=y),
    ]
    coordinates = [_series(*each) for each in estimates]
    drawn = charts.chart(
        title, layers, coordinates=coordinates, notes=notes, height=height, width=WIDTH
    )
    definition = drawn.vega_lite | {"usermeta": charts.FIXED_HEIGHT}
    return drawn.model_copy(update={"vega_lite": definition})


def _rows(estimates: Sequence[tuple[str, OpenEstimate]]) -> tuple[list[dict[str, Any]], int]:
    """With their places in pixels from the top, and the height of them all."""
    rows, top = [], 0
    for label, each in estimates:
        low, high = (each.estimate if end is None else end for end in each.ci or (None, None))
        shown = words.with_interval(each)
        room = max(WIDTH - wrapping.width_of(shown, 11) - 5 * INSET, WIDTH / 4)
        lines = wrapping.lines(label, room)
        bottom = top + charts.LINE_HEIGHT * len(lines) + INSET + 1
        place = {"top": top, "bottom": bottom, "y": bottom + INTERVAL_HEIGHT / 2}
        texts = {"label": "\n".join(lines), "shown": shown}
        rows.append({"x": each.estimate, "low": low, "high": high, **place, **texts})
        top = bottom + INTERVAL_HEIGHT
    return rows, max(top, INTERVAL_HEIGHT)


def _series(label: str, each: OpenEstimate) -> Series:
    low, high = each.ci or (None, None)
    return Series(label, {"Estimate": [each.estimate], "Lower limit": [low], "Upper limit": [high]})


def differences_chart(
    pairs: Sequence[Pair], measure: str, level: float, margins: Sequence[float] = ()
) -> Chart:
    unadjusted = ", not adjusted for their number" if pairs[1:] else ""
    notes = [f"Lines: {words.percent(level)} intervals{unadjusted}"]
    if len(pairs) > MOST_ROWS:
        notes.append(f"The {MOST_ROWS} smallest p-values of {len(pairs):,} pairs")
        tested = [pair for pair in pairs if pair.test.p_value is not None]
        pairs = sorted(tested, key=lambda pair: pair.test.p_value or 0)[:MOST_ROWS]
    guides = [charts.upright([0], {"color": "#333333"})]
    if margins:
        guides.append(charts.upright(margins, {"color": charts.COLOURS[1], "strokeDash": [5, 3]}))
        notes.append("Dashed: the margin")
    estimates = [(pair.title, pair.difference) for pair in pairs]
    return forest_chart(
        "Differences", estimates, f"Difference in {measure}", notes=notes, guides=guides
    )
