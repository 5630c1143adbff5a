"""The sign-in page, and that of a one-time link."""

from allauth.account.internal.stagekit import clear_login
from allauth.account.utils import perform_login
from allauth.account.views import LoginView
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analyses.services.sign_in_links import open_link, redeem
from analyses.web.people.sign_in import events, provider


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    # Starting over. allauth would insist on the code of an earlier attempt, even after a reset.
    clear_login(request)
    view = LoginView.as_view(extra_context={"provider": provider.name()})
    reply: HttpResponse = view(request)
    return reply


@login_not_required
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    """A GET leaves it unused, since mail scanners and chat programs fetch the links they see."""
    if request.method != "POST":
        return render(request, "web/people/link.html", {"link": open_link(secret)})
    link = redeem(secret)
    events.note("sign_in.step_passed", link.user, step="link")
    if request.user.is_authenticated:
        logout(request)
    # allauth takes it from here, and asks for the second factor of whoever has one.
    reply: HttpResponse = perform_login(request, link.user, redirect_url=link.then)
    return reply
