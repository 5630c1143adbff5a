"""The operator's commands for people's accounts."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from rocservice import installation
from rocservice.cli.data_dir import DataDir, use
from rocservice.cli.serve import LOOPBACK

UserName = Annotated[str, typer.Argument(metavar="USER", help="Letters, digits and @ . + - _")]

users = typer.Typer(help="Look after people's accounts.", no_args_is_help=True)


@contextmanager
def as_operator(data_dir: Path | None) -> Iterator[None]:
    """Start Django, and show a service's refusal as a command's own."""
    use(data_dir)
    installation.start_django()

    from analyses.services.errors import Conflict, Forbidden, Missing
    from stats_engine import InputError

    try:
        yield
    except (Conflict, Forbidden, InputError, Missing) as error:
        raise typer.BadParameter(str(error)) from None


def sign_in(
    user: UserName,
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The service's, unless it has a public URL.")
    ] = 8000,
    forgot_password: Annotated[
        bool, typer.Option("--forgot-password", help="Clear the password, and lead to setting one.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Print a link that signs a user in once, and create the user if there is none."""
    with as_operator(data_dir):
        from django.conf import settings
        from django.urls import reverse

        from analyses.models import writing
        from analyses.services.operating import clear_password
        from analyses.services.sign_in_links import issue_link
        from analyses.services.users import ensure_user, find_user

        with writing():
            if forgot_password:
                person = find_user(user)
                clear_password(person)
                path = issue_link(person, then=reverse("account_set_password"))
            else:
                path = issue_link(ensure_user(user))
    typer.echo((settings.PUBLIC_URL or f"http://{LOOPBACK}:{port}") + path)


@users.command("list")
def list_users(data_dir: DataDir = None) -> None:
    """List the people and the service accounts."""
    with as_operator(data_dir):
        from analyses.models import Invitation, User

        accepted = Invitation.objects.filter(accepted_by__is_guest=True).order_by("-accepted_at")
        hosts = dict(accepted.values_list("accepted_by", "created_by__username"))  # the first stays
        _line("user", "status", "last sign-in", "guest of")
        for user in User.objects.order_by("is_service", "username"):
            status = "active" if user.is_active else "deactivated"
            _line(user.username, status, user.last_login, hosts.get(user.pk, "-"))


@users.command()
def vouch(user: UserName, data_dir: DataDir = None) -> None:
    """Confirm who an invited user is, and let them start groups and be added by name."""
    with as_operator(data_dir):
        from analyses.services.operating import vouch_for
        from analyses.services.users import find_user

        vouch_for(find_user(user))
    typer.echo(f"{user} may start groups, and be added to one by name.")


@users.command()
def tokens(user: UserName, data_dir: DataDir = None) -> None:
    """List a user's tokens."""
    with as_operator(data_dir):
        from analyses.services.users import find_user

        found = find_user(user).tokens.order_by("-created_at")
        _line("id", "status", "may", "study", "expires", "last used", "name")
        for token in found:
            may, study = "read" if token.read_only else "write", token.study_id or "all"
            times = token.expires_at, token.last_used_at
            _line(token.pk, token.status, may, study, *times, token.name)


@users.command()
def revoke(
    user: UserName,
    token: Annotated[UUID | None, typer.Argument(metavar="[TOKEN_ID]")] = None,
    every: Annotated[bool, typer.Option("--all", help="All of the user's tokens.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Revoke a token, and all that were issued with it."""
    if every == (token is not None):
        raise typer.BadParameter("Give either a token's id or --all.")
    with as_operator(data_dir):
        from analyses.services.operating import revoke_tokens
        from analyses.services.users import find_user

        typer.echo(f"Tokens revoked: {revoke_tokens(find_user(user), token)}")


@users.command()
def deactivate(user: UserName, data_dir: DataDir = None) -> None:
    """End a user's sessions, password, tokens and invitations. The name stays on past work."""
    with as_operator(data_dir):
        from analyses.services import operating
        from analyses.services.users import find_user

        orphans = operating.deactivate(find_user(user))
    typer.echo(f"{user} is deactivated.")
    for group in orphans:
        typer.echo(
            f"The group {_text(group.name)} has no owner now."
            f" Name one with `rocservice user make-owner USER {group.pk}`."
        )


@users.command()
def reactivate(user: UserName, data_dir: DataDir = None) -> None:
    """Give a deactivated user the same roles again."""
    with as_operator(data_dir):
        from analyses.services import operating
        from analyses.services.users import find_user

        operating.reactivate(find_user(user))
    typer.echo(f"{user} is active. `rocservice sign-in {user}` prints a link to get in with.")


@users.command()
def reset_two_factor(user: UserName, data_dir: DataDir = None) -> None:
    """Switch off two-factor sign-in for a user who has lost the phone and the recovery codes."""
    with as_operator(data_dir):
        from analyses.services import operating
        from analyses.services.users import find_user

        was_on = operating.reset_two_factor(find_user(user))
    typer.echo(f"Two-factor sign-in {'is now' if was_on else 'was already'} off for {user}.")


@users.command()
def make_owner(
    user: UserName,
    group: Annotated[UUID, typer.Argument(metavar="GROUP_ID")],
    data_dir: DataDir = None,
) -> None:
    """Give a group an owner, when its own are gone."""
    with as_operator(data_dir):
        from analyses.services.operating import appoint_owner
        from analyses.services.users import find_user

        typer.echo(f"{user} is an owner of {_text(appoint_owner(find_user(user), group).name)}.")


def _line(*values: object) -> None:
    typer.echo("\t".join(map(_text, values)))


def _text(value: object) -> str:
    """Users choose names, and a terminal would obey a control character in one."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M} UTC"
    return "".join(c if c.isprintable() else " " for c in str("never" if value is None else value))
