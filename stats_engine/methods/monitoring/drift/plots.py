"""A chart for each measure: estimates, limits and states by period, over the counts of cases."""

from collections.abc import Mapping, Sequence
from typing import Any

from stats_engine.methods.monitoring.drift.reasons import value_text
from stats_engine.methods.monitoring.drift.schema import (
    AT_CUTOFF,
    MEASURES,
    OF_CALIBRATION,
    Measure,
    Performance,
    Period,
    State,
)
from stats_engine.presentation import charts, words, wrapping
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.hovering import hover
from stats_engine.presentation.model import Chart, Series
from stats_engine.presentation.stacking import stacked

HEIGHT, COUNTS_HEIGHT = 210, 44
MOST_PERIODS = 60
LIMIT = "#B03A00"
# Shape and fill tell the states apart, so that colour need not.
Styles = Mapping[State, tuple[str, str, str]]
STYLES: Styles = {
    "ok": ("OK", "circle", charts.COLOURS[0]),
    "watch": ("Watch", "diamond", "#F5C04A"),
    "alert": ("Alert", "triangle-down", "#8A1500"),
    "provisional": ("Provisional", "circle", "white"),
    "insufficient": ("Too few", "square", "white"),
}
UNJUDGED_STYLES: Styles = {
    "ok": ("Not judged", "circle", "#9A9A9A"),
    **{state: style for state, style in STYLES.items() if state not in ("ok", "alert")},
}


def measure_chart(
    measure: Measure, who: str, baseline: Performance, periods: Sequence[Period], level: float
) -> Chart:
    shown, title = periods[-MOST_PERIODS:], words.capitalised(MEASURES[measure])
    start = baseline.estimate_of(measure)
    styles = UNJUDGED_STYLES if measure == "positive_rate" or start.estimate is None else STYLES
    rows = _rows(shown, measure, styles)
    domain = _domain(measure, [start.estimate, *(start.ci or ())], rows)
    hidden = {"labels": False, "ticks": False, "grid": False, "title": None}
    x = charts.quantity("x", scale={"domain": [-0.7, len(rows) - 0.3], "nice": False}, axis=hidden)
    axis = {"tickCount": 6, "minExtent": 36} | ({"format": "%"} if measure in AT_CUTOFF else {})
    y = charts.quantity("y", title, scale={"domain": domain, "nice": False}, axis=axis)
    layers = [
        *_baseline_layers(baseline, measure, y),
        *_limit_layers(rows, domain, x, y),
        *_estimate_layers(rows, styles, x, y),
    ]
    notes = [f"Lines: {words.percent(level)} intervals. Dashed, in grey: the baseline"]
    if measure == "positive_rate":
        notes.append("Not judged: it needs no outcomes, and shows the workload")
    else:
        notes.append("Steps: where a period would start an alert, given those before")
    if any(row["state"] == STYLES["alert"][0] for row in rows):
        notes.append("An alert lasts until the measure has clearly recovered")
    if any(period.pooled for period in shown):
        notes.append("A period includes those with too few that were carried into it")
    if len(shown) < len(periods):
        notes.append(f"Only the last {MOST_PERIODS} of {len(periods):,} periods are drawn")
    return stacked(
        f"{title} by period: {who}",
        [(layers, HEIGHT), (_count_layers(rows, x), COUNTS_HEIGHT)],
        coordinates=[_series(who, _rows(periods, measure, styles))],
        notes=notes,
    )


def _state_of(period: Period, measure: Measure) -> State:
    """Another measure's alert does not mark this one, but a shift of the scores marks all."""
    if not period.is_judged:
        return period.state
    own = (signal.state for signal in period.signals if signal.measure == measure)
    return next(own, "watch" if period.scores_shifted else "ok")


def _rows(periods: Sequence[Period], measure: Measure, styles: Styles) -> list[dict[str, Any]]:
    return [_row(place, period, measure, styles) for place, period in enumerate(periods)]


def _row(place: int, period: Period, measure: Measure, styles: Styles) -> dict[str, Any]:
    estimate = period.judged.estimate_of(measure)
    (low, high), (floor, ceiling) = (
        estimate.ci or (None, None),
        period.limits.get(measure, (None, None)),
    )
    return {
        "x": place,
        "period": period.period,
        "y": estimate.estimate,
        "low": low,
        "high": high,
        "floor": floor,
        "ceiling": ceiling,
        "cases": period.n_cases,
        "state": styles[_state_of(period, measure)][0],
        "is_judged": period.is_judged,
        "shown": words.MISSING
        if estimate.estimate is None
        else value_text(measure, estimate.estimate),
    }


