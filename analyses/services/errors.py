"""Refusals other than bad input, which is `stats_engine.InputError`. Messages are for users."""


class Forbidden(Exception):
    """The caller's role does not allow it."""


class Missing(Exception):
    """It does not exist, or belongs to another group; the caller cannot tell which."""


class Busy(Exception):
    """The same request may succeed a little later."""


class Conflict(Exception):
    """The request is well formed, but the present state does not allow it."""
