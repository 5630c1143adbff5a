"""The page of one column, split by an outcome."""

from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from analyses import storage
from analyses.importing import Traits
from analyses.importing.grades import stored_labels
from analyses.importing.summary import summarize
from analyses.models import Dataset
from analyses.services.datasets import with_data
from analyses.services.turns import SHORT_READS
from analyses.web.data import by_outcome
from analyses.web.data.choices import column_choice, column_choices
from analyses.web.data.versions import find_dataset
from analyses.web.data.wording import in_page_words
from analyses.web.pages import study_page
from stats_engine.labels import ColumnNames
from stats_engine.spec import as_list


@require_GET
def distribution(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = with_data(find_dataset(request, pk).meant)
    names = ColumnNames(dataset.columns)
    name = names.find(request.GET.get("name", dataset.columns[0]))
    references = {
        f"reference:{each.pk}": each
        for each in dataset.study.referencestandard_set.order_by("name")
        if each.meaning["column"] in set(dataset.columns) - {name}
    }
    options = {key: reference.name for key, reference in references.items()} | {
        f"column:{each.name}": f"Column {each.name}"
        for each in column_choices(dataset)
        if each.name != name and 2 <= len(each.labels) <= by_outcome.MOST_GROUPS
    }
    by = request.GET.get("by", next(iter(references), ""))
    outcome = references[by].meaning if by in references else {"column": by.partition(":")[2]}
    is_logarithmic = request.GET.get("scale") == "log"
    context = {"dataset": dataset, "options": options, "by": by, "is_logarithmic": is_logarithmic}
    context |= _describe(dataset, name, outcome if by in options else None, is_logarithmic)
    return study_page(request, dataset.study, "web/data/distribution.html", context)


def _describe(
    dataset: Dataset, name: str, outcome: dict[str, Any] | None, is_logarithmic: bool
) -> dict[str, Any]:
    traits = Traits.model_validate(dataset.traits)
    if outcome and not _can_split(dataset, outcome):
        return _describe(dataset, name, None, is_logarithmic) | {"cannot_split": True}
    with SHORT_READS.take():
        frame = storage.load_columns(dataset, [name, *([outcome["column"]] if outcome else [])])
        (summary,) = summarize(frame[[name]], traits)
        groups = {by_outcome.EVERYBODY: np.ones(len(frame), dtype=bool)}
        if outcome:
            groups = by_outcome.split(frame[outcome["column"]], _as_stored(outcome, traits))
        found: dict[str, Any] = {"summary": summary, "groups": list(groups)}
        if summary.kind == "number":
            stored = frame[name].to_numpy(dtype=float)
            found["picture"] = by_outcome.histograms(
                stored, summary, groups, logarithmic=is_logarithmic
            )
        elif summary.labels:
            found["table"] = by_outcome.cross_table(frame[name], summary, groups)
    return found | {"unusable": summary.unusable and in_page_words(summary.unusable)}


def _can_split(dataset: Dataset, outcome: dict[str, Any]) -> bool:
    labels = column_choice(dataset, outcome["column"]).labels
    return bool(outcome.get("positive") is not None or 0 < len(labels) <= by_outcome.MOST_GROUPS)


def _as_stored(outcome: dict[str, Any], traits: Traits) -> dict[str, Any]:
    return {
        role: stored_labels(as_list(outcome.get(role)), outcome["column"], traits)
        for role in ("positive", "negative")
    }
