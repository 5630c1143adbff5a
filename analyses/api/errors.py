"""One shape for every refusal: {"error": {"code": ..., "message": ...}}."""

import logging
from http import HTTPStatus
from typing import Any

from django.http import JsonResponse
from rest_framework import exceptions

from analyses.refusals import OUTAGE_MESSAGE, status_of
from analyses.services.errors import Busy

logger = logging.getLogger(__name__)

OUTAGE_RETRY_SECONDS = 2
CODES: dict[int, str] = {
    HTTPStatus.BAD_REQUEST: "invalid",
    HTTPStatus.UNAUTHORIZED: "not_authenticated",
    HTTPStatus.FORBIDDEN: "forbidden",
    HTTPStatus.NOT_FOUND: "not_found",
    HTTPStatus.METHOD_NOT_ALLOWED: "method_not_allowed",
    HTTPStatus.NOT_ACCEPTABLE: "not_acceptable",
    HTTPStatus.CONFLICT: "conflict",
    HTTPStatus.LENGTH_REQUIRED: "length_required",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "too_large",
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE: "unsupported_media_type",
    HTTPStatus.TOO_MANY_REQUESTS: "busy",
    HTTPStatus.INTERNAL_SERVER_ERROR: "internal_error",
    HTTPStatus.SERVICE_UNAVAILABLE: "unavailable",
}


class TooLarge(exceptions.APIException):
    status_code = 413

    def __init__(self, limit: int, advice: str = "") -> None:
        super().__init__(f"The request is over the limit of {limit:,} bytes. {advice}".strip())


def refusal(status: int, message: str) -> JsonResponse:
    error = {"code": CODES.get(status, "invalid"), "message": message}
    return JsonResponse({"error": error}, status=status, json_dumps_params={"ensure_ascii": False})


def reply_to(error: Exception, context: dict[str, Any]) -> JsonResponse | None:
    """DRF's exception handler. What it does not know is a bug, and becomes a 500."""
    if isinstance(error, exceptions.APIException):
        reply = refusal(error.status_code, _in_words(error.detail) + _advice(error, context))
        if challenge := getattr(error, "auth_header", None):
            reply["WWW-Authenticate"] = challenge
        return reply
    status = status_of(error)
    if status is None:
        return None
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        return _unavailable(error)
    reply = refusal(status, str(error))
    if isinstance(error, Busy):
        reply["Retry-After"] = error.retry_after
    return reply


def _unavailable(error: Exception) -> JsonResponse:
    logger.warning("The database did not answer a request", exc_info=error)
    advice = "Repeat it with the same Idempotency-Key, if it has one."
    reply = refusal(503, f"{OUTAGE_MESSAGE} {advice}")
    reply["Retry-After"] = OUTAGE_RETRY_SECONDS
    return reply


def _in_words(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(faults)}" for field, faults in detail.items())
    if isinstance(detail, list):
        return " ".join(map(_in_words, detail))
    return str(detail)


def _advice(error: exceptions.APIException, context: dict[str, Any]) -> str:
    if error.status_code == HTTPStatus.UNAUTHORIZED:
        return ' Send "Authorization: Token ..." with a token from `rocservice token`.'
    if isinstance(error, exceptions.UnsupportedMediaType):
        types = " or ".join(parser.media_type for parser in context["request"].parsers)
        return f" Send Content-Type: {types}."
    return ""
