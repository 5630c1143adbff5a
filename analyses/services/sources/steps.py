"""One step of a pull, on a worker. It never sleeps: it says when the next step is wanted.

    queued -> exporting -> downloading -> importing -> succeeded, partial or no_new_data

Any of the first four can end as failed or cancelled. Steps go on after the end, until the server's
export has been released and nothing downloaded is left.
"""

import logging
import threading
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from analyses import outbound
from analyses.jobs.outages import OUTAGE
from analyses.models import Dataset, Pull, lock_study, writing
from analyses.pulling.errors import Failed, Later, Throttled
from analyses.pulling.outcomes import Issue
from analyses.services.monitors.alerts import report_missed_data, report_partial_version
from analyses.services.sources.fetching import Fetching, release
from analyses.services.sources.memory import Memory, delete_pieces
from analyses.services.sources.pulls import Dismissed, Turn, require_owner
from stats_engine import InputError

logger = logging.getLogger(__name__)

FIRST_WAIT = timedelta(seconds=2)
LONGEST_WAIT = timedelta(minutes=10)
MAX_SETBACKS = 16  # which ride out 80 minutes
MAX_ATTEMPTS_TO_RELEASE = 4
FETCHING_AT_ONCE = threading.BoundedSemaphore(4)  # the other threads are for mail and webhooks

INCOMPLETE = "The server did not send everything, so no drift is judged on this version."
IMPORT_FAILED = "import_failed"
ALERTS = {
    Pull.Status.FAILED: (
        "The pull from the FHIR server on {day:%Y-%m-%d} failed ({cause}), so no data arrived. The"
        " study's list of pulls says why."
    ),
    Pull.Status.PARTIAL: "The pull on {day:%Y-%m-%d} was incomplete. " + INCOMPLETE,
}


def advance(pull_id: UUID) -> None:
    """Safe to call at any time, and twice at once."""
    if turn := Turn.claim(pull_id):
        with turn.kept(), suppress(Dismissed):
            if turn.pull.finished_at or turn.pull.dataset_id or _fetch_or_end(turn):
                _wind_up(turn)


def _fetch_or_end(turn: Turn) -> bool:
    """False if the pull has been made to wait."""
    pull = turn.pull
    try:
        _fetch(turn)
    except Later as setback:
        if isinstance(setback, Throttled) or pull.n_setbacks < MAX_SETBACKS:
            _wait(turn, setback)
            return False
        _fail(turn, "unavailable", f"{setback} That was still so after {MAX_SETBACKS} attempts.")
    except Failed as failure:
        _fail(turn, failure.code, str(failure))
    except InputError as error:
        _fail(turn, "recipe", f"The source no longer fits its recipe. {error}")
    except (Dismissed, *OUTAGE):
        raise
    except Exception:
        logger.exception("Pull %s failed", pull.pk)
        _fail(turn, "internal", "Something went wrong here. This server's log says what.")
    return True


def _fetch(turn: Turn) -> None:
    pull = turn.pull
    if pull.n_setbacks > MAX_SETBACKS:
        raise Failed("interrupted", "The worker was lost again and again. Ask an administrator.")
    require_owner(pull)
    if not FETCHING_AT_ONCE.acquire(blocking=False):
        raise Throttled("Other pulls are being downloaded.")
    try:
        Fetching(turn, Memory.of(pull)).run()
    finally:
        FETCHING_AT_ONCE.release()
    if pull.dataset_id:
        return
    if _lacks_data(pull):
        raise Failed("server_error", "The server reported errors, and sent no data.")
    _end(turn, Pull.Status.NO_NEW_DATA, "The export was empty.")


def _wait(turn: Turn, setback: Later) -> None:
    pull = turn.pull
    backoff = outbound.backoff(pull.n_waits + 1, first=FIRST_WAIT, longest=LONGEST_WAIT)
    turn.give_up(
        step_at=timezone.now() + max(backoff, setback.wait),
        reason=str(setback),
        n_waits=pull.n_waits + 1,
        n_setbacks=0 if isinstance(setback, Throttled) else pull.n_setbacks,
    )


def _wind_up(turn: Turn) -> None:
    """The server has sent all that it will."""
    pull = turn.pull
    if not pull.finished_at:
        _follow_import(turn)
    delete_pieces(pull)  # first, since the server may be slow to answer
    _release_export(turn)
    if pull.finished_at and pull.memory is None:
        # The version keeps the recipe, and is where erasing looks for it.
        turn.give_up(step_at=None, details=pull.details | {"recipe": None})
    elif pull.finished_at:
        turn.give_up(step_at=timezone.now() + FIRST_WAIT * 8**pull.n_setbacks)
    else:
        turn.give_up(step_at=timezone.now())


def _release_export(turn: Turn) -> None:
    """A courtesy, since a server removes an export by itself in the end."""
    pull = turn.pull
    if pull.memory is None:
        return
    try:
        rest = Memory.of(pull).without_files()
        turn.save(memory=rest.sealed())
        if rest.progress.status_url and pull.n_setbacks <= MAX_ATTEMPTS_TO_RELEASE:
            release(pull, rest.progress.status_url)
    except Later:
        return
    except Failed as failure:
        logger.info("The export of pull %s was not released: %s", pull.pk, failure.code)
    turn.save(memory=None)


def _follow_import(turn: Turn) -> None:
    dataset = Dataset.objects.defer("report", "files").get(pk=str(turn.pull.dataset_id))
    if dataset.status == Dataset.Status.IMPORTING:
        return
    if dataset.error and dataset.error["code"] == "cancelled":
        _end(turn, Pull.Status.CANCELLED, "Its import was cancelled.")
    elif dataset.error:  # whose message may quote a cell, and so stays where it can be erased
        _fail(turn, IMPORT_FAILED, "The export could not be imported. Its upload says why.")
    elif dataset.is_partial:
        _end(turn, Pull.Status.PARTIAL, INCOMPLETE)
    elif dataset.same_as_id:
        _end(turn, Pull.Status.NO_NEW_DATA, "The export gave the same table as before.")
    else:
        _end(turn, Pull.Status.SUCCEEDED, "")


def _lacks_data(pull: Pull) -> bool:
    return any(Issue(each["severity"], each["code"]).means_missing_data for each in pull.issues)


def _fail(turn: Turn, code: str, reason: str) -> None:
    _end(turn, Pull.Status.FAILED, reason, code)


@writing()
def _end(turn: Turn, status: Pull.Status, reason: str, error_code: str = "") -> None:
    lock_study(turn.pull.study_id)
    turn.save(
        status=status,
        reason=reason,
        error_code=error_code,
        finished_at=timezone.now(),
        n_setbacks=1,
    )
    if status in ALERTS and error_code != IMPORT_FAILED:  # which monitors see for themselves
        pull = turn.pull
        message = ALERTS[status].format(day=pull.created_at, cause=error_code.replace("_", " "))
        versions = Dataset.objects.versions()
        if pull.dataset_id and (made := versions.filter(pk=pull.dataset_id).first()):
            report_partial_version(made, message=message)
        else:
            report_missed_data(pull.study, key=f"pull {pull.pk}", message=message)
