"""The charts of `meta`."""

from collections.abc import Iterator, Sequence

from stats_engine.methods.trials.meta.schema import MetaResult, PrimaryStudy, Trace
from stats_engine.presentation import charts, words
from stats_engine.presentation.curve_charts import X, Y, lines_through
from stats_engine.presentation.forest import MOST_ROWS, forest_chart
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series

IN_A_FOREST = MOST_ROWS - 1  # the summary takes a row
MOST_IN_FORESTS = 4 * IN_A_FOREST
SMALLEST_CIRCLE, LARGEST_CIRCLE = 12, 500


def summary_chart(result: MetaResult, level: float) -> Chart:
    studies, percent = result.studies, words.percent(level)
    spots = [_spot(s.name, s.sensitivity.estimate, s.specificity.estimate) for s in studies]
    layers = [charts.guide((0, 0), (1, 1)), _circles(studies)]
    coordinates = [_studies_series(studies)]
    notes = ["Circles: the studies, with areas by their size"]
    named = {
        "Summary curve": result.summary_curve,
        f"{percent} confidence region, for the summary": result.confidence_region,
        f"{percent} prediction region, for a new study": result.prediction_region,
    }
    if traces := {name: trace for name, trace in named.items() if trace}:
        layers.append(lines_through(list(traces), list(map(_path, traces.values())), None, X, Y))
        coordinates += [_series(name, t.sensitivity, t.specificity) for name, t in traces.items()]
    if result.sensitivity and result.specificity:
        up, across = result.sensitivity.estimate, result.specificity.estimate
        spots.append(_spot("Summary", up, across))
        layers.append(charts.dots([{"x": 1 - across, "y": up}], charts.COLOURS[1], x=X, y=Y))
        coordinates.append(_series("Summary", [up], [across]))
        notes.append("Dot: the summary point")
    layers.append(hover(spots, X, Y))
    return charts.chart("Summary ROC plot", layers, coordinates=coordinates, notes=notes)


def forest_charts(result: MetaResult, level: float) -> Iterator[Chart]:
    """Sensitivity and specificity in pairs, with as many studies as fit a page in each."""
    shown, cut = charts.first_few(result.studies, MOST_IN_FORESTS, "studies")
    notes = [f"Lines: {words.percent(level)} intervals", *cut]
    for start in range(0, len(shown), IN_A_FOREST):
        part = shown[start : start + IN_A_FOREST]
        which = f"studies {start + 1} to {start + len(part)}" if part != shown else "each study"
        for measure in ("sensitivity", "specificity"):
            rows = [(study.name, getattr(study, measure)) for study in part]
            guides = []
            if result.student:
                summary = getattr(result.student, measure)
                rows.append((f"Summary of all {result.n_studies:,} studies", summary))
                guides.append(charts.upright([summary.estimate], charts.DASHED))
            name = measure.capitalize()
            yield forest_chart(f"{name} in {which}", rows, name, notes=notes, guides=guides)


def _circles(studies: Sequence[PrimaryStudy]) -> charts.Layer:
    largest = max(study.n_total for study in studies)
    rows = [
        {
            "x": 1 - study.specificity.estimate,
            "y": study.sensitivity.estimate,
            "area": max(LARGEST_CIRCLE * study.n_total / largest, SMALLEST_CIRCLE),
        }
        for study in studies
    ]
    mark = {"type": "point", "color": charts.GREY, "strokeWidth": 1.2, "opacity": 1}
    return charts.layer(rows, mark, x=X, y=Y, size=charts.quantity("area", scale=None))


def _spot(name: str, sensitivity: float, specificity: float) -> Spot:
    facts = {"Sensitivity": words.number(sensitivity), "Specificity": words.number(specificity)}
    return 1 - specificity, sensitivity, {"Study": name, **facts}


def _path(trace: Trace) -> list[Spot]:
    return [(1 - x, y, {}) for x, y in zip(trace.specificity, trace.sensitivity, strict=True)]


def _series(name: str, sensitivity: list[float], specificity: list[float]) -> Series:
    return Series(name, {"Sensitivity": sensitivity, "Specificity": specificity})


def _studies_series(studies: Sequence[PrimaryStudy]) -> Series:
    return Series(
        "Studies",
        {
            "Study": [study.name for study in studies],
            "Sensitivity": [study.sensitivity.estimate for study in studies],
            "Specificity": [study.specificity.estimate for study in studies],
            "Subjects": [study.n_total for study in studies],
        },
    )
