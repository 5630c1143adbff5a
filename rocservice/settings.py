"""Settings for both ways to run. docs/running.md lists the environment variables."""

import os
import tempfile
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from bootstrap_wrapper import get_bootstrap_dir
from csp.constants import NONE, SELF

from rocservice import environment, installation, logs

with installation.or_exit():
    env = environment.read()

EMBEDDED = installation.is_embedded()

# Jobs

LEASE = timedelta(seconds=env.lease_seconds)
RECONCILE_EVERY = LEASE / 6
MAX_RUN_TIME = timedelta(hours=env.max_run_hours)
SHARD_SECONDS = env.shard_seconds
ANALYSIS_THREADS = env.analysis_threads or None  # 0: every core

# The database guarantees delivery, so messages are acknowledged early and results are not kept.
CELERY_IMPORTS = ["analyses.tasks", "rocservice.monitoring.workers"]
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = False
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # keeps no file
CELERY_BEAT_SCHEDULE = {
    "reconcile": {
        "task": "analyses.reconcile",
        "schedule": RECONCILE_EVERY,
        "options": {"queue": "control", "expires": LEASE.total_seconds()},
    }
}

# Limits

MAX_ANALYSIS_HOURS = env.max_analysis_hours  # on one core
MAX_ANALYSIS_GB = env.max_analysis_gb
MAX_UNFINISHED_ANALYSES = env.max_unfinished_analyses
REQUESTS_PER_MINUTE = env.requests_per_minute
ANONYMOUS_REQUESTS_PER_MINUTE = env.anonymous_requests_per_minute

# Everything that differs between the two ways to run

database: dict[str, Any]
if EMBEDDED:
    key_file = installation.data_dir() / installation.SECRET_KEY_FILE
    SECRET_KEY = key_file.read_text() if key_file.exists() else ""  # Django refuses an empty key
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": installation.data_dir() / installation.DATABASE_FILE,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # FULL, so that an accepted analysis survives a power cut.
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
            ),
        },
    }
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.01}
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0
else:
    SECRET_KEY = env.secret_key or ""
    database = environ.Env.db_url_config(env.database_url)
    database["OPTIONS"] = {
        "connect_timeout": 3,
        # Without these, a host that vanishes would hold a connection's thread for hours.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 4,
        "tcp_user_timeout": 60_000,  # milliseconds
        "server_side_binding": True,  # or every piece of a table would be sent as hexadecimal SQL
        # A frozen worker must not hold a job's row lock for ever.
        "options": "-c idle_in_transaction_session_timeout=30s",
        **database.get("OPTIONS", {}),
    }
    CELERY_BROKER_URL = env.broker_url or ""
    if CELERY_BROKER_URL.startswith("rediss://"):  # Celery would accept any certificate
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_timeout": 2,
        "socket_connect_timeout": 1,
        "max_retries": 0,
    }
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
    CELERY_WORKER_DISABLE_PREFETCH = True
    CACHES = {  # holds only the counts of requests, and when the reconciler last ran
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": CELERY_BROKER_URL,
            "OPTIONS": {"socket_timeout": 0.25, "socket_connect_timeout": 0.25},
        }
    }

DATABASES = {"default": {**database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

# Django

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", *(env.allowed_hosts or "").replace(",", " ").split()]
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_bootstrap5",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "analyses",
]
MIDDLEWARE = [
    "rocservice.monitoring.middleware.Observe",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "analyses.web.refusals.ShowRefusals",
]
ROOT_URLCONF = "rocservice.urls"
APPEND_SLASH = False  # a redirect would turn a POST into a GET
AUTH_USER_MODEL = "analyses.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CSRF_FAILURE_VIEW = "rocservice.fallbacks.stale_form"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
BOOTSTRAP5 = {"success_css_class": "", "set_placeholder": False, "server_side_validation": True}
TIME_ZONE = "UTC"
USE_I18N = False
STATIC_URL = "/static/"
STATICFILES_DIRS = [("bootstrap", get_bootstrap_dir() / "css")]
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
FILE_UPLOAD_HANDLERS: list[str] = []  # Django's temporary files would outlive a crash

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# Behind a TLS proxy

if env.public_url:
    public = urlsplit(env.public_url)
    ALLOWED_HOSTS.append(public.hostname or "")
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = public.netloc
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Browsers' preload lists take only whole domains, which are not one service's to enrol.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

# Monitoring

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

# REST

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["analyses.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["analyses.api.throttling.RateLimit"],
    "DEFAULT_PARSER_CLASSES": ["analyses.api.parsers.JSONObjectParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["analyses.api.filters.StrictBackend"],
    "DEFAULT_PAGINATION_CLASS": "analyses.api.paging.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "analyses.api.openapi.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "analyses.api.errors.reply_to",
    "URL_FORMAT_OVERRIDE": None,
}
REST_KNOX = {"TOKEN_TTL": timedelta(days=env.token_days)}
SPECTACULAR_SETTINGS = {
    "TITLE": "rocservice",
    "VERSION": version("rocservice"),
    "DESCRIPTION": (
        "Evaluate diagnostic markers, with provenance.\n\n"
        "1. Get a token from `rocservice token YOUR_NAME`, or use the one that"
        " `rocservice serve --demo` printed. Press **Authorize** and enter `Token`, a space,"
        " and the token.\n"
        "2. Create a **group** and a **study** in it, and upload a table as a **dataset**."
        " With the demo, `GET studies/` gives the id of a study that is ready.\n"
        "3. Submit an **analysis**, with `wait` set to 30 to get the result in the reply."
    ),
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SORT_OPERATIONS": False,
    "COMPONENT_SPLIT_PATCH": False,  # a PATCH has a model of its own
    "POSTPROCESSING_HOOKS": ["analyses.api.openapi.add_engine_schemas"],
}
