"""What all models share: ownership by a group, exact JSON, and the way to write."""

import json
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, ClassVar, Self, TypeVar

from django.db import connection, models, transaction

from analyses.models.users import User

NAME_LENGTH = 200

Row = TypeVar("Row", bound="Owned", covariant=True)

_sqlite_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that writes. Never compute or wait inside one.

    SQLite has one writer at a time and lets the others sleep and retry, which can starve them.
    Threads queue on a lock instead.
    """
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


class ExactJSONField(models.Field):
    """JSON kept as text, because PostgreSQL's jsonb reorders keys and rewrites numbers."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else json.dumps(value, allow_nan=False)

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)  # so that dumpdata writes JSON, not Python's repr


class OwnedQuerySet(models.QuerySet[Row]):
    def visible_to(self, user: User) -> Self:
        """The only way from a request to a row. A subquery, unlike a join, cannot repeat rows."""
        rows = self.filter(**{f"{self.model.path_to_group}__in": user.memberships.values("group")})
        if user.only_study is None:
            return rows
        path = self.model.path_to_study
        return rows.filter(**{path: user.only_study}) if path else rows.none()


class Owned(models.Model):
    """A row that belongs to a research group, and that only its members see."""

    path_to_group: ClassVar[str]
    path_to_study: ClassVar[str | None] = None
    """Without one, its rows are hidden from every token that is limited to a study."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    objects = OwnedQuerySet.as_manager()

    class Meta:
        abstract = True
