from django.urls import path

from analyses.web.monitors import alerts, creating, decisions, history

urlpatterns = [
    path("studies/<uuid:pk>/monitors/", history.monitors, name="monitors"),
    path("studies/<uuid:pk>/monitors/ask/", creating.choose_question, name="monitor-questions"),
    path("studies/<uuid:pk>/monitors/ask/<slug:method>/", creating.create, name="new-monitor"),
    path("analyses/<uuid:pk>/repeat/", creating.repeat, name="repeat-analysis"),
    path("analyses/<uuid:pk>/headline/", history.headline, name="analysis-headline"),
    path("monitors/<uuid:pk>/", history.show, name="monitor"),
    path("monitors/<uuid:pk>/progress/", history.progress, name="monitor-progress"),
    path("monitors/<uuid:pk>/alerts/", alerts.alerts, name="monitor-alerts"),
    path("monitors/<uuid:pk>/edit/", decisions.edit, name="edit-monitor"),
    path("monitors/<uuid:pk>/run/", decisions.run, name="run-monitor"),
    path("monitors/<uuid:pk>/pause/", decisions.pause, name="pause-monitor"),
    path("monitors/<uuid:pk>/resume/", decisions.resume, name="resume-monitor"),
    path("monitors/<uuid:pk>/baseline/", decisions.new_baseline, name="new-baseline"),
    path("monitors/<uuid:pk>/runs/<int:number>/accept/", decisions.accept, name="accept-feed"),
    path("monitors/<uuid:pk>/notes/", decisions.add_note, name="add-note"),
    path("notes/<uuid:pk>/delete/", decisions.delete_note, name="delete-note"),
    path("alerts/<uuid:pk>/acknowledge/", alerts.acknowledge, name="acknowledge-alert"),
]
