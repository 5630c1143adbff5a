"""The limits on what users may call things."""

from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from analyses.models.base import NAME_LENGTH

LONGEST_DESCRIPTION = 10_000


def _trimmed(name: str) -> str:
    if name.isspace():
        raise ValueError("A name cannot be blank.")
    return name.strip()


Name = Annotated[
    str, StringConstraints(min_length=1, max_length=NAME_LENGTH), AfterValidator(_trimmed)
]
Description = Annotated[str, StringConstraints(max_length=LONGEST_DESCRIPTION)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
