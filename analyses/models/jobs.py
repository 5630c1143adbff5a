"""Work for the workers. A job is what a user asked for, and its units are what workers run."""

import uuid

from django.db import models

from analyses.models.base import ExactJSONField, Owned
from analyses.models.groups import ResearchGroup
from analyses.models.studies import Study


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    ERASED = "erased"
    """Of an analysis that succeeded, and whose result was erased with its data."""

    @classmethod
    def unfinished(cls) -> list["Status"]:
        return [cls.QUEUED, cls.RUNNING]


class Queue(models.TextChoices):
    """Each has its own workers, so that quick jobs never wait behind slow ones."""

    SHORT = "short"
    LONG = "long"


class Job(Owned):
    """An analysis, or a dataset's import. While it has units, only `analyses.jobs` changes it."""

    path_to_study = "study"

    study: "models.ForeignKey[Study, Study]"
    units: "models.Manager[Unit]"

    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    error = ExactJSONField(null=True)

    class Meta:
        abstract = True

    def while_unfinished(self) -> models.QuerySet["Job"]:
        """Its row until it ends, and no row afterwards."""
        return type(self)._default_manager.filter(pk=self.pk, finished_at=None)


class Unit(models.Model):
    """What one worker does at a time: a whole job, a shard, or the gathering of the shards."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    analysis = models.ForeignKey(
        "Analysis", models.CASCADE, null=True, related_name="units", db_index=False
    )
    dataset = models.ForeignKey(
        "Dataset", models.CASCADE, null=True, related_name="units", db_index=False
    )
    index = models.PositiveIntegerField(default=0)
    queue = models.CharField(max_length=16, choices=Queue)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    progress = models.FloatField(default=0)

    group = models.ForeignKey(ResearchGroup, models.CASCADE, related_name="+", db_index=False)
    turn = models.PositiveBigIntegerField(default=0, help_text="The lowest is taken first.")

    n_shards = models.PositiveIntegerField(default=1, help_text="In each stage of its job.")
    stage = models.PositiveIntegerField(default=0)
    shard = models.PositiveIntegerField(null=True, help_text="Null for the unit that ends a job.")

    attempt = models.PositiveIntegerField(default=0, help_text="How often it has been claimed.")
    worker = models.TextField(blank=True, help_text="Who claimed it last.")
    lease_until = models.DateTimeField(null=True)
    n_lost = models.PositiveIntegerField(default=0, help_text="Attempts whose worker vanished.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["analysis", "index"], name="one_unit_per_index"),
            models.UniqueConstraint(fields=["dataset", "index"], name="one_import_unit_per_index"),
            models.CheckConstraint(
                condition=models.Q(analysis=None) ^ models.Q(dataset=None), name="unit_has_one_job"
            ),
        ]
        indexes = [models.Index(fields=["status", "queue", "turn"], name="units_in_turn")]

    def __str__(self) -> str:
        return f"Unit {self.index} of {self.analysis_id or self.dataset_id}"

    @property
    def job(self) -> Job:
        job = self.analysis or self.dataset
        assert job is not None  # noqa: S101 - by the constraint
        return job
