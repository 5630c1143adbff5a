from typing import Annotated

import typer

from rocservice import installation
from rocservice.cli.data_dir import DataDir, use


def token(
    user: Annotated[str, typer.Argument(metavar="USER", help="Letters, digits and @ . + - _")],
    data_dir: DataDir = None,
) -> None:
    """Print a new API token, and create the user if there is none."""
    use(data_dir)
    installation.start_django()

    from analyses.services.errors import Forbidden
    from analyses.services.users import ensure_user, issue_token
    from stats_engine import InputError

    try:
        typer.echo(issue_token(ensure_user(user)))
    except (Forbidden, InputError) as error:
        raise typer.BadParameter(str(error), param_hint="USER") from None
