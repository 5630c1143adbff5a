from django.db import models

from analyses.models.base import NAME_LENGTH
from analyses.models.users import User


class Receipt(models.Model):
    """Remembers what a request with an idempotency key created."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    limits = models.CharField(max_length=64, blank=True, help_text="Of the token that sent it.")
    key = models.CharField(max_length=NAME_LENGTH)
    request_sha256 = models.CharField(max_length=64)
    object_id = models.UUIDField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "limits", "key"], name="one_receipt_per_key")
        ]

    def __str__(self) -> str:
        return self.key
