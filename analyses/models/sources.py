"""A FHIR server that a study's data are pulled from, its keys, and each pull."""

from typing import Any

from django.db import models

from analyses.models.base import ExactJSONField, Owned
from analyses.models.datasets import Dataset
from analyses.models.studies import Study
from analyses.models.users import User


class Source(Owned):
    """A study has at most one, since each pull takes the place of the version before it."""

    path_to_group = "study__group"
    path_to_study = "study"

    study = models.OneToOneField(Study, models.PROTECT, related_name="+")
    details = ExactJSONField(help_text="Where to ask, for what, and when.")
    runs_as = models.ForeignKey(User, models.PROTECT, related_name="+")
    """The owner who last saved or resumed it."""
    paused = models.BooleanField(default=False)
    next_pull_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return str(self.details["base_url"])

    @property
    def jwks(self) -> dict[str, Any]:
        return {"keys": list(self.keys.values_list("public", flat=True))}


class SigningKey(models.Model):
    """A source's first key signs. A second is the next, and waits to be registered."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="keys")
    public = ExactJSONField(help_text="A JSON Web Key.")
    private = models.BinaryField(help_text="Encrypted.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.public["kid"])


class Pull(Owned):
    """One export, from the request for it to the version that it became."""

    class Status(models.TextChoices):
        QUEUED = "queued", "Queued"
        EXPORTING = "exporting", "Exporting"
        DOWNLOADING = "downloading", "Downloading"
        IMPORTING = "importing", "Importing"
        SUCCEEDED = "succeeded", "Imported"
        PARTIAL = "partial", "Incomplete"
        NO_NEW_DATA = "no_new_data", "No new data"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    path_to_group = "study__group"
    path_to_study = "study"

    study = models.ForeignKey(Study, models.PROTECT, related_name="pulls", db_index=False)
    source = models.ForeignKey(Source, models.SET_NULL, null=True, related_name="pulls")
    due_at = models.DateTimeField(null=True, help_text="Null if somebody asked for it.")
    details = ExactJSONField(help_text="The source's when it began, with the recipe spelled out.")

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    reason = models.TextField(blank=True, help_text="Why it waits, or why it ended as it did.")
    error_code = models.CharField(max_length=32, blank=True)
    issues = ExactJSONField(default=list, help_text="What the server reported, by code.")
    transaction_time = models.DateTimeField(null=True)
    resources = models.PositiveBigIntegerField(default=0, help_text="Downloaded so far.")
    bytes = models.PositiveBigIntegerField(default=0, help_text="Downloaded so far.")
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="+")
    finished_at = models.DateTimeField(null=True)

    step_at = models.DateTimeField(null=True, db_index=True)
    """When a worker is next wanted. During a step, that is the end of its lease."""
    turn = models.PositiveIntegerField(default=0, help_text="Only the latest step may write.")
    n_waits = models.PositiveIntegerField(default=0, help_text="Since it last got further.")
    n_setbacks = models.PositiveIntegerField(default=0, help_text="Steps that failed, in a row.")
    memory = models.BinaryField(null=True, help_text="Encrypted: what the next step must know.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "due_at"], name="one_pull_per_due_time"),
            models.UniqueConstraint(
                fields=["study"], condition=models.Q(finished_at=None), name="one_open_pull"
            ),
        ]
        indexes = [models.Index(fields=["study", "created_at"], name="pulls_in_order")]

    def __str__(self) -> str:
        return str(self.details["base_url"])


class PullPiece(models.Model):
    """An encrypted run of the bytes that a pull had downloaded when it was made to wait."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="pieces", db_index=False)
    turn = models.PositiveIntegerField()
    index = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pull", "turn", "index"], name="one_pull_piece_per_place"
            )
        ]

    def __str__(self) -> str:
        return f"Piece {self.index} of pull {self.pull_id}"
