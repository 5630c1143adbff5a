from django.urls import path

from analyses.web.data import distributions, erasing, uploads, versions

STEPS = {
    "upload": uploads.upload,
    "survey": uploads.survey,
    "ratings": uploads.ratings,
    "count": uploads.count,
    "redraw": uploads.redraw,
}

urlpatterns = [
    *(path(f"studies/new/{step}/", view, name=f"first-{step}") for step, view in STEPS.items()),
    *(
        path(f"studies/<uuid:pk>/data/{step}/", view, name=f"desk-{step}")
        for step, view in (STEPS | {"save": uploads.save}).items()
    ),
    path("studies/<uuid:pk>/data/", versions.datasets, name="datasets"),
    path("studies/<uuid:pk>/recipes/new/", versions.new_recipe, name="new-recipe"),
    path("recipes/<uuid:pk>/", versions.recipe, name="recipe"),
    path("datasets/<uuid:pk>/", versions.dataset, name="dataset"),
    path("datasets/<uuid:pk>/columns/", versions.columns, name="dataset-columns"),
    path("datasets/<uuid:pk>/column/", distributions.distribution, name="distribution"),
    path("datasets/<uuid:pk>/progress/", versions.progress, name="import-progress"),
    path("datasets/<uuid:pk>/follow/", uploads.follow, name="follow-import"),
    path("datasets/<uuid:pk>/cancel/", versions.cancel, name="cancel-import"),
    path("datasets/<uuid:pk>/erase/", erasing.erase, name="erase-dataset"),
]
