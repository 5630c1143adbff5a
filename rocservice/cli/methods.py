"""`rocservice methods`: what can be run, with which options, and on what kind of table."""

from typing import Annotated

import typer

from rocservice.cli import terminal


def methods(
    name: Annotated[str | None, typer.Argument(help="Show its options.")] = None,
    example: Annotated[
        bool, typer.Option("--example", help="Print made-up data for that method, as CSV.")
    ] = False,
) -> None:
    """List the methods, or one method's options."""
    from stats_engine import METHODS
    from stats_engine.errors import unknown
    from stats_engine.reference import methods_table, options_table

    if name and name not in METHODS:
        raise typer.BadParameter(unknown("method", name, METHODS))
    if not example:
        table = options_table(METHODS[name]) if name else methods_table()
        terminal.show_table(table, numeric=False)
    elif name and METHODS[name].reads_data:
        typer.echo(METHODS[name].example_table().to_csv(index=False, lineterminator="\n"), nl=False)
    else:
        raise typer.BadParameter("--example needs the name of a method that reads data.")
