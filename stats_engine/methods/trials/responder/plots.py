"""The charts of `responder`."""

from collections.abc import Sequence

from stats_engine.methods.trials.responder.schema import Cdf, ResponderResult
from stats_engine.presentation import charts, curve_charts, words
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series

Line = tuple[str, str, Cdf]
"""Its name, its figure for the legend, and its points."""


def responder_charts(result: ResponderResult, measure: str, level: float) -> list[Chart]:
    [entry] = result.markers
    arms, notes = charts.first_few(result.groups or [result.overall], charts.MOST_SERIES, "arms")
    lines = [(arm.name, f"{arm.n_responders:,} of {arm.n_total:,}", arm.cdf) for arm in arms]
    if arms[1:]:
        notes.append("The gap between arms at the cutoff is the difference in responders")
    title = "Change by arm" if result.groups else "Distribution of change"
    drawn = [_cdf_chart(title, lines, "Responders", measure, entry.cutoff, notes)]
    if entry.improved_cdf and entry.not_improved_cdf and entry.curve and entry.auc:
        lines = [
            ("Improved", f"{entry.n_cases:,}", entry.improved_cdf),
            ("Not improved", f"{entry.n_controls:,}", entry.not_improved_cdf),
        ]
        drawn.append(_cdf_chart("Change by anchor", lines, "Patients", measure, entry.cutoff, []))
        curve = entry.name, words.with_interval(entry.auc), entry.curve
        legend = f"AUC ({words.percent(level)} CI)"
        drawn.append(curve_charts.curves_chart("ROC curve against the anchor", [curve], legend))
    return drawn


def _cdf_chart(
    title: str, lines: Sequence[Line], legend: str, measure: str, cutoff: float, notes: list[str]
) -> Chart:
    x = charts.quantity("x", words.capitalised(measure), scale={"zero": False})
    y = charts.share_axis("y", "Share of patients at or below")
    spots = [_spots(name, cdf) for name, _, cdf in lines]
    from_floor = [[(each[0][0], 0.0, each[0][2]), *each] for each in spots]
    labels = [f"{name}: {figure}" for name, figure, _ in lines]
    layers = [
        curve_charts.lines_through(labels, from_floor, legend, x, y, interpolate="step-after"),
        charts.upright([cutoff], charts.DASHED),
        hover(curve_charts.joined(spots), x, y),
    ]
    coordinates = [
        Series(name, {"Change": cdf.change, "Share at or below": cdf.proportion}, cdf.thinned)
        for name, _, cdf in lines
    ]
    notes = [f"Upright line: the cutoff, {cutoff:.4g}", *notes]
    return charts.chart(title, layers, coordinates=coordinates, notes=notes)


def _spots(name: str, cdf: Cdf) -> list[Spot]:
    return [
        (x, y, {"Curve": name, "Change": f"{x:.6g}", "At or below": words.rounded_percent(y)})
        for x, y in zip(cdf.change, cdf.proportion, strict=True)
    ]
