from django.urls import path

from analyses.web.provenance import auditing, reruns

urlpatterns = [
    path("find/", auditing.find_by_id, name="find-analysis"),
    path("analyses/<uuid:pk>/archive/", auditing.archive, name="analysis-archive"),
    path("datasets/<uuid:pk>/rerun/", reruns.rerun, name="rerun"),
    path("datasets/<uuid:pk>/changes/", reruns.changes, name="changes"),
    path("datasets/<uuid:pk>/changes/table/", reruns.table_changes, name="table-changes"),
    path("datasets/<uuid:pk>/changes/progress/", reruns.progress, name="rerun-progress"),
]
