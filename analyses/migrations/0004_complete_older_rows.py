"""Apart from the changes to tables, which PostgreSQL refuses in a transaction that edits rows."""

from typing import Any

from django.db import migrations
from django.db.models import F

from analyses.models.studies import new_pseudonym_key


def complete_older_rows(apps: Any, schema_editor: Any) -> None:
    studies, datasets, markers = (
        apps.get_model("analyses", name).objects for name in ("Study", "Dataset", "Marker")
    )
    for pk in list(studies.values_list("pk", flat=True)):  # the default was drawn once, for all
        studies.filter(pk=pk).update(pseudonym_key=new_pseudonym_key())
    for pk, unusable in list(datasets.values_list("pk", "traits")):
        datasets.filter(pk=pk).update(traits={"unusable": unusable})
    datasets.filter(status="ready").update(
        progress=1, finished_at=F("created_at"), sent_sha256=F("sha256")
    )
    for pk, meaning in list(markers.values_list("pk", "meaning")):
        markers.filter(pk=pk).update(meaning=meaning | {"limits": None})


def store_pieces_uncompressed(apps: Any, schema_editor: Any) -> None:
    """They are encrypted or compressed already, so PostgreSQL would try in vain."""
    if schema_editor.connection.vendor == "postgresql":
        for table in ("analyses_columnpiece", "analyses_uploadpiece"):
            schema_editor.execute(f"ALTER TABLE {table} ALTER content SET STORAGE EXTERNAL")


class Migration(migrations.Migration):
    dependencies = [("analyses", "0003_imports_on_workers")]

    operations = [
        migrations.RunPython(store_pieces_uncompressed),
        migrations.RunPython(complete_older_rows),
    ]
