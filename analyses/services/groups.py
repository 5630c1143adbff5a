from uuid import UUID

from analyses.models import Membership, Receipt, ResearchGroup, Role, User, writing
from analyses.services import audit, invitations
from analyses.services.errors import Conflict, Forbidden, Missing
from analyses.services.receipts import keep
from analyses.services.roles import require_free_person, take_charge
from analyses.services.text import Name
from stats_engine import Frozen, InputError
from stats_engine.errors import quoted


class GroupDetails(Frozen):
    name: Name


class RoleChange(Frozen):
    role: Role


class NewMember(Frozen):
    user: Name
    """The name of a user whom the operator created or vouched for. Invite anybody else."""
    role: Role = Role.VIEWER


@writing()
def create_group(
    *, actor: User, details: GroupDetails, receipt: Receipt | None = None
) -> ResearchGroup:
    require_free_person(actor)
    if actor.is_guest:  # or any viewer could become an owner, and invite strangers
        raise Forbidden(
            "Your account came from an invitation, so it cannot start a group of its own."
            " The service's administrator can allow it."
        )
    group = ResearchGroup.objects.create(name=details.name, created_by=actor)
    Membership.objects.create(group=group, user=actor, role=Role.OWNER, created_by=actor)
    audit.record(actor, "group.created", group)
    keep(receipt, group)
    return group


@writing()
def rename_group(*, actor: User, group: ResearchGroup, details: GroupDetails) -> None:
    take_charge(actor, group.pk)
    current = ResearchGroup.objects.get(pk=group.pk)
    if current.name != details.name:
        was, current.name = current.name, details.name
        current.save(update_fields=["name"])
        audit.record(actor, "group.renamed", current, was=was)


@writing()
def add_member(
    *, actor: User, group: ResearchGroup, details: NewMember, receipt: Receipt | None = None
) -> Membership:
    take_charge(actor, group.pk)
    # A guest chose the name, and may have taken that of the person who is meant.
    people = User.objects.filter(is_service=False, is_guest=False, is_active=True)
    user = people.filter(username=User.normalize_username(details.user)).first()
    if user is None:
        raise InputError(
            f"There is no user {quoted(details.user)} whom the operator created or vouched for."
            " Invite them instead."
        )
    if group.memberships.filter(user=user).exists():
        raise Conflict(f"{quoted(user.username)} is already in this group.")
    membership = group.memberships.create(user=user, role=details.role, created_by=actor)
    audit.record(actor, "member.added", membership, role=details.role)
    keep(receipt, membership)
    return membership


@writing()
def change_role(*, actor: User, membership: Membership, role: Role) -> None:
    take_charge(actor, membership.group_id)
    current = _as_it_is_now(membership)
    if current.user.is_service and role == Role.OWNER:
        raise Conflict("A service account cannot be an owner. Make it an analyst or a viewer.")
    if current.role != role:
        Membership.objects.filter(pk=current.pk).update(role=role)
        audit.record(actor, "member.role_changed", current, role=role, was=current.role)
        _after_losing_role(actor, current)


@writing()
def remove_member(*, actor: User, membership: Membership) -> None:
    """An owner may remove anybody, and anybody may leave."""
    leaves = membership.user_id == actor.pk
    take_charge(actor, membership.group_id, Role.VIEWER if leaves else Role.OWNER)
    current = _as_it_is_now(membership)
    if current.user.is_service:
        raise Conflict("This is a service account. An owner can deactivate it instead.")
    Membership.objects.filter(pk=current.pk).delete()
    audit.record(actor, "member.left" if leaves else "member.removed", current, was=current.role)
    _after_losing_role(actor, current)


def has_owner(group_id: UUID) -> bool:
    return Membership.objects.filter(group=group_id, role=Role.OWNER, user__is_active=True).exists()


def _as_it_is_now(membership: Membership) -> Membership:
    current = Membership.objects.select_related("user", "group").filter(pk=membership.pk).first()
    if current is None:
        raise Missing("This member has just left the group.")
    return current


def _after_losing_role(actor: User, former: Membership) -> None:
    if former.role != Role.OWNER:
        return
    if not has_owner(former.group_id):
        raise Conflict("A group needs an owner. Make somebody else an owner first.")
    invitations.revoke_those_of(former.user, former.group, actor=actor)
