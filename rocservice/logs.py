"""Logs that hold no patient value, whichever library writes them.

An exception's message may quote a cell, and a library may quote a request. So of the values in a
message only numbers, ids and this project's own words are shown.
"""

import json
import logging
import re
import sys
import threading
import traceback
from collections.abc import Mapping
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

logger = logging.getLogger(__name__)
logging.raiseExceptions = False  # or a line that cannot be formatted is printed with its raw values

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

OWN_LOGGERS = ("analyses.", "rocservice.")
# These come with values already written into them. Only the opening that matches is shown.
READY_MADE = {
    "gunicorn.error": re.compile("Invalid request"),
    "waitress": re.compile("Exception while serving"),
    "py.warnings": re.compile(r".*?:\d+: \w+|"),
}


class DiscreetFormatter(logging.Formatter):
    """Lines for a terminal. A record's `facts` are added as they are."""

    def format(self, record: logging.LogRecord) -> str:
        facts = _facts(record)
        trace = facts.pop("traceback", None)
        words = [self.formatTime(record), record.levelname, f"{record.name}:", _message(record)]
        line = " ".join([*words, *(f"{name}={value}" for name, value in facts.items())])
        return f"{line}\n{trace}" if trace else line


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
        }
        return json.dumps(entry | _facts(record), default=str)


def capture_python_output() -> None:
    """Python itself prints warnings and uncaught exceptions, messages and all."""

    def log_uncaught(kind: Any, error: Any, trace: Any) -> None:
        logger.error("Uncaught exception", exc_info=(kind, error, trace))

    sys.excepthook = log_uncaught
    threading.excepthook = lambda it: log_uncaught(it.exc_type, it.exc_value, it.exc_traceback)
    logging.captureWarnings(True)


def has_exception(record: logging.LogRecord) -> bool:
    return bool(record.exc_info)


def _message(record: logging.LogRecord) -> str:
    if not isinstance(record.msg, str) or record.name.startswith("django.security."):
        return "(message withheld)"
    if record.name in READY_MADE and (opening := READY_MADE[record.name].match(record.msg)):
        return opening[0]
    if not record.args:
        return record.msg
    is_start_up = (record.name, record.levelno) == ("gunicorn.error", logging.INFO)
    is_trusted = is_start_up or record.name.startswith(OWN_LOGGERS)
    if isinstance(record.args, Mapping):
        return record.msg % {name: _shown(value, is_trusted) for name, value in record.args.items()}
    return record.msg % tuple(_shown(value, is_trusted) for value in record.args)


def _shown(value: object, is_trusted: bool) -> object:
    if isinstance(value, int | float | UUID) or (is_trusted and isinstance(value, str)):
        return value
    return type(value).__name__ if isinstance(value, BaseException) else "..."


def _facts(record: logging.LogRecord) -> dict[str, Any]:
    facts = {"request_id": request_id.get(), **getattr(record, "facts", {})}
    if record.name.startswith("analyses.jobs."):
        facts["jobs"] = [str(value) for value in record.args or () if isinstance(value, UUID)]
    if record.exc_info and (kind := record.exc_info[0]):
        facts["exception"] = f"{kind.__module__}.{kind.__qualname__}"
        facts["traceback"] = "".join(traceback.format_tb(record.exc_info[2])).rstrip()
    return {name: value for name, value in facts.items() if value not in (None, [])}
