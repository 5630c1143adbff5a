"""Cron schedules in a time zone. As in Debian's cron, a time of day that the clocks skip comes when
they have changed, and one that they repeat comes once."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice, pairwise
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from stats_engine import InputError
from stats_engine.errors import quoted, unknown

LONGEST_CRON = 200
N_FIELDS = 5  # cronsim would take a sixth for seconds
TIMES_EXAMINED = 100  # more than an hour can hold, so every gap within a day's pattern shows
HOW = 'Give minute, hour, day of the month, month and day of the week, such as "0 6 1 * *".'


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def check_zone(zone: str) -> None:
    if zone not in zone_names():
        raise InputError(unknown("time zone", zone, zone_names()))


def check_schedule(cron: str, zone: str, *, shortest: timedelta = timedelta(hours=1)) -> None:
    """Refuse one that cannot be read, never comes, or comes again sooner than `shortest`."""
    check_zone(zone)
    if len(cron) > LONGEST_CRON or len(cron.split()) != N_FIELDS:
        raise InputError(f"The schedule {quoted(cron)} does not have five fields. {HOW}")
    try:
        times = list(islice(CronSim(cron, datetime.now(UTC)), TIMES_EXAMINED))
    except CronSimError as error:
        field = str(error).removeprefix("Bad ").replace("-", " ")
        raise InputError(f"The schedule {quoted(cron)} has an impossible {field}. {HOW}") from None
    if not times:
        raise InputError(f"The schedule {quoted(cron)} never comes: no date fits it. {HOW}")
    if any(later - earlier < shortest for earlier, later in pairwise(times)):
        raise InputError(
            f"The schedule {quoted(cron)} comes too often. Leave at least "
            f"{shortest // timedelta(minutes=1):,} minutes between its times."
        )


def next_due(cron: str, zone: str, after: datetime) -> datetime:
    """In UTC, and always later than `after`. The schedule must have passed `check_schedule`."""
    return next(times_after(cron, zone, after))


def times_after(cron: str, zone: str, after: datetime) -> Iterator[datetime]:
    for local in CronSim(cron, after.astimezone(ZoneInfo(zone))):
        # In an hour that the clocks repeat, cronsim offers the first of the two, which is past.
        if (due := local.astimezone(UTC)) > after:
            yield due
            after = due


def in_words(cron: str, zone: str) -> str:
    """Such as "At 06:00 on the first day of every month (Europe/Berlin)"."""
    return f"{CronSim(cron, datetime.now(UTC)).explain()} ({zone})"
