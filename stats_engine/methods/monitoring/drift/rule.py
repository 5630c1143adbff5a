"""When a fall is an alert, and when that alert is over."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from stats_engine.core.kernels import Floats
from stats_engine.methods.monitoring.drift.evidence import Looks, Track, Windows, windows_of

# Fitted to the largest deviate of `deviates` among normal looks, at the worst size of baseline.
# test_drift_validity.py holds them to the budget.
LIMIT_SLOPE, LIMIT_INTERCEPT, OPENING_PERIODS = 1.135, -0.385, 6
EARLY_LOOKS, EARLY_ALLOWANCE = 6, 0.8
WATCH_ALLOWANCE = 0.75
RECOVERY_LOG_ODDS = math.log(100)
WIDEST_GAP = 2.5  # standard errors; so that a deep fall, half mended, does not pass for recovered
ROUNDING = 1e-12


def limit_for(false_alarm: float, horizon: int) -> float:
    """The normal deviate at which one check alerts falsely with at most this chance."""
    tail = false_alarm / (horizon + OPENING_PERIODS)
    return LIMIT_INTERCEPT - LIMIT_SLOPE * float(special.ndtri(tail))


def deviates(limit: float, lengths: Looks, looks: Looks) -> Floats:
    """What a window of each length must pass, at each look.

    Short windows are many and nearly independent, so they must pass more. The first looks have
    only the baseline to be compared with, so the budget is spent faster on them.
    """
    is_early = (lengths == looks) & (looks <= EARLY_LOOKS)
    return np.asarray(limit + 1 / lengths - is_early * EARLY_ALLOWANCE * looks / EARLY_LOOKS)


@dataclass(frozen=True)
class Check:
    limit: float
    margin: float
    harmless: float
    """No value above this is a loss, however good the periods before it were."""


class Fall(NamedTuple):
    state: Literal["watch", "alert"]
    since: int
    before: float
    after: float
    first_alert: int | None = None


class Verdict(NamedTuple):
    fall: Fall | None
    threshold: float | None
    """Below this value the look starts an alert. None while one lasts."""


def verdicts(track: Track, check: Check) -> list[Verdict]:
    """One for each look after the baseline. When an alert is over, the evidence starts afresh."""
    found: list[Verdict] = []
    while (n_done := len(found)) < track.values.size - 1:
        looks = np.append(0, np.arange(n_done + 1, track.values.size))
        found += _until_recovered(track.take(looks), check, n_done)
    return found


def _until_recovered(track: Track, check: Check, n_done: int) -> Iterator[Verdict]:
    windows = windows_of(track)
    slack = _slack(windows, check, check.limit)
    alerts = slack.min(axis=1) < -ROUNDING
    near = _slack(windows, check, check.limit - WATCH_ALLOWANCE).min(axis=1) < -ROUNDING
    thresholds = track.values[1:] - (slack / windows.last_share).min(axis=1)
    losses = windows.before - windows.after - check.margin
    likeliest = (losses / windows.se.clip(ROUNDING)).argmax(axis=1)
    for row, threshold in enumerate(thresholds.tolist()):
        if not (near[row] or alerts[row]):
            yield Verdict(None, threshold)
            continue
        window, look = (row, likeliest[row]), row + 1
        since = look + 1 - int(windows.lengths[window])
        before, after = float(windows.before[window]), float(windows.after[window])
        if not alerts[row]:
            yield Verdict(Fall("watch", n_done + since, before, after), threshold)
            continue
        fall = Fall("alert", n_done + since, before, after, first_alert=n_done + look)
        yield Verdict(fall, threshold)
        sound = min(before, check.harmless) - check.margin
        for level in _levels_while_fallen(track, windows, since, look, sound):
            yield Verdict(fall._replace(after=level), None)
        return


def _slack(windows: Windows, check: Check, limit: float) -> Floats:
    """How much further each window could fall before it passed the limit."""
    looks = np.arange(1, len(windows.lengths) + 1)[:, None]
    by_chance = windows.loss_at(deviates(limit, windows.lengths, looks))
    least = np.minimum(windows.before - by_chance, check.harmless) - check.margin
    return np.asarray(windows.after - least)


def _levels_while_fallen(
    track: Track, windows: Windows, since: int, alerted: int, sound: float
) -> Iterator[float]:
    """The measure since its fall, at each further look until it has recovered.

    It has when the latest looks favour the `sound` level over the fallen one by 100 to 1, in
    Page's (1954) cumulative sum, or when the whole stretch no longer lies clearly below it.
    """
    weights = track.weights[since:]
    levels = ((weights * track.values[since:]).cumsum() / weights.cumsum()).tolist()
    doubt = float(windows.se[alerted - 1].min())
    log_odds = 0.0
    for look in range(alerted + 1, track.values.size):
        se, level = max(float(windows.se[look - 1, 0]), ROUNDING), levels[look - since]
        gap = min(sound - levels[look - since - 1], WIDEST_GAP * se)
        log_odds = max(log_odds + gap * (track.values[look] - sound + gap / 2) / se**2, 0)
        if log_odds > RECOVERY_LOG_ODDS or sound - level < doubt:
            return
        yield level
