"""A recipe in words. It may list patients' ids, and those are counted but never printed."""

from collections.abc import Sequence

from analyses.importing.identifiers import is_direct_identifier, is_record_number
from analyses.importing.recipe import Criterion, Index, OutputColumn, Pick, Recipe, Selection
from analyses.reports.documents.phrases import counted, day
from stats_engine.labels import label_text
from stats_engine.presentation.words import paragraph, series

MOST_CODES = 30
FORMATS = {"fhir": "a FHIR export", "omop": "OMOP tables", "table": "tables of events"}
INDEX_PICKS = {"first": "each subject's first", "last": "each subject's last", "each": "every"}
PICKS: dict[Pick, str] = {
    "only": "The value of the one {}",
    "first": "The value of the first {}",
    "last": "The value of the last {}",
    "nearest": "The value nearest to the index of any {}",
    "min": "The lowest value of any {}",
    "max": "The highest value of any {}",
    "exists": "Whether there was any {} (1 if so, 0 if none was recorded)",
    "count": "The number of times that there was any {}",
    "days_to": "The days from the index to the first {}, or else to the end of follow-up",
    "age": "Completed years at the index (90 for anyone older), from the birth date in the {}",
}


def cohort(recipe: Recipe) -> str:
    """For a table that was built from events."""
    sentences = [f"The table was built from {FORMATS[recipe.format]}."]
    if recipe.index:
        sentences.append(_index(recipe.index, recipe))
        sentences.append(f"Days are calendar days in the time zone {recipe.timezone}.")
    else:
        sentences.append("It has one row for each subject.")
    if recipe.as_of:
        sentences.append(
            f"Follow-up ended on {day(recipe.as_of)}. Whether an event occurred was counted as "
            "missing where its window had not closed by then."
        )
    return paragraph(*sentences)


def definition(column: OutputColumn, recipe: Recipe) -> str:
    events = _events(column.table, column, recipe)
    is_timeless = column.pick in ("age", "only") and not (column.days or column.hours)
    when = "" if is_timeless else f", {_window(column)}"
    before = f", and before the first event that {column.before} found" if column.before else ""
    factors = [f"{unit or 'no unit'} (×{n:g})" for unit, n in column.convert.items() if n]
    discarded = [unit or "no unit" for unit, n in column.convert.items() if n is None]
    return paragraph(
        PICKS[column.pick].format(f"{events}{when}{before}") + ".",
        f"It was read from {series(column.value, 'or')}." if column.value else None,
        f"The unit is {column.unit}." if column.unit else None,
        f"Results were converted from {series(factors)}." if factors else None,
        f"Results in {series(discarded)} were discarded." if discarded else None,
    )


def requirement(criterion: Criterion, column: str, *, holds_ids: bool) -> str:
    """`age of at least 18`."""
    if criterion.among:
        return f"{column} {_one_of(criterion.among, holds_ids=holds_ids)}"
    low, high = (None if end is None else label_text(end) for end in (criterion.min, criterion.max))
    if holds_ids:
        return f"{column} within a given range"
    if low and high:
        return f"{column} from {low} to {high}"
    return f"{column} of at least {low}" if low else f"{column} of at most {high}"


def _index(index: Index, recipe: Recipe) -> str:
    if index.date:
        return f"Time zero (the index) was {day(index.date)} for every subject."
    events = _events(index.table or "", index, recipe)
    rows = "a subject may have several rows" if index.pick == "each" else "each has one row"
    return (
        f"Time zero (the index) was {INDEX_PICKS[index.pick]} {events}. "
        f"Subjects without one were left out, and {rows}."
    )


def _events(table: str, selection: Selection, recipe: Recipe) -> str:
    """`Condition record with the code I21.4`."""
    conditions = []
    if selection.codes:
        conditions.append(_codes(selection.codes) + " or a descendant" * selection.descendants)
    id_columns = {(roles.subject or "").casefold() for roles in recipe.tables.values()}
    for name, values in selection.where.items():
        holds_ids = name.casefold() in id_columns or _names_people(name)
        conditions.append(f"{name} {_one_of(values, holds_ids=holds_ids)}")
    return f"{table} record" + (f" with {' and '.join(conditions)}" if conditions else "")


def _names_people(name: str) -> bool:
    is_key = name.casefold() in ("id", "subject", "encounter") or name.casefold().endswith("_id")
    is_concept = name.casefold().endswith("concept_id")
    return (is_key and not is_concept) or is_record_number(name) or is_direct_identifier(name)


def _codes(codes: Sequence[str]) -> str:
    kinds = {
        "the code": [_code(code) for code in codes if not code.endswith("*")],
        "a code beginning": [_code(code[:-1]) for code in codes if code.endswith("*")],
    }
    return " or ".join(
        f"{kind} {series(some, 'or', MOST_CODES)}" for kind, some in kinds.items() if some
    )


def _code(code: str) -> str:
    system, _, bare = code.rpartition("|")
    return f"{bare} ({system})" if system else bare


def _one_of(values: Sequence[object], *, holds_ids: bool) -> str:
    if holds_ids:
        return f"among {counted(len(values), 'listed value')}"
    labels = [label_text(value) or "blank" for value in values]
    return f"equal to {series(labels, 'or', MOST_CODES)}"


def _window(column: OutputColumn) -> str:
    start, end = column.days or column.hours or (None, None)
    unit = "day" if column.days else "hour"
    if start is None:
        return "at any time" if end is None else f"at any time up to {_offset(end, unit)}"
    if end is None:
        return f"from {_offset(start, unit)} onwards"
    if start == end:
        return ("" if start else "on " if column.days else "at ") + _offset(start, unit)
    return f"from {_offset(start, unit)} to {_offset(end, unit)}"


def _offset(amount: float, unit: str) -> str:
    if not amount:
        return "the day of the index" if unit == "day" else "the index"
    length = f"{label_text(abs(amount))} {unit}{'s' * (abs(amount) != 1)}"
    return f"{length} {'after' if amount > 0 else 'before'} the index"
