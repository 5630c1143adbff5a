"""What a run learns of its data before anything is submitted."""

from dataclasses import dataclass, field
from typing import Any

from analyses import storage
from analyses.models import Alert, MonitorRun
from analyses.services.monitors import copies, feed
from analyses.services.monitors.alerts import raise_alert, raise_feed_alert
from analyses.services.monitors.periods import spanned
from analyses.services.monitors.profiles import Feed, Profile, profile_of
from stats_engine.errors import listed

PARTIAL = "The server that it was pulled from said that it did not send everything."


@dataclass(frozen=True)
class Checked:
    profile: Profile | None = None
    findings: list[str] = field(default_factory=list)
    new_gaps: list[str] = field(default_factory=list)
    mature_until: str = ""
    """The last period to judge. With findings, none beyond the last sound data's."""

    @property
    def fields(self) -> dict[str, Any]:
        """For the run's row."""
        return {
            "as_of": self.profile and self.profile.as_of,
            "profile": self.profile and self.profile.model_dump(mode="json"),
            "findings": self.findings,
            "mature_until": self.mature_until,
        }


def check(run: MonitorRun) -> Checked:
    if run.dataset is None:
        return Checked()
    storage.refuse_erased(run.dataset)
    data, sound = Feed(run.plan, run.dataset), _last_sound(run)
    if missing := data.missing_columns():
        return Checked(findings=[f"It lacks the plan's column {listed(missing)}."])
    earlier = Profile.model_validate(sound.profile if sound else run.plan.profile)
    if sound and sound.dataset_id == run.dataset_id:
        return Checked(earlier, mature_until=_last_mature(data, earlier))
    with data.in_turn():
        now = profile_of(data, earlier)
        has_copies = copies.has_copies(data, since_version=earlier.version if sound else 0)
    found = [PARTIAL] * run.dataset.is_partial + [copies.FINDING] * has_copies
    found += feed.findings(data, now, earlier)
    new_gaps = [gap for gap in now.gaps if gap not in earlier.gaps and gap not in earlier.parts]
    if found:
        return Checked(now, found, new_gaps, _last_mature(data, earlier if sound else None))
    return Checked(now, found, new_gaps, _last_mature(data, now))


def tell(run: MonitorRun, checked: Checked) -> None:
    """Raise the alerts about its data, in the transaction that records what was found."""
    if run.dataset is None:
        return
    monitor, version = run.monitor, run.dataset.version
    if gaps := _untold(run, checked.new_gaps):
        message = f"Version {version} of the data has no rows for {spanned(gaps)}."
        key = f"gap:{gaps[0]}:{gaps[-1]}"
        raise_alert(monitor, Alert.Kind.NO_DATA, key=key, message=message, period=gaps[0], run=run)
    unread = monitor.alerts.filter(kind=Alert.Kind.FEED, acknowledged_at=None)
    if checked.findings and not unread.filter(run__findings=checked.findings).exists():
        message = (
            f"Version {version} of the data does not look like the earlier ones. "
            f"{' '.join(checked.findings)} Nothing is judged on it. Send corrected data or, if "
            "these are right, accept them with a reason."
        )
        raise_feed_alert(monitor, run.plan, run.dataset, message, run)


def _untold(run: MonitorRun, gaps: list[str]) -> list[str]:
    """While a feed is held, each version would find the same gaps new again."""
    if not gaps:
        return []
    told = run.monitor.alerts.filter(kind=Alert.Kind.NO_DATA, key__startswith="gap:")
    spans = [key.split(":")[1:] for key in told.values_list("key", flat=True)]
    return [gap for gap in gaps if not any(first <= gap <= last for first, last in spans)]


def _last_sound(run: MonitorRun) -> MonitorRun | None:
    """The plan's last run whose data passed the checks, or were accepted."""
    checked = run.plan.runs.filter(number__lt=run.number).exclude(profile=None)
    return checked.exclude(state=MonitorRun.State.HELD, accepted_at=None).order_by("number").last()


def _last_mature(data: Feed, profile: Profile | None) -> str:
    """The baseline's last period stands for none."""
    if not data.period_column:
        return ""
    parts = profile.parts if profile else {}
    return max([data.baseline_until, *(label for label in parts if parts[label].is_mature)])
