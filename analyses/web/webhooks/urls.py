from django.urls import path

from analyses.web.webhooks import log, webhooks

urlpatterns = [
    path("studies/<uuid:pk>/notifications/", webhooks.index, name="notifications"),
    path("studies/<uuid:pk>/webhooks/new/", webhooks.create, name="new-webhook"),
    path("webhooks/<uuid:pk>/", webhooks.show, name="webhook"),
    path("webhooks/<uuid:pk>/edit/", webhooks.edit, name="edit-webhook"),
    path("webhooks/<uuid:pk>/secret/", webhooks.rotate, name="rotate-webhook"),
    path("webhooks/<uuid:pk>/test/", webhooks.test, name="test-webhook"),
    path("webhooks/<uuid:pk>/retry/", webhooks.retry, name="retry-webhook"),
    path("webhooks/<uuid:pk>/delete/", webhooks.delete, name="delete-webhook"),
    path("deliveries/<uuid:pk>/retry/", log.retry, name="retry-delivery"),
]
