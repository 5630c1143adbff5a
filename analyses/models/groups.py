from typing import Self

from django.db import models

from analyses.models.base import NAME_LENGTH, Owned, OwnedQuerySet, Row
from analyses.models.users import User


class Role(models.TextChoices):
    """In rising order: each may do all that the one before may."""

    VIEWER = "viewer"
    ANALYST = "analyst"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class ForOwners(OwnedQuerySet[Row]):
    """Rows that a group's other members do not see."""

    def visible_to(self, user: User) -> Self:
        if user.only_study:
            return self.none()
        return self.filter(group__in=user.memberships.filter(role=Role.OWNER).values("group"))


class ResearchGroup(Owned):
    path_to_group = "pk"

    name = models.CharField(max_length=NAME_LENGTH)

    def __str__(self) -> str:
        return self.name


class Membership(Owned):
    path_to_group = "group"

    group = models.ForeignKey(ResearchGroup, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "group"], name="one_role_per_group")]

    def __str__(self) -> str:
        return str(self.user)
