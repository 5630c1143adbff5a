"""`combine` in charts."""

from stats_engine.methods.models.combine.schema import CombineResult, MeanCurve
from stats_engine.presentation import charts, operating_points, words
from stats_engine.presentation.curve_charts import X, Y, joined, lines_through
from stats_engine.presentation.forest import forest_chart
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series

HONEST = {"cv": "cross-validated", "bootstrap": "optimism-corrected", "none": "apparent"}
HELD_OUT, APPARENT = "Panel, cross-validated", "Panel, apparent"


def combine_charts(result: CombineResult, level: float) -> list[Chart]:
    return [_curves_chart(result, level), _areas_chart(result, level)]


def _curves_chart(result: CombineResult, level: float) -> Chart:
    alone = [(f"{e.name} alone", e.auc, e.curve) for e in result.entries if e.curve]
    curves = [(APPARENT, result.apparent_auc, result.apparent_curve), *alone]
    labels = [f"{name}: {words.with_interval(auc)}" for name, auc, _ in curves]
    spots = [operating_points.spots(curve, name) for name, _, curve in curves]
    coordinates = [
        Series(name, operating_points.curve_columns(curve), curve.thinned)
        for name, _, curve in curves
    ]
    notes = ["The apparent curve is of the subjects that the panel was fitted to, and flatters it"]
    if result.auc and (mean := result.curve):
        labels.insert(0, f"{HELD_OUT}: {words.with_interval(result.auc)}")
        notes.append(
            "The cross-validated curve overstates sensitivity at its far left: a fold has only "
            f"about {result.entries[0].n_controls // (result.n_folds or 1):,} controls"
        )
        spots.insert(0, _mean_spots(mean))
        columns = operating_points.accuracy_columns(mean.sensitivity, mean.specificity)
        coordinates.insert(0, Series(HELD_OUT, columns))
    legend = f"AUC ({words.percent(level)} CI)"
    lines = lines_through(labels, spots, legend, X, Y)
    layers = [charts.guide((0, 0), (1, 1)), lines, hover(joined(spots), X, Y)]
    notes += _which_markers(result)
    return charts.chart("ROC curves of the panel", layers, coordinates=coordinates, notes=notes)


def _mean_spots(curve: MeanCurve) -> list[Spot]:
    return [
        (1 - spec, sens, {"Curve": HELD_OUT, **operating_points.accuracy_facts(sens, spec)})
        for sens, spec in zip(curve.sensitivity, curve.specificity, strict=True)
    ]


def _areas_chart(result: CombineResult, level: float) -> Chart:
    kind = HONEST[result.validation]
    estimates = [(f"Panel, {kind}", result.auc or result.apparent_auc)]
    if added := result.incremental:
        estimates.append((f"Baseline, {kind}", added.baseline_auc or added.baseline_apparent_auc))
    estimates += [(f"{entry.name} alone", entry.auc) for entry in result.entries if entry.curve]
    notes = [f"Lines: {words.percent(level)} intervals", *_which_markers(result)]
    return forest_chart("The panel and its parts", estimates, "AUC", notes=notes)


def _which_markers(result: CombineResult) -> list[str]:
    n_shown, n_markers = sum(bool(entry.curve) for entry in result.entries), len(result.entries)
    chosen = f"Single markers: the best {n_shown} of {n_markers:,}, which that choice flatters"
    return [chosen] if n_shown < n_markers else []
