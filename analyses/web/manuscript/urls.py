from django.urls import path

from analyses.web.manuscript import downloads, reports

urlpatterns = [
    path("analyses/<uuid:pk>/figure/", downloads.figure, name="figure"),
    path("analyses/<uuid:pk>/tables/", downloads.tables, name="tables"),
    *reports.urlpatterns,
]
