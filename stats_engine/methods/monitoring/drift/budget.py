"""How the one budget of false alarms is shared out, and what the plan can then detect."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from stats_engine.methods.monitoring.drift import rule
from stats_engine.methods.monitoring.drift.evidence import Track, windows_of
from stats_engine.methods.monitoring.drift.readings import Measured
from stats_engine.methods.monitoring.drift.schema import (
    OF_CALIBRATION,
    DriftOptions,
    Measure,
    Performance,
    Plan,
)

POWER, WITHIN = 0.8, rule.EARLY_LOOKS


class Allowance(NamedTuple):
    """One measure, watched in one direction."""

    measure: Measure
    sign: Literal[1, -1]
    """1 for a fall, -1 for a rise."""
    limit: float


def cohort_shares(n_groups: int) -> tuple[float, float]:
    """Everybody's share, and each group's. Only groups with a baseline count, so that one that
    appears later changes no earlier verdict."""
    return (0.5, 0.5 / n_groups) if n_groups else (1, 0)


def allowances(share: float, options: DriftOptions) -> list[Allowance]:
    """The AUC, which comes first, has half of a cohort's share; the other measures, the rest."""
    judged: list[Measure] = [each for each in options.measures if each != "positive_rate"]
    n_others, found = len(judged) - 1, []
    for measure in judged:
        weight = 1 if not n_others else 0.5 if measure == "auc" else 0.5 / n_others
        signs: tuple[Literal[1, -1], ...] = (1, -1) if measure in OF_CALIBRATION else (1,)
        limit = rule.limit_for(options.false_alarm * share * weight / len(signs), options.horizon)
        found += [Allowance(measure, sign, limit) for sign in signs]
    return found


def plan(
    baseline: Measured,
    n_baseline_periods: int,
    looks: Sequence[Performance],
    n_groups: int,
    options: DriftOptions,
) -> Plan:
    """For periods like those judged so far, or before any, like those of the baseline."""
    counts = np.array([baseline.performance.n_cases, baseline.performance.n_controls])
    if looks:
        typical = median_low((each.n_cases, each.n_controls) for each in looks)
    else:
        periods_to_a_look = -(-options.min_events * n_baseline_periods // counts.min())
        typical = tuple((counts * periods_to_a_look // n_baseline_periods).tolist())
    checks = allowances(cohort_shares(n_groups)[0], options)
    return Plan(
        detectable_loss=_detectable_loss(baseline, typical, checks[0].limit, options.margin),
        power=POWER,
        within=WITHIN,
        n_cases=typical[0],
        n_controls=typical[1],
        n_checks=len(checks) * (1 + n_groups),
    )


def _detectable_loss(
    baseline: Measured, typical: tuple[int, int], limit: float, margin: float
) -> float | None:
    """For a fall that begins at once, which is the hardest to catch, by the window that holds all
    of it. None if the baseline shows no spread, or if the AUC could not fall so far."""
    reading = baseline.readings["auc"]
    own = Track.of([replace(reading, influences=None)]).take(np.zeros(1 + WITHIN, np.intp))
    sizes = np.vstack([own.sizes[0], *[typical] * WITHIN])
    scale = sizes / own.sizes
    windows = windows_of(Track(own.values, sizes, scale * own.squares, scale * own.cubes, None))
    needed = rule.deviates(limit, windows.lengths, np.array(WITHIN))
    by_chance = windows.loss_at(needed) + special.ndtri(POWER) * windows.se
    loss = float(by_chance[-1, -1]) * reading.design_effect**0.5
    # A lower AUC is less certain: its variance grows about as (A(1 − A)) ** 1.5 does.
    auc, first_guess = reading.value, loss
    for _ in range(4):
        if not 0 < loss < auc - margin:
            return None
        halfway = auc - (margin + loss) / 2
        loss = first_guess * (halfway * (1 - halfway) / (auc * (1 - auc))) ** 0.75
    return margin + loss if margin + loss < auc else None
