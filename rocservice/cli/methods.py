"""`rocservice methods`: what can be run, and with which options."""

from typing import Annotated

import typer

from rocservice.cli import terminal


def methods(name: Annotated[str | None, typer.Argument(help="Show its options.")] = None) -> None:
    """List the methods, or one method's options."""
    from stats_engine import METHODS
    from stats_engine.errors import unknown
    from stats_engine.reference import methods_table, options_table

    if name and name not in METHODS:
        raise typer.BadParameter(unknown("method", name, METHODS))
    terminal.show_table(options_table(METHODS[name]) if name else methods_table(), numeric=False)
