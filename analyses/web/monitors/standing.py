"""A monitor's state in one sentence. Only a recent verdict with nothing amiss is green."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from analyses.models import Alert, Monitor, MonitorRun, Verdict
from stats_engine.presentation.words import series

State = MonitorRun.State
OF_RUNS = {
    State.HELD: ("Held", "The newest data do not look like the earlier ones, and were not judged."),
    State.FAILED: ("Failed", "The last run failed, so nothing is known of the newest data."),
}
OF_PERIODS = {
    "alert": (
        "bad",
        "Alert",
        "By {period}, performance had fallen{where} by more than chance explains.",
    ),
    "watch": (
        "caution",
        "Watch",
        "In {period} something moved{where}, but not enough for an alert.",
    ),
    "insufficient": ("unsure", "Cannot tell", "{period} had too few events{where} to be judged."),
    "ok": ("good", "No fall found", "No fall was found in {period}, the last period judged."),
}


class Standing(NamedTuple):
    tone: str
    label: str
    sentence: str


def standings(monitors: QuerySet[Monitor]) -> list[tuple[Monitor, Standing]]:
    """In two queries, however many monitors and runs there are."""
    runs = MonitorRun.objects.filter(monitor=OuterRef("pk")).order_by("-number")
    ended = runs.exclude(state__in=MonitorRun.UNSETTLED)
    alerts = Alert.objects.filter(monitor=OuterRef("pk"))
    missed = alerts.filter(kind=Alert.Kind.NO_DATA, created_at__gt=OuterRef("data_came_at"))
    firsts = Verdict.objects.filter(plan=OuterRef("plan"), revision=0).order_by("-period")
    found = list(
        monitors.select_related("plan").annotate(
            run_state=Subquery(ended.values("state")[:1]),
            data_came_at=Coalesce(Subquery(runs.values("dataset__created_at")[:1]), "created_at"),
            is_overdue=Exists(missed),
            has_open_alert=Exists(alerts.filter(acknowledged_at=None)),
            last_verdict=Subquery(firsts.values("pk")[:1]),
        )
    )
    verdicts = Verdict.objects.in_bulk([each.last_verdict for each in found if each.last_verdict])
    return [
        (
            each,
            _standing(
                each,
                verdicts.get(each.last_verdict),
                each.run_state,
                is_overdue=each.is_overdue,
                has_open_alert=each.has_open_alert,
            ),
        )
        for each in found
    ]


def _standing(
    monitor: Monitor,
    verdict: Verdict | None,
    run_state: str | None,
    *,
    is_overdue: bool,
    has_open_alert: bool,
) -> Standing:
    judged = _of_verdict(verdict) if verdict else None
    if run_state in OF_RUNS:
        return _unless_fallen(Standing("bad", *OF_RUNS[State(run_state)]), judged)
    if is_overdue:
        late = Standing("caution", "No new data", "The data that were due have not come.")
        return _unless_fallen(late, judged)
    known = judged or _of_no_verdict(monitor, run_state)
    if has_open_alert and known.tone not in ("bad", "caution"):
        return Standing("caution", "Open alert", f"{known.sentence} An alert is still open.")
    return known._replace(tone="unsure") if monitor.paused_at and known.tone == "good" else known


def _unless_fallen(trouble: Standing, judged: Standing | None) -> Standing:
    """Trouble with the feed must not hide a fall."""
    if judged and judged.tone == "bad":
        return judged._replace(sentence=f"{judged.sentence} {trouble.sentence}")
    return trouble


def _of_no_verdict(monitor: Monitor, run_state: str | None) -> Standing:
    if run_state is None:
        return Standing("unsure", "Not run yet", "It has no result yet.")
    if monitor.plan.judges_periods:
        return Standing("unsure", "Not yet judged", "No period has been judged by this plan yet.")
    return Standing(
        "unsure", "Has run", "It repeats its analysis, and leaves the results for you to judge."
    )


def _of_verdict(verdict: Verdict) -> Standing:
    tone, label, sentence = OF_PERIODS[verdict.state]
    places = [group for group, entry in verdict.entries.items() if entry["state"] == verdict.state]
    sentence = sentence.format(period=verdict.period, where=_where(places))
    unjudged = [name for name, entry in verdict.groups.items() if entry["state"] == "insufficient"]
    if verdict.state == "ok" and unjudged:
        sentence = f"{sentence[:-1]}, but there were too few events to tell{_where(unjudged)}."
        return Standing("unsure", "Partly judged", sentence)
    return Standing(tone, label, sentence)


def _where(groups: Sequence[str | None]) -> str:
    if groups == [None]:
        return ""
    return " " + series(["overall" if name is None else f"in {name}" for name in groups], most=4)
