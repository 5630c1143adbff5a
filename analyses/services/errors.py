"""Refusals other than bad input, which is `stats_engine.InputError`. Messages are for users."""


class Forbidden(Exception):
    """The caller's role does not allow it."""


class Missing(Exception):
    """It does not exist, or belongs to another group; the caller cannot tell which."""


class Busy(Exception):
    """The same request may succeed a little later."""

    def __init__(self, message: str, retry_after: int = 5) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds


class Conflict(Exception):
    """The request is well formed, but the present state does not allow it."""
