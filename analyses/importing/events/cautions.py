"""What a recipe asks for that its export cannot give, or that is easily misread."""

from collections.abc import Iterator

from analyses.importing.events.matching import Matcher, in_words
from analyses.importing.events.windows import TIMED_PICKS
from analyses.importing.exports.model import EventTable
from analyses.importing.recipe import Index, OutputColumn, Recipe
from stats_engine import InputError
from stats_engine.errors import listed, quoted
from stats_engine.results import Caution

MAY_FIND_NOTHING = ("exists", "count", "days_to")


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
        message = f"{title} finds no event in {source}: {cause}. An inventory lists what it holds."
        if selection.pick not in MAY_FIND_NOTHING:
            raise InputError(message)
        yield Caution(code="no_events", message=message)
    elif matcher.codes_not_found and not selection.descendants:
        message = (
            f"{title} lists {listed(matcher.codes_not_found)}, which no event in {source} has."
        )
        yield Caution(code="codes_not_found", message=message)
    if matcher.in_other_case:
        message = (
            f"{title} passed over {listed(sorted(matcher.in_other_case))}, since letter case "
            "counts in codes. Add them to `codes` if they mean the same."
        )
        yield Caution(code="codes_in_other_case", message=message)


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
