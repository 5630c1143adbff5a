"""The two ways in which an analysis ends without a result, and the wording of refusals."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

LONGEST_QUOTE = 60
MOST_LISTED = 12


class InputError(ValueError):
    """The data or the spec cannot be analysed. The message may quote a cell: do not log it."""


class Cancelled(Exception):
    """The caller asked for the analysis to stop."""


def quoted(value: object) -> str:
    text = str(value).encode(errors="replace").decode()  # JSON can carry half a character
    return f'"{text[:LONGEST_QUOTE]}…"' if len(text) > LONGEST_QUOTE else f'"{text}"'


def listed(values: Iterable[object]) -> str:
    everything = list(values)
    shown = ", ".join(quoted(value) for value in everything[:MOST_LISTED])
    hidden = len(everything) - MOST_LISTED
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown or "none"


def needs_independence(column: object, cause: str, remedy: str) -> str:
    """Say that `cause` rules out the clusters in `column`, and how to go on."""
    return (
        f'Subjects repeat in the "cluster" column {quoted(column)}, but {cause} needs independent '
        f'rows. {remedy}, or give "columns": {{"cluster": null}} (on the command line, '
        "--independent) to treat the rows as independent."
    )


def unknown(what: str, name: str, valid: Collection[str]) -> str:
    """Say that `name` is not among the valid names, and which of them is nearest."""
    by_spelling = {option.casefold(): option for option in valid}
    nearest = get_close_matches(name[:LONGEST_QUOTE].casefold(), by_spelling, n=1, cutoff=0.5)
    hint = f"Did you mean {quoted(by_spelling[nearest[0]])}?" if nearest else ""
    return f"Unknown {what} {quoted(name)}. {hint or f'Valid names: {listed(valid)}.'}"
