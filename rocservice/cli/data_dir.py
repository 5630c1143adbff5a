"""The --data-dir option of the commands that use the database."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from rocservice import installation

DataDir = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        file_okay=False,
        help="The folder that holds the database.",
        show_default=str(installation.data_dir()),
    ),
]


def use(data_dir: Path | None) -> None:
    if data_dir is not None and not installation.is_embedded():
        raise typer.BadParameter(
            "ROCSERVICE_DATABASE_URL names another database. Give only one of them.",
            param_hint="--data-dir",
        )
    try:
        installation.select(data_dir)
    except OSError as error:
        raise typer.BadParameter(str(error), param_hint="--data-dir") from None


def hold() -> AbstractContextManager[object]:
    """The system drops the lock when the process ends, however it ends."""
    lock = FileLock(installation.data_dir() / "serve.lock", blocking=False)
    try:
        return lock.acquire()
    except Timeout:
        raise typer.BadParameter(
            f"Another `rocservice serve` is already using {installation.data_dir()}",
            param_hint="--data-dir",
        ) from None
