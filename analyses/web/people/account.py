"""A person's own page."""

from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from analyses.web.pages import actor
from analyses.web.people.sign_in import provider
from analyses.web.people.tokens import in_force


@require_safe
def account(request: HttpRequest) -> HttpResponse:
    user = actor(request)
    context = {
        "has_second_factor": is_mfa_enabled(user),
        "provider": provider.name(),
        "is_connected": provider.connections_of(user).exists(),
        "tokens": in_force().filter(user=user),
    }
    return render(request, "web/people/account.html", context)


@require_safe
def sign_in_again(request: HttpRequest) -> HttpResponse:
    is_connected = provider.connections_of(actor(request)).exists()
    context = {"provider": is_connected and provider.name()}
    return render(request, "web/people/sign_in_again.html", context)
