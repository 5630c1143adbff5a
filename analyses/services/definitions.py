"""A study's markers, reference standards and recipes, and their use by name."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import stats_engine
from analyses.importing import check_recipe
from analyses.importing.recipe import Recipe as RecipeKeys
from analyses.models import (
    Dataset,
    Definition,
    Marker,
    Receipt,
    Recipe,
    ReferenceStandard,
    Role,
    Study,
    User,
    lock_study,
    writing,
)
from analyses.services import audit
from analyses.services.errors import Conflict, Missing
from analyses.services.receipts import keep
from analyses.services.roles import require_role
from analyses.services.text import Description, Name
from stats_engine.errors import quoted, unknown
from stats_engine.labels import label_key

Kind = TypeVar("Kind", bound=Definition)


class Naming(stats_engine.Frozen):
    name: Name
    description: Description = ""


class MarkerDetails(Naming, stats_engine.Marker):
    name: Name


class ReferenceStandardDetails(Naming, stats_engine.Reference):
    pass


class RecipeDetails(Naming, RecipeKeys):
    pass


DETAILS: dict[type[Definition], type[Naming]] = {
    Marker: MarkerDetails,
    ReferenceStandard: ReferenceStandardDetails,
    Recipe: RecipeDetails,
}


@writing()
def define(
    kind: type[Kind],
    *,
    actor: User,
    study: Study,
    details: Mapping[str, Any],
    receipt: Receipt | None = None,
    **for_audit: str,
) -> Kind:
    require_role(actor, study.group_id, Role.ANALYST)
    lock_study(study.pk)
    definition = kind(study=study, created_by=actor)
    _save(definition, details)
    _record(actor, "defined", definition, **for_audit)
    keep(receipt, definition)
    return definition


@writing()
def redefine(*, actor: User, definition: Definition, changes: Mapping[str, Any]) -> None:
    require_role(actor, definition.study.group_id, Role.ANALYST)
    lock_study(definition.study_id)
    current = type(definition).objects.filter(pk=definition.pk).first()
    if current is None:
        raise Missing("It has just been deleted.")
    before = details_of(current)
    _save(current, {**before, **changes})
    after = details_of(current)
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    if "panel" in before | after and {*changed} - {"column", *Naming.model_fields}:
        raise Conflict(
            "A panel is frozen: only its name and description can change. Define another marker."
        )
    if changed:
        _record(actor, "edited", current, changed=changed)  # keys only: a value may quote a cell


@writing()
def undefine(*, actor: User, definition: Definition) -> None:
    require_role(actor, definition.study.group_id, Role.ANALYST)
    lock_study(definition.study_id)
    n_deleted, _ = type(definition).objects.filter(pk=definition.pk).delete()
    if n_deleted:
        _record(actor, "deleted", definition)


def details_of(definition: Definition) -> dict[str, Any]:
    return {"name": definition.name, "description": definition.description, **definition.meaning}


def refuse_column_name(name: str, dataset: Dataset | None) -> None:
    """For a panel. It would hide the column, and specs that name that would quietly change."""
    if dataset and label_key(name) in map(label_key, dataset.columns):
        raise Conflict(f"The data have a column {quoted(name)}. Choose another name.")


def recipe_named(name: str, study: Study) -> dict[str, Any]:
    recipes = dict(study.recipe_set.values_list("name", "meaning"))
    for own_name, meaning in recipes.items():
        if label_key(own_name) == label_key(name):
            return dict(meaning)
    raise stats_engine.InputError(
        f"{unknown('recipe', name, recipes)} Give a JSON object, or the name of one of the study's."
    )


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


def _record(actor: User, verb: str, definition: Definition, **details: object) -> None:
    noun = str(definition._meta.verbose_name).replace(" ", "_")
    audit.record(actor, f"{noun}.{verb}", definition, **details)


def _save(definition: Definition, given: Mapping[str, Any]) -> None:
    kind = type(definition)
    if kind is Recipe:  # null takes a key out
        given = {key: value for key, value in given.items() if value is not None}
    if given.get("panel") and isinstance(name := given.get("name"), str):
        given = {**given, "column": name.strip()}  # it only names the scores
    details = stats_engine.validated(DETAILS[kind], given)
    siblings = kind.objects.filter(study=definition.study_id).exclude(pk=definition.pk)
    for name in siblings.values_list("name", flat=True):
        if label_key(name) == label_key(details.name):
            raise Conflict(f"This study already has a {kind._meta.verbose_name} {quoted(name)}.")
    if given.get("panel") and label_key(details.name) != label_key(definition.name):
        refuse_column_name(details.name, definition.study.datasets.versions().first())
    definition.name = details.name
    definition.description = details.description
    definition.meaning = _meaning(details, given)
    definition.save()


def _meaning(details: Naming, given: Mapping[str, Any]) -> dict[str, Any]:
    """A recipe is kept as it was written, as an upload's own is. Its defaults would bury it."""
    if not isinstance(details, RecipeDetails):
        return details.model_dump(mode="json", exclude=set(Naming.model_fields))
    written = {key: value for key, value in given.items() if key not in Naming.model_fields}
    check_recipe(written)
    return written
