"""Forest plots: estimates with their intervals, one to a row."""

from collections.abc import Sequence

from stats_engine.presentation import charts, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.model import Chart
from stats_engine.results import OpenEstimate, Pair

MOST_ROWS = 28
ROW_HEIGHT = 30
ROW_AXIS = {"sort": None, "title": None, "axis": {"ticks": False, "labelPadding": 6}}


def forest_chart(
    title: str,
    estimates: Sequence[tuple[str, OpenEstimate]],
    x_title: str,
    *,
    notes: Sequence[str] = (),
    guides: Sequence[Layer] = (),
) -> Chart:
    """`estimates` are labelled; `guides` are drawn behind them."""
    rows = []
    for label, each in estimates:
        low, high = (each.estimate if end is None else end for end in each.ci or (None, None))
        shown = words.with_interval(each)
        rows.append({"label": label, "shown": shown, "x": each.estimate, "low": low, "high": high})
    scale = {"padding": 12, "zero": False}
    x = charts.quantity("x", x_title, scale=scale, axis={"tickCount": 6})
    y = {"field": "label", "type": "nominal", **ROW_AXIS}
    line = {"type": "rule", "color": charts.COLOURS[0], "strokeWidth": 2}
    square = {"type": "square", "color": charts.COLOURS[0], "size": 70, "opacity": 1}
    figures = {"type": "text", "align": "left", "dx": 8}
    layers = [
        *guides,
        charts.layer(rows, line, x=x | {"field": "low"}, x2={"field": "high"}, y=y),
        charts.layer(rows, square, x=x, y=y),
        charts.layer(rows, figures, x={"value": "width"}, y=y, text={"field": "shown"}),
    ]
    return charts.chart(title, layers, notes=notes, height=ROW_HEIGHT * max(len(rows), 2))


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
