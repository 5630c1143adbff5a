"""The triggers with which the database itself refuses to change or remove an audit entry.

SQLite drops them whenever Django rebuilds the table, so a migration that alters it must `enforce`
them again.
"""

from django.db.backends.base.base import BaseDatabaseWrapper

TABLE = "analyses_auditentry"
REFUSAL = "The audit trail is append-only."

_ABORT = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
_ENFORCE = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_update BEFORE UPDATE ON {TABLE} {_ABORT}",
        f"CREATE TRIGGER audit_no_delete BEFORE DELETE ON {TABLE} {_ABORT}",
        # INSERT OR REPLACE deletes a row without firing the trigger above.
        f"CREATE TRIGGER audit_no_replace BEFORE INSERT ON {TABLE}"  # noqa: S608 - all constants
        f" WHEN EXISTS (SELECT 1 FROM {TABLE} WHERE id = NEW.id) {_ABORT}",
    ],
    "postgresql": [
        "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        f" RAISE integrity_constraint_violation USING MESSAGE = '{REFUSAL}'; END $$",
        f"CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON {TABLE}"
        " FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()",
    ],
}
_LIFT = {
    "sqlite": [f"DROP TRIGGER IF EXISTS audit_no_{v}" for v in ("update", "delete", "replace")],
    "postgresql": ["DROP FUNCTION IF EXISTS audit_refuse CASCADE"],
}


def enforce(connection: BaseDatabaseWrapper) -> None:
    _run(connection, _LIFT[connection.vendor] + _ENFORCE[connection.vendor])


def lift(connection: BaseDatabaseWrapper) -> None:
    _run(connection, _LIFT[connection.vendor])


def _run(connection: BaseDatabaseWrapper, statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
