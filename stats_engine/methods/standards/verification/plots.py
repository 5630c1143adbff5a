"""`verification` in charts."""

from stats_engine.methods.standards.verification.schema import VerificationEntry
from stats_engine.presentation import charts, operating_points, words
from stats_engine.presentation.curve_charts import X, Y, joined, lines_through
from stats_engine.presentation.forest import forest_chart
from stats_engine.presentation.hovering import hover
from stats_engine.presentation.model import Chart, Series

MOST_CHARTED = 4
CORRECTED, NAIVE = "Corrected", "Verified alone"


def verification_charts(entries: list[VerificationEntry], level: float) -> list[Chart]:
    shown, notes = charts.first_few(entries, MOST_CHARTED, "markers")
    drawn = []
    for entry in shown:
        drawn.append(_curves_chart(entry, level, notes))
        if entry.rule:
            drawn.append(_rule_chart(entry, level))
    return drawn


def _curves_chart(entry: VerificationEntry, level: float, notes: list[str]) -> Chart:
    curves = {CORRECTED: entry.curve, NAIVE: entry.naive_curve}
    areas = map(words.with_interval, (entry.auc, entry.naive_auc))
    labels = [f"{name}: {area}" for name, area in zip(curves, areas, strict=True)]
    spots = [operating_points.spots(curve, name) for name, curve in curves.items()]
    legend = f"AUC ({words.percent(level)} CI); {entry.n_verified:,} of {entry.n_used:,} verified"
    if entry.curve.sensitivity != sorted(entry.curve.sensitivity):
        notes = [*notes, "The corrected curve steps back where a weight is negative"]
    within_square = [[(_clip(x), _clip(y), facts) for x, y, facts in each] for each in spots]
    layers = [
        charts.guide((0, 0), (1, 1)),
        lines_through(labels, within_square, legend, X, Y),
        hover(joined(within_square), X, Y),
    ]
    coordinates = [
        Series(f"{entry.name}, {name.lower()}", operating_points.curve_columns(each), each.thinned)
        for name, each in curves.items()
    ]
    return charts.chart(f"ROC curve of {entry.name}", layers, coordinates=coordinates, notes=notes)


def _clip(share: float) -> float:
    return min(max(share, 0), 1)


def _rule_chart(entry: VerificationEntry, level: float) -> Chart:
    estimates = [
        (f"{words.capitalised(measure)}, {kind.lower()}", getattr(entry, prefix + measure))
        for measure in ("sensitivity", "specificity")
        for kind, prefix in ((CORRECTED, ""), (NAIVE, "naive_"))
    ]
    notes = [f"Lines: {words.percent(level)} intervals"]
    return forest_chart(f"The rule {entry.rule}", estimates, "Share", notes=notes)
