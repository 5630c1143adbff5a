"""What the views of analyses and imports share: holding a reply until the work has ended."""

from typing import TypeVar

from drf_spectacular.utils import OpenApiParameter
from pydantic import NonNegativeFloat

from analyses.api.resource import Resource
from analyses.jobs.waiting import wait_for
from analyses.models import Job
from stats_engine import Frozen, validated

Row = TypeVar("Row", bound=Job)

LONGEST_WAIT = 60
WAIT = OpenApiParameter(
    "wait",
    {"type": "number", "minimum": 0},
    description=f"Hold the reply until it ends: seconds, at most {LONGEST_WAIT}.",
)


class Query(Frozen):
    wait: NonNegativeFloat = 0


class JobResource(Resource[Row]):
    def patience(self) -> float:
        return min(validated(Query, self.request.query_params.dict()).wait, LONGEST_WAIT)

    def awaited(self, job: Row, seconds: float) -> Row:
        if not seconds or job.finished_at:
            return job
        wait_for(job, seconds)
        return self.find(self.queryset, job.pk)
