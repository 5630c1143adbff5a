"""One cohort's periods: which are looked at together, and the state that each is in."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from stats_engine.core.driver import Run
from stats_engine.methods.monitoring.drift import budget, reasons, rule
from stats_engine.methods.monitoring.drift.data import Cohort, DriftData
from stats_engine.methods.monitoring.drift.evidence import Track
from stats_engine.methods.monitoring.drift.readings import Measured, measure
from stats_engine.methods.monitoring.drift.schema import (
    OF_CALIBRATION,
    DriftOptions,
    Measure,
    Performance,
    Period,
    Signal,
    State,
)
from stats_engine.methods.monitoring.drift.shift import NO_SHIFT, Shift, Yardstick


@dataclass
class Look:
    """A period that is judged, with those that were carried into it."""

    labels: list[str]
    measured: Measured
    signals: list[Signal] = field(default_factory=list)
    limits: dict[Measure, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    """By the sign of the check."""


def judge(
    cohort: Cohort, share: float, data: DriftData, options: DriftOptions, run: Run
) -> tuple[Measured, list[Period]]:
    """Its baseline and its periods. With no `share` of the budget, none is judged."""
    labels, baseline_rows = data.timeline.labels, cohort.rows(0, 0)
    baseline = measure(baseline_rows, data.split, options)
    yardstick = Yardstick.of(baseline_rows) if share else None
    own: list[tuple[Performance, Shift]] = []
    looks: dict[int, Look] = {}
    first = 1  # of the periods not yet judged
    for place in run.track(range(1, len(labels) + 1)):
        rows, shift = cohort.rows(place, place), NO_SHIFT
        measured = measure(rows, data.split, options)
        if yardstick:
            shift = yardstick.shift(rows, options.false_alarm * share / options.horizon)
        own.append((measured.performance, shift))
        if share and place <= data.timeline.n_mature:
            pooled = cohort.rows(first, place) if first < place else rows
            if pooled.has_of_each_class(options.min_events):
                together = measure(pooled, data.split, options) if first < place else measured
                held = [labels[i] for i in range(first - 1, place) if not own[i][0].is_empty]
                looks[place], first = Look(held, together), place + 1
    for allowance in budget.allowances(share, options) if looks else ():
        _check(allowance, baseline, list(looks.values()), options.margin)
    periods = [
        _period(place, *each, looks.get(place), bool(share), data, options)
        for place, each in enumerate(own, start=1)
    ]
    return baseline, periods


def _check(
    allowance: budget.Allowance, baseline: Measured, looks: list[Look], margin: float
) -> None:
    """Add one check's signals and limits to the looks in which its measure is defined."""
    name, sign, limit = allowance
    if name not in baseline.readings:
        return
    looks = [look for look in looks if name in look.measured.readings]
    track = Track.of([baseline.readings[name], *(look.measured.readings[name] for look in looks)])
    check = rule.Check(limit, margin, _harmless(name, sign, baseline.readings[name].value))
    verdicts = rule.verdicts(track if sign > 0 else track.mirrored(), check)
    for look, (fall, threshold) in zip(looks, verdicts, strict=True):
        if threshold is not None and math.isfinite(threshold):
            reported = look.measured.performance.estimate_of(name).estimate or 0
            bias = reported - look.measured.readings[name].value
            look.limits[name][sign] = sign * threshold + bias
        if fall:
            alerted = None if fall.first_alert is None else looks[fall.first_alert - 1].labels[-1]
            signal = Signal(
                measure=name,
                state=fall.state,
                since=looks[fall.since - 1].labels[0],
                before=sign * fall.before,
                after=sign * fall.after,
                change=sign * (fall.after - fall.before),
                first_alert=alerted,
            )
            look.signals.append(signal)


def _harmless(name: Measure, sign: int, at_baseline: float) -> float:
    """Calibration is ideal at 1, so only a value further from 1 than the baseline's is harm."""
    if name not in OF_CALIBRATION:
        return at_baseline
    if at_baseline <= 0:
        return at_baseline if sign > 0 else -math.inf
    return min(sign * at_baseline, sign / at_baseline)


def _period(
    place: int,
    own: Performance,
    shift: Shift,
    look: Look | None,
    has_baseline: bool,
    data: DriftData,
    options: DriftOptions,
) -> Period:
    signals = sorted(look.signals, key=lambda each: each.state != "alert") if look else []
    state: State
    if look is None:
        state = "provisional" if place > data.timeline.n_mature else "insufficient"
    else:
        state = signals[0].state if signals else "watch" if shift.is_clear else "ok"
    carried, limits = (look.labels[:-1], look.limits) if look else ([], {})
    period = Period(
        **vars(own),
        period=data.timeline.labels[place - 1],
        state=state,
        reason="",
        signals=signals,
        limits={name: (ends.get(1), ends.get(-1)) for name, ends in limits.items()},
        carried=carried,
        pooled=look.measured.performance if look and carried else None,
        score_shift=shift.chance,
        scores_shifted=shift.is_clear,
        budget=1 + (place - 1) // options.horizon,
    )
    return period.model_copy(update={"reason": reasons.reason(period, has_baseline, options)})
