"""Why a job can end without a result, in words for its user."""

from dataclasses import dataclass

from analyses.jobs.kinds import kind_of
from analyses.models import Job

WORDS = {
    "worker_lost": (
        "The worker died again and again while running this {noun}. It may need more memory than"
        " the server has: try {less}."
    ),
    "timed_out": (
        "The {noun} ran past this server's time limit. Try {less}, or ask an administrator to"
        " raise the limit."
    ),
    "out_of_memory": "The server ran out of memory. Try {less}.",
    "internal_error": (
        "The {noun} stopped on a fault in rocservice. The server's log has the details, under the"
        " id {id}."
    ),
}


@dataclass(frozen=True)
class Failure:
    code: str
    message: str


def failure_of(job: Job, code: str) -> Failure:
    kind = kind_of(job)
    return Failure(code, WORDS[code].format(noun=kind.noun, less=kind.less, id=job.pk))
