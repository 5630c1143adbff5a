"""The limits on what users may call things."""

from typing import Annotated

from pydantic import StringConstraints

from analyses.models.base import NAME_LENGTH

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=NAME_LENGTH)
]
Description = Annotated[str, StringConstraints(max_length=10_000)]
