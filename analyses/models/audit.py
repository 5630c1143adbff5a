from django.db import models

from analyses.models.base import NAME_LENGTH, ExactJSONField, Owned
from analyses.models.groups import ResearchGroup
from analyses.models.studies import Study


class AuditEntry(Owned):
    """One thing that somebody did or downloaded. It is never changed or removed."""

    path_to_group = "group"

    group = models.ForeignKey(ResearchGroup, models.PROTECT, related_name="audit_entries")
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=64)
    target_id = models.UUIDField()
    target_name = models.CharField(max_length=NAME_LENGTH)
    details = ExactJSONField(default=dict)

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.action} {self.target_id}"
