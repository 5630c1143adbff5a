"""`accuracy` in charts."""

from collections.abc import Mapping
from itertools import product

from stats_engine.methods.decisions.accuracy.schema import (
    MEASURES,
    AccuracyOptions,
    AccuracyResult,
    TwoByTwo,
)
from stats_engine.presentation import charts, words
from stats_engine.presentation.forest import differences_chart, forest_chart
from stats_engine.presentation.histograms import CELL_COLOURS, CELL_NAMES, histogram_chart
from stats_engine.presentation.model import Chart, Series
from stats_engine.presentation.ratios import post_test_chart, predictive_values_chart
from stats_engine.spec import Spec

MOST_CHARTED = 4


def accuracy_charts(result: AccuracyResult, options: AccuracyOptions, spec: Spec) -> list[Chart]:
    first, notes = charts.first_few(list(result.titled_tables.items()), MOST_CHARTED, "rules")
    tables, level = dict(first), options.level
    markers = {
        table.rule: spec.markers[0].name if result.groups else entry.name
        for entry in result.entries
        for table in entry.tables
    }
    drawn = []
    for title, table in tables.items():
        drawn.append(_table_chart(title, table))
        if binned := table.distribution:
            drawn.append(histogram_chart(binned, table.cells, title, markers[table.rule]))
    tests = {title: table.likelihood_ratios for title, table in tables.items()}
    results = {
        f"{outcome} by {title}": ratio
        for title, both in tests.items()
        for outcome, ratio in zip(("Positive", "Negative"), both, strict=True)
    }
    drawn += [
        _measures_chart(tables, level, notes),
        post_test_chart(results, level, "Result and its likelihood ratio (LR)", notes),
        predictive_values_chart(tests, options.prevalence or [], level, notes),
    ]
    for measure in ("sensitivity", "specificity") if result.pairs else ():
        drawn.append(differences_chart(result.pairs_in(measure), measure, level))
    return drawn


def _table_chart(title: str, table: TwoByTwo) -> Chart:
    places = product(("Positive", "Negative"), ("Cases", "Controls"))
    inks = ("black", "white", "black", "black")  # whichever has more contrast
    rows = [
        {"result": result, "truth": truth, "name": name, "count": f"{count:,}"}
        | {"fill": fill, "ink": ink}
        for (result, truth), name, count, fill, ink in zip(
            places, CELL_NAMES, table.cells, CELL_COLOURS, inks, strict=True
        )
    ]
    bare = {"ticks": False, "domain": False, "labelFontSize": 12, "labelPadding": 6}
    on_top = bare | {"orient": "top", "labelAngle": 0}
    grid = {
        "x": {"field": "truth", "type": "nominal", "sort": None, "title": None, "axis": on_top},
        "y": {"field": "result", "type": "nominal", "sort": None, "title": None, "axis": bare},
    }
    fill, ink = ({"field": field, "type": "nominal", "scale": None} for field in ("fill", "ink"))
    box = {"type": "rect", "stroke": "white", "strokeWidth": 3}
    count = {"type": "text", "fontSize": 26, "fontWeight": "bold", "dy": -8}
    name = {"type": "text", "fontSize": 12, "dy": 18}
    layers = [
        charts.layer(rows, box, **grid, color=fill),
        charts.layer(rows, count, **grid, color=ink, text={"field": "count"}),
        charts.layer(rows, name, **grid, color=ink, text={"field": "name"}),
    ]
    counts = Series(title, {"Cell": CELL_NAMES, "Count": table.cells})
    notes = [f"Positive if {title}"]
    return charts.chart(
        "The 2×2 table", layers, coordinates=[counts], notes=notes, height=220, width=330
    )


def _measures_chart(tables: Mapping[str, TwoByTwo], level: float, notes: list[str]) -> Chart:
    several = len(tables) > 1
    estimates = [
        (words.capitalised(name) + f", {title}" * several, getattr(table, measure))
        for measure, name in (MEASURES | {"accuracy": "accuracy"}).items()
        for title, table in tables.items()
    ]
    said = [
        *([] if several else [f"Positive if {title}" for title in tables]),
        f"Lines: {words.percent(level)} intervals",
        "PPV, NPV and accuracy hold at the sample's prevalence",
    ]
    return forest_chart("Accuracy", estimates, "Proportion", notes=said + notes)
