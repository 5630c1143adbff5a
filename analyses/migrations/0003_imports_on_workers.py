import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import analyses.models.base
import analyses.models.studies


class Migration(migrations.Migration):
    dependencies = [
        ("analyses", "0002_analysis_without_dataset"),
    ]

    operations = [
        migrations.CreateModel(
            name="Recipe",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True)),
                (
                    "meaning",
                    analyses.models.base.ExactJSONField(
                        help_text="The keys that stand for the name in a spec."
                    ),
                ),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="UploadPiece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="dataset",
            name="ready_dataset_has_version",
        ),
        migrations.RenameField(
            model_name="dataset",
            old_name="unusable",
            new_name="traits",
        ),
        migrations.AddField(
            model_name="dataset",
            name="append",
            field=models.BooleanField(
                default=False, help_text="Whether its rows add to the newest."
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="erased_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="erased_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="error",
            field=analyses.models.base.ExactJSONField(null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="extends",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="analyses.dataset",
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="finished_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="progress",
            field=models.FloatField(default=0, help_text="From 0 to 1."),
        ),
        migrations.AddField(
            model_name="dataset",
            name="same_as",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="analyses.dataset",
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="sent_sha256",
            field=models.CharField(blank=True, help_text="Of the rows uploaded.", max_length=64),
        ),
        migrations.AddField(
            model_name="dataset",
            name="started_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="dataset",
            name="traits",
            field=analyses.models.base.ExactJSONField(
                default=dict, help_text="What an analysis must know of the columns."
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="upload_key",
            field=models.BinaryField(help_text="Wrapped; opens its upload's pieces.", null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="upload_sha256",
            field=models.CharField(blank=True, help_text="Of those three.", max_length=64),
        ),
        migrations.AddField(
            model_name="study",
            name="pseudonym_key",
            field=models.BinaryField(default=analyses.models.studies.new_pseudonym_key),
        ),
        migrations.AddField(
            model_name="unit",
            name="dataset",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="units",
                to="analyses.dataset",
            ),
        ),
        migrations.AlterField(
            model_name="dataset",
            name="columns",
            field=analyses.models.base.ExactJSONField(
                default=list, help_text="Their names, in order."
            ),
        ),
        migrations.AlterField(
            model_name="dataset",
            name="report",
            field=analyses.models.base.ExactJSONField(
                default=dict, help_text="How the files were read."
            ),
        ),
        migrations.AlterField(
            model_name="dataset",
            name="rows",
            field=models.PositiveBigIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="dataset",
            name="sha256",
            field=models.CharField(blank=True, help_text="Of the whole table.", max_length=64),
        ),
        migrations.AlterField(
            model_name="dataset",
            name="status",
            field=models.CharField(
                choices=[
                    ("importing", "Importing"),
                    ("ready", "Ready"),
                    ("failed", "Failed"),
                    ("erased", "Erased"),
                ],
                default="importing",
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="unit",
            name="analysis",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="units",
                to="analyses.analysis",
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("same_as", None), ("status", "ready"), ("version", None), _negated=True
                ),
                name="ready_dataset_has_version",
            ),
        ),
        migrations.AddConstraint(
            model_name="unit",
            constraint=models.UniqueConstraint(
                fields=("dataset", "index"), name="one_import_unit_per_index"
            ),
        ),
        migrations.AddConstraint(
            model_name="unit",
            constraint=models.CheckConstraint(
                condition=models.Q(("analysis", None), ("dataset", None), _connector="XOR"),
                name="unit_has_one_job",
            ),
        ),
        migrations.AddField(
            model_name="recipe",
            name="created_by",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="recipe",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to="analyses.study"
            ),
        ),
        migrations.AddField(
            model_name="uploadpiece",
            name="dataset",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="upload_pieces",
                to="analyses.dataset",
            ),
        ),
        migrations.AddConstraint(
            model_name="recipe",
            constraint=models.UniqueConstraint(
                fields=("study", "name"), name="one_recipe_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="uploadpiece",
            constraint=models.UniqueConstraint(
                fields=("dataset", "index"), name="one_upload_piece_per_place"
            ),
        ),
    ]
