"""`adjust` in charts."""

from collections.abc import Sequence

from stats_engine.labels import label_text
from stats_engine.methods.models.adjust.schema import (
    AdjustEntry,
    AdjustResult,
    Profile,
    ShareCurve,
    Trend,
)
from stats_engine.presentation import charts, forest, operating_points, words
from stats_engine.presentation.curve_charts import CURVE, X, Y, joined, lines_through
from stats_engine.presentation.hovering import hover
from stats_engine.presentation.model import Chart, Series
from stats_engine.results import CurvePoints, Estimate

MOST_CHARTED = 4

Shown = tuple[str, Estimate, ShareCurve | CurvePoints]


def profile_text(profile: Profile) -> str:
    return ", ".join(f"{name} {label_text(value)}" for name, value in sorted(profile.items()))


def adjust_charts(result: AdjustResult, level: float) -> list[Chart]:
    shown, notes = charts.first_few(result.entries, MOST_CHARTED, "markers")
    drawn = [chart for entry in shown for chart in _charts_of(entry, level, notes)]
    if result.pairs:
        drawn.append(forest.differences_chart(result.pairs, "adjusted AUC", level))
    return drawn


def _charts_of(entry: AdjustEntry, level: float, notes: list[str]) -> list[Chart]:
    both: list[Shown] = [
        ("Adjusted", entry.auc, entry.curve),
        ("Ignoring covariates", entry.pooled_auc, entry.pooled_curve),
    ]
    drawn = [_curves_chart(f"Adjusted ROC curve of {entry.name}", both, level, notes)]
    if entry.specific:
        kinds, left = charts.first_few(entry.specific, charts.MOST_SERIES, "curves")
        curves = [(profile_text(each.covariates), each.auc, each.curve) for each in kinds]
        drawn.append(
            _curves_chart(f"ROC curves of {entry.name} by covariates", curves, level, left)
        )
    if entry.trend:
        drawn.append(_trend_chart(entry.name, entry.trend, level))
    if entry.strata:
        areas = [(each.name, each.auc) for each in entry.strata if each.n_cases]
        rows, left = charts.first_few(areas, forest.MOST_ROWS, "strata")
        left.append(f"Lines: {words.percent(level)} intervals")
        drawn.append(forest.forest_chart(f"{entry.name} by stratum", rows, "AUC", notes=left))
    return drawn


def _curves_chart(title: str, curves: Sequence[Shown], level: float, notes: list[str]) -> Chart:
    labels = [f"{name}: {words.with_interval(auc)}" for name, auc, _ in curves]
    spots = [
        [
            (
                1 - clears,
                detects,
                {"Curve": name} | operating_points.accuracy_facts(detects, clears),
            )
            for detects, clears in zip(curve.sensitivity, curve.specificity, strict=True)
        ]
        for name, _, curve in curves
    ]
    lines = lines_through(labels, spots, f"AUC ({words.percent(level)} CI)", X, Y)
    layers = [charts.guide((0, 0), (1, 1)), lines, hover(joined(spots), X, Y)]
    coordinates = [
        Series(name, operating_points.accuracy_columns(c.sensitivity, c.specificity), c.thinned)
        for name, _, c in curves
    ]
    return charts.chart(title, layers, coordinates=coordinates, notes=notes)


def _trend_chart(name: str, trend: Trend, level: float) -> Chart:
    x = charts.quantity("x", trend.covariate, scale={"zero": False, "nice": False})
    y, colour = charts.share_axis("y", "AUC"), {"color": charts.COLOURS[0]}
    points = list(zip(trend.values, trend.auc, strict=True))
    band = [{"x": at, "y": auc.ci[0], "y2": auc.ci[1]} for at, auc in points if auc.ci]
    spots = [
        (at, auc.estimate, {"At": f"{at:.4g}", "AUC": words.with_interval(auc)})
        for at, auc in points
    ]
    layers = [
        charts.layer(
            band, {"type": "area", "opacity": 0.16} | colour, x=x, y=y, y2={"field": "y2"}
        ),
        charts.layer([{"x": at, "y": auc} for at, auc, _ in spots], CURVE | colour, x=x, y=y),
        charts.guide((trend.values[0], 0.5), (trend.values[-1], 0.5)),
        hover(spots, x, y),
    ]
    lower, upper = zip(*(auc.ci or (None, None) for auc in trend.auc), strict=True)
    columns = {"Covariate": trend.values, "AUC": [auc.estimate for auc in trend.auc]}
    series = Series(name, {**columns, "Lower limit": lower, "Upper limit": upper})
    notes = [
        "Normal linear models; other covariates at the cases' mean",
        f"Band: {words.percent(level)} limits for each point by itself",
    ]
    return charts.chart(
        f"AUC of {name} by {trend.covariate}", layers, coordinates=[series], notes=notes
    )
