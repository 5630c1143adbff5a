from django.urls import include, path

AREAS = [
    "people",
    "studies",
    "data",
    "sources",
    "analyses",
    "manuscript",
    "provenance",
    "monitors",
    "webhooks",
]

urlpatterns = [path("", include(f"analyses.web.{area}.urls")) for area in AREAS]
