"""The points of ROC curves: as they are hovered over, and as coordinates."""

from collections.abc import Callable, Mapping, Sequence

from stats_engine.core.tails import Cutoff, TwoSidedCurve
from stats_engine.presentation import words
from stats_engine.presentation.hovering import Spot
from stats_engine.presentation.model import Columns, Series, Thinned
from stats_engine.results import Band, CurvePoints

NOBODY, EVERYBODY = "nobody is positive", "everybody is positive"


def rules(curve: CurvePoints) -> list[str]:
    """Who is positive at each point."""
    start, _, exception = curve.rule.rpartition(" cutoff")
    texts = [_text(cutoff) for cutoff in curve.cutoffs if cutoff is not None]
    inner = [f"{start} {text}" for text in texts]
    if exception:  # the last cutoff is a detection limit, and a value on it is positive
        inner[-1] = f"{start}= {texts[-1]}"
    return [NOBODY, *inner, EVERYBODY]


def two_sided_rules(curve: TwoSidedCurve) -> list[str]:
    pairs = list(zip(curve.lower_cutoffs, curve.upper_cutoffs, strict=True))
    return [*(_both_tails(*pair) for pair in pairs[:-1]), EVERYBODY]


def _both_tails(lower: Cutoff, upper: Cutoff) -> str:
    tails = [
        f"{sign}{'=' * isinstance(cutoff, str)} {_text(cutoff)}"
        for sign, cutoff in (("<", lower), (">", upper))
        if cutoff is not None
    ]
    return " or ".join(tails) or NOBODY


def _text(cutoff: float | str) -> str:
    return cutoff if isinstance(cutoff, str) else words.cutoff(cutoff)


def accuracy_facts(sensitivity: float, specificity: float) -> dict[str, str]:
    return {"Sensitivity": words.number(sensitivity), "Specificity": words.number(specificity)}


def spots(curve: CurvePoints | TwoSidedCurve, name: str | None = None) -> list[Spot]:
    """`name` tells a curve from the others on its chart."""
    said = rules(curve) if isinstance(curve, CurvePoints) else two_sided_rules(curve)
    named: Mapping[str, str] = {"Curve": name} if name else {}
    return [
        (1 - spec, sens, {**named, "Cutoff": rule, **accuracy_facts(sens, spec)})
        for rule, sens, spec in zip(said, curve.sensitivity, curve.specificity, strict=True)
    ]


def accuracy_columns(sensitivity: Sequence[float], specificity: Sequence[float]) -> Columns:
    return {
        "Sensitivity": sensitivity,
        "Specificity": specificity,
        "1 - specificity": [1 - each for each in specificity],
    }


def curve_columns(curve: CurvePoints) -> Columns:
    sign, _, exception = curve.rule.rpartition(" cutoff")
    signs = [sign.rpartition(" ")[2]] * (len(curve.cutoffs) - 2)
    if exception:
        signs[-1] += "="
    return {
        "Positive if": ["never", *signs, "always"],
        "Cutoff": curve.cutoffs,
        **accuracy_columns(curve.sensitivity, curve.specificity),
    }


def empirical_series(
    entry: str,
    curve: CurvePoints,
    name: str | None = None,
    columns_of: Callable[[CurvePoints], Columns] = curve_columns,
) -> Series:
    """Of the marker or group named `entry`."""
    source = Thinned(entry, curve.n_points, columns_of) if curve.thinned else None
    return Series(name or entry, columns_of(curve), thinned=curve.thinned, source=source)


def two_sided_series(name: str, curve: TwoSidedCurve) -> Series:
    cutoffs = {"Lower cutoff": curve.lower_cutoffs, "Upper cutoff": curve.upper_cutoffs}
    columns = {**cutoffs, **accuracy_columns(curve.sensitivity, curve.specificity)}
    return Series(name, columns, thinned=curve.thinned)


def band_series(name: str, band: Band) -> Series:
    columns = {
        "Specificity": band.specificity,
        "1 - specificity": [1 - each for each in band.specificity],
        "Lower limit": band.lower,
        "Upper limit": band.upper,
    }
    return Series(f"{name}, band", columns)
