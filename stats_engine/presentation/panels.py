"""A panel's formula in words."""

from collections.abc import Iterable

from stats_engine.labels import label_text
from stats_engine.spec import Marker, Panel, Term, stand_in


def formula(panel: Panel) -> str:
    """Complete enough to score a new patient, to six digits. It starts in lower case."""
    total = _sum(panel)
    if panel.link == "logistic":
        rule = f"risk = 1 / (1 + exp(−s)), where s = {total}"
    else:
        rule = f"score = {total}"
    return "; ".join([rule, *(note for term in panel.terms for note in _codings(term))])


def sentences(markers: Iterable[Marker]) -> list[str]:
    """For a methods paragraph."""
    return [
        f"The marker {marker.name} was a panel whose coefficients were fixed beforehand, and was "
        f"missing where any of its columns was: {formula(marker.panel)}."
        for marker in markers
        if marker.panel
    ]


def _sum(panel: Panel) -> str:
    parts = [(term.weight, _value(term)) for term in panel.terms]
    if panel.max_weight is None or panel.min_weight is None:
        return _added(parts, panel.intercept)
    extremes = _added([(panel.max_weight, "max(x)"), (panel.min_weight, "min(x)")], panel.intercept)
    return f"{extremes}, over x = {', '.join(_added([part]) for part in parts)}"


def _added(parts: list[tuple[float, str]], intercept: float = 0.0) -> str:
    text = _number(intercept) if intercept else ""
    for weight, value in parts:
        sign = (" − " if weight < 0 else " + ") if text else ("−" if weight < 0 else "")
        text += sign + (value if abs(weight) == 1 else f"{_number(abs(weight))} × {value}")
    return text


def _value(term: Term) -> str:
    text = term.column
    if term.centre:
        text = f"({text} {'+' if term.centre < 0 else '−'} {_number(abs(term.centre))})"
    return text if term.scale == 1 else f"{text} / {_number(term.scale)}"


def _codings(term: Term) -> list[str]:
    if term.levels:
        codes = (f"{label_text(level)} as {code}" for code, level in enumerate(term.levels))
        return [f"{term.column} counts {', '.join(codes)}"]
    low, high = term.limits or (None, None)
    sides = [] if low is None else [("below", low, stand_in(low, -1))]
    sides += [] if high is None else [("above", high, stand_in(high, 1))]
    return [
        f"{term.column} {side} {_number(limit)} counts as {_number(value)}"
        for side, limit, value in sides
    ]


def _number(value: float) -> str:
    return f"{value:.6g}".replace("-", "−")
