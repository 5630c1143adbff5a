"""The statistics of `drift`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stats_engine.core import calibration, points
from stats_engine.core.auc import warn_of_ranking
from stats_engine.core.driver import Run
from stats_engine.core.ranking import rank
from stats_engine.errors import listed, quoted
from stats_engine.example import GRADE, REFERENCE, RESERVE
from stats_engine.labels import label_text
from stats_engine.methods.monitoring.drift import budget
from stats_engine.methods.monitoring.drift.asking import ASKING
from stats_engine.methods.monitoring.drift.data import DriftData
from stats_engine.methods.monitoring.drift.describe import describe
from stats_engine.methods.monitoring.drift.judging import judge
from stats_engine.methods.monitoring.drift.reasons import has_many_unknown
from stats_engine.methods.monitoring.drift.schema import (
    MEASURES,
    USUAL_MIN_EVENTS,
    DriftOptions,
    DriftResult,
    Group,
)
from stats_engine.presentation import words
from stats_engine.registry import method

PLAN = {"baseline_until": "2024-03", "min_events": 5}
EXAMPLES: list[dict[str, Any]] = [
    {
        "reference": REFERENCE,
        "markers": ["risk"],
        "columns": {"period": "month"},
        "options": PLAN | {"cutoff": 0.3, "risks": True},
    },
    {
        "reference": REFERENCE,
        "markers": [RESERVE],
        "columns": {"period": "month", "group": "site", "cluster": "patient"},
        "options": PLAN | {"mature_until": "2024-05", "min_events": 3, "margin": 0.02},
    },
    {
        "reference": REFERENCE,
        "markers": [GRADE],
        "columns": {"period": "month"},
        "options": PLAN | {"cutoff": "moderate", "min_events": 10, "horizon": 2},
    },
]


@method(version=1, describe=describe, asking=ASKING, examples=EXAMPLES)
def drift(data: DriftData, options: DriftOptions, run: Run) -> DriftResult:
    """Is a validated marker still as good as it was?

    Each period against a baseline, under one budget of false alarms for all measures and groups.
    """
    has_baseline = [each.rows(0, 0).has_of_each_class(options.min_events) for each in data.cohorts]
    n_groups = sum(has_baseline[1:])
    of_everybody, of_a_group = budget.cohort_shares(n_groups)
    shares = [of_everybody, *(of_a_group * each for each in has_baseline[1:])]
    (baseline, periods), *of_groups = (
        judge(cohort, share, data, options, run)
        for cohort, share in run.track(list(zip(data.cohorts, shares, strict=True)))
    )
    groups = [
        Group(name=cohort.name or "", baseline=own.performance, periods=own_periods)
        for cohort, (own, own_periods) in zip(data.cohorts[1:], of_groups, strict=True)
    ]
    looks = [each.judged for each in periods if each.is_judged]
    result = DriftResult(
        reference=data.classes,
        rule=_rule(data),
        plan=budget.plan(baseline, data.timeline.n_baseline_periods, looks, n_groups, options),
        baseline=baseline.performance,
        periods=periods,
        groups=groups or None,
        n_ungrouped=data.n_ungrouped,
        n_undated=data.n_undated,
    )
    _warn_of_plan(data, has_baseline, options, run)
    _warn_of_periods(result, options, run)
    return result


def _rule(data: DriftData) -> str | None:
    if data.split is None:
        return None
    return points.rule(data.baseline.marker, label_text(data.split.cutoff), data.split.inclusive)


def _warn_of_plan(
    data: DriftData, has_baseline: Sequence[bool], options: DriftOptions, run: Run
) -> None:
    warn_of_ranking(data.baseline, rank(data.baseline.cases, data.baseline.controls), run)
    if options.min_events < USUAL_MIN_EVENTS:
        run.warn(
            "small_sample",
            f"Periods are judged on as few as {options.min_events} cases or controls. With fewer "
            f"than {USUAL_MIN_EVENTS}, the chance of a false alert is only roughly as planned.",
        )
    if lacking := [c.name for c, has in zip(data.cohorts, has_baseline, strict=True) if not has]:
        run.warn(
            "no_baseline",
            f"These groups have fewer than {options.min_events} cases or controls in the baseline, "
            f"and are not judged by themselves: {listed(lacking)}. A later baseline could do so.",
        )
    if options.risks:
        distances = np.abs(data.cohorts[0].scores - 0.5)
        if n_extreme := np.count_nonzero(distances > 0.5 - calibration.LEAST_RISK):
            run.warn(
                "extreme_risks",
                f"{n_extreme:,} risk(s) are within a millionth of 0 or 1. For the calibration "
                "slope they were moved to that distance.",
            )


def _warn_of_periods(result: DriftResult, options: DriftOptions, run: Run) -> None:
    mature = [each for each in result.periods if each.state != "provisional"]
    titled = [("baseline", result.baseline), *((each.period, each) for each in mature)]
    if incomplete := [title for title, rows in titled if has_many_unknown(rows)]:
        run.warn(
            "many_unknown",
            f"Over a fifth of the outcomes are unknown in {listed(incomplete)}. Those rows were "
            'left out, which may bias the verdict. If they are still to come, set "mature_until".',
        )
    if empty := [each.period for each in mature if each.is_empty]:
        run.warn("empty_periods", f"There are no rows for {listed(empty)}. Is an export missing?")
    cohorts: dict[str, DriftResult | Group] = {"": result}
    cohorts |= {f" in {quoted(group.name)}": group for group in result.groups or []}
    if undefined := [
        MEASURES[measure] + where
        for where, cohort in cohorts.items()
        if (looks := [each.judged for each in cohort.periods if each.is_judged])
        for measure in options.measures
        if any(rows.estimate_of(measure).estimate is None for rows in (cohort.baseline, *looks))
    ]:
        run.warn(
            "undefined_measure",
            f"In the baseline or in some periods these could not be estimated, and so were not "
            f"judged there: {words.series(undefined)}. A PPV needs a positive result, and a slope "
            "needs risks that vary, and that overlap between cases and controls.",
        )
