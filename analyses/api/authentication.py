from knox import auth
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from analyses.api.throttling import count_failure
from analyses.models import Token, User
from analyses.services.tokens import bearer_of

Bearer = tuple[User, Token | None]


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]  # knox has no types
    """Only failures count against an address, so nobody can lock out a valid token."""

    def authenticate(self, request: Request) -> Bearer | None:
        try:
            bearer: Bearer | None = super().authenticate(request)
        except AuthenticationFailed:
            count_failure(request)
            raise
        if bearer is None:
            count_failure(request)
        return bearer

    def authenticate_credentials(self, token: bytes) -> Bearer:
        user = bearer_of(token.decode("latin-1"))
        if user is None:
            raise AuthenticationFailed("Invalid token. It may have expired, or been revoked.")
        return user, user.token
