"""What a version looks like, for later ones to be held against.

A profile outlives the erasure of its version. So it holds counts, rounded percentiles of many rows
and keyed hashes of labels, and of the cells only the periods.
"""

import hmac
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analyses import storage
from analyses.models import Dataset, Plan
from analyses.services import sizes
from analyses.services.monitors.periods import Period, standard
from analyses.services.turns import LONG_READS, SHORT_READS
from stats_engine import METHODS, Frozen, InputError, Spec
from stats_engine.labels import ColumnNames, label_key

FEWEST_FOR_SCALE = 50
MOST_LABELS = 50  # a column with more holds ids or measurements
RECENT = 12
"""How many earlier parts a new one is held against."""

Rows = NDArray[np.intp]


class Scale(Frozen):
    middle: float
    spread: float
    """From the 10th percentile to the 90th."""
    is_constant: bool


class Cells(Frozen):
    """One column in one part."""

    n_missing: int
    scale: Scale | None = None
    labels: dict[str, int] | None = None


class Part(Frozen):
    """The rows of one period or, for a plan without periods, those that one version brought."""

    n_rows: int
    has_ended: bool = True
    is_mature: bool = True
    columns: dict[str, Cells]


class Profile(Frozen):
    version: int
    as_of: date
    n_rows: int
    n_undated: int = 0
    """The rows that have no period."""
    n_misdated: int = 0
    """Those whose period is not of the baseline's kind, such as a quarter among months."""
    text_columns: list[str]
    units: dict[str, str]
    parts: dict[str, Part]
    """Oldest first."""
    gaps: list[str] = []
    """The periods that are known to have no rows."""


class Feed:
    """A version, as one plan reads it."""

    def __init__(self, plan: Plan, dataset: Dataset) -> None:
        self.plan, self.dataset = plan, dataset
        self.spec = Spec.model_validate(plan.spec)
        self.wait = timedelta(days=plan.outcome_days + plan.lag_days)
        self.period_column = str(self.spec.columns["period"]) if plan.judges_periods else None
        self.baseline_until = standard(self.spec.options.get("baseline_until", ""))
        self._names = ColumnNames(dataset.columns)

    @property
    def as_of(self) -> date:
        """The recipe's, or else the day of arrival. Never today: stale data must not ripen."""
        arrived = self.dataset.created_at.astimezone(ZoneInfo(self.plan.monitor.timezone)).date()
        declared = (self.dataset.recipe or {}).get("as_of")
        return min(pd.Timestamp(declared).date(), arrived) if declared else arrived

    @property
    def outcome_columns(self) -> set[str]:
        """Those that are not complete until a period is mature."""
        reference = self.spec.reference
        return {reference.column, reference.time or reference.column} if reference else set()

    @property
    def measured_columns(self) -> set[str]:
        """Those whose numbers keep to a scale."""
        names, reference = {each.column for each in self.spec.inputs}, self.spec.reference
        is_measured = reference and reference.kind in ("continuous", "fuzzy")
        return names | {reference.column} if reference and is_measured else names

    @property
    def open_ended_columns(self) -> set[str]:
        """Those in which new rows bring new values: follow-up times, and the ids of cases."""
        roles = METHODS[self.spec.method].data.repeating_roles
        named = [
            *map(self.spec.columns.get, roles),
            self.spec.reference and self.spec.reference.time,
        ]
        return {name for name in named if isinstance(name, str)}

    def missing_columns(self) -> list[str]:
        return [name for name in self.spec.used_columns if self.stored_name(name) is None]

    def stored_name(self, name: str) -> str | None:
        try:
            return self._names.find(name)
        except InputError:
            return None

    def column(self, name: str) -> "pd.Series[Any]":
        """One at a time, since a plan may have a thousand markers."""
        stored = self._names.find(name)
        return storage.load_columns(self.dataset, [stored])[stored]

    def batch_ends(self) -> dict[int, int]:
        """By version, the rows so far: of the last whole upload, and of each append since."""
        versions = Dataset.objects.filter(
            study=self.dataset.study_id, version__lte=self.dataset.version
        ).versions()
        last_whole = versions.filter(extends=None).values("version")[:1]
        chain = versions.filter(version__gte=last_whole).reverse()
        return dict(chain.values_list("version", "rows"))  # type: ignore[arg-type]  # never null

    @contextmanager
    def in_turn(self) -> Iterator[Self]:
        n_cells = (self.dataset.rows or 0) * len(self.spec.used_columns)
        with (SHORT_READS if n_cells <= sizes.MOST_CELLS else LONG_READS).take():
            yield self


