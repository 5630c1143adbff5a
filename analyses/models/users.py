import uuid
from typing import TYPE_CHECKING

from django.contrib.auth.models import AbstractUser
from django.db import models

if TYPE_CHECKING:
    from analyses.models.tokens import Token


class User(AbstractUser):
    """A person or a service account. Provenance names users, so deactivate them; never delete."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    is_service = models.BooleanField(default=False)
    is_guest = models.BooleanField(default=False, db_default=False)
    """Made by an invitation, and not vouched for by the operator: the name proves nothing."""

    token: "Token | None" = None
    """The one that this request came with. Its limits go wherever the user is passed."""

    @property
    def only_study(self) -> uuid.UUID | None:
        return self.token.study_id if self.token else None
