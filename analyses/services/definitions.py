"""A study's markers and reference standards, and their use by name in a spec."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import stats_engine
from analyses.models import (
    Definition,
    Marker,
    Receipt,
    ReferenceStandard,
    Role,
    Study,
    User,
    writing,
)
from analyses.services.errors import Conflict, Missing
from analyses.services.groups import require_role
from analyses.services.receipts import keep
from analyses.services.studies import lock_study
from analyses.services.text import Description, Name
from stats_engine.errors import quoted, unknown
from stats_engine.labels import label_key

Kind = TypeVar("Kind", bound=Definition)


class MarkerDetails(stats_engine.Marker):
    name: Name
    description: Description = ""


class ReferenceStandardDetails(stats_engine.Reference):
    name: Name
    description: Description = ""


DETAILS: dict[type[Definition], type[MarkerDetails | ReferenceStandardDetails]] = {
    Marker: MarkerDetails,
    ReferenceStandard: ReferenceStandardDetails,
}


@writing()
def define(
    kind: type[Kind],
    *,
    actor: User,
    study: Study,
    details: Mapping[str, Any],
    receipt: Receipt | None = None,
) -> Kind:
    require_role(actor, study.group_id, Role.ANALYST)
    lock_study(study.pk)
    definition = kind(study=study, created_by=actor)
    _save(definition, details)
    keep(receipt, definition)
    return definition


@writing()
def redefine(*, actor: User, definition: Definition, changes: Mapping[str, Any]) -> None:
    require_role(actor, definition.study.group_id, Role.ANALYST)
    lock_study(definition.study_id)
    current = type(definition).objects.filter(pk=definition.pk).first()
    if current is None:
        raise Missing("It has just been deleted.")
    _save(current, {**details_of(current), **changes})


@writing()
def undefine(*, actor: User, definition: Definition) -> None:
    require_role(actor, definition.study.group_id, Role.ANALYST)
    lock_study(definition.study_id)
    definition.delete()


def details_of(definition: Definition) -> dict[str, Any]:
    return {"name": definition.name, "description": definition.description, **definition.meaning}


def spell_out(spec: Mapping[str, Any], study: Study, columns: Sequence[str]) -> dict[str, Any]:
    """Put the study's definitions in place of their names. All else is the engine's to judge.

    Names match in any letter case, as columns do. Otherwise "GCS" would miss the marker "gcs",
    find the column, and silently lose its direction.
    """
    spelt = dict(spec)
    if isinstance(spec.get("reference"), str):
        references = {r.name: r.meaning for r in study.referencestandard_set.all()}
        (spelt["reference"],) = _look_up([spec["reference"]], "reference", references, columns)
    if isinstance(spec.get("markers"), list):
        markers = {m.name: {"name": m.name, **m.meaning} for m in study.marker_set.all()}
        spelt["markers"] = _look_up(spec["markers"], "marker", markers, columns)
    return spelt


def _look_up(
    given: list[Any], what: str, defined: Mapping[str, Any], columns: Sequence[str]
) -> list[Any]:
    """The engine knows only columns, so a mistyped definition has to be refused here."""
    if not defined:
        return given
    meanings = {label_key(name): meaning for name, meaning in defined.items()}
    others = {key: column for column in columns if (key := label_key(column)) not in meanings}
    known = meanings.keys() | others.keys()
    for name in given:
        if isinstance(name, str) and label_key(name) not in known:
            valid = [*defined, *others.values()]
            raise stats_engine.InputError(unknown(f"{what} or column", name, valid))
    return [meanings.get(label_key(one), one) if isinstance(one, str) else one for one in given]


def _save(definition: Definition, given: Mapping[str, Any]) -> None:
    kind = type(definition)
    details = stats_engine.validated(DETAILS[kind], given)
    siblings = kind.objects.filter(study=definition.study_id).exclude(pk=definition.pk)
    for name in siblings.values_list("name", flat=True):
        if label_key(name) == label_key(details.name):
            raise Conflict(f"This study already has a {kind._meta.verbose_name} {quoted(name)}.")
    definition.name = details.name
    definition.description = details.description
    definition.meaning = details.model_dump(mode="json", exclude={"name", "description"})
    definition.save()
