"""The Celery application: `celery --app rocservice.celery worker`."""

import os

import django
from celery import Celery, signals
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rocservice.settings")

# Celery's own Django support puts the working folder on sys.path, and reconnects to the
# database for every task. The receivers below do what is needed of it.
app = Celery("rocservice", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # without it, workers started in threads receive tasks and never run them


@signals.import_modules.connect
def load_django(**_: object) -> None:
    django.setup()


@signals.task_prerun.connect
def drop_broken_connections(**_: object) -> None:
    close_old_connections()


@signals.setup_logging.connect
def keep_django_logging(**_: object) -> None:
    """Celery leaves logging alone when this signal has a receiver."""
