"""Query parameters that narrow a list. Ids are only compared, so none shows what exists."""

from django import forms
from django_filters import rest_framework as filters

from analyses.models import Status


class VersionFilter(filters.NumberFilter):  # type: ignore[misc]  # django-filter has no types
    field_class = forms.IntegerField


class NameFilter(filters.FilterSet):  # type: ignore[misc]
    name = filters.CharFilter(lookup_expr="icontains", help_text="Part of the name.")


class StudyFilter(NameFilter):
    group = filters.UUIDFilter()


class DatasetFilter(filters.FilterSet):  # type: ignore[misc]
    version = VersionFilter()
    sha256 = filters.CharFilter()


class AnalysisFilter(filters.FilterSet):  # type: ignore[misc]
    status = filters.ChoiceFilter(choices=Status.choices)
    method = filters.CharFilter()
    dataset = filters.UUIDFilter()
    reproduces = filters.UUIDFilter(field_name="original")
    created_by = filters.CharFilter(field_name="created_by__username")
