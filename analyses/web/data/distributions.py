"""The page of one column, split by an outcome."""

from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from analyses import storage
from analyses.importing import Traits
from analyses.importing.grades import stored_labels
from analyses.importing.summary import ColumnSummary, summarize
from analyses.models import Dataset
from analyses.services.datasets import with_data
from analyses.services.turns import SHORT_READS
from analyses.web.data import by_outcome
from analyses.web.data.choices import MOST_DESCRIBED, column_choices
from analyses.web.data.versions import find_dataset
from analyses.web.data.wording import in_page_words
from analyses.web.pages import study_page
from stats_engine.labels import ColumnNames
from stats_engine.spec import as_list

UNLABELLED_KINDS = ("continuous", "fuzzy")


@require_GET
def distribution(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = with_data(find_dataset(request, pk).meant)
    name = ColumnNames(dataset.columns).find(request.GET.get("name", dataset.columns[0]))
    outcomes = _outcomes(dataset, name)
    by = request.GET.get("by", next((key for key in outcomes if key.startswith("reference")), ""))
    is_logarithmic = request.GET.get("scale") == "log"
    options = {key: title for key, (title, _) in outcomes.items()}
    context = {"dataset": dataset, "options": options, "by": by, "is_logarithmic": is_logarithmic}
    with SHORT_READS.take():
        context |= _describe(dataset, name, outcomes.get(by, ("", None))[1], is_logarithmic)
    return study_page(request, dataset.study, "web/data/distribution.html", context)


def _outcomes(dataset: Dataset, name: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """The study's reference standards, then the columns that have few values, or may have."""
    others = {column.casefold(): column for column in dataset.columns if column != name}
    references = {
        f"reference:{each.pk}": (each.name, each.meaning | {"column": others[key]})
        for each in dataset.study.referencestandard_set.order_by("name")
        if (key := each.meaning["column"].casefold()) in others
        if each.meaning["kind"] not in UNLABELLED_KINDS
    }
    return references | {
        f"column:{each.name}": (f"Column {each.name}", {"column": each.name})
        for each in column_choices(dataset)[:MOST_DESCRIBED]
        if each.name != name
        and (each.kind == "unknown" or 2 <= len(each.labels) <= by_outcome.MOST_GROUPS)
    }


def _describe(
    dataset: Dataset, name: str, outcome: dict[str, Any] | None, is_logarithmic: bool
) -> dict[str, Any]:
    traits = Traits.model_validate(dataset.traits)
    frame = storage.load_columns(dataset, [name, *([outcome["column"]] if outcome else [])])
    summary, *of_outcome = summarize(frame, traits)
    found: dict[str, Any] = {"summary": summary}
    groups = {by_outcome.EVERYBODY: np.ones(len(frame), dtype=bool)}
    if outcome and _can_split(of_outcome[0], outcome):
        cells, limits = frame[outcome["column"]], of_outcome[0].limits
        groups = by_outcome.split(cells, limits, _as_stored(outcome, traits))
    elif outcome:
        found["cannot_split"] = True
    if summary.kind == "number":
        stored = frame[name].to_numpy(dtype=float)
        found["picture"] = by_outcome.histograms(
            stored, summary, groups, logarithmic=is_logarithmic
        )
    elif summary.labels:
        found["table"] = by_outcome.cross_table(frame[name], summary, groups)
    unusable = summary.unusable and in_page_words(summary.unusable)
    return found | {"groups": list(groups), "unusable": unusable}


def _can_split(column: ColumnSummary, outcome: dict[str, Any]) -> bool:
    """Labels that a summary keeps back, such as dates, are not to name groups either."""
    is_shown = column.kind == "number" or bool(column.labels)
    is_few = column.distinct <= by_outcome.MOST_GROUPS
    has_two_sides = outcome.get("kind") == "binary" and outcome["positive"] is not None
    return is_shown and (is_few or has_two_sides)


def _as_stored(outcome: dict[str, Any], traits: Traits) -> dict[str, Any]:
    """Somebody whose follow-up ended is no control, so an event is split by its own labels."""
    keys = ("positive", "negative") if outcome.get("kind") == "binary" else ("levels",)
    return {
        key: stored_labels(as_list(outcome.get(key)), outcome["column"], traits) for key in keys
    }
