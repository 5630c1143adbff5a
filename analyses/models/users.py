import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """Somebody who holds tokens. Provenance names users, so deactivate them; never delete."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
