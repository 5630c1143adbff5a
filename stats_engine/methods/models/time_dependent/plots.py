"""`time_dependent` in charts."""

from dataclasses import replace

from stats_engine.labels import label_text
from stats_engine.methods.models.time_dependent.schema import (
    AtTime,
    TimeDependentEntry,
    TimeDependentResult,
)
from stats_engine.presentation import charts, words
from stats_engine.presentation.curve_charts import curves_chart, joined, lines_through
from stats_engine.presentation.forest import forest_chart
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series

MOST_CHARTED = 4


def time_charts(result: TimeDependentResult, level: float) -> list[Chart]:
    column, entries = result.reference.time, result.markers
    if not _estimated(entries[0]):
        return [_concordance_chart(entries, level)]
    shown, notes = charts.first_few(entries, MOST_CHARTED, "markers")
    drawn = [_curves_chart(entry, column, level, notes) for entry in shown]
    return [*drawn, _auc_chart(entries, column, level)]


def _estimated(entry: TimeDependentEntry) -> list[AtTime]:
    return sorted((at for at in entry.times if at.curve), key=lambda at: at.time)


def _curves_chart(entry: TimeDependentEntry, column: str, level: float, notes: list[str]) -> Chart:
    shown, more = charts.first_few(_estimated(entry), charts.MOST_SERIES, "times")
    curves = [
        (f"Time {label_text(at.time)}", words.with_interval(at.auc), at.curve)
        for at in shown
        if at.curve
    ]
    title, legend = f"ROC curves of {entry.name}", f"AUC ({words.percent(level)} CI) by {column}"
    drawn = curves_chart(title, curves, legend, [*notes, *more])
    named = [replace(each, name=f"{entry.name}, {each.name.lower()}") for each in drawn.coordinates]
    return drawn.model_copy(update={"coordinates": named})


def _auc_chart(entries: list[TimeDependentEntry], column: str, level: float) -> Chart:
    shown, notes = charts.first_few(entries, charts.MOST_SERIES, "markers")
    spots = [[_spot(entry.name, at) for at in _estimated(entry)] for entry in shown]
    ends = [end for e in shown for at in e.times for end in (at.auc.estimate, *(at.auc.ci or ()))]
    known = [end for end in ends if end is not None]
    x = charts.quantity("x", f"Time ({column})", scale={"padding": 16, "zero": False})
    scale = {"domain": [min(0.4, *known), max(1, *known)], "zero": False}
    y = charts.quantity("y", "AUC", scale=scale)
    layers = [
        charts.layer([{"y": 0.5}], {"type": "rule", "color": "#AAAAAA"}, y=y),
        lines_through([entry.name for entry in shown], spots, None, x, y),
        hover(joined(spots), x, y),
    ]
    for place, (entry, colour) in enumerate(zip(shown, charts.COLOURS, strict=False)):
        rows = [
            {"x": at.time, "y": at.auc.estimate, "low": low, "high": high}
            for at in _estimated(entry)
            for low, high in [at.auc.ci or (at.auc.estimate,) * 2]
        ]
        aside = {"color": colour, "xOffset": 4 * place - 2 * (len(shown) - 1)}
        bar = {"type": "rule", "strokeWidth": 1.5, **aside}
        layers += [
            charts.layer(rows, bar, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
            charts.layer(rows, {"type": "circle", "size": 45, "opacity": 1, **aside}, x=x, y=y),
        ]
    notes.append(f"Bars: pointwise {words.percent(level)} intervals. Grey line: chance")
    return charts.chart("AUC over time", layers, coordinates=list(map(_series, shown)), notes=notes)


def _spot(name: str, at: AtTime) -> Spot:
    facts = {"Marker": name, "Time": label_text(at.time), "AUC": words.with_interval(at.auc)}
    return at.time, at.auc.estimate or 0, facts


def _series(entry: TimeDependentEntry) -> Series:
    times = _estimated(entry)
    limits = [at.auc.ci or (None, None) for at in times]
    return Series(
        entry.name,
        {
            "Time": [at.time for at in times],
            "AUC": [at.auc.estimate for at in times],
            "Lower limit": [low for low, _ in limits],
            "Upper limit": [high for _, high in limits],
        },
    )


def _concordance_chart(entries: list[TimeDependentEntry], level: float) -> Chart:
    shown, notes = charts.first_few(entries, charts.MOST_SERIES, "markers")
    notes.append(f"Lines: {words.percent(level)} intervals. No time has an AUC")
    estimates = [(entry.name, entry.harrell_c) for entry in shown]
    return forest_chart("Concordance", estimates, "Harrell's C", notes=notes)
