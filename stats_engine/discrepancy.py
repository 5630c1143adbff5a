"""How two answers to one question differ, and what differs in the software that gave them."""

import heapq
import sys
from collections.abc import Iterator, Mapping
from typing import Any, TypeGuard

from stats_engine.presentation.model import Table
from stats_engine.results import Output

MOST_FIELDS = 50
LONGEST_LISTED = 4
"""A longer list of values, such as a curve's, counts as one field."""
LONGEST_TEXT = 200
ABSENT = "(absent)"
NOT_RECORDED = "not recorded"

Value = bool | int | float | str | None


class FieldChange(Output):
    path: str
    """Such as `markers[0].auc.estimate`. Of a long list, the value that moved most."""
    old: Value
    new: Value
    absolute: float | None
    """The size of the difference, where both are numbers."""
    relative: float | None
    """That over the size of the old value; null also where that is 0."""
    n_changed: int = 1
    """How many values of its list differ."""
    n_values: int = 1


class SoftwareChange(Output):
    name: str
    old: str | None
    new: str | None
    """Either is null if it was not recorded."""


class Discrepancy(Output):
    n_fields: int
    """How many differ."""
    fields: list[FieldChange]
    """At most 50. Those that are not two numbers come first, then the largest relative changes."""
    software: list[SoftwareChange]

    @property
    def tables(self) -> list[Table]:
        return [table for table in (self._field_table(), self._software_table()) if table.rows]

    def _field_table(self) -> Table:
        n_more = self.n_fields - len(self.fields)
        return Table(
            title="What differs in the result",
            columns=["Field", "Original", "Now", "Difference", "Relative"],
            rows=[_row(field) for field in self.fields],
            note=f"{n_more:,} further fields differ, by no more than these." if n_more else "",
        )

    def _software_table(self) -> Table:
        rows = [[e.name, e.old or NOT_RECORDED, e.new or NOT_RECORDED] for e in self.software]
        return Table(
            title="What differs in the software", columns=["Part", "Original", "Now"], rows=rows
        )


def discrepancy(old: Mapping[str, Any], new: Mapping[str, Any]) -> Discrepancy:
    """Both are answers as `Answer.to_dict` gives them."""
    before, after = old["provenance"], new["provenance"]
    is_identical = before["result_sha256"] == after["result_sha256"]
    changes = [] if is_identical else list(_changes(old["result"], new["result"], ""))
    was, now = _makers(before), _makers(after)
    return Discrepancy(
        n_fields=len(changes),
        fields=heapq.nlargest(MOST_FIELDS, changes, key=_size),
        software=[
            SoftwareChange(name=name, old=was.get(name), new=now.get(name))
            for name in was | now
            if was.get(name) != now.get(name)
        ],
    )


def _makers(provenance: Mapping[str, Any]) -> dict[str, str]:
    method = {f"method {provenance['method']}": str(provenance["method_version"])}
    return method | dict(provenance["software"])


def _changes(old: Any, new: Any, path: str) -> Iterator[FieldChange]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = f"{path}.{key}" if path else key
            yield from _changes(old.get(key, ABSENT), new.get(key, ABSENT), inner)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        if len(old) > LONGEST_LISTED and not any(isinstance(each, dict | list) for each in old):
            yield from _largest_change(old, new, path)
        else:
            for place, pair in enumerate(zip(old, new, strict=True)):
                yield from _changes(*pair, f"{path}[{place}]")
    elif _differ(old, new):
        yield _change(old, new, path)


def _largest_change(old: list[Any], new: list[Any], path: str) -> Iterator[FieldChange]:
    places = [place for place, pair in enumerate(zip(old, new, strict=True)) if _differ(*pair)]
    if places:
        gaps = (_gap(old[place], new[place]) for place in places)
        _, place = max(zip(((gap is None, gap or 0) for gap in gaps), places, strict=True))
        change = _change(old[place], new[place], f"{path}[{place}]")
        yield change.model_copy(update={"n_changed": len(places), "n_values": len(old)})


def _differ(old: Any, new: Any) -> bool:
    """As the hash sees it, to which 1 is not 1.0 and 0.0 is not -0.0."""
    return bool(old != new or type(old) is not type(new) or (old == 0 and repr(old) != repr(new)))


def _change(old: Any, new: Any, path: str) -> FieldChange:
    gap = _gap(old, new)
    relative = min(gap / abs(old), sys.float_info.max) if gap is not None and old else None
    return FieldChange(path=path, old=_brief(old), new=_brief(new), absolute=gap, relative=relative)


def _gap(old: Any, new: Any) -> float | None:
    return min(abs(new - old), sys.float_info.max) if _is_number(old) and _is_number(new) else None


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _brief(value: Value | list[Any] | dict[str, Any]) -> Value:
    if isinstance(value, list):
        return f"(a list of {len(value):,})"
    if isinstance(value, dict):
        return "(several fields)"
    return value[:LONGEST_TEXT] if isinstance(value, str) else value


def _size(change: FieldChange) -> tuple[bool, float]:
    """A move away from 0 has no relative size, so its absolute size stands in."""
    return change.absolute is None, change.relative or change.absolute or 0


def _row(change: FieldChange) -> list[str]:
    among = f" ({change.n_changed:,} of {change.n_values:,} differ)" if change.n_values > 1 else ""
    values = ["none" if value is None else str(value) for value in (change.old, change.new)]
    sizes = ["" if size is None else f"{size:.3g}" for size in (change.absolute, change.relative)]
    return [change.path + among, *values, *sizes]
