"""People's accounts. There is no sign-up: the operator creates one, or an invitation does."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError

from analyses.models import User, writing
from analyses.services.errors import Conflict, Missing
from analyses.services.tokens import NewToken, create_token_as_operator
from stats_engine import InputError
from stats_engine.errors import quoted

TOKEN_NAME = "From the command line"  # noqa: S105 - a name


def ensure_user(username: str) -> User:
    """Find a person, or create one with no password. Only the operator may.

    Never a guest, who may have taken the name of the person whom the operator means.
    """
    user = new_person(username, password=None)
    with writing():
        defaults = {"password": user.password}
        user, _ = User.objects.get_or_create(username=user.username, defaults=defaults)
    if user.is_guest:
        raise Conflict(
            f"Somebody chose the name {user.username} on accepting an invitation. If that is the"
            f" person you mean, run `rocservice user vouch {user.username}` first, or help them in"
            " with `sign-in --forgot-password`. If not, use another name."
        )
    return user


def find_user(username: str) -> User:
    user = User.objects.filter(username=User.normalize_username(username)).first()
    if user is None:
        raise Missing(f"There is no user {quoted(username)}.")
    return user


def issue_token(user: User) -> str:
    """The secret of a new token with no limits. Only the operator may."""
    return create_token_as_operator(user=user, details=NewToken(name=TOKEN_NAME)).secret


def new_person(username: str, password: str | None) -> User:
    """Checked, but not yet saved."""
    user = User(username=User.normalize_username(username))
    try:
        user.clean_fields(exclude=["password"])
    except ValidationError as error:
        raise InputError(f"Not a valid user name. {' '.join(error.messages)}") from None
    if password is not None:
        _require_strong(password, user)
    user.set_password(password)
    return user


def save_guest(user: User) -> None:
    """Letter case makes no name new, since a reader of provenance would take the two for one."""
    taken = Conflict(f"The name {quoted(user.username)} is taken. Choose another.")
    names = User.objects.values_list("username", flat=True)
    if user.username.casefold() in map(str.casefold, names):  # SQLite folds only ASCII
        raise taken
    user.is_guest = True
    try:
        with writing():
            user.save()
    except IntegrityError:
        raise taken from None


def _require_strong(password: str, user: User) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
