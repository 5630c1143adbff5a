"""Metrics and logs."""

import os
import tempfile
from pathlib import Path

from rocservice import logs
from rocservice.settings.given import EMBEDDED, env

METRICS_TOKEN = env.metrics_token
if METRICS_TOKEN and not EMBEDDED:  # gunicorn's processes share a group, and so this folder
    counts = Path(tempfile.gettempdir(), f"rocservice-metrics-{os.getpgrp()}")
    os.environ.setdefault("PROMETHEUS_MULTIPROC_DIR", str(counts))

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "readable": {"()": logs.DiscreetFormatter},
        "json": {"()": logs.JSONFormatter},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "readable" if EMBEDDED else "json",
            "level": env.log_level.upper(),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "analyses": {"level": env.log_level.upper()},
        "rocservice": {"level": env.log_level.upper()},
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": [logs.has_exception]},  # the rest repeat our own line
        "gunicorn.error": {"handlers": [], "propagate": True},
        "waitress.queue": {"level": "ERROR"},
    },
}
