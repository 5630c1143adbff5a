"""Work for the workers. A job is what a user asked for, and its units are what workers run."""

import uuid

from django.db import models

from analyses.models.base import ExactJSONField, Owned


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @classmethod
    def unfinished(cls) -> list["Status"]:
        return [cls.QUEUED, cls.RUNNING]


class Queue(models.TextChoices):
    """Each has its own workers, so that quick jobs never wait behind slow ones."""

    SHORT = "short"
    LONG = "long"


class Job(Owned):
    """An analysis, or a dataset's import. While it has units, only `analyses.jobs` changes it."""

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
    """The work that one Celery message stands for. This row, not the message, is the truth."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    analysis = models.ForeignKey(
        "Analysis", models.CASCADE, null=True, related_name="units", db_index=False
    )
    dataset = models.ForeignKey(
        "Dataset", models.CASCADE, null=True, related_name="units", db_index=False
    )
    index = models.PositiveIntegerField(default=0)
    queue = models.CharField(max_length=16, choices=Queue)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)

    attempt = models.PositiveIntegerField(default=0, help_text="How often it has been claimed.")
    worker = models.TextField(blank=True, help_text="Who claimed it last.")
    lease_until = models.DateTimeField(null=True)
    n_lost = models.PositiveIntegerField(default=0, help_text="Attempts whose worker vanished.")

    resend_at = models.DateTimeField(help_text="When to send its message again, if still queued.")
    n_resent = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["analysis", "index"], name="one_unit_per_index"),
            models.UniqueConstraint(fields=["dataset", "index"], name="one_import_unit_per_index"),
            models.CheckConstraint(
                condition=models.Q(analysis=None) ^ models.Q(dataset=None), name="unit_has_one_job"
            ),
        ]

    def __str__(self) -> str:
        return f"Unit {self.index} of {self.analysis_id or self.dataset_id}"

    @property
    def job(self) -> Job:
        job = self.analysis or self.dataset
        assert job is not None  # noqa: S101 - by the constraint
        return job
