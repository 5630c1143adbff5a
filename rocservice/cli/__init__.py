"""The `rocservice` command. Each subcommand imports its heavy packages only when it runs."""

import typer

from rocservice.cli.analyze import analyze
from rocservice.cli.backups import backup, restore
from rocservice.cli.difference import difference
from rocservice.cli.export import export
from rocservice.cli.importing import import_files
from rocservice.cli.inventory import inventory
from rocservice.cli.methods import methods
from rocservice.cli.people import sign_in, users
from rocservice.cli.serve import serve
from rocservice.cli.token import token
from rocservice.cli.verify import verify

app = typer.Typer(
    help="Evaluate diagnostic markers, with provenance.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_show_locals=False,  # they would hold patients' values
)
app.command()(serve)
app.command()(sign_in)
app.command()(token)
app.add_typer(users, name="user")
app.command()(inventory)
app.command("import")(import_files)
app.command()(analyze)
app.command()(export)
app.command()(verify)
app.command()(difference)
app.command()(methods)
app.command()(backup)
app.command()(restore)
