"""`rocservice import`: files to one table, with no server."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rocservice.cli import inputs, terminal

if TYPE_CHECKING:
    import pandas as pd

FORMULA = r"^([=+\-@\t\r])"


def import_files(
    files: inputs.Files,
    recipe: inputs.RecipeFile = None,
    output: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save the table as .csv or .parquet.")
    ] = None,
    as_json: inputs.AsJSON = False,
) -> None:
    """Read files as one table, and show what was read. Pseudonyms differ in every run."""
    reading = inputs.json_object(recipe, "--recipe")
    ending = inputs.check_output(output, WRITERS, "--output") if output else ""
    if output:
        inputs.check_not_read(output, files, "--output")
    from rocservice.cli import reports

    with inputs.refusing_bad_input():
        table = inputs.read(files, reading)
        if output:
            WRITERS[ending](table.frame, output)
        if as_json:
            columns = [column.model_dump(mode="json") for column in table.summary]
            print(json.dumps({"report": table.report, "columns": columns}))
        else:
            terminal.show_finding(reports.main_counts(table.report), reports.warnings_of(table))
            for shown in [
                *reports.source_tables(table.report),
                reports.column_table(table.summary),
            ]:
                terminal.show_table(shown)


def _write_csv(frame: "pd.DataFrame", path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which makes it text."""
    safe = frame.replace(FORMULA, r"'\1", regex=True)
    safe.to_csv(
        path, index=False, header=list(frame.columns.str.replace(FORMULA, r"'\1", regex=True))
    )


def _write_parquet(frame: "pd.DataFrame", path: Path) -> None:
    frame.to_parquet(path, index=False)


WRITERS = {"csv": _write_csv, "parquet": _write_parquet}
