from itertools import islice
from typing import Any

from django.db import migrations, models

from stats_engine import METHODS

AT_ONCE = 500


def index_older_analyses(apps: Any, schema_editor: Any) -> None:
    analyses = apps.get_model("analyses", "Analysis").objects
    ids = iter(list(analyses.values_list("pk", flat=True)))
    while some := list(islice(ids, AT_ONCE)):
        rows = list(analyses.filter(pk__in=some).only("title", "notes", "method", "spec"))
        for row in rows:
            markers = [marker[key] for marker in row.spec["markers"] for key in ("name", "column")]
            method = [row.method, METHODS[row.method].asking.title]
            texts = [row.title, row.notes, *method, *dict.fromkeys(markers)]
            row.search_text = "\n".join(texts).casefold()
        analyses.bulk_update(rows, ["search_text"])


class Migration(migrations.Migration):
    dependencies = [("analyses", "0009_older_tokens_and_triggers")]

    operations = [
        migrations.AddField(
            model_name="analysis",
            name="search_text",
            field=models.TextField(blank=True, help_text="See `index_for_search`."),
        ),
        migrations.AddIndex(
            model_name="analysis",
            index=models.Index(
                fields=["study", "purpose", "-created_at"], name="analyses_by_purpose"
            ),
        ),
        migrations.RunPython(index_older_analyses, migrations.RunPython.noop),
    ]
