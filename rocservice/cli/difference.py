"""`rocservice difference`: the rows and cells that two tables differ in, with no server."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from rocservice.cli import inputs, terminal


def difference(
    old: Annotated[Path, typer.Argument(exists=True, help="A file, or a folder of them.")],
    new: Annotated[Path, typer.Argument(exists=True, help="Likewise.")],
    recipe: inputs.RecipeFile = None,
    as_json: inputs.AsJSON = False,
) -> None:
    """Count the columns, rows and cells in which two tables differ."""
    reading = inputs.json_object(recipe, "--recipe")
    from analyses.importing import read_table
    from analyses.importing.difference import Side, table_difference

    key = secrets.token_bytes(32)  # one for both, so that their pseudonyms agree
    with inputs.refusing_bad_input():
        tables = [read_table(inputs.uploads([path]), reading, key=key) for path in (old, new)]
    found = table_difference(*map(Side.of, tables))
    if as_json:
        print(found.model_dump_json())
        return
    terminal.show_finding(f"{found.summary} {found.matching}", [])
    if found.column_table.rows:
        terminal.show_table(found.column_table)
