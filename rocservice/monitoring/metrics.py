"""The state of the jobs, read when Prometheus asks. No label is an id or a name."""

from collections.abc import Mapping
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Min, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from analyses.deliveries import upkeep
from analyses.models import Analysis, Dataset, Delivery, Queue, Status, Unit

RECONCILED_AT = "reconciled-at"
OUTBOUND_SEEN_AT = "outbound-seen-at"


def gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"rocservice_{name}", about, value)


def of_database() -> list[Metric]:
    waiting, running = (Unit.objects.filter(status=status) for status in Status.unfinished())
    analyses = _counts(Analysis.objects.all(), "status", Status.values)
    datasets = _counts(Dataset.objects.all(), "status", Dataset.Status.values)
    deliveries = _counts(Delivery.objects.all(), "status", Delivery.Status.values)
    neglect = upkeep.neglected_for().total_seconds()
    losses = Unit.objects.aggregate(total=Sum("n_lost", default=0))["total"]
    return [
        _gauges("units_waiting", "Units that await a worker.", "queue", _by_queue(waiting)),
        _gauges("units_running", "Units that have a worker.", "queue", _by_queue(running)),
        _gauges("oldest_waiting_seconds", "Since its job was accepted.", "queue", _ages(waiting)),
        _gauges("analyses", "Analyses.", "status", analyses),
        _gauges("datasets", "Imports, and the versions they became.", "status", datasets),
        _gauges("deliveries", "Messages to webhooks and by mail.", "status", deliveries),
        gauge("deliveries_overdue_seconds", "The longest that one has awaited a worker.", neglect),
        CounterMetricFamily("rocservice_losses", "Attempts whose worker vanished.", losses),
    ]


def of_broker() -> list[Metric]:
    """In the cache, which is in the broker's Redis if there is one."""
    reconciled, seen = cache.get(RECONCILED_AT, 0), cache.get(OUTBOUND_SEEN_AT, 0)
    return [
        gauge("reconciled_timestamp_seconds", "The reconciler's last run, or 0.", reconciled),
        gauge("outbound_timestamp_seconds", "The outbound worker's last sign of life, or 0.", seen),
    ]


def _gauges(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"rocservice_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _counts(rows: QuerySet[Any], field: str, keys: list[str]) -> dict[str, int]:
    return dict.fromkeys(keys, 0) | dict(rows.values_list(field).annotate(n=Count("*")))


def _by_queue(units: QuerySet[Unit]) -> dict[str, int]:
    return _counts(units, "queue", Queue.values)


def _ages(units: QuerySet[Unit]) -> dict[str, float]:
    accepted = Min(Coalesce("analysis__created_at", "dataset__created_at"))
    oldest, now = dict(units.values_list("queue").annotate(at=accepted)), timezone.now()
    return {queue: (now - oldest.get(queue, now)).total_seconds() for queue in Queue.values}
