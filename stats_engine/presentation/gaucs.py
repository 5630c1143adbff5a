"""What every method that reports generalized AUCs says and shows of them."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeVar

from stats_engine.core.gauc import GaucOptions
from stats_engine.core.tails import TwoSidedCurve
from stats_engine.presentation import charts, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.curve_charts import X, Y
from stats_engine.presentation.model import Chart
from stats_engine.results import CurvePoints, Entry, Estimate
from stats_engine.spec import Spec

GAUC_TITLE = "Area under the generalized ROC curve"
GAUC_NOTE = (
    "The gAUC is cross-validated. The apparent gAUC is optimistic, because the cutoffs were chosen "
    "on the subjects who score them."
)
AS_FITTED = "Two-sided curves are drawn as fitted, which flatters them"


class HasGauc(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def gauc(self) -> Estimate: ...
    @property
    def curve(self) -> TwoSidedCurve: ...


AnyHasGauc = TypeVar("AnyHasGauc", bound=HasGauc)


def gauc_columns(entries: Sequence[HasGauc], level: float) -> dict[str, list[str]]:
    return {
        "gAUC": [words.point(entry.gauc) for entry in entries],
        f"{words.percent(level)} CI": [words.interval(entry.gauc) for entry in entries],
    }


def validation_sentences(entries: Sequence[Entry], options: GaucOptions, spec: Spec) -> str:
    fewest = min(min(entry.n_cases, entry.n_controls) for entry in entries)
    reduced = ", with fewer folds where a class had fewer subjects" * (fewest < options.folds)
    rounds = f"{options.repeats:,} round{'s' * (options.repeats > 1)}"
    return (
        f"The gAUC was estimated by {rounds} of stratified {options.folds}-fold cross-validation "
        f"of the best nested rules{reduced}, with ties counting half (seed {spec.seed}). Its "
        f"{words.percent(options.level)} interval runs from the lower logit limit of that estimate "
        "to the upper logit limit of the apparent area of those rules, each widened to the score "
        "limit of Newcombe (2006) if few subjects carried the variance. This construction is "
        "supported by simulation."
    )


def highest(entries: Sequence[AnyHasGauc], most: int) -> Sequence[AnyHasGauc]:
    if len(entries) <= most:
        return entries
    return sorted(entries, key=lambda entry: -entry.gauc.estimate)[:most]


def gauc_chart(
    entries: Sequence[HasGauc],
    legend_title: str,
    *,
    notes: Sequence[str] = (),
    as_steps: bool = False,
) -> Chart:
    shown = highest(entries, charts.MOST_SERIES)
    if len(shown) < len(entries):
        notes = [*notes, f"The {len(shown)} highest gAUCs of {len(entries):,}"]
    lines = {
        f"{entry.name}: {words.with_interval(entry.gauc)}": path(entry.curve, as_steps=as_steps)
        for entry in shown
    }
    return charts.chart("Generalized ROC curves", curve_layers(lines, legend_title), notes=notes)


def path(
    curve: TwoSidedCurve | CurvePoints, *, as_steps: bool = False
) -> list[tuple[float, float]]:
    """From the origin. Unnested rules are joined by steps, as their area is."""
    points = [(0.0, 0.0)]
    for sensitivity, specificity in zip(curve.sensitivity, curve.specificity, strict=True):
        if as_steps:
            points.append((1 - specificity, points[-1][1]))
        points.append((1 - specificity, sensitivity))
    return points


def curve_layers(lines: Mapping[str, Sequence[tuple[float, float]]], legend: str) -> list[Layer]:
    rows: list[dict[str, Any]] = [
        {"series": label, "point": k, "x": x, "y": y}
        for label, points in lines.items()
        for k, (x, y) in enumerate(points)
    ]
    mark = {"type": "line", "strokeWidth": 2, "strokeJoin": "round"}
    style = charts.by_series(list(lines), legend)
    curves = charts.layer(rows, mark, x=X, y=Y, order=charts.quantity("point"), **style)
    return [charts.guide((0, 0), (1, 1)), curves]
