"""An id, a log line and a count for each request. Nothing that the client wrote is kept."""

import logging
import secrets
import time
from collections.abc import Callable
from http import HTTPMethod
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.functional import SimpleLazyObject

from rocservice import logs
from rocservice.monitoring import traffic

logger = logging.getLogger("rocservice.requests")

ID_HEADER = "X-Request-ID"
METHODS = frozenset(HTTPMethod)
PROBES = ("/healthz", "/readyz", "/metrics")


class Observe:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        started, request_id = time.perf_counter(), secrets.token_hex(8)
        # Left in place until this thread's next request, since Django logs a reply after us.
        logs.request_id.set(request_id)
        reply = self.respond(request)
        reply[ID_HEADER] = request_id
        _record(request, reply, time.perf_counter() - started)
        return reply


def _record(request: HttpRequest, reply: HttpResponseBase, seconds: float) -> None:
    match, status = request.resolver_match, reply.status_code
    method = request.method if request.method in METHODS else "other"
    route = f"/{match.route}" if match else "other"
    if settings.METRICS_TOKEN:
        traffic.count(method, route, status, seconds)
    if route in PROBES and status == 200:
        return
    facts = {
        "method": method,
        "route": route,
        "status": status,
        "duration_ms": round(seconds * 1000, 1),
        "user": _user_id(request),
        "ids": [str(id) for id in match.kwargs.values() if isinstance(id, UUID)] if match else [],
        "jobs": _jobs(reply) if method == "POST" else [],
    }
    logger.log(logging.ERROR if status >= 500 else logging.INFO, "Request", extra={"facts": facts})


def _user_id(request: HttpRequest) -> UUID | None:
    """Only if the request has needed it: a log line is no reason to load a session."""
    user = getattr(request, "user", None)
    if isinstance(user, SimpleLazyObject):
        user = getattr(request, "_cached_user", None)
    return getattr(user, "pk", None)


def _jobs(reply: HttpResponseBase) -> list[str]:
    """The analyses or imports that a reply shows."""
    body: Any = getattr(reply, "data", None)
    shown = body.get("results", [body]) if isinstance(body, dict) else []
    return [row["id"] for row in shown if "progress" in row]
