from django.db import models

from analyses.models.base import NAME_LENGTH, ExactJSONField, Owned
from analyses.models.groups import ForOwners, ResearchGroup
from analyses.models.studies import Study
from analyses.models.tokens import Token
from analyses.models.users import User


class AuditEntry(Owned):
    """One thing that somebody did or downloaded. `analyses.append_only` keeps it as it is."""

    path_to_group = "group"

    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # type: ignore[assignment]
    """Null for the operator, who acts by commands on the server."""
    token = models.ForeignKey(Token, models.PROTECT, null=True, related_name="+", db_index=False)
    group = models.ForeignKey(
        ResearchGroup, models.PROTECT, related_name="audit_entries", db_index=False
    )
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="+", db_index=False)
    action = models.CharField(max_length=64)
    target_id = models.UUIDField()
    target_name = models.CharField(max_length=NAME_LENGTH)
    details = ExactJSONField(default=dict)

    objects = ForOwners["AuditEntry"].as_manager()  # type: ignore[misc]  # a narrower manager

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["group", "-created_at"], name="audit_newest_first"),
            models.Index(fields=["group", "study", "-created_at"], name="audit_by_study"),
            models.Index(fields=["group", "created_by", "-created_at"], name="audit_by_user"),
            models.Index(fields=["group", "token", "-created_at"], name="audit_by_token"),
            models.Index(fields=["group", "action", "-created_at"], name="audit_by_action"),
            models.Index(
                fields=["target_id", "created_by", "action", "-created_at"], name="audit_by_target"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.target_id}"
