"""Invitations: the only way, without the operator, for a new person to get an account."""

from datetime import timedelta
from typing import Annotated, NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from pydantic import AfterValidator, Field, StringConstraints

from analyses.models import Invitation, Membership, Receipt, ResearchGroup, Role, User, writing
from analyses.services import audit
from analyses.services.errors import Conflict, Missing
from analyses.services.link_secrets import hashed, new_secret
from analyses.services.receipts import keep
from analyses.services.roles import lock_group, require_free_person, take_charge
from analyses.services.users import new_person, save_guest
from stats_engine import Frozen

MOST_OPEN = 200  # in each group
MOST_DAYS = 30
DEAD_LINK = (
    "This invitation does not work: it has been used, has expired or was revoked."
    " Ask an owner of the group for a new one."
)


def _address(email: str) -> str:
    try:
        if email:
            validate_email(email)
    except ValidationError:
        raise ValueError("Give an email address such as ada@example.org, or none.") from None
    return email


class NewInvitation(Frozen):
    role: Role = Role.VIEWER
    email: Annotated[str, StringConstraints(max_length=254), AfterValidator(_address)] = ""
    """Whom it is meant for. Whoever has the link can use it."""
    days: Annotated[float, Field(gt=0, le=MOST_DAYS, strict=True)] = 7
    """How long the link lasts."""


class IssuedInvitation(NamedTuple):
    invitation: Invitation
    secret: str

    @property
    def path(self) -> str:
        return reverse("invitation", args=[self.secret])


@writing()
def invite(
    *, actor: User, group: ResearchGroup, details: NewInvitation, receipt: Receipt | None = None
) -> IssuedInvitation:
    take_charge(actor, group.pk)
    if Invitation.objects.open().filter(group=group).count() >= MOST_OPEN:
        raise Conflict(f"This group has {MOST_OPEN} open invitations. Revoke one first.")
    secret = new_secret()
    invitation = group.invitations.create(
        role=details.role,
        email=details.email,
        secret_sha256=hashed(secret),
        expires_at=timezone.now() + timedelta(days=details.days),
        created_by=actor,
    )
    audit.record(actor, "invitation.issued", invitation, role=details.role)
    keep(receipt, invitation)
    return IssuedInvitation(invitation, secret)


@writing()
def revoke_invitation(*, actor: User, invitation: Invitation) -> None:
    """Revoking twice is harmless."""
    take_charge(actor, invitation.group_id)
    same = Invitation.objects.filter(pk=invitation.pk)
    if same.exclude(accepted_at=None).exists():
        raise Conflict("This invitation has been accepted. Remove the member instead.")
    _revoke(actor, same)


def revoke_those_of(issuer: User, group: ResearchGroup, *, actor: User | None) -> None:
    """For when the issuer stops being an owner. The caller has locked the group."""
    _revoke(actor, group.invitations.filter(created_by=issuer))


def open_invitation(secret: str) -> Invitation:
    """What a link leads to. It changes nothing, so the page of a GET can use it."""
    invitations = Invitation.objects.open().select_related("group", "created_by")
    invitation = invitations.filter(secret_sha256=hashed(secret)).first()
    if invitation is None or not _issuer_still_owns(invitation):
        raise Missing(DEAD_LINK)
    return invitation


@writing()
def accept(*, actor: User, secret: str) -> Membership:
    require_free_person(actor)
    return _join(actor, _claim(secret))


def accept_as_new_user(*, secret: str, username: str, password: str | None) -> Membership:
    """The new user is the membership's. One who signs in by a provider needs no password."""
    open_invitation(secret)  # first, so that only the invited learn which names are taken
    user = new_person(username, password)  # hashing takes too long for a transaction
    with writing():
        invitation = _claim(secret)
        save_guest(user)
        return _join(user, invitation)


def _claim(secret: str) -> Invitation:
    lock_group(open_invitation(secret).group_id)
    return open_invitation(secret)  # asks again, now that nobody else can use or revoke it


def _join(user: User, invitation: Invitation) -> Membership:
    group, issuer = invitation.group, invitation.created_by
    if group.memberships.filter(user=user).exists():
        raise Conflict("You are already in this group, so the invitation is still unused.")
    Invitation.objects.filter(pk=invitation.pk).update(accepted_at=timezone.now(), accepted_by=user)
    audit.record(
        user, "invitation.accepted", invitation, role=invitation.role, invited_by=issuer.username
    )
    return group.memberships.create(user=user, role=invitation.role, created_by=issuer)


def _issuer_still_owns(invitation: Invitation) -> bool:
    owners = invitation.group.memberships.filter(role=Role.OWNER, user__is_active=True)
    return owners.filter(user=invitation.created_by).exists()


def _revoke(actor: User | None, invitations: QuerySet[Invitation]) -> None:
    for invitation in Invitation.objects.open().filter(pk__in=invitations):
        Invitation.objects.filter(pk=invitation.pk).update(revoked_at=timezone.now())
        audit.record(actor, "invitation.revoked", invitation, role=invitation.role)
