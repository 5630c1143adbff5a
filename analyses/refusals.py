"""The HTTP status of each way in which a service refuses, for the API and the pages alike."""

from http import HTTPStatus

from django.core.exceptions import SuspiciousOperation

from analyses.jobs.outages import OUTAGE
from analyses.services.errors import Busy, Conflict, Forbidden, Missing
from analyses.storage import Erased
from stats_engine import InputError

OUTAGE_MESSAGE = "The database is not answering. The request may have taken effect."
STATUSES: dict[type[Exception], HTTPStatus] = {
    InputError: HTTPStatus.BAD_REQUEST,
    SuspiciousOperation: HTTPStatus.BAD_REQUEST,  # Django's limits, such as on the number of files
    Forbidden: HTTPStatus.FORBIDDEN,
    Missing: HTTPStatus.NOT_FOUND,
    Conflict: HTTPStatus.CONFLICT,
    Erased: HTTPStatus.CONFLICT,
    Busy: HTTPStatus.TOO_MANY_REQUESTS,
    **dict.fromkeys(OUTAGE, HTTPStatus.SERVICE_UNAVAILABLE),
}


def status_of(error: Exception) -> HTTPStatus | None:
    """None for what is not a refusal but a bug."""
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), None)
