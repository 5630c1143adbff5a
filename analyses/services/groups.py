from uuid import UUID

from analyses.models import Membership, Receipt, ResearchGroup, Role, User, writing
from analyses.services.errors import Conflict, Forbidden, Missing
from analyses.services.receipts import keep
from analyses.services.text import Name
from stats_engine import Frozen, InputError
from stats_engine.errors import quoted


class GroupDetails(Frozen):
    name: Name


class RoleChange(Frozen):
    role: Role


class NewMember(Frozen):
    user: Name
    """The name that was given to `rocservice token`."""
    role: Role = Role.VIEWER


def role_in(actor: User, group_id: UUID) -> Role:
    role = actor.memberships.filter(group=group_id).values_list("role", flat=True).first()
    if role is None:
        raise Missing("You are not in this group.")
    return Role(role)


def require_role(actor: User, group_id: UUID, needed: Role) -> None:
    role = role_in(actor, group_id)
    if not role.includes(needed):
        raise Forbidden(f"This needs the role {needed} in the group, and yours is {role}.")


@writing()
def create_group(
    *, actor: User, details: GroupDetails, receipt: Receipt | None = None
) -> ResearchGroup:
    group = ResearchGroup.objects.create(name=details.name, created_by=actor)
    Membership.objects.create(group=group, user=actor, role=Role.OWNER, created_by=actor)
    keep(receipt, group)
    return group


@writing()
def rename_group(*, actor: User, group: ResearchGroup, details: GroupDetails) -> None:
    require_role(actor, group.pk, Role.OWNER)
    ResearchGroup.objects.filter(pk=group.pk).update(name=details.name)


@writing()
def add_member(
    *, actor: User, group: ResearchGroup, details: NewMember, receipt: Receipt | None = None
) -> Membership:
    _lock_members(group.pk)
    require_role(actor, group.pk, Role.OWNER)
    user = User.objects.filter(username=User.normalize_username(details.user)).first()
    if user is None:
        raise InputError(
            f"There is no user {quoted(details.user)}."
            " An administrator creates one with `rocservice token NAME`."
        )
    if group.memberships.filter(user=user).exists():
        raise Conflict(f"{quoted(user.username)} is already in this group.")
    membership = group.memberships.create(user=user, role=details.role, created_by=actor)
    keep(receipt, membership)
    return membership


@writing()
def change_role(*, actor: User, membership: Membership, role: Role) -> None:
    _lock_members(membership.group_id)
    require_role(actor, membership.group_id, Role.OWNER)
    Membership.objects.filter(pk=membership.pk).update(role=role)
    _require_an_owner(membership.group_id)


@writing()
def remove_member(*, actor: User, membership: Membership) -> None:
    """An owner may remove anybody, and anybody may leave."""
    _lock_members(membership.group_id)
    if membership.user_id != actor.pk:
        require_role(actor, membership.group_id, Role.OWNER)
    Membership.objects.filter(pk=membership.pk).delete()
    _require_an_owner(membership.group_id)


def _lock_members(group_id: UUID) -> None:
    """Or two owners could remove each other at the same moment."""
    ResearchGroup.objects.select_for_update(no_key=True).get(pk=group_id)


def _require_an_owner(group_id: UUID) -> None:
    if not Membership.objects.filter(group=group_id, role=Role.OWNER).exists():
        raise Conflict("A group needs an owner. Make somebody else an owner first.")
