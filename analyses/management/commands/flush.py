from typing import Any

from django.core.management.commands import flush
from django.db import connections, transaction

from analyses import append_only


class Command(flush.Command):
    """Django's own, which tests rely on. The audit trail goes only with everything else."""

    def handle(self, **options: Any) -> None:
        connection = connections[options["database"]]
        with transaction.atomic(connection.alias):
            append_only.lift(connection)
            super().handle(**options)
            append_only.enforce(connection)
