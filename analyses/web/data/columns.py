"""Each column of a table as a card, with a small picture of its distribution."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from django.core.paginator import Paginator
from django.http import QueryDict
from django.utils.safestring import SafeString

from analyses import storage
from analyses.importing import Traits
from analyses.importing.summary import ColumnSummary, summarize
from analyses.importing.traits import DetectionLimits
from analyses.models import Dataset
from analyses.services import sizes
from analyses.services.turns import LONG_READS, SHORT_READS
from analyses.web.data import pictures
from analyses.web.data.pictures import Box, short
from analyses.web.data.strays import stray_words
from analyses.web.data.wording import in_page_words
from stats_engine.labels import label_text

MOST_CARDS, FEWEST_CARDS = 24, 4
MOST_LABELS = 5


@dataclass(frozen=True)
class LabelBar:
    label: str
    count: int
    length: float


@dataclass(frozen=True)
class Card:
    summary: ColumnSummary
    missing_share: float
    labels: list[LabelBar]
    """For text, and for numbers that take only a few values."""
    boxes: list[Box]
    ends: tuple[str, str]
    middle: str
    beyond: list[str]
    unusable: SafeString | None

    @property
    def further_labels(self) -> int:
        return self.summary.distinct - len(self.labels)


def cards_per_page(dataset: Dataset) -> int:
    return min(MOST_CARDS, max(FEWEST_CARDS, sizes.MOST_CELLS // (dataset.rows or 1)))


def columns_context(dataset: Dataset, query: QueryDict) -> dict[str, Any]:
    """One page of the columns whose names hold the words searched for."""
    search = str(query.get("q", "")).strip()
    names = [name for name in dataset.columns if search.casefold() in name.casefold()]
    page = Paginator(names, cards_per_page(dataset)).get_page(query.get("page"))
    is_short = len(page) * (dataset.rows or 0) <= sizes.MOST_CELLS
    with (SHORT_READS if is_short else LONG_READS).take():
        frame = storage.load_columns(dataset, page)
        cards = column_cards(frame, Traits.model_validate(dataset.traits))
    return {"dataset": dataset, "search": search, "page": page, "cards": cards}


def column_cards(frame: pd.DataFrame, traits: Traits) -> list[Card]:
    return [_card(summary, frame[summary.name], traits) for summary in summarize(frame, traits)]


def _grades(cells: "pd.Series[Any]", limits: DetectionLimits | None) -> list[tuple[str, int]]:
    beyond, counts = limits.labels if limits else {}, cells.value_counts().sort_index()
    return [(beyond.get(label_text(v), f"{v:.10g}"), int(n)) for v, n in counts.items()]


def _card(summary: ColumnSummary, cells: "pd.Series[Any]", traits: Traits) -> Card:
    numbers, names = summary.measurements, pictures.beyond(summary.limits)
    sides = summary.limits.sides.items() if summary.limits else []
    counts = {int(side): limit.count for side, limit in sides}
    labels = [(each.label, each.count) for each in (summary.labels or [])[:MOST_LABELS]]
    if numbers and summary.distinct <= MOST_LABELS:
        labels = _grades(cells, summary.limits)
    measured = pictures.bins(numbers.histogram.edges, numbers.histogram.counts) if numbers else []
    bars = [] if labels else pictures.with_limits(measured, names, counts)
    longest = max((count for _, count in labels), default=1)
    low, high = (short(numbers.min), short(numbers.max)) if numbers else ("", "")
    trouble = summary.unusable or stray_words(summary.name, cells.values, traits)
    return Card(
        summary=summary,
        missing_share=100 * summary.missing / max(1, len(cells)),
        labels=[LabelBar(label, n, pictures.length(n, longest)) for label, n in labels],
        boxes=pictures.upright(bars) if bars else [],
        ends=(names.get(-1, low), names.get(1, high)),
        middle=short(numbers.median) if numbers else "",
        beyond=[f"{n:,} {names[side]}" for side, n in counts.items()],
        unusable=in_page_words(trouble) if trouble else None,
    )
