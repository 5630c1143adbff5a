"""A period is judged once, the first time that it is mature. What changes later is a revision."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from analyses.models import Alert, Analysis, Monitor, MonitorRun, PeriodNote, Plan, Verdict
from analyses.services.monitors import episodes
from analyses.services.monitors.alerts import raise_alert
from analyses.services.monitors.managing import lock_monitor
from analyses.services.monitors.periods import standard
from stats_engine.methods.monitoring.drift.schema import Performance

COUNTS = ("n_cases", "n_controls", "n_unknown", "n_excluded")
KEPT_OF_SIGNALS = ("measure", "state", "since")
ROUNDING = 1e-6  # another order of the rows moves the last digits, and a fit's a few more


@dataclass
class PeriodHistory:
    period: str
    state: str
    """The first verdict's. Without one `provisional`, `held`, `missing`, or `noted` for a period
    that has only notes."""
    verdict: Verdict | None = None
    revisions: list[Verdict] = field(default_factory=list)
    notes: list[PeriodNote] = field(default_factory=list)


def judge(run: MonitorRun, result: dict[str, Any]) -> None:
    """Call it with the monitor locked, and for its runs in their order."""
    stored = list(run.plan.verdicts.order_by("pk"))
    latest = {verdict.period: verdict for verdict in stored}
    fresh, revisions = [], []
    for verdict in _verdicts(run, result):
        if (last := latest.get(verdict.period)) is None:
            if _numbers(verdict):  # one with no rows is judged when they come
                fresh.append(verdict)
        elif not _agree(_numbers(verdict), _numbers(last)):
            verdict.revision = last.revision + 1
            revisions.append(verdict)
    Verdict.objects.bulk_create(fresh + revisions)
    if begun := episodes.onsets([verdict for verdict in stored if not verdict.revision], fresh):
        period = min(standard(onset.period.period) for onset in begun)
        raise_alert(
            run.monitor,
            Alert.Kind.DRIFT,
            key=f"{run.plan.number}:{period}",
            message=episodes.in_words(begun),
            period=period,
            run=run,
        )


def erase_numbers(analysis: Analysis) -> None:
    """In the transaction that erases its result. What stays keeps a period from being judged again,
    and an episode from being announced again."""

    def bare(entry: dict[str, Any]) -> dict[str, Any]:
        signals = [{key: each[key] for key in KEPT_OF_SIGNALS} for each in entry["signals"]]
        return {"state": entry["state"], "signals": signals}

    for run in MonitorRun.objects.filter(analysis=analysis):
        lock_monitor(run.monitor)
        for verdict in run.verdicts.all():
            verdict.everybody = bare(verdict.everybody)
            verdict.groups = {name: bare(entry) for name, entry in verdict.groups.items()}
            verdict.save(update_fields=["everybody", "groups"])


def period_history(monitor: Monitor, plan: Plan | None = None) -> list[PeriodHistory]:
    """The periods after the baseline, oldest first. By default under the plan in force."""
    plan = plan or monitor.plan
    periods = {label: PeriodHistory(label, state) for label, state in _unjudged(plan)}
    verdicts = plan.verdicts.select_related("run__dataset").only(
        *(each.name for each in Verdict._meta.fields), "run__analysis", "run__dataset__version"
    )
    for verdict in verdicts.order_by("revision"):
        if verdict.revision:
            periods[verdict.period].revisions.append(verdict)
        else:
            periods[verdict.period] = PeriodHistory(verdict.period, verdict.state, verdict)
    for note in monitor.notes.select_related("created_by").order_by("created_at"):
        periods.setdefault(note.period, PeriodHistory(note.period, "noted")).notes.append(note)
    return sorted(periods.values(), key=lambda each: each.period)


def _unjudged(plan: Plan) -> Iterator[tuple[str, str]]:
    """As the newest data that were checked have them."""
    own = plan.runs.filter(monitor=plan.monitor_id)  # by whose index they need no sorting
    last = own.exclude(profile=None).order_by("-number").first()
    profile = last.profile if last else plan.profile
    if not (plan.judges_periods and profile):
        return
    is_held = last is not None and last.state == MonitorRun.State.HELD
    yield from ((label, "missing") for label in profile["gaps"])
    for label, part in profile["parts"].items():
        if label > standard(plan.spec["options"]["baseline_until"]):
            yield label, "held" if is_held and part["is_mature"] else "provisional"


def _verdicts(run: MonitorRun, result: dict[str, Any]) -> Iterator[Verdict]:
    for place, everybody in enumerate(result["periods"]):
        if everybody["state"] == "provisional":
            continue
        groups = {group["name"]: group["periods"][place] for group in result["groups"] or []}
        states = {entry["state"] for entry in [everybody, *groups.values()]}
        yield Verdict(
            plan=run.plan,
            run=run,
            period=standard(everybody["period"]),
            state=next((each for each in ("alert", "watch") if each in states), everybody["state"]),
            everybody=everybody,
            groups=groups,
        )


def _numbers(verdict: Verdict) -> dict[str | None, dict[str, Any]]:
    """Those of the period's own rows. A group that came only later has none."""
    return {
        group: {name: entry.get(name) for name in Performance.model_fields}
        for group, entry in verdict.entries.items()
        if any(entry.get(count) for count in COUNTS)
    }


def _agree(one: object, other: object) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_agree(one[key], other[key]) for key in one)
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=ROUNDING, abs_tol=ROUNDING)
    return one == other
