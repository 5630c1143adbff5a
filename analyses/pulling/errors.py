"""The ways in which an exchange with a server ends early. Messages never quote the server."""

from datetime import timedelta


class Failed(Exception):
    """Trying again would not help."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Later(Exception):
    """A setback that may pass."""

    def __init__(self, message: str, wait: timedelta | None = None) -> None:
        super().__init__(message)
        self.wait = wait or timedelta(0)  # the least that the server asked for


class Throttled(Later):
    """The server works, and wants fewer requests."""


class Cut(Later):
    """A reply stopped before its end."""

    def __init__(self, message: str = "A download was cut short.") -> None:
        super().__init__(message)
