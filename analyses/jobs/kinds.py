"""What the protocol needs to know of each kind of job."""

from typing import Any, Protocol

from analyses import outbox, storage
from analyses.jobs import messages
from analyses.models import Analysis, Dataset, Job, Queue, Status, writing


class Kind(Protocol):
    noun: str
    less: str
    """What to try when a job is too much for the server."""

    def fields(self, status: Status) -> dict[str, object]:
        """How the job's row shows a status."""

    def may_start(self, job: Any) -> bool: ...

    def at_end(self, job: Any, status: Status) -> None:
        """In the transaction that gives the job its final status."""

    def after_end(self, job: Any) -> None:
        """A short cut: if a crash prevents it, the reconciler has the same effect."""


class Analysing:
    noun = "analysis"
    less = "fewer markers, rows or replicates"

    def fields(self, status: Status) -> dict[str, object]:
        return {"status": status}

    def may_start(self, job: Analysis) -> bool:
        return True

    def at_end(self, job: Analysis, status: Status) -> None:
        outbox.announce_end(job, status)

    def after_end(self, job: Analysis) -> None:
        if job.slices.exists():
            with writing():
                job.slices.all().delete()


class Importing:
    """A study's imports take turns, so that its newest version is what was sent last."""

    noun = "import"
    less = "an export of only the rows and columns that the study needs"

    def fields(self, status: Status) -> dict[str, object]:
        if status in Status.unfinished():
            return {"status": Dataset.Status.IMPORTING}
        end = Dataset.Status.READY if status == Status.SUCCEEDED else Dataset.Status.FAILED
        return {"status": end, "upload_key": None}

    def may_start(self, job: Dataset) -> bool:
        return Dataset.objects.filter(study=job.study_id).in_line().first() == job

    def at_end(self, job: Dataset, status: Status) -> None:
        """No webhook is told of an import."""

    def after_end(self, job: Dataset) -> None:
        if Dataset.objects.filter(study=job.study_id).in_line().exists():
            messages.wake(Queue.LONG)
        storage.delete_leftovers(Dataset.objects.filter(pk=job.pk))


KINDS: dict[type[Job], Kind] = {Analysis: Analysing(), Dataset: Importing()}


def kind_of(job: Job) -> Kind:
    return KINDS[type(job)]
