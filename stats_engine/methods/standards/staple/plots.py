"""`staple` in charts."""

from itertools import pairwise
from typing import Any

from stats_engine.methods.standards.staple.schema import Consensus, Rater, StapleResult
from stats_engine.presentation import charts, operating_points, words
from stats_engine.presentation.curve_charts import X, Y
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Columns, Series

KEY = {
    "field": "series",
    "type": "nominal",
    "sort": None,
    "title": None,
    "scale": {"range": charts.COLOURS[:1]},
    "legend": {"symbolType": "circle", "symbolSize": 60, "labelOffset": 4, "symbolLimit": 20},
}


def staple_charts(result: StapleResult, level: float) -> list[Chart]:
    if result.consensus is None:
        return []
    return [_raters_chart(result.markers, level), _consensus_chart(result.consensus)]


def _raters_chart(raters: list[Rater], level: float) -> Chart:
    """Numbers tell the points apart, as colours could not for many raters, or in grey."""
    rows: list[dict[str, Any]] = []
    spots: list[Spot] = []
    coordinates = []
    for number, rater in enumerate(raters, 1):
        se, sp = rater.sensitivity.estimate, rater.specificity.estimate
        if se is None or sp is None:
            continue
        low, high = rater.sensitivity.ci or (se, se)
        right, left = (None if end is None else 1 - end for end in rater.specificity.ci or (sp, sp))
        ends = {"low": low, "high": high, "left": left, "right": right}
        rows.append(
            {"x": 1 - sp, "y": se, "n": str(number), "series": f"{number}: {rater.name}", **ends}
        )
        spots.append((1 - sp, se, {"Rater": rater.name, **operating_points.accuracy_facts(se, sp)}))
        columns = {**operating_points.accuracy_columns([se], [sp]), **_limit_columns(rater)}
        coordinates.append(Series(rater.name, columns))
    line = {"type": "rule", "color": charts.COLOURS[0], "strokeWidth": 1.5}
    disc = {"type": "circle", "size": 220, "opacity": 1, "stroke": "white", "strokeWidth": 0.5}
    text = {"type": "text", "color": "white", "fontWeight": "bold"}
    layers = [
        charts.guide((0, 0), (1, 1)),
        charts.layer(rows, line, x=X | {"field": "left"}, x2={"field": "right"}, y=Y),
        charts.layer(rows, line, x=X, y=Y | {"field": "low"}, y2={"field": "high"}),
        charts.layer(rows, disc, x=X, y=Y, color=KEY),
        charts.layer(rows, text, x=X, y=Y, text={"field": "n"}),
        hover(spots, X, Y),
    ]
    notes = [f"Lines: {words.percent(level)} intervals"]
    return charts.chart("Raters in ROC space", layers, coordinates=coordinates, notes=notes)


def _limit_columns(rater: Rater) -> Columns:
    limits = {"Sensitivity": rater.sensitivity.ci, "Specificity": rater.specificity.ci}
    return {
        f"{measure}, {side} limit": [end]
        for measure, ci in limits.items()
        for side, end in zip(("lower", "upper"), ci or (None, None), strict=True)
    }


def _consensus_chart(consensus: Consensus) -> Chart:
    counts = consensus.histogram
    edges = [k / len(counts) for k in range(len(counts) + 1)]
    rows = [
        {"x": start, "x2": end, "middle": (start + end) / 2, "y": n, "label": _short(n)}
        for (start, end), n in zip(pairwise(edges), counts, strict=True)
    ]
    x = charts.share_axis("x", "Probability of the condition")
    y = charts.quantity("y", "Items", scale={"domain": [0, 1.08 * max(counts)], "nice": False})
    bars = {"type": "rect", "color": charts.COLOURS[0], "stroke": "white", "strokeWidth": 0.5}
    above = {"type": "text", "baseline": "bottom", "dy": -2}
    layers = [
        charts.layer(rows, bars, x=x, x2={"field": "x2"}, y=y, y2={"datum": 0}),
        charts.layer(rows, above, x=x | {"field": "middle"}, y=y, text={"field": "label"}),
        charts.upright([0.5], charts.DASHED),
    ]
    notes = [f"Right of the dashed line: the {consensus.n_positive:,} positive items"]
    return charts.chart("Consensus", layers, coordinates=[_by_row(consensus)], notes=notes)


def _short(count: int) -> str:
    """Narrow enough for a bar."""
    if count < 10_000:
        return f"{count:,}"
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.1f}M"


def _by_row(consensus: Consensus) -> Series:
    """What the bars count, which is also the table to set beside the data."""
    chances = consensus.probability
    positive = [None if each is None else 1 if each > 0.5 else 0 for each in chances]
    columns: Columns = {
        "Row": range(1, len(chances) + 1),
        "Probability": chances,
        "Positive": positive,
    }
    return Series("Consensus", columns)
