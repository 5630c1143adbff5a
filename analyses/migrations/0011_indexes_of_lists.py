from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from analyses import text_index


def index_text(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    text_index.build(editor)


class Migration(migrations.Migration):
    dependencies = [
        ("analyses", "0010_search_of_analyses"),
    ]

    operations = [
        migrations.RunPython(index_text),
        migrations.RemoveIndex(
            model_name="analysis",
            name="analyses_by_status",
        ),
        migrations.RemoveIndex(
            model_name="analysis",
            name="analyses_by_method",
        ),
        migrations.RemoveIndex(
            model_name="analysis",
            name="analyses_by_purpose",
        ),
        migrations.AddIndex(
            model_name="analysis",
            index=models.Index(
                fields=["study", "status", "-created_at", "method", "purpose", "created_by"],
                name="analyses_by_status",
            ),
        ),
        migrations.AddIndex(
            model_name="analysis",
            index=models.Index(
                fields=["study", "method", "-created_at", "status", "purpose", "created_by"],
                name="analyses_by_method",
            ),
        ),
        migrations.AddIndex(
            model_name="analysis",
            index=models.Index(
                fields=["study", "purpose", "-created_at", "status", "method", "created_by"],
                name="analyses_by_purpose",
            ),
        ),
        migrations.AddIndex(
            model_name="analysis",
            index=models.Index(
                fields=["study", "created_by", "-created_at", "status", "method", "purpose"],
                name="analyses_by_created_by",
            ),
        ),
    ]
