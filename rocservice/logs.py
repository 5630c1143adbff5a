"""Logs that hold no patient value."""

import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """Shows an exception's type and where it was raised. Its message may quote a cell."""

    def formatException(self, ei: Any) -> str:  # noqa: N802 - logging's name
        lines = ["Traceback (most recent call last):\n", *traceback.format_tb(ei[2])]
        return "".join(lines) + f"{ei[0].__module__}.{ei[0].__qualname__} (message withheld)"
