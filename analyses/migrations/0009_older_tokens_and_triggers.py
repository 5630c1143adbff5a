"""Take over the tokens of earlier releases, and make the audit trail append-only."""

from datetime import UTC, datetime

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from analyses import append_only

NEVER = datetime(9999, 1, 1, tzinfo=UTC)


def take_over_tokens(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """They are named by how they begin, which is all that their holders could know them by."""
    tokens = apps.get_model("analyses", "Token").objects
    credentials = apps.get_model("knox", "AuthToken").objects.all()
    for credential in credentials:
        token = tokens.create(
            digest=credential.digest,
            user_id=credential.user_id,
            created_by_id=credential.user_id,
            name=f"Begins with {credential.token_key[:6]}",
            expires_at=credential.expiry or NEVER,
        )
        tokens.filter(pk=token.pk).update(created_at=credential.created)
    credentials.delete()


def protect_trail(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    append_only.enforce(editor.connection)


class Migration(migrations.Migration):
    dependencies = [
        ("analyses", "0008_people_titles_and_audit"),
        ("knox", "0009_extend_authtoken_field"),
    ]

    operations = [migrations.RunPython(protect_trail), migrations.RunPython(take_over_tokens)]
