"""The columns that a marker's pattern stands for."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Sequence

from stats_engine.errors import InputError, listed, quoted
from stats_engine.spec import MAX_MARKERS, Marker, Pattern, Spec


def matching(pattern: Pattern, names: Iterable[str]) -> list[str]:
    """In the order of `names`. Letter case and outer space do not count."""
    is_wanted, is_excluded = _matcher([pattern.pattern]), _matcher(pattern.exclude)
    return [n for n in names if is_wanted(key := n.strip().casefold()) and not is_excluded(key)]


def columns_by_marker(spec: Spec, names: Sequence[str]) -> list[list[str]]:
    """A pattern passes over the columns that the spec names, and those of earlier patterns."""
    taken = {*spec.used_columns, *(marker.column for marker in spec.markers if marker.panel)}
    found = []
    for marker in spec.markers:
        if isinstance(marker, Pattern):
            found.append([name for name in matching(marker, names) if name not in taken])
            taken.update(found[-1])
        else:
            found.append([marker.column])
    return found


def columns_read(spec: Spec, names: Sequence[str]) -> list[str]:
    """All that a completed spec reads of a table with these columns, with its patterns' matches."""
    found = zip(spec.markers, columns_by_marker(spec, names), strict=True)
    matched = (name for marker, some in found if isinstance(marker, Pattern) for name in some)
    return [*spec.used_columns, *matched]


def refuse_idle_patterns(spec: Spec, names: Sequence[str]) -> None:
    for marker, columns in zip(spec.markers, columns_by_marker(spec, names), strict=True):
        if not columns:
            raise InputError(
                f"markers: The pattern {quoted(marker.column)} matches no column that is not "
                "excluded or already in use. * stands for any text, and ? for one character. "
                f"The columns are {listed(names)}."
            )


def expanded(spec: Spec, names: Sequence[str]) -> Spec:
    """The spec with each pattern's columns listed in its place."""
    by_marker = columns_by_marker(spec, names)
    if (n_markers := sum(map(len, by_marker))) > MAX_MARKERS:
        raise InputError(
            f'markers: With their patterns, the "markers" are {n_markers:,} columns, and method '
            f"{quoted(spec.method)} takes at most {MAX_MARKERS:,}. Narrow the pattern."
        )
    markers: list[Marker] = []
    for marker, columns in zip(spec.markers, by_marker, strict=True):
        markers += map(marker.member, columns) if isinstance(marker, Pattern) else [marker]
    return spec.model_copy(update={"markers": markers})


def _matcher(patterns: Sequence[str]) -> Callable[[str], object]:
    """Brackets stand for themselves, since they often hold a column's unit."""
    globs = (pattern.strip().casefold().replace("[", "[[]") for pattern in patterns)
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)").match
