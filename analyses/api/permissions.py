from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from analyses.models import Token
from analyses.services.errors import Forbidden


class TokenAllows(BasePermission):
    """The one place that keeps a read-only token to reading.

    It goes by the verb, since no role tells a viewer's writes from its reads.
    """

    def has_permission(self, request: Request, view: object) -> bool:
        if not isinstance(request.auth, Token):
            return False
        if request.auth.read_only and request.method not in SAFE_METHODS:
            raise Forbidden("This token is read-only. Use one that may write.")
        return True
