"""One chart for each measure, from the verdicts as they were first given."""

from collections.abc import Iterator, Sequence
from typing import Any

from analyses.web.monitors.timeline import STATES, Line, Moment
from stats_engine.methods.monitoring.drift.schema import MEASURES, Measure
from stats_engine.presentation import charts, words
from stats_engine.presentation.charts import Layer, layer, quantity
from stats_engine.presentation.hovering import hover
from stats_engine.presentation.model import Chart

WIDTH, HEIGHT = 470, 190
MOST_LABELS = 8
ALERTING, NOTED = "#b3261e", "#6b4a00"
# Shape and fill tell the states apart as well as colour does.
MARKS: dict[str, dict[str, Any]] = {
    "ok": {"shape": "circle", "filled": True, "color": "#0c5c38", "size": 40},
    "watch": {"shape": "square", "filled": True, "color": "#a86a00", "size": 50},
    "alert": {"shape": "triangle-down", "filled": True, "color": ALERTING, "size": 110},
    "insufficient": {"shape": "cross", "filled": True, "color": charts.GREY, "size": 50},
    "provisional": {"shape": "circle", "fill": "white", "stroke": charts.GREY, "size": 40},
}
REVISED = {"type": "point", "shape": "diamond", "color": charts.COLOURS[0], "size": 70}


def measure_charts(line: Line) -> list[Chart]:
    return [_chart(line, measure) for measure in line.measures]


def _chart(line: Line, measure: Measure) -> Chart:
    name = words.capitalised(MEASURES[measure])
    x, y = (
        _periods_axis(len(line.moments)),
        quantity("y", scale={"zero": False}, axis={"title": None}),
    )
    drawn = [
        (place, moment, value)
        for place, moment in enumerate(line.moments)
        if (value := moment.value(measure)) is not None
    ]
    spots = [(place, value, _facts(moment, measure)) for place, moment, value in drawn]
    layers = [
        *_baseline(line, measure, y),
        *_limits(line.moments, measure, x, y),
        _intervals(line.moments, measure, x, y),
        *(
            layer(rows, {"type": "point", "opacity": 1, **mark}, x=x, y=y)
            for state, mark in MARKS.items()
            if (
                rows := [
                    {"x": p, "y": v} for p, each, v in drawn if each.state_of(measure) == state
                ]
            )
        ),
        layer(_revisions(line.moments, measure), REVISED, x=x, y=y),
        *_margins(line.moments, x),
        hover(spots, x, y),
    ]
    title = f"{name}: {line.title}"
    filled = [each for each in layers if each["data"]["values"]]
    return charts.chart(title, filled, coordinates=[], height=HEIGHT, width=WIDTH)


def _periods_axis(n_periods: int) -> dict[str, Any]:
    axis = {"labels": False, "ticks": False, "grid": False, "title": None}
    return quantity("x", scale={"domain": [-0.5, n_periods - 0.5], "nice": False}, axis=axis)


def _baseline(line: Line, measure: Measure, y: dict[str, Any]) -> Iterator[Layer]:
    if line.baseline and (value := line.baseline.estimate_of(measure).estimate) is not None:
        yield layer([{"y": value}], {"type": "rule", "color": "#333333"}, y=y)


def _limits(
    moments: Sequence[Moment], measure: Measure, x: dict[str, Any], y: dict[str, Any]
) -> Iterator[Layer]:
    """A step for each period, since its limit depends on its size and on those before it."""
    rows = [
        {"x": place - 0.5, "end": place + 0.5, "y": limit}
        for place, moment in enumerate(moments)
        if moment.first
        for limit in moment.first.limits.get(measure, ())
        if limit is not None
    ]
    mark = {"type": "rule", "color": ALERTING, "strokeDash": [3, 2]}
    yield layer(rows, mark, x=x, x2={"field": "end"}, y=y)


def _intervals(
    moments: Sequence[Moment], measure: Measure, x: dict[str, Any], y: dict[str, Any]
) -> Layer:
    ends = {
        p: each.first.judged.estimate_of(measure).ci for p, each in enumerate(moments) if each.first
    }
    rows = [{"x": p, "y": ci[0], "high": ci[1]} for p, ci in ends.items() if ci and None not in ci]
    return layer(rows, {"type": "rule", "color": "#8795a3"}, x=x, y=y, y2={"field": "high"})


def _revisions(moments: Sequence[Moment], measure: Measure) -> list[dict[str, Any]]:
    return [
        {"x": place + 0.3, "y": value}
        for place, moment in enumerate(moments)
        if moment.revised
        and (value := moment.revised.judged.estimate_of(measure).estimate) is not None
    ]


def _margins(moments: Sequence[Moment], x: dict[str, Any]) -> Iterator[Layer]:
    """Beneath, the cases and the periods' names. Above, the numbers of the notes."""

    def texts(labels: dict[int, str], edge: str | int, **style: Any) -> Layer:
        rows = [{"x": place, "label": label} for place, label in labels.items()]
        return layer(
            rows, {"type": "text", **style}, x=x, y={"value": edge}, text={"field": "label"}
        )

    places = dict(enumerate(moments))
    cases = {p: str(each.first.judged.n_cases) for p, each in places.items() if each.first}
    is_tight = max(map(len, cases.values()), default=0) * len(places) * 6 > WIDTH
    turned = {"angle": 270, "align": "right", "dx": -4} if is_tight else {"dy": 11}
    yield texts(cases, "height", fontSize=9, color="#566472", **turned)
    heading = {"type": "text", "align": "right", "dx": -4, "dy": 11, "fontSize": 9}
    yield layer([{}], heading, x={"value": 0}, y={"value": "height"}, text={"value": "Cases"})
    step = 1 + (len(places) - 1) // MOST_LABELS
    named = {p: places[p].period for p in range(len(places) - 1, -1, -step)}
    yield texts(named, "height", dy=40 if is_tight else 26)
    noted = {p: each.note_mark for p, each in places.items() if each.notes}
    yield charts.upright(list(noted), {"color": NOTED, "strokeDash": [1, 3]})
    yield texts(noted, 0, dy=-6, color=NOTED, fontWeight="bold")


def _facts(moment: Moment, measure: Measure) -> dict[str, str]:
    assert moment.first is not None  # noqa: S101 - it has a value
    judged = moment.first.judged
    facts = {
        "Period": words.series([*moment.first.carried, moment.period]),
        "State": STATES[moment.state_of(measure)].label,
        "Estimate": words.with_interval(judged.estimate_of(measure)),
        "Cases": f"{judged.n_cases:,}",
        "Controls": f"{judged.n_controls:,}",
    }
    if moment.revised:
        facts["Revised"] = words.with_interval(moment.revised.judged.estimate_of(measure))
    if moment.notes:
        facts["Note"] = " ".join(note.text for note in moment.notes)
    return facts
