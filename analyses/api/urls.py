from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from django.views.generic import TemplateView

from analyses.api.analyses import Analyses
from analyses.api.datasets import Datasets
from analyses.api.definitions import Markers, Recipes, ReferenceStandards
from analyses.api.groups import Groups, Members
from analyses.api.methods import Methods
from analyses.api.schema import Document
from analyses.api.studies import Studies

Verbs = dict[str, Any]

LIST: Verbs = {"get": "list", "post": "create"}
READ: Verbs = {"get": "retrieve"}
EDIT: Verbs = {**READ, "patch": "partial_update"}
EDIT_OR_DELETE: Verbs = {**EDIT, "delete": "destroy"}

page = TemplateView.as_view(template_name="analyses/api.html")

urlpatterns = [
    path("", login_not_required(csrf_exempt(require_safe(page))), name="api-page"),
    path("schema/", Document.as_view(), name="schema"),
    path("groups/", Groups.as_view(LIST)),
    path("groups/<uuid:id>/", Groups.as_view(EDIT)),
    path("groups/<uuid:group>/members/", Members.as_view(LIST)),
    path("members/<uuid:id>/", Members.as_view(EDIT_OR_DELETE)),
    path("studies/", Studies.as_view(LIST)),
    path("studies/<uuid:id>/", Studies.as_view(EDIT)),
    path("studies/<uuid:study>/datasets/", Datasets.as_view(LIST)),
    path("datasets/<uuid:id>/", Datasets.as_view(READ)),
    path("datasets/<uuid:id>/summary/", Datasets.as_view({"get": "summary"})),
    path("datasets/<uuid:id>/cancel/", Datasets.as_view({"post": "cancel"})),
    path("datasets/<uuid:id>/erase/", Datasets.as_view({"post": "erase"})),
    path("studies/<uuid:study>/inventory/", Datasets.as_view({"post": "inventory"})),
    path("studies/<uuid:study>/recipes/", Recipes.as_view(LIST)),
    path("recipes/<uuid:id>/", Recipes.as_view(EDIT_OR_DELETE)),
    path("studies/<uuid:study>/markers/", Markers.as_view(LIST)),
    path("markers/<uuid:id>/", Markers.as_view(EDIT_OR_DELETE)),
    path("studies/<uuid:study>/reference-standards/", ReferenceStandards.as_view(LIST)),
    path("reference-standards/<uuid:id>/", ReferenceStandards.as_view(EDIT_OR_DELETE)),
    path("studies/<uuid:study>/analyses/", Analyses.as_view(LIST)),
    path("studies/<uuid:study>/analyses/batch/", Analyses.as_view({"post": "batch"})),
    path("analyses/<uuid:id>/", Analyses.as_view(READ)),
    path("analyses/<uuid:id>/presentation/", Analyses.as_view({"get": "presentation"})),
    path("analyses/<uuid:id>/cancel/", Analyses.as_view({"post": "cancel"})),
    path("analyses/<uuid:id>/reproduce/", Analyses.as_view({"post": "reproduce"})),
    path("methods/", Methods.as_view({"get": "index"})),
    path("methods/<slug:name>/", Methods.as_view(READ)),
]
