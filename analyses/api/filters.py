"""Query parameters that narrow a list. Ids are only compared, so none shows what exists."""

import re
from typing import Any

from django import forms
from django_filters import rest_framework as filters
from django_filters.utils import translate_validation
from rest_framework.request import Request

from analyses.models import Dataset
from stats_engine import InputError
from stats_engine.errors import quoted, unknown


class StrictBackend(filters.DjangoFilterBackend):  # type: ignore[misc]
    """Refuses what DRF would ignore, since a mistyped or blank filter would match every row."""

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        return self.checked(request, queryset, view).qs

    def checked(self, request: Request, queryset: Any, view: Any) -> Any:
        """The view's filter set, with a query that is valid."""
        filterset = self.get_filterset(request, queryset, view)
        valid = [*filterset.base_filters, *(["limit", "cursor"] if view.paginator else [])]
        for key, values in request.query_params.lists():
            if key not in valid:
                raise InputError(unknown("query key", key, valid))
            if len(values) > 1:
                raise InputError(f"{key}: Give it only once.")
            if not values[0].strip() and key not in ("name", "cursor"):
                raise InputError(f"{key}: Give a value, or leave the key out.")
            if key == "limit" and not re.fullmatch("[1-9][0-9]{0,18}", values[0]):
                raise InputError(f"limit: Give a whole number from 1, not {quoted(values[0])}.")
        if not filterset.is_valid():
            raise translate_validation(filterset.errors)
        return filterset


class VersionFilter(filters.NumberFilter):  # type: ignore[misc]  # django-filter has no types
    field_class = forms.IntegerField


def true_or_false(**details: Any) -> filters.Filter:
    """Not a BooleanFilter, which would take a mistyped word for no filter."""
    words = [("true", "true"), ("false", "false")]
    return filters.TypedChoiceFilter(choices=words, coerce=lambda word: word == "true", **details)


class NameFilter(filters.FilterSet):  # type: ignore[misc]
    name = filters.CharFilter(lookup_expr="icontains", help_text="Part of the name.")


class StudyFilter(NameFilter):
    group = filters.UUIDFilter()


class DatasetFilter(filters.FilterSet):  # type: ignore[misc]
    status = filters.ChoiceFilter(choices=Dataset.Status.choices)
    version = VersionFilter()
    sha256 = filters.CharFilter()
