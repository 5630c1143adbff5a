"""A first study, for somebody who may not have a group yet."""

from uuid import UUID

from analyses.models import ResearchGroup, Role, Study, User, writing
from analyses.models.base import NAME_LENGTH, OwnedQuerySet
from analyses.services.groups import GroupDetails, create_group
from analyses.services.studies import NewStudy, create_study
from stats_engine import InputError, validated


def groups_to_work_in(actor: User) -> OwnedQuerySet[ResearchGroup]:
    roles = [role for role in Role if role.includes(Role.ANALYST)]
    memberships = actor.memberships.filter(role__in=roles)
    return ResearchGroup.objects.visible_to(actor).filter(pk__in=memberships.values("group"))


def may_begin_study(actor: User) -> bool:
    return not actor.is_guest or groups_to_work_in(actor).exists()


@writing()
def begin_study(
    *,
    actor: User,
    name: str,
    description: str = "",
    group: UUID | None = None,
    pseudonym_key: bytes | None = None,
) -> Study:
    """Without a group: in the only one where the actor may work, or else in a new one.

    Give a key if the study's first table has been read with it already.
    """
    details = {"group": group or _only_group(actor), "name": name, "description": description}
    study = create_study(actor=actor, details=validated(NewStudy, details))
    if pseudonym_key:
        study.pseudonym_key = pseudonym_key
        study.save(update_fields=["pseudonym_key"])
    return study


def _only_group(actor: User) -> UUID:
    groups = list(groups_to_work_in(actor).values_list("pk", flat=True)[:2])
    if len(groups) > 1:
        raise InputError("Choose the group that the new study belongs to.")
    if groups:
        return groups[0]
    name = f"{actor.username}'s group"[-NAME_LENGTH:]
    return create_group(actor=actor, details=GroupDetails(name=name)).pk
