from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from rocservice import installation
from rocservice.cli.data_dir import DataDir, hold, use
from rocservice.cli.terminal import show_refusal


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="It must not exist yet.")],
    data_dir: DataDir = None,
) -> None:
    """Write all that is stored to one file. The service may keep running."""
    use(data_dir)
    with _unmigrated_django():
        from rocservice import backups

        manifest = backups.save(file)
    typer.echo(f"Saved {manifest.rows:,} rows to {file}. It holds patients' data, unencrypted.")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False)],
    data_dir: DataDir = None,
) -> None:
    """Fill an empty installation from a backup of either set-up."""
    use(data_dir)
    with hold() if installation.is_embedded() else nullcontext(), _unmigrated_django():
        from rocservice import backups

        manifest = backups.restore(file)
    typer.echo(f"Restored {manifest.rows:,} rows, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC.")


@contextmanager
def _unmigrated_django() -> Iterator[None]:
    """A backup must be possible before an upgrade, and a restore migrates by itself."""
    import django
    from django.db import Error as DatabaseError

    from rocservice.migration_state import in_words

    django.setup()
    try:
        yield
    except (installation.Unusable, OSError, DatabaseError) as error:
        show_refusal(in_words(error) if isinstance(error, DatabaseError) else str(error))
        raise typer.Exit(1) from None
