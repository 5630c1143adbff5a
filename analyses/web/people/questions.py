"""A page that asks one thing: a short form, or whether to go ahead."""

from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analyses.web.refusals import REFUSED_FORM, refusals_on


@dataclass(frozen=True, kw_only=True)
class Question:
    heading: str
    lead: str = ""
    button: str
    back: str
    destroys: bool = False

    def ask(
        self, request: HttpRequest, form: forms.BaseForm, act: Callable[[], HttpResponse]
    ) -> HttpResponse:
        """`act` runs once the form is valid. If it is refused, the form shows why."""
        if form.is_valid():
            with refusals_on(form):
                return act()
        context = {"question": self, "form": form}
        return render(request, "web/people/question.html", context, status=status_for(form))

    def confirm(self, request: HttpRequest, act: Callable[[], HttpResponse]) -> HttpResponse:
        return self.ask(request, forms.Form(posted(request)), act)


def posted(request: HttpRequest) -> Any:
    """Not `request.POST or None`, since a form with no fields is sent empty."""
    return request.POST if request.method == "POST" else None


def status_for(form: forms.BaseForm) -> HTTPStatus:
    return REFUSED_FORM if form.errors else HTTPStatus.OK
