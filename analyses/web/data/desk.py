"""The form that takes files. They stay in the browser's input, and come again when needed.

Each request is answered with the form's stage: the part under the input, where a refusal is
settled, a recipe is built or an import is followed.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import wraps
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from analyses.bodies import MAX_UPLOAD_BYTES, Body, spool_form
from analyses.importing import MAX_FILE_BYTES
from analyses.models import Role, Study, User
from analyses.services.beginnings import groups_to_work_in
from analyses.services.errors import Busy, Conflict, Missing
from analyses.services.roles import require_role
from analyses.spool import Spool
from analyses.storage import Erased
from analyses.web.data.recipes.drafts import Draft
from analyses.web.data.recipes.editor import Editor
from analyses.web.pages import actor, find_study
from analyses.web.refusals import REFUSED_FORM
from stats_engine import InputError

STEPS = ("upload", "survey", "count", "redraw")
REFUSALS = (InputError, Conflict, Busy, Erased)
TOO_LARGE = (
    f"An upload may have {MAX_FILE_BYTES // 10**9} GB at most. Export only the rows and columns"
    " that the study needs."
)
AS_BEFORE = "as before"
MOST_DOUBTS = 10


class Choices(forms.Form):
    """What is asked beside the files. A question with only one answer is left out."""

    use_required_attribute = False

    def __init__(self, user: User, study: Study | None, data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self._recipes: dict[str, dict[str, Any]] = {}
        if study:
            self._ask_how(study)
        elif len(groups := groups_to_work_in(user).order_by("name")) > 1:
            self.fields["group"] = forms.TypedChoiceField(
                label="Group that will share it",
                choices=[("", "Choose a group"), *((group.pk, group.name) for group in groups)],
                coerce=UUID,
                empty_value=None,
                required=False,
            )

    def _ask_how(self, study: Study) -> None:
        newest = study.datasets.versions().only("study", "version", "recipe", "status").first()
        if newest and newest.status == newest.Status.READY:
            adding = f"Further rows, to add to version {newest.version}"
            self.fields["mode"] = forms.ChoiceField(
                label="The files hold",
                choices=[("whole", "The whole table, as a new version"), ("append", adding)],
                initial="whole",
                widget=forms.RadioSelect,
                required=False,
            )
        saved = study.recipe_set.order_by("name")
        self._recipes = {str(recipe.pk): recipe.meaning for recipe in saved}
        options = [(str(recipe.pk), recipe.name) for recipe in saved]
        if newest and newest.recipe:
            self._recipes[AS_BEFORE] = newest.recipe
            options.append((AS_BEFORE, f"As version {newest.version} was read"))
        if options:
            self.fields["recipe"] = forms.ChoiceField(
                label="Recipe",
                choices=[("", "None: work it out from the file"), *options],
                required=False,
                widget=forms.Select({"data-starts-again": True}),
            )

    def clean(self) -> None:
        """A question that has gone since the page was drawn must not lose its answer silently."""
        unasked = {name for name in ("group", "recipe") if self.data.get(name)} - {*self.fields}
        if unasked:
            raise forms.ValidationError("No longer on offer.")

    @property
    def group(self) -> UUID | None:
        return self.cleaned_data.get("group")

    @property
    def append(self) -> bool:
        return self.data.get("mode") == "append"

    @property
    def recipe(self) -> dict[str, Any]:
        return self._recipes.get(self.cleaned_data.get("recipe", ""), {})


@dataclass
class Desk:
    """What one request of the form has brought."""

    request: HttpRequest
    study: Study | None
    """None until the files have proved good for a new one."""
    spool: Spool
    form: QueryDict
    choices: Choices
    draft: Draft

    @property
    def files(self) -> Spool:
        if not self.spool.files:
            raise InputError("Choose the file or files first, at the top of this form.")
        return self.spool

    def show(self, **outcome: Any) -> HttpResponse:
        return stage(self.request, self.study, Editor(self.draft), **outcome)


def desk_context(user: User, study: Study | None) -> dict[str, Any]:
    """For a page that includes `web/data/desk.html`."""
    limit = {"most_bytes": MAX_FILE_BYTES, "too_large": TOO_LARGE}
    return {"choices": Choices(user, study), "steps": _steps(study), **limit}


def stage_context(
    study: Study | None, editor: Editor, refusal: str = "", doubts: Sequence[str] = ()
) -> dict[str, Any]:
    settling = editor.settling([refusal, *doubts])
    first = [field for field in editor.reading if field.name in settling or field.errors]
    names = {field.name for field in first}
    return {
        "study": study,
        "steps": _steps(study),
        "editor": editor,
        "refusal": refusal and editor.explain(refusal),
        "doubts": [editor.explain(doubt) for doubt in doubts[:MOST_DOUBTS]],
        "further_doubts": len(doubts[MOST_DOUBTS:]),
        "settling": settling,
        "first_settings": first,
        "other_settings": [field for field in editor.reading if field.name not in names],
    }


def stage(
    request: HttpRequest,
    study: Study | None,
    editor: Editor,
    *,
    refusal: str = "",
    doubts: Sequence[str] = (),
    **more: Any,
) -> HttpResponse:
    context = stage_context(study, editor, refusal, doubts) | more
    status = REFUSED_FORM if refusal else 200
    return render(request, "web/data/stage.html", context, status=status)


def at_desk(view: Callable[[Desk], HttpResponse]) -> Callable[..., HttpResponse]:
    """Checks the session, the CSRF token and the role, and only then reads the body."""

    @csrf_protect
    def checked(request: HttpRequest, pk: UUID | None) -> HttpResponse:
        study = find_study(request, pk) if pk else None
        if study:
            require_role(actor(request), study.group_id, Role.ANALYST)
        body = Body(request, request.META)
        if body.size > MAX_UPLOAD_BYTES:
            raise InputError(TOO_LARGE)
        with closing(Spool()) as spool:
            return _answer(view, request, study, spool, spool_form(body, spool)[0])

    @csrf_exempt  # from the middleware, which would read the whole body in search of the token
    @require_POST
    @wraps(view)
    def unread(request: HttpRequest, pk: UUID | None = None) -> HttpResponse:
        request.read(0)  # leaves request.POST empty, so that the token must be in htmx's header
        return checked(request, pk)

    return unread


def _answer(
    view: Callable[[Desk], HttpResponse],
    request: HttpRequest,
    study: Study | None,
    spool: Spool,
    form: QueryDict,
) -> HttpResponse:
    choices = Choices(actor(request), study, form)
    if not choices.is_valid():
        raise Missing("The group or recipe that you chose is gone. Reload the page.")
    draft = Draft.of(choices.recipe)
    if "draft" in form:
        editor = Editor(Draft.unsealed(str(form["draft"])), form)
        if not editor.is_valid():
            return stage(request, study, editor, refusal="Correct what is marked below.")
        draft = editor.edited()
    desk = Desk(request, study, spool, form, choices, draft)
    try:
        return view(desk)
    except REFUSALS as error:
        return desk.show(refusal=str(error))


def _steps(study: Study | None) -> dict[str, str]:
    if study is None:
        return {step: reverse(f"first-{step}") for step in STEPS}
    return {step: reverse(f"desk-{step}", args=[study.pk]) for step in (*STEPS, "save")}
