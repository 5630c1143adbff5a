"""What leads a reader from an exported figure or table back to its analysis."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self


class Origin(NamedTuple):
    label: str
    """As it is printed."""
    short: str
    """For the names of files."""

    @classmethod
    def of(cls, answer: Mapping[str, Any]) -> Self:
        """An analysis that ran with no server has no id, so its result's hash stands for it."""
        provenance = answer["provenance"]
        if analysis := provenance.get("analysis"):
            return cls(f"Analysis {analysis}", str(analysis)[:8])
        return cls(f"Result {provenance['result_sha256'][:32]}", provenance["result_sha256"][:8])
