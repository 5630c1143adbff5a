from django.db import models

from analyses.models.analyses import Analysis
from analyses.models.base import Owned
from analyses.models.datasets import Dataset


class Rerun(Owned):
    """An analysis's question, put to another version of its study's data."""

    path_to_group = "dataset__study__group"
    path_to_study = "dataset__study"

    old = models.ForeignKey(Analysis, models.PROTECT, related_name="reruns", db_index=False)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="reruns", db_index=False)
    new = models.OneToOneField(Analysis, models.PROTECT, null=True, related_name="rerun")
    refusal = models.TextField(blank=True, help_text="Why there is no new analysis.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["old", "dataset"], name="one_rerun_per_version")
        ]
        indexes = [models.Index(fields=["dataset", "-created_at"], name="reruns_newest_first")]

    def __str__(self) -> str:
        return f"Rerun of {self.old_id}"

    @property
    def status(self) -> str:
        return self.new.status if self.new else "refused"
