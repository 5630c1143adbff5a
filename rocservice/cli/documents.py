"""Reports as Word or PDF, with no server."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analyses.importing import Table

REPORT_FORMATS = ("docx", "pdf")


def save_report(
    path: Path,
    answers: Sequence[Mapping[str, Any]],
    *,
    table: "Table | None" = None,
    recipe: Mapping[str, Any] | None = None,
    checklist: str = "stard",
) -> None:
    """Write a report in the format that `path` ends in. `checklist` is "stard" or "tripod".

    Each answer is `Answer.to_dict()`, saved `--json` output, or a finished analysis from the API.
    `table` and `recipe` are what they were computed from, where that is at hand. Raises InputError.
    """
    from analyses.reports.documents import report

    file_format = path.suffix[1:].lower()
    path.write_bytes(report(answers, file_format, table=table, recipe=recipe, checklist=checklist))
