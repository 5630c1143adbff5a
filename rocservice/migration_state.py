"""Whether the database's tables are those that this release expects."""

from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

from django.db import Error as DatabaseError
from django.db import OperationalError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from rocservice.installation import Unusable

Migration: TypeAlias = tuple[str, str]  # its app, and its name


@cache
def known() -> frozenset[Migration]:
    return frozenset(MigrationLoader(None).disk_migrations)


def applied() -> set[Migration]:
    return set(MigrationRecorder(connection).applied_migrations())


def require_known(migrations: set[Migration], holder: str) -> None:
    if unknown := migrations - known():
        raise Unusable(
            f"The {holder} is from a newer release: this one does not know {_named(unknown)}."
            " Install that release."
        )


def require_current() -> None:
    migrations = applied()
    require_known(migrations, "database")
    if unapplied := known() - migrations:
        raise Unusable(
            f"The database lacks {_named(unapplied)}. Run `python manage.py migrate` first."
        )


def in_words(error: DatabaseError) -> str:
    """The first line of an error about the server is safe to show. Others may quote a row."""
    cause = str(error).partition("\n")[0] if isinstance(error, OperationalError) else "withheld"
    return f"The database failed with {type(error).__name__}: {cause}"


def _named(migrations: Iterable[Migration]) -> str:
    first, *others = sorted(migrations)
    return f"the migration {'.'.join(first)}" + (f" and {len(others)} more" if others else "")
