"""The findings of a reader study, as charts."""

from collections.abc import Sequence
from typing import Any

from stats_engine.core.readers.options import InferenceOptions
from stats_engine.presentation import charts, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.forest import MOST_ROWS, differences_chart, forest_chart
from stats_engine.presentation.model import Chart
from stats_engine.presentation.readers import AnyFindings
from stats_engine.results import Estimate

MOST_PAIRS_BY_READER = 3
THIN = {"type": "line", "strokeWidth": 1, "color": charts.GREY, "opacity": 0.55}


def forest_charts(found: AnyFindings, options: InferenceOptions, measure: str) -> list[Chart]:
    """Each reader's difference above their mean; without a pair, their figures."""
    margins = [-options.margin] if options.margin else []
    if options.margin and options.hypothesis == "equivalence":
        margins.append(options.margin)
    if found.pairs[MOST_PAIRS_BY_READER:] or (found.pairs and found.n_readers == 1):
        return [differences_chart(found.pairs, measure, options.level, margins)]
    notes = [f"Lines: {words.percent(options.level)} intervals"]
    if not found.pairs:
        [modality] = found.modalities
        rows = [(each.name, each.measure) for each in modality.readers]
        title = words.capitalised(measure)
        return [_by_reader(f"{title} of each reader", rows, modality.measure, title, notes, [])]
    guides = [charts.upright([0], {"color": "#333333"})]
    if margins:
        guides.append(charts.upright(margins, {"color": charts.COLOURS[1], "strokeDash": [5, 3]}))
        notes.append("Dashed: the margin")
    return [
        _by_reader(
            pair.title,
            [(each.name, each.difference) for each in pair.readers],
            pair.difference,
            f"Difference in {measure}",
            notes,
            guides,
        )
        for pair in found.pairs
    ]


def _by_reader(
    title: str,
    readers: list[tuple[str, Estimate]],
    mean: Estimate,
    x_title: str,
    notes: list[str],
    guides: list[Layer],
) -> Chart:
    shown, cut = charts.first_few(readers, MOST_ROWS - 1, "readers")
    rows = [*shown, (f"Mean of {len(readers):,} readers", mean)] if readers[1:] else readers
    return forest_chart(title, rows, x_title, notes=notes + cut, guides=guides)


def thin_lines(
    curves: Sequence[tuple[Sequence[float], Sequence[float]]], x: dict[str, Any], y: dict[str, Any]
) -> Layer:
    """The readers' own curves, each as its x and its y, to lie under their average."""
    rows = [
        {"reader": j, "point": k, "x": across, "y": up}
        for j, curve in enumerate(curves)
        for k, (across, up) in enumerate(zip(*curve, strict=True))
    ]
    detail = {"field": "reader", "type": "nominal"}
    return charts.layer(rows, THIN, x=x, y=y, order=charts.quantity("point"), detail=detail)
