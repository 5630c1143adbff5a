"""What the operator does to accounts, by commands on the server. No page or API call may."""

from uuid import UUID

from allauth.mfa.models import Authenticator

from analyses.models import ResearchGroup, Role, Token, User, writing
from analyses.services import audit, invitations
from analyses.services.audit import OPERATOR
from analyses.services.errors import Conflict, Missing
from analyses.services.groups import has_owner
from analyses.services.roles import lock_group
from analyses.services.tokens import revoke_all


def revoke_tokens(user: User, token_id: UUID | None) -> int:
    """One of them, or all. Returns how many have ended, with those that were issued with them."""
    tokens = Token.objects.filter(user=user)
    if token_id and not (tokens := tokens.filter(pk=token_id)).exists():
        raise Missing(f"{user.username} has no token with the id {token_id}.")
    return revoke_all(OPERATOR, tokens)


@writing()
def deactivate(user: User) -> list[ResearchGroup]:
    """End every way in. Returns the groups that are left with no owner who can act."""
    _require_person(user)
    groups = ResearchGroup.objects.visible_to(user).order_by("pk")
    for group in groups:
        lock_group(group.pk)
        invitations.revoke_those_of(user, group, actor=OPERATOR)
    if user.is_active:
        user.is_active = False
        user.set_unusable_password()  # which ends the sessions, even past a reactivation
        user.save(update_fields=["is_active", "password"])
        audit.record_in_groups_of(user, OPERATOR, "user.deactivated", user)
    revoke_all(OPERATOR, user.tokens.all())
    user.sign_in_links.all().delete()
    return [group for group in groups if not has_owner(group.pk)]


@writing()
def reactivate(user: User) -> None:
    """The roles come back. The password, tokens and invitations do not."""
    _require_person(user)
    if User.objects.filter(pk=user.pk, is_active=False).update(is_active=True):
        audit.record_in_groups_of(user, OPERATOR, "user.reactivated", user)


@writing()
def vouch_for(user: User) -> None:
    """A guest becomes as one whom the operator created."""
    _require_person(user)
    if User.objects.filter(pk=user.pk, is_guest=True).update(is_guest=False):
        audit.record_in_groups_of(user, OPERATOR, "user.vouched_for", user)


@writing()
def clear_password(user: User) -> None:
    """It ends the user's sessions, and a new password can be set without the old one."""
    _require_person(user)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    audit.record_in_groups_of(user, OPERATOR, "user.password_cleared", user)


@writing()
def reset_two_factor(user: User) -> bool:
    """Remove the authenticator app and the recovery codes. False if there were none."""
    n_deleted, _ = Authenticator.objects.filter(user=user).delete()
    if n_deleted:
        audit.record_in_groups_of(user, OPERATOR, "user.two_factor_reset", user)
    return bool(n_deleted)


@writing()
def appoint_owner(user: User, group_id: UUID) -> ResearchGroup:
    """For a group whose owners are gone."""
    _require_person(user)
    if not user.is_active:
        raise Conflict(f"The user {user.username} has been deactivated.")
    group = ResearchGroup.objects.filter(pk=group_id).first()
    if group is None:
        raise Missing(f"There is no group with the id {group_id}.")
    lock_group(group.pk)
    owner = {"role": Role.OWNER}
    membership, _ = group.memberships.update_or_create(
        user=user, defaults=owner, create_defaults={**owner, "created_by": user}
    )
    audit.record(OPERATOR, "member.made_owner", membership)
    return group


def _require_person(user: User) -> None:
    if user.is_service:
        raise Conflict(f"{user.username} is a service account. The owners of its group manage it.")
