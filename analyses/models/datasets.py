from typing import Self

from django.db import models

from analyses.models.base import ExactJSONField, OwnedQuerySet
from analyses.models.jobs import Job
from analyses.models.studies import Study
from analyses.models.users import User


class DatasetQuerySet(OwnedQuerySet["Dataset"]):
    def versions(self) -> Self:
        """Newest first."""
        return self.exclude(version=None).order_by("-version")

    def in_line(self) -> Self:
        """The imports that await a worker or have one, oldest first."""
        waiting = self.filter(status=Dataset.Status.IMPORTING, upload_key__isnull=False)
        return waiting.order_by("created_at")


class Dataset(Job):
    """An upload, and the version of a study's table that it became. A version never changes."""

    class Status(models.TextChoices):
        IMPORTING = "importing"
        READY = "ready"
        FAILED = "failed"
        ERASED = "erased"

    path_to_group = "study__group"

    study = models.ForeignKey(Study, models.PROTECT, related_name="datasets")
    status = models.CharField(max_length=16, choices=Status, default=Status.IMPORTING)

    files = ExactJSONField(help_text="Each uploaded file's name, size and hash.")
    recipe = ExactJSONField(null=True)
    append = models.BooleanField(default=False, help_text="Whether its rows add to the newest.")
    upload_sha256 = models.CharField(max_length=64, blank=True, help_text="Of those three.")
    upload_key = models.BinaryField(null=True, help_text="Wrapped; opens its upload's pieces.")
    origin = ExactJSONField(null=True, help_text="The pull that brought it, if one did.")

    version = models.PositiveIntegerField(null=True, help_text="From 1; given once it is ready.")
    extends = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """The version that its rows were added to."""
    same_as = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """The version that it turned out to repeat. It is then only another id for that one."""
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of the whole table.")
    sent_sha256 = models.CharField(max_length=64, blank=True, help_text="Of the rows uploaded.")
    rows = models.PositiveBigIntegerField(null=True)
    columns = ExactJSONField(default=list, help_text="Their names, in order.")
    traits = ExactJSONField(default=dict, help_text="What an analysis must know of the columns.")
    report = ExactJSONField(default=dict, help_text="How the files were read.")

    erased_at = models.DateTimeField(null=True)
    erased_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = DatasetQuerySet.as_manager()  # type: ignore[misc]  # a narrower manager

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "version"], name="one_dataset_per_version"),
            models.CheckConstraint(
                condition=~models.Q(status="ready", version=None, same_as=None),
                name="ready_dataset_has_version",
            ),
        ]
        indexes = [
            models.Index(
                fields=["created_at"], condition=models.Q(status="importing"), name="open_imports"
            )
        ]

    def __str__(self) -> str:
        return f"version {self.version}" if self.version else "an upload"

    @property
    def warnings(self) -> list[dict[str, str]]:
        return list(self.report.get("warnings", []))

    @property
    def is_partial(self) -> bool:
        """Whether the server that it was pulled from said that data are missing."""
        return bool(self.origin and self.origin["partial"])

    @property
    def meant(self) -> "Dataset":
        """The dataset that its id stands for."""
        return self.same_as or self


class ColumnPiece(models.Model):
    """A run of bytes from the file that holds one column."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="pieces", db_index=False)
    column = models.PositiveIntegerField(help_text="Its position in the dataset's columns.")
    index = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "column", "index"], name="one_piece_per_place"
            )
        ]

    def __str__(self) -> str:
        return f"Piece {self.index} of column {self.column}"


class UploadPiece(models.Model):
    """An encrypted run of an upload's bytes, on its way to a worker."""

    dataset = models.ForeignKey(
        Dataset, models.CASCADE, related_name="upload_pieces", db_index=False
    )
    index = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "index"], name="one_upload_piece_per_place")
        ]

    def __str__(self) -> str:
        return f"Piece {self.index} of upload {self.dataset_id}"
