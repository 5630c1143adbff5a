"""The database, broker, cache and secret key: what differs between the two ways to run."""

from typing import Any

import environ

from rocservice import installation
from rocservice.settings.given import EMBEDDED, env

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
        # An acknowledgement that timed out would hold its slot for good, and the worker would idle.
        "ack_emulation": False,
    }
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
    CELERY_WORKER_DISABLE_PREFETCH = True
    CACHES = {  # holds counts of requests and sign-ins, and when the reconciler last ran
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": CELERY_BROKER_URL,
            "OPTIONS": {"socket_timeout": 0.25, "socket_connect_timeout": 0.25},
        }
    }

DATABASES = {"default": {**database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
