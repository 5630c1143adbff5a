"""A completed spec mixes what its author declared with what an import learned. This parts them.

Only then can the same question be put to other data, with their own limits and repeats.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from analyses.importing.traits import DetectionLimits, Traits
from stats_engine import Frozen, complete_spec
from stats_engine.spec import Limits


class Declared(Frozen):
    limits: list[Limits | None]
    """Of each marker, in order."""
    cluster: bool
    """Whether the author gave the role `cluster`, be it null."""

    @classmethod
    def in_spec(cls, given: Mapping[str, Any], columns: Sequence[str]) -> Self:
        spec = complete_spec(given, columns)  # in which a pattern may have become many markers
        return cls(limits=[each.limits for each in spec.markers], cluster="cluster" in spec.columns)

    @classmethod
    def inferred(cls, completed: Mapping[str, Any], traits: Traits) -> Self:
        """Where it was not recorded: whatever equals what the import learned came from there."""
        limits: list[Limits | None] = []
        for marker in completed["markers"]:
            learned = traits.limits.get(marker.get("column"), DetectionLimits()).bounds
            sides = zip(marker.get("limits") or (None, None), learned, strict=True)
            low, high = (None if own == found else own for own, found in sides)
            limits.append(None if low is None and high is None else (low, high))
        roles = completed["columns"]
        is_learned = traits.repeats and roles.get("cluster") == traits.subject
        return cls(limits=limits, cluster="cluster" in roles and not is_learned)

    def only(self, completed: Mapping[str, Any]) -> dict[str, Any]:
        """The spec with its defaults and its seed, and with nothing that was learned."""
        markers = zip(completed["markers"], self.limits, strict=True)
        roles = completed["columns"].items()
        return dict(completed) | {
            "markers": [marker | {"limits": limits} for marker, limits in markers],
            "columns": {role: name for role, name in roles if self.cluster or role != "cluster"},
        }


def teaches(traits: Traits) -> bool:
    """Whether a spec for such a table can gain anything that its author did not declare."""
    return bool(traits.limits) or traits.repeats
