"""`measurement_error` in charts."""

import math

import numpy as np
from scipy import special

from stats_engine.core.fits.curves import BinormalCurve
from stats_engine.methods.standards.measurement_error.schema import CorrectedEntry, Spreads
from stats_engine.presentation import charts, operating_points, words
from stats_engine.presentation.curve_charts import X, Y, joined, legend, lines_through
from stats_engine.presentation.hovering import hover
from stats_engine.presentation.model import Chart, Series

MOST_CHARTED = 4
LEAST_SPREAD = 1e-6  # of both classes'; a class with none makes the curve a step
SPECIFICITIES = special.ndtr(np.linspace(4, -4, 161))


def curves_charts(entries: list[CorrectedEntry], level: float) -> list[Chart]:
    shown, notes = charts.first_few(entries, MOST_CHARTED, "markers")
    return [_curves_chart(entry, level, notes) for entry in shown]


def _curves_chart(entry: CorrectedEntry, level: float, notes: list[str]) -> Chart:
    versions = {
        "without error": (entry.auc, entry.true_sd),
        "as measured": (entry.observed_auc, entry.observed_sd),
    }
    curves, coordinates, areas = [], [], []
    specificity = [1.0, *SPECIFICITIES.tolist(), 0.0]
    for version, (auc, spreads) in versions.items():
        sensitivity = [0.0, *_sensitivities(entry.mean_difference, spreads), 1.0]
        curves.append(
            [
                (1 - sp, se, {"Curve": version, **operating_points.accuracy_facts(se, sp)})
                for se, sp in zip(sensitivity, specificity, strict=True)
            ]
        )
        columns = operating_points.accuracy_columns(sensitivity, specificity)
        coordinates.append(Series(f"{entry.name}, {version}", columns))
        areas.append(f"{words.with_interval(auc)} {version}")
    labels, title = legend([entry, entry], areas, f"AUC ({words.percent(level)} CI)")
    layers = [
        charts.guide((0, 0), (1, 1)),
        lines_through(labels, curves, title, X, Y),
        hover(joined(curves), X, Y),
    ]
    return charts.chart("Binormal ROC curves", layers, coordinates=coordinates, notes=notes)


def _sensitivities(difference: float, spreads: Spreads) -> list[float]:
    both = math.hypot(spreads.cases, spreads.controls) or 1  # 0 only where it has underflowed
    cases, controls = (max(sd / both, LEAST_SPREAD) for sd in (spreads.cases, spreads.controls))
    curve = BinormalCurve.of(difference / both / cases, controls / cases)
    heights: list[float] = special.ndtr(curve.sensitivity_deviates(SPECIFICITIES)).tolist()
    return heights
