"""A backup, as of one moment, while the service goes on writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from django.db import connection
from django.utils import timezone

from analyses import storage
from rocservice import migration_state
from rocservice.backups import archive, tables
from rocservice.installation import Unusable


def save(path: Path) -> archive.Manifest:
    with archive.creating(path) as file, _snapshot():
        manifest = archive.Manifest(
            format=archive.FORMAT,
            release=version("rocservice"),
            created_at=timezone.now(),
            migrations=migration_state.applied(),
            tables={},
        )
        if not manifest.migrations:
            raise Unusable("There is no installation here. Check the data folder or database URL.")
        migration_state.require_known(manifest.migrations, "database")
        for name, model in tables.after(manifest.migrations).items():
            columns, rows = list(tables.fields_of(model)), tables.read(model)
            manifest.tables[name] = archive.write_table(file, name, columns, rows)
        archive.write_manifest(file, manifest)
    storage.flush_deleted()  # the snapshot has kept whatever was erased meanwhile
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which in SQLite would take the one lock for writing."""
    connection.set_autocommit(False)
    try:
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("BEGIN DEFERRED")
            else:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
    finally:
        connection.rollback()
        connection.set_autocommit(True)
