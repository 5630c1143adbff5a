"""Refusals that say which file they are about."""

from collections.abc import Iterator
from contextlib import contextmanager

from stats_engine import InputError


class FileError(InputError):
    """Its message starts with the name of a file."""


class NeedsRecipe(InputError):
    """The files are an export of events, and nothing says how they become one table."""


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Start each refusal with the file's name, unless it has one already."""
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        raise FileError(f"{file}: {error}") from None
