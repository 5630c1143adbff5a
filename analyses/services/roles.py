"""What an actor may do: the role in a group, narrowed to the study of the request's token.

Which rows an actor may reach at all is for `visible_to` to say.
"""

from uuid import UUID

from analyses.models import ResearchGroup, Role, User
from analyses.services.errors import Forbidden, Missing


def role_in(actor: User, group_id: UUID) -> Role:
    memberships = actor.memberships.filter(group=group_id)
    if actor.only_study:
        memberships = memberships.filter(group__studies=actor.only_study)
    role = memberships.values_list("role", flat=True).first()
    if role is None:
        raise Missing("You are not in this group.")
    return Role(role)


def require_role(actor: User, group_id: UUID, needed: Role) -> None:
    role = role_in(actor, group_id)
    if not role.includes(needed):
        raise Forbidden(f"This needs the role {needed} in the group, and yours is {role}.")


def require_role_to_read(actor: User, group: ResearchGroup, needed: Role) -> None:
    """For what belongs to a whole group, and not every member may read."""
    require_all_studies(actor)
    require_role(actor, group.pk, needed)


def take_charge(actor: User, group_id: UUID, needed: Role = Role.OWNER) -> None:
    """The gate of every write to a group itself. Call it in the transaction that writes."""
    require_all_studies(actor)
    lock_group(group_id)
    require_role(actor, group_id, needed)


def lock_group(group_id: UUID) -> None:
    """Or two owners could remove each other at the same moment."""
    ResearchGroup.objects.select_for_update(no_key=True).get(pk=group_id)


def require_all_studies(actor: User) -> None:
    if actor.only_study:
        raise Forbidden("This token is limited to one study. Use one that is not.")


def require_free_person(actor: User) -> None:
    """The gate of making and joining groups, where no role can be asked for."""
    if actor.is_service:
        raise Forbidden("A service account belongs to its one group, and cannot have another.")
    require_all_studies(actor)
