from django.urls import path
from django.views.generic import TemplateView

page = TemplateView.as_view(template_name="web/base.html")

urlpatterns = [
    path("", page, name="home"),
    path("studies/new/", page, name="new-study"),
    path("studies/<uuid:pk>/", page, name="study"),
    path("studies/<uuid:pk>/data/", page, name="datasets"),
    path("datasets/<uuid:pk>/", page, name="dataset"),
    path("studies/<uuid:pk>/markers/", page, name="definitions"),
]
