from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import OuterRef, Subquery


def note_groups(apps: Any, schema_editor: Any) -> None:
    units = apps.get_model("analyses", "Unit").objects
    for field in ("analysis", "dataset"):
        jobs = apps.get_model("analyses", field).objects.filter(pk=OuterRef(field))
        units.exclude(**{field: None}).update(group=Subquery(jobs.values("study__group")))
    if schema_editor.connection.vendor == "postgresql":  # it alters no table with checks pending
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


def group(**options: Any) -> Any:
    return models.ForeignKey(
        db_index=False,
        on_delete=django.db.models.deletion.CASCADE,
        related_name="+",
        to="analyses.researchgroup",
        **options,
    )


class Migration(migrations.Migration):
    dependencies = [("analyses", "0004_complete_older_rows")]

    operations = [
        migrations.AddField("unit", "group", group(null=True)),
        migrations.RunPython(note_groups),
        migrations.AlterField("unit", "group", group()),
        migrations.CreateModel(
            name="Slice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                ("place", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.RemoveField(
            model_name="unit",
            name="n_resent",
        ),
        migrations.RemoveField(
            model_name="unit",
            name="resend_at",
        ),
        migrations.AddField(
            model_name="unit",
            name="n_shards",
            field=models.PositiveIntegerField(default=1, help_text="In each stage of its job."),
        ),
        migrations.AddField(
            model_name="unit",
            name="progress",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="unit",
            name="shard",
            field=models.PositiveIntegerField(
                help_text="Null for the unit that ends a job.", null=True
            ),
        ),
        migrations.AddField(
            model_name="unit",
            name="stage",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="unit",
            name="turn",
            field=models.PositiveBigIntegerField(default=0, help_text="The lowest is taken first."),
        ),
        migrations.AlterField(
            model_name="unit",
            name="status",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("succeeded", "Succeeded"),
                    ("failed", "Failed"),
                    ("cancelled", "Cancelled"),
                ],
                default="queued",
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="unit",
            index=models.Index(fields=["status", "queue", "turn"], name="units_in_turn"),
        ),
        migrations.AddField(
            model_name="slice",
            name="analysis",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="slices",
                to="analyses.analysis",
            ),
        ),
        migrations.AddConstraint(
            model_name="slice",
            constraint=models.UniqueConstraint(
                fields=("analysis", "name", "place"), name="one_slice_per_place"
            ),
        ),
    ]
