from typing import Annotated
from uuid import UUID

import typer

from rocservice.cli.data_dir import DataDir
from rocservice.cli.people import UserName, as_operator


def token(
    user: UserName,
    name: Annotated[str, typer.Option(help="What it is for.")] = "From the command line",
    study: Annotated[UUID | None, typer.Option(metavar="ID", help="Open only this study.")] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Change nothing.")] = False,
    days: Annotated[
        float | None, typer.Option(help="How long it lasts.", show_default="ROCSERVICE_TOKEN_DAYS")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Print a new API token, and create the user if there is none."""
    with as_operator(data_dir):
        from analyses.models import writing
        from analyses.services.tokens import NewToken, create_token_as_operator
        from analyses.services.users import ensure_user
        from stats_engine import validated

        given = {"name": name, "study": study, "read_only": read_only, "days": days}
        details = validated(NewToken, given)
        with writing():  # so that a refusal leaves no new user behind
            issued = create_token_as_operator(user=ensure_user(user), details=details)
    typer.echo(issued.secret)
