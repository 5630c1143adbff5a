"""Whether a version looks like the monitor's earlier data. The findings quote no cell.

These checks are for broken exports, and leave subtle change to the method. A difference must be
both large and beyond chance. It must also hold against the typical earlier part, the last one, and
the same period as it was before, so that a change that somebody has accepted is not found again.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median

from analyses.services.monitors.periods import Period, spanned
from analyses.services.monitors.profiles import RECENT, Feed, Part, Profile, Scale
from stats_engine.errors import quoted

SURE = 5.0  # standard errors
FEWEST_TO_EXPECT = 3  # earlier periods; a baseline may be one label for a whole year
LEAST_ROWS = 0.6  # of those expected; and at most its inverse
LEAST_ROWS_KEPT = 0.8  # of a period that was mature already
MORE_MISSING = 0.15
WIDER = 2.5  # times the spread, in a very large part
FURTHER = 2.0  # spreads
NEW_LABEL_CHANCE = 1e-3
LOST_LABEL_CHANCE = 1e-9
MOST_FINDINGS = 8


@dataclass(frozen=True)
class Comparison:
    """One column of one part, and the earlier parts that it should resemble."""

    name: str
    part: Part
    recent: list[Part]
    nearest: list[Part]
    """The last of `recent`, and the part itself as it was."""


def findings(feed: Feed, now: Profile, earlier: Profile) -> list[str]:
    of_rows = _of_periods(feed, now, earlier) if feed.period_column else _of_table(now, earlier)
    found = [*of_rows, *_of_declarations(feed, now, earlier), *_of_cells(feed, now, earlier)]
    n_more = len(found) - MOST_FINDINGS
    return found[:MOST_FINDINGS] + ([f"There are {n_more:,} more findings."] if n_more > 0 else [])


def _of_table(now: Profile, earlier: Profile) -> Iterator[str]:
    if now.n_rows < earlier.n_rows and _is_out_of_line(now.n_rows, earlier.n_rows):
        yield (
            f"It has {now.n_rows:,} rows, where version {earlier.version} had {earlier.n_rows:,}. "
            "The export may be partial."
        )


def _of_periods(feed: Feed, now: Profile, earlier: Profile) -> Iterator[str]:
    column = quoted(feed.period_column)
    if now.n_misdated:
        yield (
            f"In column {column}, {now.n_misdated:,} rows have neither a date nor a period like "
            f"{feed.baseline_until}."
        )
    if _share_rose(now.n_undated, now.n_rows, earlier.n_undated, earlier.n_rows, by=0):
        yield f"Column {column} is empty in {now.n_undated:,} rows."
    if ahead := [label for label in now.parts if label not in earlier.parts and _ahead(label, now)]:
        yield (
            f"It has rows for {spanned(ahead)}, but counts as complete only until {now.as_of}, so "
            "they cannot mature. Check their dates, and the recipe's last day of follow-up."
        )
    yield from _of_settled_periods(feed, now, earlier)
    yield from _of_row_counts(now, earlier)


def _ahead(label: str, profile: Profile) -> bool:
    """By more than the day that time zones can make."""
    period = Period.named(label)
    return period is not None and (period.first_day - profile.as_of).days > 1


def _of_settled_periods(feed: Feed, now: Profile, earlier: Profile) -> Iterator[str]:
    lost, grown = [], []
    for label, before in earlier.parts.items():
        if before.is_mature or label <= feed.baseline_until:
            n_rows = now.parts[label].n_rows if label in now.parts else 0
            if not n_rows or n_rows < min(LEAST_ROWS_KEPT * before.n_rows, before.n_rows - 5):
                lost.append(label)
            elif before.is_mature and _is_out_of_line(n_rows, before.n_rows):
                grown.append(label)
    if lost:
        what = "the baseline" if lost[0] <= feed.baseline_until else "what was already judged"
        yield (
            f"It lacks all or many of the earlier rows of {spanned(lost)}, and so of {what}. "
            "Append each export to the table, or upload the whole history."
        )
    if grown:
        yield f"It has far more rows for {spanned(grown)} than before. Some may be copies."


def _of_row_counts(now: Profile, earlier: Profile) -> Iterator[str]:
    """Only at maturity, since rows may come late until then."""
    counts = [part.n_rows for part in earlier.parts.values() if part.is_mature][-RECENT:]
    if len(counts) < FEWEST_TO_EXPECT:
        return
    usual = round(median(counts))
    for label, part in now.parts.items():
        was_mature = label in earlier.parts and earlier.parts[label].is_mature
        is_odd = all(_is_out_of_line(part.n_rows, each) for each in (usual, counts[-1]))
        if part.is_mature and not was_mature and is_odd:
            cause = "The export may be partial." if part.n_rows < usual else "Some may be copies."
            yield f"{label} has {part.n_rows:,} rows, where about {usual:,} are usual. {cause}"


def _is_out_of_line(n_rows: int, expected: int) -> bool:
    fewer, more = sorted((n_rows, expected))
    # The square root of a Poisson count has a standard error of a half.
    return fewer < LEAST_ROWS * more and 2 * (math.sqrt(more) - math.sqrt(fewer)) > SURE


def _of_declarations(feed: Feed, now: Profile, earlier: Profile) -> Iterator[str]:
    for name in dict.fromkeys(each.column for each in feed.spec.inputs):
        if name in {*now.text_columns} - {*earlier.text_columns}:
            yield f"Column {quoted(name)} held numbers, and now holds text."
    for name, unit in now.units.items():
        if earlier.units.get(name, unit) != unit:
            yield (
                f"The recipe now gives column {quoted(name)} the unit {quoted(unit)}, in place of "
                f"{quoted(earlier.units[name])}."
            )


def _of_cells(feed: Feed, now: Profile, earlier: Profile) -> Iterator[str]:
    """One finding for each column and fault, in however many parts."""
    places: dict[tuple[str, str], list[str]] = defaultdict(list)
    for label, part in now.parts.items():
        for name in part.columns if part != earlier.parts.get(label) else ():
            is_outcome = name in feed.outcome_columns
            comparison = _comparison(name, label, part, earlier, is_outcome=is_outcome)
            faults = [words for words, check in CHECKS.items() if comparison and check(comparison)]
            if _has_new_labels(name, part, earlier, is_outcome=is_outcome):
                faults.append("has labels that it never had before")
            for fault in faults:
                places[name, fault].append(label)
    for (name, fault), labels in places.items():
        yield f"In {spanned(labels)}, column {quoted(name)} {fault}."


def _comparison(
    name: str, label: str, part: Part, earlier: Profile, *, is_outcome: bool
) -> Comparison | None:
    def is_complete(each: Part) -> bool:
        return each.is_mature if is_outcome else each.has_ended

    complete = {key: each for key, each in earlier.parts.items() if is_complete(each)}
    recent = list(complete.values())[-RECENT:]
    if not (recent and is_complete(part)):
        return None
    return Comparison(name, part, recent, [recent[-1], complete.get(label, recent[-1])])


def _misses_more(each: Comparison) -> bool:
    def missing(parts: list[Part]) -> tuple[int, int]:
        n_missing = sum(part.columns[each.name].n_missing for part in parts)
        return n_missing, sum(part.n_rows for part in parts)

    n_missing, n_rows = missing([each.part])
    nearest = max(count / total for count, total in (missing([part]) for part in each.nearest))
    return n_missing / n_rows > nearest + MORE_MISSING and _share_rose(
        n_missing, n_rows, *missing(each.recent), by=MORE_MISSING
    )


def _share_rose(count: int, total: int, count_before: int, total_before: int, *, by: float) -> bool:
    share, before = count / total, count_before / total_before
    # On the arcsine scale a share's standard error does not vanish near 0 or 1.
    rise = 2 * (math.asin(math.sqrt(share)) - math.asin(math.sqrt(before)))
    return share > before + by and rise > SURE * math.sqrt(1 / total + 1 / total_before)


def _changed_scale(each: Comparison) -> bool:
    def scales(parts: list[Part]) -> list[Scale]:
        return [scale for part in parts if (scale := part.columns[each.name].scale)]

    cells, recent = each.part.columns[each.name], scales(each.recent)
    if not (cells.scale and recent):
        return False
    typical = Scale(
        middle=median(scale.middle for scale in recent),
        spread=median(scale.spread for scale in recent),
        is_constant=any(scale.is_constant for scale in recent),
    )
    n_values = each.part.n_rows - cells.n_missing
    return all(_differ(cells.scale, one, n_values) for one in [typical, *scales(each.nearest)])


def _differ(now: Scale, before: Scale, n_values: int) -> bool:
    narrower, wider = sorted((now.spread, before.spread))
    if not narrower:  # most values are one value, as in a flag, so percentiles tell little
        return now.is_constant and before.spread > 0
    allowance = math.exp(6 / math.sqrt(n_values))  # for a marker with a long tail
    return wider > WIDER * allowance * narrower or abs(now.middle - before.middle) > FURTHER * wider


def _lost_labels(each: Comparison) -> bool:
    """As when one site's export is missing, or no outcome was recorded."""
    now = each.part.columns[each.name].labels
    before = [part.columns[each.name].labels for part in each.recent + each.nearest]
    known = [labels for labels in before if labels]
    if not now or len(known) < len(before):
        return False
    for label in known[-1].keys() - now.keys():
        share = min(labels.get(label, 0) / sum(labels.values()) for labels in known)
        if (1 - share) ** sum(now.values()) < LOST_LABEL_CHANCE:
            return True
    return False


def _has_new_labels(name: str, part: Part, earlier: Profile, *, is_outcome: bool) -> bool:
    """A few rows of a rare group are no fault, but any new outcome is."""
    now = part.columns[name].labels
    before = [each.columns[name].labels for each in earlier.parts.values()]
    if not now or None in before:
        return False
    known = {label for labels in before for label in labels or ()}
    n_new = sum(count for label, count in now.items() if label not in known)
    n_rows_before = sum(each.n_rows for each in earlier.parts.values())
    chance = (part.n_rows / (part.n_rows + n_rows_before)) ** n_new
    return chance < NEW_LABEL_CHANCE or (is_outcome and len(known) == 2 and n_new > 0)


CHECKS: dict[str, Callable[[Comparison], bool]] = {
    "is missing far more often than before": _misses_more,
    "is on quite another scale than before, as after a change of unit": _changed_scale,
    "lacks a label that was always common, as if part of the export were missing": _lost_labels,
}
