"""Pages of a long list, each of which starts after a row rather than at an offset."""

from typing import TypeVar

from django.db.models import QuerySet

from analyses.models import Owned

Row = TypeVar("Row", bound=Owned)


def older_than(last: Owned, rows: QuerySet[Row]) -> QuerySet[Row]:
    """The id orders rows of one moment, so that none falls between two pages."""
    moment = last.created_at
    return rows.filter(created_at__lte=moment).exclude(created_at=moment, pk__gte=last.pk)
