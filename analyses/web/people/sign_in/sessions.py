"""What a session opens, and for how long it counts as fresh."""

import time
from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from allauth.account.internal.flows.reauthentication import raise_if_reauthentication_required
from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from analyses.jobs.outages import OUTAGE
from analyses.refusals import OUTAGE_MESSAGE
from analyses.web.refusals import refusal_page

SIGNED_IN_AT = "signed_in_at"


def begin(request: HttpRequest) -> None:
    request.session[SIGNED_IN_AT] = time.time()
    fix_end(request)


def fix_end(request: HttpRequest) -> None:
    """As a moment, since Django would count a duration afresh from each change to the session."""
    request.session.set_expiry(timedelta(seconds=settings.SESSION_COOKIE_AGE))


def is_fresh(request: HttpRequest) -> bool:
    signed_in_at: float = request.session.get(SIGNED_IN_AT, 0.0)
    return time.time() - signed_in_at < settings.ACCOUNT_REAUTHENTICATION_TIMEOUT


def require_fresh_sign_in(request: HttpRequest) -> None:
    """Before giving access that outlasts the session: else an unlocked computer would do."""
    raise_if_reauthentication_required(request, app="")


class GuardPages(LoginRequiredMiddleware):
    """Pages need a session, and are not to be kept by a shared computer's browser."""

    def process_view(
        self,
        request: HttpRequest,
        view_func: Callable[..., HttpResponseBase],
        view_args: tuple[Any, ...],
        view_kwargs: dict[Any, Any],
    ) -> Any:
        # Django would load the session first, even for the API, which has no use for it.
        if not getattr(view_func, "login_required", True):
            return None
        try:
            refusal = super().process_view(request, view_func, view_args, view_kwargs)
        except OUTAGE:
            request.user = AnonymousUser()  # or the page's menu would ask the database again
            return refusal_page(request, HTTPStatus.SERVICE_UNAVAILABLE, OUTAGE_MESSAGE)
        return _leave_page(request) if refusal and "HX-Request" in request.headers else refusal

    def process_response(self, request: HttpRequest, reply: HttpResponseBase) -> HttpResponseBase:
        if not request.path.startswith("/api/"):
            reply.headers.setdefault("Cache-Control", "no-store")
        return reply


def _leave_page(request: HttpRequest) -> HttpResponse:
    """htmx would follow a redirect, and put the sign-in page in the place of a fragment."""
    try:
        page = urlsplit(request.headers.get("HX-Current-URL", "/"))
    except ValueError:
        page = urlsplit("/")
    sign_in = redirect_to_login(page._replace(scheme="", netloc="").geturl())
    return HttpResponse(status=HTTPStatus.NO_CONTENT, headers={"HX-Redirect": sign_in.url})
