"""Attempts are counted in the cache. While they cannot be counted, none is allowed."""

import logging
from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse

from analyses.web.refusals import refusal_page

logger = logging.getLogger(__name__)

View = Callable[..., HttpResponse]

MESSAGE = (
    "Passwords and codes cannot be checked just now, because the server that counts wrong"
    " attempts is not answering. Try again in a minute, or tell the service's administrator."
)


def counted(view: View) -> View:
    """Without this allauth would refuse too, but as a fault that explains nothing."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if request.method == "POST":
            try:
                cache.has_key(__name__)
            except Exception as error:  # the redis package, and so its errors, may not be installed
                logger.error("Sign-in is closed until attempts can be counted: %r", error)
                return refusal_page(request, HTTPStatus.SERVICE_UNAVAILABLE, MESSAGE)
        return view(request, **arguments)

    return guarded
