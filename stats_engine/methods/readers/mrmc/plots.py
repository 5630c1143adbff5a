"""The readers' ROC curves, under their average."""

from collections.abc import Sequence

import numpy as np

from stats_engine.core.kernels import Floats
from stats_engine.core.readers.results import Modality
from stats_engine.methods.readers.mrmc.schema import MrmcResult, RatingReader
from stats_engine.presentation import charts, operating_points, words
from stats_engine.presentation.curve_charts import X, Y, joined, lines_through
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series
from stats_engine.presentation.readers_charts import thin_lines
from stats_engine.results import CurvePoints, Estimate

MOST_MODALITIES, MOST_READERS = 6, 40
MOST_POINTS = 401


def curve_charts(result: MrmcResult, level: float, measure: str) -> list[Chart]:
    if result.modalities[0].readers[0].curve is None:
        return []
    shown, notes = charts.first_few(result.modalities, MOST_MODALITIES, "modalities")
    legend = f"{words.capitalised(measure)} ({words.percent(level)} CI)"
    return [_chart(result, modality, legend, notes) for modality in shown]


def average_curve(curves: Sequence[CurvePoints]) -> tuple[Floats, Floats]:
    """Sensitivity and specificity, averaged along the lines that cross the diagonal at right
    angles. That treats the two alike, and the area is the mean area."""
    heights = [np.array(curve.sensitivity) for curve in curves]
    ways = [up + 1 - np.array(curve.specificity) for up, curve in zip(heights, curves, strict=True)]
    along = np.unique(np.concatenate(ways))
    if along.size > MOST_POINTS:
        along = np.linspace(0, 2, MOST_POINTS)
    sensitivity = np.mean([np.interp(along, *each) for each in zip(ways, heights, strict=True)], 0)
    return sensitivity, np.clip(1 + sensitivity - along, 0, 1)


def _chart(
    result: MrmcResult, modality: Modality[RatingReader], legend: str, notes: list[str]
) -> Chart:
    curves = {reader.name: reader.curve for reader in modality.readers if reader.curve}
    coordinates = [_series(name, curve) for name, curve in curves.items()]
    layers, lines = [charts.guide((0, 0), (1, 1))], {}
    if result.n_readers == 1:
        [(name, curve)] = curves.items()
        lines[_label(name, modality.measure)] = operating_points.spots(curve)
    else:
        drawn, cut = charts.first_few(list(curves.values()), MOST_READERS, "readers")
        notes = [f"Thin lines: each reader's curve, from {result.markers[0].name}", *cut, *notes]
        thin = [([1 - each for each in curve.specificity], curve.sensitivity) for curve in drawn]
        layers.append(thin_lines(thin, X, Y))
        average = [each.tolist() for each in average_curve(list(curves.values()))]
        name = f"Average of {result.n_readers:,} readers"
        lines[_label(name, modality.measure)] = _spots(*average)
        coordinates.append(Series(name, operating_points.accuracy_columns(*average)))
    if (algorithm := result.standalone) and algorithm.curve:
        lines[_label(algorithm.name, algorithm.measure)] = operating_points.spots(algorithm.curve)
        coordinates.append(_series(algorithm.name, algorithm.curve))
    spots = list(lines.values())
    layers.append(lines_through(list(lines), spots, legend, X, Y, strokeWidth=2.5))
    layers.append(hover(joined(spots), X, Y))
    title = f"ROC curve{'s' * (len(coordinates) > 1)}: {modality.name}"
    return charts.chart(title, layers, coordinates=coordinates, notes=notes)


def _label(name: str, figure: Estimate) -> str:
    return f"{name}: {words.with_interval(figure)}"


def _series(name: str, curve: CurvePoints) -> Series:
    return Series(name, operating_points.curve_columns(curve), thinned=curve.thinned)


def _spots(sensitivity: list[float], specificity: list[float]) -> list[Spot]:
    return [
        (1 - spec, sens, operating_points.accuracy_facts(sens, spec))
        for sens, spec in zip(sensitivity, specificity, strict=True)
    ]
