"""Answers to requests that no view has answered: a page for a browser, and JSON for the rest."""

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse

from analyses.api.errors import refusal
from analyses.web.refusals import refusal_page


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return refusal(400, "This host name is not in the server's ROCSERVICE_ALLOWED_HOSTS.")
    return _refuse(request, 400, "The request is malformed.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _refuse(request, 403, "Your account does not allow it.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _refuse(request, 403, "This form has expired. Go back, reload it, and send it again.")


def no_such_address(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _wants_page(request):
        return refusal_page(request, 404, "There is no page at this address.")
    return refusal(
        404, "No such address. Ids are UUIDs, paths end in a slash, and /api/v1/ lists them."
    )


def server_error(request: HttpRequest) -> HttpResponse:
    if not hasattr(request, "_cached_user") and _wants_page(request):
        request.user = AnonymousUser()  # loading the session may be just what has failed
    return _refuse(request, 500, "Something went wrong on the server. Its log has the details.")


def _refuse(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if _wants_page(request):
        return refusal_page(request, status, message)
    return refusal(status, message)


def _wants_page(request: HttpRequest) -> bool:
    is_browser = "text/html" in request.headers.get("Accept", "") or "HX-Request" in request.headers
    return is_browser and not request.path.startswith("/api/")
