"""Rows out of a database and into another, past all that a model's `save` would change."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from django.core.management.color import no_style
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from analyses import storage
from rocservice.migration_state import Migration

Model: TypeAlias = type[models.Model]

ROWS_AT_ONCE = 100
LEFT_EMPTY = {"django_session"}  # whoever read the backup could take over a session with its key


def after(migrations: set[Migration]) -> dict[str, Model]:
    """The tables that these migrations make, by name."""
    state = MigrationLoader(None).project_state(sorted(migrations))
    found = state.apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in found if m._meta.managed and not m._meta.proxy}


def fields_of(model: Model) -> dict[str, Any]:
    return {field.attname: field for field in model._meta.local_fields if not field.generated}


def read(model: Model) -> Iterator[list[Any]]:
    if model._meta.db_table in LEFT_EMPTY:
        return
    fields = fields_of(model)
    has_pieces = any(isinstance(field, models.BinaryField) for field in fields.values())
    query = model._base_manager.order_by().values_list(*fields)
    rows = query.iterator(chunk_size=1 if has_pieces else ROWS_AT_ONCE)
    # The first row starts the query. Only pieces come in binary, in which Django cannot read JSON.
    for row in chain(storage.fetch(islice(rows, 1)), rows) if has_pieces else rows:
        yield [f.get_prep_value(value) for f, value in zip(fields.values(), row, strict=True)]


def insert(model: Model, columns: list[str], sized: Iterable[tuple[list[Any], int]]) -> None:
    fields = [fields_of(model)[column] for column in columns]
    quote = connection.ops.quote_name
    names, places = ", ".join(quote(f.column) for f in fields), ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({places})"  # noqa: S608
    with connection.cursor() as cursor:
        for batch in storage.batches(sized):
            cursor.executemany(statement, [list(map(_for_database, fields, row)) for row in batch])
        for reset in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(reset)


def _for_database(field: Any, value: Any) -> Any:
    if value is None:
        return None
    return field.get_db_prep_value(field.to_python(value), connection, prepared=True)
