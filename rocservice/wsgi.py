"""The WSGI application: `gunicorn rocservice.wsgi`."""

import codecs
import logging
import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application
from django.db import OperationalError, connection
from django.http import HttpRequest, JsonResponse
from django.urls import get_resolver
from django.utils.http import parse_header_parameters

from rocservice import installation, logs, migration_state

logger = logging.getLogger(__name__)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rocservice.settings")

CHARSETS = ("utf-8", "ascii", "iso8859-1")


def _start() -> WSGIHandler:
    handler = get_wsgi_application()
    logs.capture_python_output()
    try:
        with installation.or_exit():
            migration_state.require_current()
    except OperationalError as error:
        logger.warning("Starting, but not ready. %s", migration_state.in_words(error))
    connection.close()  # a process forked from here must not share it
    get_resolver().check()  # imports the views and the engine now, rather than in the first request
    return handler


_django = _start()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    reply = _refuse_unreadable(environ)
    if reply is None:
        return _django(environ, start_response)
    _observe(environ, reply)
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


def _observe(environ: WSGIEnvironment, refusal: JsonResponse) -> None:
    from rocservice.monitoring.middleware import Observe  # needs the settings to be read

    request = HttpRequest()
    request.method = environ["REQUEST_METHOD"]
    Observe(lambda _: refusal)(request)


def _is_readable(content_type: str) -> bool:
    try:
        _, parameters = parse_header_parameters(content_type)
        return codecs.lookup(parameters.get("charset", "utf-8")).name in CHARSETS
    except (LookupError, TypeError, ValueError):
        return False
