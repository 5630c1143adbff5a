"""The WSGI application: `gunicorn rocservice.wsgi`."""

import codecs
import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application
from django.http import JsonResponse
from django.urls import get_resolver
from django.utils.http import parse_header_parameters

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rocservice.settings")

CHARSETS = ("utf-8", "ascii", "iso8859-1")

_django = get_wsgi_application()
get_resolver().check()  # imports the views and the engine now, rather than in the first request


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    reply = _refuse_unreadable(environ)
    if reply is None:
        return _django(environ, start_response)
    start_response(f"{reply.status_code} {reply.reason_phrase}", list(reply.items()))
    return [reply.content]


def _refuse_unreadable(environ: WSGIEnvironment) -> JsonResponse | None:
    """Django misreads these requests while it builds them, before any middleware runs."""
    from analyses.api.errors import refusal  # needs Django to be set up

    if "HTTP_TRANSFER_ENCODING" in environ:  # Django would take the body for empty
        return refusal(411, "This server cannot read a chunked body. Send a Content-Length.")
    if not _is_readable(environ.get("CONTENT_TYPE", "")):
        return refusal(400, "The Content-Type is malformed, or its charset is not UTF-8.")
    return None


def _is_readable(content_type: str) -> bool:
    try:
        _, parameters = parse_header_parameters(content_type)
        return codecs.lookup(parameters.get("charset", "utf-8")).name in CHARSETS
    except (LookupError, TypeError, ValueError):
        return False
