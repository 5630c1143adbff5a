from django.urls import path

from analyses.models import Marker, Recipe, ReferenceStandard
from analyses.web.studies import definitions, panels, studies

DEFINED = {"marker": Marker, "reference": ReferenceStandard}

urlpatterns = [
    path("", studies.home, name="home"),
    path("studies/new/", studies.new_study, name="new-study"),
    path("studies/<uuid:pk>/", studies.overview, name="study"),
    path("studies/<uuid:pk>/edit/", studies.edit, name="edit-study"),
    path("studies/<uuid:pk>/markers/", definitions.definitions, name="definitions"),
    path("analyses/<uuid:pk>/panel/", panels.save, name="save-panel"),
    *(
        path(f"studies/<uuid:pk>/{noun}s/new/", definitions.create, {"kind": kind}, f"new-{noun}")
        for noun, kind in DEFINED.items()
    ),
    *(
        path(f"{noun}s/<uuid:pk>/", definitions.edit, {"kind": kind}, noun)
        for noun, kind in DEFINED.items()
    ),
    *(
        path(f"{noun}s/<uuid:pk>/delete/", definitions.delete, {"kind": kind}, f"delete-{noun}")
        for noun, kind in (DEFINED | {"recipe": Recipe}).items()
    ),
]
