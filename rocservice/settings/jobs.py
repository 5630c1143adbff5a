"""How jobs are run, and how much may be asked."""

from datetime import timedelta

from rocservice.settings.given import env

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
    },
    "look for monitors": {
        "task": "analyses.look_for_monitors",
        "schedule": min(RECONCILE_EVERY, timedelta(seconds=2)),
        "options": {"queue": "control", "expires": RECONCILE_EVERY.total_seconds()},
    },
    "look for deliveries": {
        "task": "analyses.look_for_deliveries",
        "schedule": RECONCILE_EVERY,
        "options": {"queue": "control", "expires": LEASE.total_seconds()},
    },
    "look for pulls": {
        "task": "analyses.look_for_pulls",
        "schedule": RECONCILE_EVERY,
        "options": {"queue": "control", "expires": LEASE.total_seconds()},
    },
    "prune deliveries": {  # also the sign of life of its queue's worker
        "task": "analyses.prune_deliveries",
        "schedule": LEASE,
        "options": {"queue": "outbound", "expires": LEASE.total_seconds()},
    },
}

# Limits

MAX_ANALYSIS_HOURS = env.max_analysis_hours  # on one core
MAX_ANALYSIS_GB = env.max_analysis_gb
MAX_UNFINISHED_ANALYSES = env.max_unfinished_analyses
REQUESTS_PER_MINUTE = env.requests_per_minute
ANONYMOUS_REQUESTS_PER_MINUTE = env.anonymous_requests_per_minute
