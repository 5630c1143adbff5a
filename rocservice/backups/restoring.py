"""Filling an empty installation, in one transaction: tables as they were, rows, then upgrades."""

from collections.abc import Set
from pathlib import Path
from zipfile import ZipFile

from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from analyses.jobs import recovery
from rocservice import migration_state
from rocservice.backups import archive, tables
from rocservice.installation import Unusable
from rocservice.migration_state import Migration

FILLED_BY_MIGRATE = {"auth_permission", "django_content_type"}


def restore(path: Path) -> archive.Manifest:
    manifest = archive.verify(path)
    migration_state.require_known(manifest.migrations, "backup")
    # SQLite can alter tables in a transaction only if its checks were put off before it.
    with ZipFile(path) as file, connection.constraint_checks_disabled(), transaction.atomic():
        _drop_empty_tables()
        _apply(manifest.migrations)
        for name, model in tables.after(manifest.migrations).items():
            tables.insert(model, manifest.tables[name].columns, archive.read_rows(file, name))
        connection.check_constraints()
        _apply(migration_state.known() - manifest.migrations)
        call_command("migrate", verbosity=0)  # for what apps do after the last migration
        recovery.suspend()  # the workers that held these jobs are elsewhere
    return manifest


def _drop_empty_tables() -> None:
    applied = migration_state.applied()
    migration_state.require_known(applied, "database")
    present, quote = tables.after(applied), connection.ops.quote_name
    with connection.schema_editor() as editor:
        if connection.vendor == "postgresql":
            editor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        _refuse_rows(present)  # before the locks too, which would hold up a service in use
        if present and connection.vendor == "postgresql":
            editor.execute(f"LOCK TABLE {', '.join(map(quote, present))}")
            _refuse_rows(present)
        for name in present:
            editor.execute(editor.sql_delete_table % {"table": quote(name)})
    if applied:
        MigrationRecorder(connection).flush()


def _refuse_rows(present: dict[str, tables.Model]) -> None:
    holding_data = present.keys() - FILLED_BY_MIGRATE - tables.LEFT_EMPTY
    if any(present[name]._base_manager.exists() for name in holding_data):
        raise Unusable(
            "This installation is not empty, and was left as it is."
            " Restore into a new data folder or a new database."
        )


def _apply(migrations: Set[Migration]) -> None:
    def settle(action: str, *_: object) -> None:
        """PostgreSQL will not alter a table whose rows still await their checks."""
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    wanted = [(step, back) for step, back in plan if (step.app_label, step.name) in migrations]
    executor.migrate([], wanted)
