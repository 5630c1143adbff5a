from typing import Self

from django.db import models
from django.utils import timezone

from analyses.models.base import NAME_LENGTH, Owned, OwnedQuerySet
from analyses.models.service_accounts import ServiceAccount
from analyses.models.studies import Study
from analyses.models.users import User


class TokenQuerySet(OwnedQuerySet["Token"]):
    def visible_to(self, user: User) -> Self:
        """A user's own, and those of the service accounts that the user manages."""
        if user.only_study:
            return self.filter(user=user, study=user.only_study)
        managed = ServiceAccount.objects.visible_to(user).values("user")
        return self.filter(models.Q(user=user) | models.Q(user__in=managed))

    def active(self) -> Self:
        return self.filter(revoked_at=None, expires_at__gt=timezone.now())


class Token(Owned):
    """An API token. Unlike knox's own rows it is kept once it has ended, for the trail's sake."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        EXPIRED = "expired"
        REVOKED = "revoked"

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    digest = models.CharField(max_length=128, unique=True, help_text="Knox's hash of the secret.")
    name = models.CharField(max_length=NAME_LENGTH)
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="+")
    read_only = models.BooleanField(default=False)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """The token that it was issued with, and that it ends with."""

    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True, help_text="To within five minutes.")

    objects = TokenQuerySet.as_manager()  # type: ignore[misc]  # a narrower manager

    def __str__(self) -> str:
        return self.name

    @property
    def status(self) -> Status:
        if self.revoked_at:
            return self.Status.REVOKED
        return self.Status.ACTIVE if self.expires_at > timezone.now() else self.Status.EXPIRED
