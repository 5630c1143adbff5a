"""From a spec as a user wrote it to one with nothing left open."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from stats_engine.errors import InputError, listed, needs_independence, quoted, unknown
from stats_engine.labels import ColumnNames
from stats_engine.options import Options
from stats_engine.patterns import expanded, refuse_idle_patterns
from stats_engine.registry import METHODS, Method
from stats_engine.spec import Limits, Marker, Pattern, Reference, Spec, Term, as_list
from stats_engine.validation import validated

GivenSpec = Mapping[str, Any] | Spec
Part = TypeVar("Part", Marker, Reference, Term)

MAX_TERMS = 5000


@dataclass(frozen=True)
class Plan:
    method: Method
    spec: Spec
    options: Options
    columns: Sequence[str]
    """All that the table has."""


def complete_spec(
    spec: GivenSpec,
    columns: Sequence[str],
    *,
    limits: Mapping[str, Limits] | None = None,
    cluster: str | None = None,
) -> Spec:
    """The spec with every default filled in, a seed, and columns spelt as the table has them.

    It also gains what an import learned: the detection `limits` by column, and the `cluster`
    column in which subjects repeat.
    """
    plan = make_plan(spec, columns)
    markers = [_within(each, (limits or {}).get(each.column)) for each in plan.spec.markers]
    roles = plan.spec.columns
    if cluster and plan.method.reads_data_for(spec) and plan.method.heeds_repeats(cluster, roles):
        roles = {"cluster": cluster} | roles
    learned = plan.spec.model_copy(update={"markers": markers, "columns": roles})
    return learned if roles == plan.spec.columns else make_plan(learned, columns).spec


def reads_data(spec: Mapping[str, Any]) -> bool:
    """Whether a spec as a user wrote it needs a table. One with an unknown method does."""
    method = METHODS.get(str(spec.get("method")))
    return method is None or method.reads_data_for(spec)


def make_plan(given: GivenSpec, columns: Sequence[str]) -> Plan:
    spec = validated(Spec, dict(given) if isinstance(given, Mapping) else given)
    method = METHODS.get(spec.method)
    if method is None:
        raise InputError(unknown("method", spec.method, METHODS))
    options = validated(method.options, spec.options, at="options")
    _refuse_unusable_cluster(spec, method, options)
    names = ColumnNames(columns)
    completed = {
        "reference": spec.reference and _as_in_table(spec.reference, names),
        "markers": [_marker_in_table(marker, names) for marker in spec.markers],
        "columns": _role_columns(spec, method, names),
        "options": options.model_dump(mode="json"),
    }
    spec = spec.model_copy(update=completed)
    if spec.patterns:
        refuse_idle_patterns(spec, columns)
        spec = spec if method.data.screens else expanded(spec, columns)
    _refuse_confusable_markers(spec)
    _refuse_unusable_panels(spec)
    return Plan(method, spec, options, columns)


def _as_in_table(part: Part, names: ColumnNames) -> Part:
    found = {
        field: column
        for field in ("column", "time")
        if (wanted := vars(part).get(field)) and (column := names.find(wanted)) != wanted
    }
    return part.model_copy(update=found) if found else part


def _marker_in_table(marker: Marker, names: ColumnNames) -> Marker:
    if isinstance(marker, Pattern):
        return marker
    if marker.panel is None:
        return _as_in_table(marker, names)
    try:
        terms = [_as_in_table(term, names) for term in marker.panel.terms]
    except InputError as error:
        raise InputError(f"Panel {quoted(marker.name)} needs all its columns. {error}") from None
    return marker.model_copy(update={"panel": marker.panel.model_copy(update={"terms": terms})})


def _within(marker: Marker, limits: Limits | None) -> Marker:
    """The narrower limit holds on each side, since what an import has tied cannot be untied."""
    if limits is None or marker.panel:
        return marker
    lows, highs = (
        [limit for limit in side if limit is not None]
        for side in zip(limits, marker.limits or limits, strict=True)
    )
    narrowed = {"limits": (max(lows, default=None), min(highs, default=None))}
    at = f"Column {quoted(marker.column)} has results beyond a detection limit"
    return validated(Marker, marker.model_dump() | narrowed, at=at)


def _role_columns(spec: Spec, method: Method, names: ColumnNames) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for role, wanted in spec.columns.items():
        if wanted is None and role in ("cluster", *method.roles):  # rows are independent anyway
            found[role] = None
        elif role not in method.roles:
            raise InputError(
                f"columns: Method {quoted(method.name)} cannot use the role {quoted(role)}. "
                f"It takes {listed(method.roles)}."
            )
        elif isinstance(wanted, str):
            found[role] = names.find(wanted)
        else:
            found[role] = [names.find(name) for name in as_list(wanted)]
    return found


def _refuse_unusable_cluster(spec: Spec, method: Method, options: Options) -> None:
    column = spec.columns.get("cluster")
    if column is None or not method.reads_data_for(spec):
        return
    if not isinstance(column, str):
        raise InputError('columns: "cluster" takes one column.')
    if "cluster" not in method.roles:
        cause, remedy = f"the method {quoted(method.name)}", "Keep"
        if own := [role for role in method.data.repeating_roles[:1] if not spec.columns.get(role)]:
            remedy = (
                f'To use the repeats, give "columns": {{"{own[0]}": {quoted(column)}}} (on the '
                f"command line, --column {own[0]}=...). Otherwise keep"
            )
    elif method.data.repeating_roles:
        return  # its rows repeat by design, so only the data show whether clusters add to that
    elif needing := options.needing_independent_rows:
        cause = f'"{needing[0]}": {quoted(getattr(options, needing[0]))}'
        remedy = 'Use "bootstrap" in its place, keep'
    else:
        return
    raise InputError(needs_independence(column, cause, f"{remedy} one row per subject"))


def _refuse_unusable_panels(spec: Spec) -> None:
    panels = [(marker, marker.panel) for marker in spec.markers if marker.panel]
    if not panels:
        return
    if sum(len(panel.terms) for _, panel in panels) > MAX_TERMS:
        raise InputError(f"markers: The panels have over {MAX_TERMS:,} terms. Analyse fewer.")
    read, by_column = set(spec.used_columns), {marker.column: panel for marker, panel in panels}
    for marker, panel in panels:
        if marker.column in read or by_column[marker.column] != panel:
            raise InputError(
                f"{quoted(marker.column)} names both a panel and another column of this analysis. "
                "Rename the panel."
            )
        if spec.reference and spec.reference.column in {term.column for term in panel.terms}:
            raise InputError(
                f"Column {quoted(spec.reference.column)} cannot be both the reference and a part "
                f"of the panel {quoted(marker.name)}."
            )


def _refuse_confusable_markers(spec: Spec) -> None:
    names = [marker.name for marker in spec.markers]
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f'markers: {listed(repeated)} is given twice. Give each its own "name".')
    if spec.reference and any(marker.column == spec.reference.column for marker in spec.markers):
        column = quoted(spec.reference.column)
        raise InputError(f"Column {column} cannot be both the reference and a marker.")
