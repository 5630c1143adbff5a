from django.db import models

from analyses.models.base import ExactJSONField, Owned
from analyses.models.studies import Study


class Dataset(Owned):
    """One version of a study's table. It never changes once it is ready."""

    class Status(models.TextChoices):
        IMPORTING = "importing"
        READY = "ready"

    path_to_group = "study__group"

    study = models.ForeignKey(Study, models.PROTECT, related_name="datasets")
    status = models.CharField(max_length=16, choices=Status, default=Status.IMPORTING)
    version = models.PositiveIntegerField(null=True, help_text="From 1; given once it is ready.")
    sha256 = models.CharField(max_length=64, help_text="Of the table, however it was saved.")
    rows = models.PositiveBigIntegerField()
    columns = ExactJSONField(help_text="Their names, in order.")
    unusable = ExactJSONField(help_text="The columns that cannot be markers, and why.")
    files = ExactJSONField(help_text="Each uploaded file's name, size and hash.")
    recipe = ExactJSONField(null=True)
    report = ExactJSONField(help_text="How the files were read.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "version"], name="one_dataset_per_version"),
            models.CheckConstraint(
                condition=~models.Q(status="ready", version=None), name="ready_dataset_has_version"
            ),
        ]
        indexes = [
            models.Index(
                fields=["created_at"], condition=models.Q(status="importing"), name="open_imports"
            )
        ]

    def __str__(self) -> str:
        return f"{self.study}, version {self.version}"


class ColumnPiece(models.Model):
    """A run of bytes from the Parquet file that holds one column."""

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
