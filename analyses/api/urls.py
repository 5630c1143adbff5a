from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from django.views.generic import TemplateView

from analyses.api.analyses import Analyses
from analyses.api.audit import AuditFile, AuditTrail
from analyses.api.datasets import Datasets
from analyses.api.definitions import Markers, Recipes, ReferenceStandards
from analyses.api.downloads import Downloads
from analyses.api.groups import Groups, Members
from analyses.api.invitations import Invitations
from analyses.api.methods import Methods
from analyses.api.monitors import Alerts, MonitorAnalyses, MonitorRuns, Monitors, PeriodNotes, Plans
from analyses.api.provenance import Reruns, Versions
from analyses.api.schema import Document
from analyses.api.service_accounts import ServiceAccounts
from analyses.api.sources import Pulls, Sources
from analyses.api.studies import Studies
from analyses.api.tokens import ServiceAccountTokens, Tokens
from analyses.api.webhooks import Deliveries, Webhooks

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
    path("groups/<uuid:group>/audit/", AuditTrail.as_view({"get": "list"})),
    path("groups/<uuid:group>/audit/csv/", AuditFile.as_view({"get": "download"})),
    path("groups/<uuid:group>/invitations/", Invitations.as_view(LIST)),
    path("invitations/<uuid:id>/", Invitations.as_view(READ)),
    path("invitations/<uuid:id>/revoke/", Invitations.as_view({"post": "revoke"})),
    path("groups/<uuid:group>/service-accounts/", ServiceAccounts.as_view(LIST)),
    path("service-accounts/<uuid:id>/", ServiceAccounts.as_view(READ)),
    path("service-accounts/<uuid:id>/deactivate/", ServiceAccounts.as_view({"post": "deactivate"})),
    path("service-accounts/<uuid:account>/tokens/", ServiceAccountTokens.as_view(LIST)),
    path("tokens/", Tokens.as_view(LIST)),
    path("tokens/<uuid:id>/", Tokens.as_view(READ)),
    path("tokens/<uuid:id>/revoke/", Tokens.as_view({"post": "revoke"})),
    path("studies/", Studies.as_view(LIST)),
    path("studies/<uuid:id>/", Studies.as_view(EDIT)),
    path("studies/<uuid:study>/datasets/", Datasets.as_view(LIST)),
    path("datasets/<uuid:id>/", Datasets.as_view(READ)),
    path("datasets/<uuid:id>/summary/", Datasets.as_view({"get": "summary"})),
    path("datasets/<uuid:id>/cancel/", Datasets.as_view({"post": "cancel"})),
    path("datasets/<uuid:id>/traces/", Versions.as_view({"get": "traces"})),
    path("datasets/<uuid:id>/erase/", Versions.as_view({"post": "erase"})),
    path("datasets/<uuid:id>/difference/", Versions.as_view({"get": "difference"})),
    path("datasets/<uuid:id>/reruns/", Reruns.as_view({"get": "list", "post": "rerun"})),
    path("studies/<uuid:study>/inventory/", Datasets.as_view({"post": "inventory"})),
    path(
        "studies/<uuid:study>/source/",
        Sources.as_view({"get": "read", "put": "replace", "delete": "destroy"}),
    ),
    path("studies/<uuid:study>/source/pause/", Sources.as_view({"post": "pause"})),
    path("studies/<uuid:study>/source/resume/", Sources.as_view({"post": "resume"})),
    path("studies/<uuid:study>/source/keys/", Sources.as_view({"post": "add_key"})),
    path("studies/<uuid:study>/source/keys/switch/", Sources.as_view({"post": "switch_key"})),
    path("studies/<uuid:study>/pulls/", Pulls.as_view(LIST)),
    path("pulls/<uuid:id>/", Pulls.as_view(READ)),
    path("pulls/<uuid:id>/cancel/", Pulls.as_view({"post": "cancel"})),
    path("studies/<uuid:study>/recipes/", Recipes.as_view(LIST)),
    path("recipes/<uuid:id>/", Recipes.as_view(EDIT_OR_DELETE)),
    path("studies/<uuid:study>/markers/", Markers.as_view(LIST)),
    path("markers/<uuid:id>/", Markers.as_view(EDIT_OR_DELETE)),
    path("studies/<uuid:study>/reference-standards/", ReferenceStandards.as_view(LIST)),
    path("reference-standards/<uuid:id>/", ReferenceStandards.as_view(EDIT_OR_DELETE)),
    path("studies/<uuid:study>/analyses/", Analyses.as_view(LIST)),
    path("studies/<uuid:study>/analyses/batch/", Analyses.as_view({"post": "batch"})),
    path("analyses/<uuid:id>/", Analyses.as_view(EDIT)),
    path("analyses/<uuid:id>/presentation/", Analyses.as_view({"get": "presentation"})),
    path("analyses/<uuid:id>/figure/", Downloads.as_view({"get": "figure"})),
    path("analyses/<uuid:id>/tables/", Downloads.as_view({"get": "tables"})),
    path("analyses/<uuid:id>/report/", Downloads.as_view({"get": "report"})),
    path("studies/<uuid:study>/report/", Downloads.as_view({"get": "study_report"})),
    path("analyses/<uuid:id>/archive/", Downloads.as_view({"get": "archive"})),
    path("analyses/by-id/<str:printed>/", Analyses.as_view({"get": "by_printed_id"})),
    path("analyses/<uuid:id>/cancel/", Analyses.as_view({"post": "cancel"})),
    path("analyses/<uuid:id>/reproduce/", Analyses.as_view({"post": "reproduce"})),
    path("studies/<uuid:study>/webhooks/", Webhooks.as_view(LIST)),
    path("webhooks/<uuid:id>/", Webhooks.as_view(EDIT_OR_DELETE)),
    path("webhooks/<uuid:id>/rotate/", Webhooks.as_view({"post": "rotate"})),
    path("webhooks/<uuid:id>/test/", Webhooks.as_view({"post": "test"})),
    path("webhooks/<uuid:id>/retry/", Webhooks.as_view({"post": "retry"})),
    path("studies/<uuid:study>/deliveries/", Deliveries.as_view({"get": "list"})),
    path("deliveries/<uuid:id>/", Deliveries.as_view(READ)),
    path("deliveries/<uuid:id>/retry/", Deliveries.as_view({"post": "retry"})),
    path("studies/<uuid:study>/monitors/", Monitors.as_view(LIST)),
    path("monitors/<uuid:id>/", Monitors.as_view(EDIT)),
    path("monitors/<uuid:id>/pause/", Monitors.as_view({"post": "pause"})),
    path("monitors/<uuid:id>/resume/", Monitors.as_view({"post": "resume"})),
    path("monitors/<uuid:id>/periods/", Monitors.as_view({"get": "periods"})),
    path("monitors/<uuid:monitor>/plans/", Plans.as_view(LIST)),
    path("monitors/<uuid:monitor>/run/", MonitorAnalyses.as_view({"post": "run"})),
    path("monitors/<uuid:monitor>/runs/", MonitorAnalyses.as_view({"get": "list"})),
    path("monitors/<uuid:monitor>/history/", MonitorRuns.as_view({"get": "list"})),
    path("monitor-runs/<uuid:id>/", MonitorRuns.as_view(READ)),
    path("monitor-runs/<uuid:id>/accept/", MonitorRuns.as_view({"post": "accept"})),
    path("monitors/<uuid:monitor>/notes/", PeriodNotes.as_view(LIST)),
    path("notes/<uuid:id>/", PeriodNotes.as_view({"delete": "destroy"})),
    path("studies/<uuid:study>/alerts/", Alerts.as_view({"get": "list"})),
    path("monitors/<uuid:monitor>/alerts/", Alerts.as_view({"get": "list"})),
    path("alerts/<uuid:id>/", Alerts.as_view(READ)),
    path("alerts/<uuid:id>/acknowledge/", Alerts.as_view({"post": "acknowledge"})),
    path("methods/", Methods.as_view({"get": "index"})),
    path("methods/<slug:name>/", Methods.as_view(READ)),
]
