"""The --data-dir option of `serve` and `token`."""

from pathlib import Path
from typing import Annotated

import typer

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
