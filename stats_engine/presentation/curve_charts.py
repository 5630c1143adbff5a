"""ROC and precision-recall curves."""

from collections.abc import Mapping, Sequence
from typing import Any

from stats_engine.options import Partial
from stats_engine.presentation import charts, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.model import Chart
from stats_engine.results import AucEntry, Band, PrecisionRecall

X = charts.share_axis("x", "1 − specificity")
Y = charts.share_axis("y", "Sensitivity")
MOST_LABELLED_POINTS = 10


def roc_chart(
    entries: Sequence[AucEntry],
    level: float,
    *,
    bands: Mapping[str, Band] | None = None,
    partial: Partial | None = None,
) -> Chart:
    shown, notes = _best_few(entries)
    labels = [
        f"{entry.name}: {words.with_interval(entry.auc)}; "
        f"{entry.n_cases:,} cases, {entry.n_controls:,} controls"
        for entry in shown
    ]
    layers = [charts.guide((0, 0), (1, 1))]
    if partial:
        layers.insert(0, partial_layer(partial))
        notes.append(partial_note(partial))
    for entry, colour in zip(shown, charts.COLOURS, strict=False):
        if bands and (band := bands.get(entry.name)):
            layers.append(band_layer(band, colour))
    if bands:
        notes.append(band_note(next(iter(bands.values())), level))
    rows = [row for pair in zip(shown, labels, strict=True) for row in _points(*pair)]
    style = charts.by_series(labels, f"AUC ({words.percent(level)} CI)")
    line = {"type": "line", "strokeWidth": 2, "strokeJoin": "round"}
    layers.append(charts.layer(rows, line, x=X, y=Y, order=charts.quantity("point"), **style))
    layers.append(charts.hover(rows, ["Rule", "Sensitivity", "Specificity"], x=X, y=Y))
    if len(shown) == 1 and 2 < len(rows) <= MOST_LABELLED_POINTS + 2:
        layers += _cutoff_labels(rows[1:-1])
    return charts.chart("ROC curves" if shown[1:] else "ROC curve", layers, notes=notes)


def precision_recall_chart(
    entries: Sequence[AucEntry], curves: Mapping[str, PrecisionRecall], level: float
) -> Chart:
    shown, notes = _best_few(entries)
    labels, rows = [], []
    for entry in shown:
        curve = curves[entry.name]
        labels.append(f"{entry.name}: {words.with_interval(curve.average_precision)}")
        points = zip([0, *curve.recall], curve.precision[:1] + curve.precision, strict=True)
        rows += [
            {"series": labels[-1], "point": k, "x": x, "y": y} for k, (x, y) in enumerate(points)
        ]
    baselines = sorted({curves[entry.name].baseline for entry in shown})
    prevalences = words.series(list(dict.fromkeys(words.number(each) for each in baselines)))
    # Steps, because straight lines between the points overstate precision (Davis, Goadrich 2006).
    steps = charts.layer(
        rows,
        {"type": "line", "strokeWidth": 2, "interpolate": "step-before"},
        x=charts.share_axis("x", "Recall (sensitivity)"),
        y=charts.share_axis("y", "Precision (positive predictive value)"),
        order=charts.quantity("point"),
        **charts.by_series(labels, f"Average precision ({words.percent(level)} CI)"),
    )
    layers = [*(charts.guide((0, each), (1, each)) for each in baselines), steps]
    notes.append(f"Grey line: chance, at a prevalence of {prevalences}")
    return charts.chart("Precision and recall", layers, notes=notes)


def _best_few(entries: Sequence[AucEntry]) -> tuple[Sequence[AucEntry], list[str]]:
    if len(entries) <= charts.MOST_SERIES:
        return entries, []
    best = sorted(entries, key=lambda entry: -entry.auc.estimate)[: charts.MOST_SERIES]
    return best, [f"The {len(best)} highest AUCs of {len(entries):,}"]


def _points(entry: AucEntry, label: str) -> list[dict[str, Any]]:
    curve = entry.curve
    start, _, exception = curve.rule.rpartition(" cutoff")
    texts = [c if isinstance(c, str) else words.cutoff(c) for c in curve.cutoffs if c is not None]
    rules = [f"{start} {text}" for text in texts]
    if exception:  # the last cutoff is a detection limit, and a value on it is positive
        rules[-1] = f"{start}= {texts[-1]}"
    points = zip(["nobody", *rules, "everybody"], curve.sensitivity, curve.specificity, strict=True)
    return [
        {
            "series": label,
            "point": k,
            "x": 1 - specificity,
            "y": sensitivity,
            "Rule": rule,
            "Sensitivity": words.number(sensitivity),
            "Specificity": words.number(specificity),
        }
        for k, (rule, sensitivity, specificity) in enumerate(points)
    ]


def partial_note(partial: Partial) -> str:
    low, high = partial.limits
    return f"Grey: the partial range, {partial.axis} {low:g} to {high:g}"


def band_note(band: Band, level: float) -> str:
    pointwise = band.distance is None
    covers = "each point by itself, not the whole curve" if pointwise else "the whole curve"
    return f"Band: {words.percent(level)} limits for {covers}"


def partial_layer(partial: Partial) -> Layer:
    low, high = partial.limits
    corners = (1 - high, 1 - low, 0, 1) if partial.specificity else (0, 1, low, high)
    return charts.layer(
        [dict(zip(("x", "x2", "y", "y2"), corners, strict=True))],
        {"type": "rect", "color": charts.GREY, "opacity": 0.15},
        x=X,
        y=Y,
        x2={"field": "x2"},
        y2={"field": "y2"},
    )


def band_layer(band: Band, colour: str) -> Layer:
    rows = [
        {"x": 1 - specificity, "y": lower, "y2": upper}
        for specificity, lower, upper in zip(band.specificity, band.lower, band.upper, strict=True)
    ]
    mark = {"type": "area", "color": colour, "opacity": 0.16}
    return charts.layer(rows, mark, x=X, y=Y, y2={"field": "y2"})


def _cutoff_labels(rows: Sequence[dict[str, Any]]) -> list[Layer]:
    dots = {"type": "circle", "color": charts.COLOURS[0], "size": 40, "opacity": 1}
    apart = [rows[0]]
    for row in rows[1:]:  # labels closer than a line of text would print over each other
        if row["y"] - apart[-1]["y"] > 0.04 or row["x"] - apart[-1]["x"] > 0.3:
            apart.append(row)
    layers = [charts.layer(apart, dots, x=X, y=Y)]
    for align, offset in (("left", 6), ("right", -2)):  # away from the nearer edge
        side = [row for row in apart if (row["x"] < 0.7) == (align == "left")]
        text = {"type": "text", "align": align, "baseline": "top", "dx": offset, "dy": 6}
        layers.append(charts.layer(side, text, x=X, y=Y, text={"field": "Rule"}))
    return layers