def _domain(
    measure: Measure, of_baseline: Sequence[float | None], rows: Sequence[dict[str, Any]]
) -> list[float]:
    """The wide intervals of periods that were not judged are cut off, or they would set it."""
    values = [*of_baseline, *(row["y"] for row in rows)]
    values += [
        row[key] for row in rows if row["is_judged"] for key in ("low", "high", "floor", "ceiling")
    ]
    present = [value for value in values if value is not None] or [0, 1]
    if measure not in OF_CALIBRATION:
        present = [min(max(value, 0), 1) for value in present]
    padding = 0.05 * (max(present) - min(present)) or 0.05
    return [min(present) - padding, max(present) + padding]


def _baseline_layers(baseline: Performance, measure: Measure, y: dict[str, Any]) -> list[Layer]:
    start, layers = baseline.estimate_of(measure), []
    if start.ci:
        band = [{"y": start.ci[0], "top": start.ci[1]}]
        layers.append(
            charts.layer(band, {"type": "rect", "color": "#E4E4E4"}, y=y, y2={"field": "top"})
        )
    if start.estimate is not None:
        layers.append(charts.horizontal([start.estimate], charts.DASHED))
    return layers


def _limit_layers(
    rows: Sequence[dict[str, Any]], domain: list[float], x: dict[str, Any], y: dict[str, Any]
) -> list[Layer]:
    steps = [
        {"x": row["x"] - 0.5, "end": row["x"] + 0.5, "y": row[side]}
        for row in rows
        for side in ("floor", "ceiling")
        if row[side] is not None and domain[0] <= row[side] <= domain[1]
    ]
    mark = {"type": "rule", "color": LIMIT, "strokeWidth": 2}
    return [charts.layer(steps, mark, x=x, x2={"field": "end"}, y=y)]


def _estimate_layers(
    rows: Sequence[dict[str, Any]], styles: Styles, x: dict[str, Any], y: dict[str, Any]
) -> list[Layer]:
    drawn = [row for row in rows if row["y"] is not None]
    names, shapes, fills = zip(*styles.values(), strict=True)
    legend = {"direction": "horizontal", "labelOffset": 2, "symbolStrokeWidth": 1, "title": None}

    def by_state(looks: Sequence[str]) -> dict[str, Any]:
        scale = {"domain": list(names), "range": list(looks)}
        return {"field": "state", "type": "nominal", "scale": scale, "legend": legend}

    line = {"type": "rule", "color": "#555555", "clip": True}
    size = 70 if len(rows) <= MOST_PERIODS / 2 else 30
    point = {"type": "point", "size": size, "opacity": 1, "stroke": "black", "strokeWidth": 1}
    facts = {"Period": "period", "Estimate": "shown", "Cases": "cases", "State": "state"}
    spots = [(row["x"], row["y"], {k: str(row[v]) for k, v in facts.items()}) for row in drawn]
    return [
        charts.layer(drawn, line, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
        charts.layer(drawn, point, x=x, y=y, shape=by_state(shapes), fill=by_state(fills)),
        hover(spots, x, y),
    ]


def _count_layers(rows: Sequence[dict[str, Any]], x: dict[str, Any]) -> list[Layer]:
    most = max(1, *(row["cases"] for row in rows))
    axis = {"values": [0, most], "format": ",d", "grid": False, "minExtent": 36}
    y = charts.quantity("cases", "Cases", scale={"domain": [0, most], "nice": False}, axis=axis)
    bars = [row | {"x": row["x"] - 0.38, "end": row["x"] + 0.38} for row in rows]
    empty = [{"x": row["x"]} for row in rows if not row["cases"]]
    widest = max(wrapping.width_of(row["period"], 11) for row in rows)
    step = -(-len(rows) // max(int(charts.SIDE / (widest + 14)), 1))
    labels = [
        {"x": row["x"], "label": "\n".join(wrapping.lines(row["period"], charts.SIDE / 3))}
        for row in rows[::step]
    ]
    foot, bar = {"value": "height"}, {"type": "rect", "color": "#9A9A9A"}
    return [
        charts.layer(bars, bar, x=x, x2={"field": "end"}, y=y, y2={"datum": 0}),
        charts.layer(empty, {"type": "text", "text": "0", "dy": -7}, x=x, y=foot),
        charts.layer(
            labels,
            {
                "type": "tick",
                "orient": "vertical",
                "size": 5,
                "yOffset": 2.5,
                "color": "#333333",
                "opacity": 1,
            },
            x=x,
            y=foot,
        ),
        charts.labels_beneath(labels, x),
    ]


def _series(who: str, rows: Sequence[dict[str, Any]]) -> Series:
    headings = {
        "Period": "period",
        "Estimate": "y",
        "Lower limit": "low",
        "Upper limit": "high",
        "Alert below": "floor",
        "Alert above": "ceiling",
        "Cases": "cases",
        "State": "state",
    }
    return Series(who, {heading: [row[key] for row in rows] for heading, key in headings.items()})
