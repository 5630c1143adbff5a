"""A forest plot of differences."""

from collections.abc import Sequence

from stats_engine.presentation import charts, words
from stats_engine.presentation.model import Chart
from stats_engine.results import Pair

MOST_PAIRS = 28
ROW_HEIGHT = 30


def forest_chart(
    pairs: Sequence[Pair], measure: str, level: float, margins: Sequence[float] = ()
) -> Chart:
    unadjusted = ", not adjusted for their number" if pairs[1:] else ""
    notes = [f"Lines: {words.percent(level)} intervals{unadjusted}"]
    if len(pairs) > MOST_PAIRS:
        notes.append(f"The {MOST_PAIRS} smallest p-values of {len(pairs):,} pairs")
        tested = [pair for pair in pairs if pair.test.p_value is not None]
        pairs = sorted(tested, key=lambda pair: pair.test.p_value or 0)[:MOST_PAIRS]
    rows = [
        {
            "Pair": f"{pair.first} − {pair.second}",
            "Difference": words.with_interval(pair.difference),
            "x": pair.difference.estimate,
            "low": pair.difference.ci[0] if pair.difference.ci else pair.difference.estimate,
            "high": pair.difference.ci[1] if pair.difference.ci else pair.difference.estimate,
        }
        for pair in pairs
    ]
    x = charts.quantity(
        "x", f"Difference in {measure}", scale={"padding": 12}, axis={"tickCount": 6}
    )
    y = {
        "field": "Pair",
        "type": "nominal",
        "sort": None,
        "title": None,
        "axis": {"ticks": False, "labelPadding": 6},
    }
    colour = charts.COLOURS[0]
    figures = {"type": "text", "align": "left", "dx": 8}
    layers = [
        charts.layer([{"x": 0}], {"type": "rule", "color": "#333333"}, x=x),
        charts.layer(
            rows,
            {"type": "rule", "color": colour, "strokeWidth": 2},
            x=x | {"field": "low"},
            x2={"field": "high"},
            y=y,
        ),
        charts.layer(rows, {"type": "square", "color": colour, "size": 70, "opacity": 1}, x=x, y=y),
        charts.layer(rows, figures, x={"value": "width"}, y=y, text={"field": "Difference"}),
    ]
    if margins:
        dashed = {"type": "rule", "color": charts.COLOURS[1], "strokeDash": [5, 3]}
        layers.append(charts.layer([{"x": margin} for margin in margins], dashed, x=x))
        notes.append("Dashed: the margin")
    height = ROW_HEIGHT * max(len(rows), 2)
    return charts.chart("Differences", layers, notes=notes, height=height)
