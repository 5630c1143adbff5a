"""/healthz, /readyz and /metrics."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest

from analyses.api.errors import refusal
from rocservice import migration_state
from rocservice.monitoring import traffic
from rocservice.monitoring.metrics import gauge, of_broker, of_database
from rocservice.monitoring.probes import Probe, ask

SECONDS_FOR_READINESS = 2
SECONDS_FOR_METRICS = 5


def database_state() -> str:
    applied, known = migration_state.applied(), migration_state.known()
    if applied == known:
        return "ok"
    return "unknown migrations" if applied - known else "unapplied migrations"


_migrations, _jobs, _broker = Probe(database_state), Probe(of_database), Probe(of_broker)


@login_not_required
@csrf_exempt
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


@login_not_required
@csrf_exempt
@require_safe
def readyz(request: HttpRequest) -> JsonResponse:
    """The broker does not count: without it, jobs are still accepted and run later."""
    database, broker = ask(_migrations, _broker, seconds=SECONDS_FOR_READINESS)
    is_ready = database == "ok"
    state = {
        "status": "ok" if is_ready else "unavailable",
        "database": database or "unreachable",
        "broker": "ok" if broker else "unreachable",
    }
    return JsonResponse(state, status=200 if is_ready else 503)


@login_not_required
@csrf_exempt
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        reply = refusal(401, 'Send "Authorization: Bearer ..." with ROCSERVICE_METRICS_TOKEN.')
        reply["WWW-Authenticate"] = "Bearer"
        return reply
    return HttpResponse(generate_latest(Scrape()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Scrape:
    def collect(self) -> list[Metric]:
        database, broker = ask(_jobs, _broker, seconds=SECONDS_FOR_METRICS)
        return [
            gauge("database_up", "Whether the database answered.", bool(database)),
            gauge("broker_up", "Whether the broker answered.", bool(broker)),
            *(database or []),
            *(broker or []),
            *traffic.collect(),
        ]
