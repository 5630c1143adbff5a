"""Which verdicts deserve an alert: one for each episode of drift, however long it lasts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from analyses.models import Verdict
from analyses.services.monitors.periods import standard
from stats_engine.errors import quoted
from stats_engine.methods.monitoring.drift.schema import MEASURES, Period, Signal

OK_TO_END = 3
"""Periods in a row. With fewer, a lasting fall would be announced again after one lucky month."""
MOST_TOLD = 5  # groups in one message
EVERYBODY = None

Scope = str | None
Entry = dict[str, Any]


@dataclass(frozen=True)
class Onset:
    group: Scope
    period: Period


def onsets(earlier: Sequence[Verdict], fresh: Sequence[Verdict]) -> list[Onset]:
    """Of the episodes that begin among `fresh`, each group's last. Give both as they were judged.

    A harmless change, such as in the share called positive, can keep an episode going for good. So
    a fall in the AUC is news even then, if it began after the last alert.
    """
    verdicts = [*earlier, *fresh]
    of_any = set(_beginnings(verdicts, itemgetter("state")))
    of_auc = set(_beginnings(verdicts, _state_of_auc))
    found: dict[Scope, Onset] = {}
    last_told = ""
    for place, verdict in enumerate(verdicts):
        news = [
            group
            for group, entry in verdict.entries.items()
            if (place, group) in of_any
            or ((place, group) in of_auc and standard(_of_auc(entry)["since"]) > last_told)
        ]
        last_told = max(last_told, verdict.period) if news else last_told
        for group in news if place >= len(earlier) else ():
            found[group] = Onset(group, Period.model_validate(verdict.entries[group]))
    return list(found.values())


def _beginnings(
    verdicts: Sequence[Verdict], state_of: Callable[[Entry], str]
) -> Iterator[tuple[int, Scope]]:
    """One fall shows in everybody and in its groups at different times. So a group's alert is no
    news while everybody's episode lasts, nor everybody's while a group's does."""
    n_ok: dict[Scope, int] = {}  # for each lasting episode, since its last alert
    announced: set[Scope] = set()
    for place, verdict in enumerate(verdicts):
        told_before = set(announced)
        for group, entry in verdict.entries.items():
            state = state_of(entry)
            if state == "alert":
                is_covered = bool(told_before) if group is EVERYBODY else EVERYBODY in told_before
                if group not in n_ok and not is_covered:
                    announced.add(group)
                    yield place, group
                n_ok[group] = 0
            elif group in n_ok and state != "insufficient":
                n_ok[group] = n_ok[group] + 1 if state == "ok" else 0
                if n_ok[group] == OK_TO_END:
                    del n_ok[group]
                    announced.discard(group)


def _of_auc(entry: Entry) -> Entry:
    """The AUC's signal, or nothing."""
    return next((each for each in entry["signals"] if each["measure"] == "auc"), {})


def _state_of_auc(entry: Entry) -> str:
    otherwise = "insufficient" if entry["state"] == "insufficient" else "ok"
    return str(_of_auc(entry).get("state", otherwise))


def in_words(begun: Sequence[Onset]) -> str:
    told = [_sentence(onset) for onset in begun[:MOST_TOLD]]
    if n_more := len(begun) - len(told):
        told.append(f"There are alerts in {n_more:,} more groups.")
    return " ".join([*told, "This asks for a review, and proves no fault."])


def _sentence(onset: Onset) -> str:
    period = onset.period
    whom = "for everybody" if onset.group is EVERYBODY else f"in the group {quoted(onset.group)}"
    moves = "; ".join(_move(signal) for signal in period.signals if signal.state == "alert")
    return f"As of {period.period}, {whom}: {moves}."


def _move(signal: Signal) -> str:
    return (
        f"the {MEASURES[signal.measure]} {'fell' if signal.change < 0 else 'rose'} by "
        f"{abs(signal.change):.3f}, from {signal.before:.3f} to {signal.after:.3f}, "
        f"since {signal.since}"
    )
