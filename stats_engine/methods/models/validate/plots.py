"""The charts of `validate`."""

from collections.abc import Sequence
from itertools import pairwise

from stats_engine.methods.models.validate.schema import ValidatedEntry
from stats_engine.presentation import charts, words
from stats_engine.presentation.curve_charts import joined, lines_through
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series

HISTOGRAM_HEIGHT = 0.15  # of the chart's
DEPTH = 0.2  # how far below 0 a decision curve is shown, as a share of its height


def calibration_chart(entry: ValidatedEntry) -> Chart:
    curve, histogram = entry.calibration.curve, entry.calibration.histogram
    observed = [min(max(share, 0), 1) for share in curve.observed]
    top = max(histogram.edges[-1], *observed)
    x = charts.quantity("x", "Predicted risk", scale={"domain": [0, top]})
    y = charts.quantity("y", "Observed share with the condition", scale={"domain": [0, top]})
    spots: list[Spot] = [
        (risk, share, {"Predicted": words.number(risk), "Observed": words.number(share)})
        for risk, share in zip(curve.predicted, observed, strict=True)
    ]
    per_subject = HISTOGRAM_HEIGHT * top / max(histogram.counts)
    bars = [
        {"x": start, "x2": end, "y": count * per_subject}
        for (start, end), count in zip(pairwise(histogram.edges), histogram.counts, strict=True)
    ]
    bar = {"type": "rect", "color": "#CCCCCC", "stroke": "white", "strokeWidth": 0.5}
    label = f"{entry.name}: slope {words.with_interval(entry.calibration.slope)}"
    layers = [
        charts.layer(bars, bar, x=x, x2={"field": "x2"}, y=y, y2={"datum": 0}),
        charts.guide((0, 0), (top, top)),
        lines_through([label], [spots], None, x, y, point=not spots[1:]),
        hover(spots, x, y),
    ]
    bins = {"From": histogram.edges[:-1], "To": histogram.edges[1:]}
    coordinates = [
        Series(entry.name, {"Predicted": curve.predicted, "Observed": curve.observed}),
        Series(f"Risks of {entry.name}", {**bins, "Subjects": histogram.counts}),
    ]
    notes = ["Below the diagonal, risks are too high", "Bars: how many subjects have each risk"]
    title = f"Calibration of {entry.name}"
    return charts.chart(title, layers, coordinates=coordinates, notes=notes)


def decision_chart(title: str, entries: Sequence[ValidatedEntry]) -> Chart:
    """For entries on the same subjects."""
    shown, notes = charts.first_few(entries, charts.MOST_SERIES - 2, "models")
    rising = [sorted(entry.net_benefit, key=lambda each: each.threshold) for entry in shown]
    thresholds = [each.threshold for each in rising[0]]
    names = [*(f"Treat by {entry.name}" for entry in shown), "Treat all", "Treat none"]
    benefits = [[each.model.estimate for each in curve] for curve in rising]
    benefits += [[each.treat_all for each in rising[0]], [0.0] * len(thresholds)]
    prevalence = shown[0].n_cases / (shown[0].n_cases + shown[0].n_controls)
    floor = -DEPTH * prevalence
    x = charts.quantity("x", "Risk from which to treat")
    y = charts.quantity("y", "Net benefit", scale={"domain": [floor, prevalence], "nice": False})
    curves = [_spots(name, thresholds, each) for name, each in zip(names, benefits, strict=True)]
    layers = [
        lines_through(names, curves, None, x, y, clip=True, point=not thresholds[1:]),
        hover([spot for spot in joined(curves) if spot[1] >= floor], x, y),
    ]
    coordinates = [
        Series(name, {"Threshold": thresholds, "Net benefit": each})
        for name, each in zip(names, benefits, strict=True)
    ]
    notes.append("At each threshold, the highest line is the best policy")
    return charts.chart(title, layers, coordinates=coordinates, notes=notes)


def _spots(policy: str, thresholds: list[float], benefits: list[float]) -> list[Spot]:
    return [
        (at, net, {"Policy": policy, "Threshold": f"{at:g}", "Net benefit": words.number(net)})
        for at, net in zip(thresholds, benefits, strict=True)
    ]
