import secrets
from uuid import UUID

from django.db import models

from analyses.models.base import NAME_LENGTH, ExactJSONField, Owned
from analyses.models.groups import ResearchGroup


def new_pseudonym_key() -> bytes:
    return secrets.token_bytes(32)


class Study(Owned):
    path_to_group = "group"
    path_to_study = "pk"

    group = models.ForeignKey(ResearchGroup, models.PROTECT, related_name="studies")
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True)
    pseudonym_key = models.BinaryField(default=new_pseudonym_key)
    """Makes a subject's pseudonym the same in every version. It must never leave the server."""

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name


def lock_study(study_id: UUID) -> None:
    """Make those who hand out a study's names and version numbers take turns."""
    Study.objects.select_for_update(no_key=True).get(pk=study_id)


class Definition(Owned):
    """Some JSON that a study has named. Whatever uses it takes a copy, so it is safe to edit."""

    path_to_group = "study__group"
    path_to_study = "study"

    study = models.ForeignKey(Study, models.CASCADE)
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True)
    meaning = ExactJSONField(help_text="The keys that stand for the name in a spec.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_%(class)s_per_name")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def columns(self) -> list[str]:
        """Those that hold a marker or a reference standard: one, or the terms of a panel."""
        panel = self.meaning.get("panel")
        return [part["column"] for part in (panel["terms"] if panel else [self.meaning])]


class Marker(Definition):
    """A test under evaluation: its column, and which way it points."""


class ReferenceStandard(Definition):
    """The truth that markers are judged against: its column, and what its labels mean."""


class Recipe(Definition):
    """How a study's exports become its table."""
