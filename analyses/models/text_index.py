from typing import Any

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


class TextIndex(models.Index):
    """For finding any part of the text in its last field.

    PostgreSQL indexes that text's trigrams. SQLite keeps a plain index of all the fields, in which
    it tests the text without fetching the rows.
    """

    def create_sql(
        self, model: Any, schema_editor: BaseDatabaseSchemaEditor, using: str = "", **options: Any
    ) -> Any:
        if schema_editor.connection.vendor != "postgresql":
            return super().create_sql(model, schema_editor, using, **options)
        trigrams = GinIndex(
            name=self.name, fields=self.fields[-1:], opclasses=["gin_trgm_ops"], fastupdate=False
        )
        return trigrams.create_sql(model, schema_editor, **options)
