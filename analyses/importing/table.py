"""The reader's front door: what goes in, what comes out, and which format reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from analyses.importing.files.errors import naming
from analyses.importing.files.sources import Upload as Upload
from analyses.importing.files.sources import unpack
from analyses.importing.recipe import Recipe
from stats_engine import InputError, Spec, complete_spec, validated
from stats_engine.errors import listed, quoted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    frame: "pd.DataFrame" = field(repr=False)
    """Each column is int64, float64 or `str`, with NaN for a missing cell."""
    report: dict[str, Any]
    """How the file was read, and counts of all that was changed or left out. Ready for JSON."""
    unusable: dict[str, str]
    """Why a column cannot be analysed, by its name."""


def read_table(files: Sequence[Upload], recipe: Mapping[str, Any] | None = None) -> Table:
    """Read one CSV or TSV file, or raise `InputError` saying where and how to settle it."""
    # The parsers are slow to load, and some importers of this package want only its limits.
    from analyses.importing.files.formats import open_table
    from analyses.importing.wide import build_table

    rules = validated(Recipe, {} if recipe is None else recipe, at="recipe")
    upload = _only_file(files)
    with naming(upload.name):
        frame, report, doubts = build_table(open_table(unpack([upload])[0], rules.read), rules)
    unusable = {column: f"{upload.name}: {doubt}" for column, doubt in doubts.items()}
    return Table(frame, {"file": upload.name, **report}, unusable)


def usable_spec(
    given: Mapping[str, Any], columns: Sequence[str], unusable: Mapping[str, str]
) -> Spec:
    """Complete a spec for a table that was read, and refuse it if it uses an unusable column."""
    spec = complete_spec(given, list(dict.fromkeys([*columns, *unusable])))
    for column in spec.used_columns:
        # A truth is matched by its declared labels, which a stray code cannot pass for.
        is_truth = spec.reference and spec.reference.negative and column == spec.reference.column
        if column in unusable and not (is_truth and column in columns):
            raise InputError(f"Column {quoted(column)} cannot be analysed. {unusable[column]}")
    return spec


def _only_file(files: Sequence[Upload]) -> Upload:
    if not files:
        raise InputError("No file was given. Send one CSV or TSV file.")
    if len(files) > 1:
        raise InputError(
            f"Several files were given ({listed(file.name for file in files)}), and a recipe "
            "cannot join files. Combine them into one CSV or TSV table."
        )
    return files[0]
