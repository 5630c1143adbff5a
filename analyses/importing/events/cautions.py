"""What a recipe asks for that its export cannot give, or that is easily misread."""

import re
from collections.abc import Iterator

from analyses.importing.events.collecting import Collection
from analyses.importing.events.matching import Matcher, in_words
from analyses.importing.events.rows import Overlap
from analyses.importing.events.windows import TIMED_PICKS
from analyses.importing.exports.model import EventTable
from analyses.importing.identifiers import is_direct_identifier, is_record_number
from analyses.importing.recipe import Index, OutputColumn, Recipe
from stats_engine import InputError
from stats_engine.errors import listed, quoted
from stats_engine.results import Caution

MAY_FIND_NOTHING = ("exists", "count", "days_to")
STATUS = re.compile(r"(?i)((result|test|lab|order|observation|verification)[ _]?)?status")


def refuse_missing_roles(
    selection: Index | OutputColumn, table: EventTable, recipe: Recipe
) -> None:
    """Before the files are read, since a large export takes minutes."""
    if isinstance(selection, Index):
        needs_time, needs_value = True, False
    else:
        is_dated = selection.before or selection.name in {each.before for each in recipe.columns}
        needs_time = bool(is_dated or selection.needs_index or selection.pick in TIMED_PICKS)
        needs_value = selection.reads_values and not selection.value
    lacking = {
        "time": needs_time and not table.time_column,
        "code": selection.codes and not table.has_codes,
        "value": needs_value and not (table.value_columns or table.has_typed_values),
    }
    for role in filter(lacking.get, lacking):
        raise InputError(
            f"{_title(selection)} needs each event's {role}, and the table {quoted(table.name)} "
            f"has none. Name its column as `tables.{table.name}.{role}`."
        )


def check_matches(
    selection: Index | OutputColumn, table: EventTable, matcher: Matcher
) -> Iterator[Caution]:
    title, source = _title(selection), f"the table {quoted(table.name)}"
    if not matcher.n_chosen:
        cause = "it holds none that can be read"
        if matcher.n_matched:
            cause = in_words(matcher.counts({}))
        elif selection.codes:
            cause = f"none has the codes {listed(selection.codes)}"
            if matcher.similar_codes:
                cause += f", though some have {listed(sorted(matcher.similar_codes))}"
        message = f"{title} finds no event in {source}: {cause}. An inventory lists what it holds."
        if selection.pick not in MAY_FIND_NOTHING:
            raise InputError(message)
        yield Caution(code="no_events", message=message)
    elif matcher.codes_not_found and not selection.descendants:
        message = (
            f"{title} lists {listed(matcher.codes_not_found)}, which no event in {source} has."
        )
        yield Caution(code="codes_not_found", message=message)
    if matcher.n_chosen and (values := matcher.values_not_found) and not table.status_column:
        message = f"{title} allows {listed(values)} in `where`, which none of its events has."
        yield Caution(code="values_not_found", message=message)
    if matcher.similar_codes:
        message = (
            f"{title} passed over {listed(sorted(matcher.similar_codes))}, since letter case and "
            "points count in codes. Add them to `codes` if they mean the same."
        )
        yield Caution(code="similar_codes", message=message)


def check_columns(selection: Index | OutputColumn, events: Collection) -> Iterator[Caution]:
    title, table = _title(selection), events.table
    statuses = set(filter(STATUS.fullmatch, table.columns)) - events.source_columns
    if statuses and table.has_codes and not table.status_column:
        message = (
            f"{title} takes events whatever their {listed(sorted(statuses))}. If some were "
            "cancelled or are preliminary, list the statuses that count in `where`."
        )
        yield Caution(code="status_not_used", message=message)
    if named := [n for n in events.value_columns if is_record_number(n) or is_direct_identifier(n)]:
        message = f"{title} stores {listed(named)} as it is, which may identify a person."
        yield Caution(code="identifier_stored", message=message)


def check_subjects(table: EventTable, overlap: Overlap) -> Iterator[Caution]:
    """Events that miss their subjects would quietly turn cases into controls."""
    source, none_joins = f"the table {quoted(table.name)}", overlap.n_outside == overlap.n_ids
    if overlap.n_similar:
        message = (
            f"In {source}, {overlap.n_similar:,} of {overlap.n_ids:,} ids differ from the cohort's "
            "only in leading zeros, decimals or letter case, so their events belong to other "
            "people. If they are the same people, export the ids as text in every file."
        )
        if none_joins:
            raise InputError(message)
        yield Caution(code="similar_ids", message=message)
    elif overlap.n_ids and none_joins:
        message = (
            f"No event chosen from {source} belongs to anybody in the cohort. Check that both "
            "tables know their subjects by the same kind of id."
        )
        yield Caution(code="no_shared_subjects", message=message)


def only_midnights(table: EventTable) -> Caution:
    message = (
        f"Every time in {quoted(table.time_column)} is midnight, and was taken as that instant. "
        f'If they stand for whole days, set `tables.{table.name}.midnight` to "day".'
    )
    return Caution(code="only_midnights", message=message)


def check_design(recipe: Recipe) -> Iterator[Caution]:
    if late := [each.name for each in recipe.columns if recipe.index and _passes_index(each)]:
        message = (
            f"The window of {listed(late)} reaches past the index (`days` up to 0 includes the "
            "hours after it). A marker taken once the diagnosis was known overstates its "
            "accuracy; `before` rules that out."
        )
        yield Caution(code="window_past_index", message=message)
    if searches := [each.name for each in recipe.columns if each.pick == "exists"]:
        message = f'In {listed(searches)}, 0 means "not recorded", which is not "ruled out".'
        yield Caution(code="absence_not_recorded", message=message)


def _passes_index(column: OutputColumn) -> bool:
    if not column.reads_values or column.before:
        return False
    if column.days:
        return column.days[1] is None or column.days[1] >= 0
    if column.hours:
        return column.hours[1] is None or column.hours[1] > 0
    return column.pick != "only"  # a subject's one value, such as sex, has no time to speak of


def _title(selection: Index | OutputColumn) -> str:
    return "The index" if isinstance(selection, Index) else f"Column {quoted(selection.name)}"
