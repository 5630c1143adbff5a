"""Where this process keeps its data: a private folder, or servers named in the environment."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

DATABASE_FILE = "rocservice.sqlite3"
SECRET_KEY_FILE = "secret-key"  # noqa: S105 - a file's name
CANNOT_START = 3  # the exit status on which gunicorn gives up, rather than try another worker


class Unusable(Exception):
    """The settings, the database or a backup are not fit for use. The message gives the cure."""


@contextmanager
def or_exit() -> Iterator[None]:
    """Django, Celery and gunicorn would each bury the message in a traceback."""
    try:
        yield
    except Unusable as error:
        print(f"rocservice cannot start. {error}", file=sys.stderr)
        raise SystemExit(CANNOT_START) from None


def is_embedded() -> bool:
    return not os.environ.get("ROCSERVICE_DATABASE_URL")


def data_dir() -> Path:
    named = os.environ.get("ROCSERVICE_DATA_DIR")
    return Path(named).absolute() if named else user_data_path("rocservice", appauthor=False)


def select(folder: Path | None = None) -> None:
    """Point Django at this installation, and create its data folder if it is new."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "rocservice.settings"
    if folder is not None:
        os.environ["ROCSERVICE_DATA_DIR"] = str(folder)
    if is_embedded():
        _create_privately(data_dir())


def start_django() -> None:
    """Load Django, and bring an embedded database up to date. Exit if the database is unfit."""
    import django
    from django.core.management import call_command
    from django.db import OperationalError

    from rocservice import migration_state

    django.setup()
    with or_exit():
        try:
            if is_embedded():
                with _setup_lock(data_dir()):
                    call_command("migrate", verbosity=0)
            migration_state.require_current()
        except OperationalError as error:
            raise Unusable(migration_state.in_words(error)) from None


def _create_privately(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(folder.iterdir()):  # a folder that holds other things is not ours to close
        folder.chmod(0o700)
    key_file = folder / SECRET_KEY_FILE
    with _setup_lock(folder):
        for file in (key_file, folder / DATABASE_FILE):  # SQLite's other files copy its mode
            if not file.exists():
                file.touch(mode=0o600)
        if not key_file.read_text():
            key_file.write_text(secrets.token_urlsafe(50))


def _setup_lock(folder: Path) -> FileLock:
    """`serve` and `token` may both be the first to use a folder."""
    return FileLock(folder / "setup.lock")