def profile_of(feed: Feed, earlier: Profile | None) -> Profile:
    """The feed must have all of the plan's columns."""
    rows, counts = _by_period(feed) if feed.period_column else (_new_rows(feed, earlier), {})
    cells: dict[str, dict[str, Cells]] = {label: {} for label in rows}
    text_columns = []
    for name in feed.spec.used_columns:
        if name not in (feed.period_column, feed.spec.columns.get("cluster")):
            column = feed.column(name)
            text_columns += [] if column.dtype.kind in "if" else [name]
            for label, described in _describe(feed, name, column, rows):
                cells[label][name] = described
    parts = {label: _part(feed, label, len(rows[label]), cells[label]) for label in rows}
    if earlier and not feed.period_column:
        parts = dict(list(earlier.parts.items())[-RECENT:]) | parts
    return Profile(
        version=feed.dataset.version or 0,
        as_of=feed.as_of,
        n_rows=feed.dataset.rows or 0,
        text_columns=text_columns,
        units=_units(feed),
        parts=parts,
        gaps=_gaps(feed, parts, earlier),
        **counts,
    )


def _by_period(feed: Feed) -> tuple[dict[str, Rows], dict[str, int]]:
    column, baseline = feed.column(feed.period_column or ""), Period.named(feed.baseline_until)
    if column.dtype.kind not in "if":  # or each row could have a label of its own
        column = column.str.replace(r"[T ][0-9]{1,2}:.*", "", regex=True)
    dated: dict[str, list[Rows]] = defaultdict(list)
    n_misdated = 0
    for cell, rows in column.groupby(column).indices.items():
        if baseline and (period := baseline.alike(cell)):
            dated[str(period)].append(np.asarray(rows))
        else:
            n_misdated += len(rows)
    counts = {"n_undated": int(column.isna().sum()), "n_misdated": n_misdated}
    return {label: np.concatenate(dated[label]) for label in sorted(dated)}, counts


def _new_rows(feed: Feed, earlier: Profile | None) -> dict[str, Rows]:
    """Those appended since `earlier`, in which a fault would be lost among all. Or else all."""
    n_rows = feed.dataset.rows or 0
    n_before = feed.batch_ends().get(earlier.version, 0) if earlier else 0
    first = n_before if n_before < n_rows else 0
    return {f"version {feed.dataset.version}": np.arange(first, n_rows)}


def _part(feed: Feed, label: str, n_rows: int, columns: dict[str, Cells]) -> Part:
    period, as_of = Period.named(label), feed.as_of
    return Part(
        n_rows=n_rows,
        has_ended=period is None or period.last_day <= as_of,
        is_mature=period is None or period.is_mature(as_of, feed.wait),
        columns=columns,
    )


def _describe(
    feed: Feed, name: str, column: "pd.Series[Any]", parts: dict[str, Rows]
) -> Iterator[tuple[str, Cells]]:
    has_scale = column.dtype.kind in "if" and name in feed.measured_columns
    has_labels = not (has_scale or name in feed.open_ended_columns)
    has_labels = has_labels and column.nunique() <= MOST_LABELS
    key = bytes(feed.dataset.study.pseudonym_key)
    for label, rows in parts.items():
        present = column.iloc[rows].dropna()
        scale = _scale(present.to_numpy(float)) if has_scale else None
        labels = _labels(present, key) if has_labels else None
        yield label, Cells(n_missing=len(rows) - len(present), scale=scale, labels=labels)


def _scale(values: NDArray[np.float64]) -> Scale | None:
    values = values[np.abs(values) < 1e300]
    if len(values) < FEWEST_FOR_SCALE:
        return None
    low, middle, high = np.percentile(values, [10, 50, 90])
    spread = float(f"{high - low:.2g}")
    step = spread / 10 or float(f"{abs(middle):.1g}") or 1
    return Scale(
        middle=float(np.round(middle / step) * step),
        spread=spread,
        is_constant=bool(values.min() == values.max()),
    )


def _labels(present: "pd.Series[Any]", key: bytes) -> dict[str, int]:
    counts: dict[str, int] = {}
    for label, count in present.value_counts().items():
        digest = hmac.digest(key, b"label\0" + label_key(label).encode(), "sha256")[:6].hex()
        counts[digest] = counts.get(digest, 0) + int(count)
    return counts


def _units(feed: Feed) -> dict[str, str]:
    """Only a recipe for events declares any."""
    declared = {
        each["name"]: each.get("unit") for each in (feed.dataset.recipe or {}).get("columns", [])
    }
    units = {name: declared.get(feed.stored_name(name)) for name in feed.spec.used_columns}
    return {name: str(unit) for name, unit in units.items() if unit}


def _gaps(feed: Feed, parts: dict[str, Part], earlier: Profile | None) -> list[str]:
    """Mature periods with no rows: before the last that has some, or ripe only since `earlier`.

    The time between old data and the day on which they were first uploaded is no gap.
    """
    baseline = Period.named(feed.baseline_until)
    present = {period for label in parts if (period := Period.named(label))}
    if not (baseline and present):
        return []
    last_start = max(period.first_day for period in present)
    known, seen_until = (earlier.gaps, earlier.as_of) if earlier else ([], feed.as_of)
    return [
        str(period)
        for period in baseline.mature_after(feed.as_of, feed.wait)
        if period not in present
        and (
            period.first_day < last_start
            or str(period) in known
            or not period.is_mature(seen_until, feed.wait)
        )
    ]
