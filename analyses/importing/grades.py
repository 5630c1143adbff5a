"""Grades such as 0, 1, 2 and ">=3", which read as numbers with a detection limit."""

from typing import Any

import pyarrow as pa

from analyses.importing.cells import TEXT
from analyses.importing.cells.detection import MEASURED, with_stand_ins
from analyses.importing.cells.numbers import Results, read_results
from analyses.importing.traits import DetectionLimits, Traits
from stats_engine import Frozen, InputError, Marker, Spec
from stats_engine.errors import quoted
from stats_engine.labels import label_text

LABEL_KEYS = ("levels", "positive", "negative")


def with_stored_labels(spec: Spec, traits: Traits) -> Spec:
    """The spec with one spelling, which the engine knows, for the results beyond each limit."""
    markers = [_marker_as_stored(marker, traits) for marker in spec.markers]
    reference = spec.reference and _as_stored(spec.reference, spec.reference.column, traits)
    return spec.model_copy(update={"markers": markers, "reference": reference})


def stored_labels(labels: list[Any], column: str, traits: Traits) -> list[Any]:
    """Likewise for some labels of one column."""
    limits = traits.limits.get(column)
    return [_stored_label(label, column, limits) for label in labels] if limits else labels


def _marker_as_stored(marker: Marker, traits: Traits) -> Frozen:
    if marker.panel is None:
        return _as_stored(marker, marker.column, traits)
    terms = [_as_stored(term, term.column, traits) for term in marker.panel.terms]
    return marker.model_copy(update={"panel": marker.panel.model_copy(update={"terms": terms})})


def _as_stored(role: Frozen, column: str, traits: Traits) -> Frozen:
    if column not in traits.limits:
        return role

    def stored(given: Any) -> Any:
        if isinstance(given, list):
            return list(map(stored, given))
        return _stored_label(given, column, traits.limits[column])

    changes = {key: stored(given) for key, given in role if key in LABEL_KEYS and given is not None}
    return role.model_copy(update=changes)


def _stored_label(label: object, column: str, limits: DetectionLimits) -> object:
    text = label_text(label)
    result = read_results(pa.array([text], TEXT), None, hints_decimal_comma=False)
    if not isinstance(result, Results):
        return label
    [value], [sign], [stored] = *result, with_stand_ins(*result, limits)
    if sign == MEASURED and not abs(stored - value) > 0:  # a word is NaN
        return label
    limit = limits.low if stored < value else limits.high
    if sign != MEASURED and stored != value and limit and value == limit.value:
        return limits.labels[label_text(stored)]
    raise InputError(
        f"Column {quoted(column)} was read as numbers with a detection limit, beyond which all "
        f"results are tied, so {quoted(text)} is no label of it. If its cells are grades, import "
        'it with a `recode` that gives them names without a sign, such as "3+" for ">=3".'
    )
