"""The message that wakes a worker for a job. The reconciler makes up for one that is lost."""

from analyses import broker
from analyses.models import Queue

RUN_NEXT = "analyses.run_next"


def wake(queue: Queue) -> None:
    """Tell the first worker that is free to look for a unit."""
    broker.publish(RUN_NEXT, queue.value, queue=queue.value)
