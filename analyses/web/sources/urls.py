from django.urls import path

from analyses.web.sources import keys, pages

urlpatterns = [
    path("studies/<uuid:pk>/source/", pages.source, name="source"),
    path("studies/<uuid:pk>/source/edit/", pages.edit, name="edit-source"),
    path("studies/<uuid:pk>/source/pause/", pages.pause, {"paused": True}, "pause-source"),
    path("studies/<uuid:pk>/source/resume/", pages.pause, {"paused": False}, "resume-source"),
    path("studies/<uuid:pk>/source/remove/", pages.remove, name="remove-source"),
    path("studies/<uuid:pk>/source/keys/", keys.download, name="source-keys"),
    path("studies/<uuid:pk>/source/keys/new/", keys.add, name="new-source-key"),
    path("studies/<uuid:pk>/source/keys/switch/", keys.switch, name="switch-source-key"),
    path("studies/<uuid:pk>/source/pull/", pages.pull, name="pull"),
    path("pulls/<uuid:pk>/progress/", pages.progress, name="pull-progress"),
    path("pulls/<uuid:pk>/cancel/", pages.cancel, name="cancel-pull"),
]
