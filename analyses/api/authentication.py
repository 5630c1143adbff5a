from typing import Any

from knox import auth
from rest_framework.exceptions import AuthenticationFailed


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]  # knox has no types
    def authenticate_credentials(self, token: bytes) -> Any:
        if not token.isalnum():  # knox would crash on a NUL, or on bytes that are not UTF-8
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)
