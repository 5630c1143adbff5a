from django.core.exceptions import ValidationError
from knox.models import AuthToken

from analyses.models import User, writing
from analyses.services.errors import Forbidden
from stats_engine import InputError


def ensure_user(username: str) -> User:
    """Find or create a user. Only an operator can: there is no sign-up, and no password."""
    user = User(username=User.normalize_username(username))
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError as error:
        raise InputError(f"Not a valid user name. {' '.join(error.messages)}") from None
    with writing():
        defaults = {"password": user.password}
        return User.objects.get_or_create(username=user.username, defaults=defaults)[0]


def issue_token(user: User) -> str:
    """Only the token's hash is stored, so it cannot be shown again."""
    if not user.is_active:
        raise Forbidden(f"The user {user.username} has been deactivated.")
    with writing():
        _, token = AuthToken.objects.create(user)
    return str(token)
