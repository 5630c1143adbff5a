"""Links that let somebody in, once. Only the hash of a link's secret is stored."""

from typing import Self

from django.db import models
from django.utils import timezone

from analyses.models.base import Owned
from analyses.models.groups import ForOwners, ResearchGroup, Role
from analyses.models.users import User


class InvitationQuerySet(ForOwners["Invitation"]):
    def open(self) -> Self:
        return self.filter(accepted_at=None, revoked_at=None, expires_at__gt=timezone.now())


class Invitation(Owned):
    """A place in a group, for whoever brings the link."""

    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        EXPIRED = "expired"
        REVOKED = "revoked"

    path_to_group = "group"

    group = models.ForeignKey(ResearchGroup, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=16, choices=Role)
    email = models.EmailField(blank=True, help_text="Whom it was meant for. It proves nothing.")
    secret_sha256 = models.CharField(max_length=64, unique=True)

    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    accepted_at = models.DateTimeField(null=True)
    accepted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = InvitationQuerySet.as_manager()  # type: ignore[misc]  # a narrower manager

    def __str__(self) -> str:
        return self.email or "anybody with the link"

    @property
    def status(self) -> Status:
        if self.accepted_at:
            return self.Status.ACCEPTED
        if self.revoked_at:
            return self.Status.REVOKED
        return self.Status.OPEN if self.expires_at > timezone.now() else self.Status.EXPIRED


class SignInLink(models.Model):
    """Deleted when it is used."""

    secret_sha256 = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="sign_in_links")
    then = models.TextField(help_text="The path of the page to open afterwards.")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.user}"
