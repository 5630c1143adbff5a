from django.db import models

from analyses.models.base import NAME_LENGTH, Owned
from analyses.models.groups import ForOwners, Membership, ResearchGroup
from analyses.models.users import User


class ServiceAccount(Owned):
    """A program's identity in one group, which outlasts the people who set it up."""

    path_to_group = "group"

    group = models.ForeignKey(ResearchGroup, models.PROTECT, related_name="service_accounts")
    name = models.CharField(max_length=NAME_LENGTH)
    user = models.OneToOneField(User, models.PROTECT, related_name="service_account")
    membership = models.OneToOneField(Membership, models.SET_NULL, null=True, related_name="+")
    """Holds its role, until it is deactivated."""
    deactivated_at = models.DateTimeField(null=True)

    objects = ForOwners["ServiceAccount"].as_manager()  # type: ignore[misc]  # a narrower manager

    def __str__(self) -> str:
        return self.name

    @property
    def role(self) -> str | None:
        return self.membership.role if self.membership else None
