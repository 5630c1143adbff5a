"""What `rocservice analyze` does with archives: it writes one, and reads one's table as it is."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rocservice.cli import inputs

if TYPE_CHECKING:
    from analyses.importing import Table

Archive = Annotated[
    Path | None,
    typer.Option(
        help="Save a .zip for `rocservice verify`. It holds the patients' rows.",
        dir_okay=False,
        rich_help_panel="For a manuscript",
    ),
]


def check(archive: Path, sources: Sequence[Path]) -> None:
    inputs.check_output(archive, ["zip"], "--archive")
    inputs.check_not_read(archive, sources, "--archive")


def read(paths: Sequence[Path], recipe: dict[str, Any] | None) -> "Table":
    if len(paths) == 1 and paths[0].suffix.lower() == ".parquet":
        from analyses.reports.archives import exact_table

        if exact_table.is_exact(paths[0]):
            if recipe:
                message = "An archive's table has been through its recipe already. Leave it out."
                raise typer.BadParameter(message, param_hint="--recipe")
            with paths[0].open("rb") as file:
                return exact_table.read_table(file, paths[0].name)
    return inputs.read(paths, recipe)


def save(
    path: Path, answer: Mapping[str, Any], table: "Table | None", recipe: Mapping[str, Any] | None
) -> None:
    from analyses.importing.digest import table_sha256
    from analyses.reports.archives.manifest import DatasetRecord
    from analyses.reports.archives.writing import Data, used_columns, write_archive

    data = None
    if table and (columns := used_columns(answer, table.frame.columns.tolist())):
        frame = table.frame
        record = DatasetRecord(version=None, sha256=table_sha256(frame), rows=len(frame))
        data = Data(
            record,
            list(frame.columns),
            lambda names: frame[list(names)],
            table.traits,
            recipe,
            table.report,
        )
    path.touch(0o600)
    with path.open("wb") as file:
        write_archive(file, answer, data, columns if data else [])
