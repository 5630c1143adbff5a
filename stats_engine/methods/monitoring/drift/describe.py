"""`drift` in words, tables and charts."""

from collections.abc import Iterator, Sequence

from stats_engine.methods.monitoring.drift.evidence import LONGEST_WINDOW
from stats_engine.methods.monitoring.drift.plots import STYLES, measure_chart
from stats_engine.methods.monitoring.drift.reasons import movement
from stats_engine.methods.monitoring.drift.schema import (
    AT_CUTOFF,
    MEASURES,
    OF_CALIBRATION,
    DriftOptions,
    DriftResult,
    Group,
    Measure,
    Performance,
    Period,
)
from stats_engine.presentation import aucs, words
from stats_engine.presentation.forest import forest_chart
from stats_engine.presentation.model import Chart, Presentation, Table
from stats_engine.spec import Spec

MOST_GROUPS_IN_FULL = 8
MOST_GROUP_CHARTS = 12


def describe(result: DriftResult, options: DriftOptions, spec: Spec) -> Presentation:
    everybody = Group(name=spec.markers[0].name, baseline=result.baseline, periods=result.periods)
    groups = _most_pressing(result.groups or [])
    tables = [
        _periods_table("Periods", everybody, options),
        _measures_table(f"At the rule {result.rule}", everybody, AT_CUTOFF, options),
        _measures_table("Calibration", everybody, OF_CALIBRATION, options),
        _groups_table(result.groups or [], options),
        *(_periods_table(f"Periods in {group.name}", group, options) for group in groups),
    ]
    return Presentation(
        headline=words.paragraph(*_headline(result, options, everybody.name)),
        tables=[table for table in tables if table and table.rows],
        charts=_charts(everybody, groups, options),
        methods=words.paragraph(*_design(result, options, spec), *_method(result, options)),
    )


def _last_judged(periods: Sequence[Period]) -> Period | None:
    return next((each for each in reversed(periods) if each.is_judged), None)


def _alerted(group: Group) -> list[Measure]:
    signals = (signal for period in group.periods for signal in period.signals)
    return list(dict.fromkeys(each.measure for each in signals if each.state == "alert"))


def _most_pressing(groups: Sequence[Group]) -> list[Group]:
    """Those that there is room to show in full: first any that had an alert."""
    return sorted(groups, key=lambda group: not _alerted(group))[:MOST_GROUPS_IN_FULL]


def _headline(result: DriftResult, options: DriftOptions, marker: str) -> Iterator[str]:
    cohorts = [("", result.periods), *((f"in {g.name}, ", g.periods) for g in result.groups or [])]
    latest = [(where, last) for where, periods in cohorts if (last := _last_judged(periods))]
    alerts = [
        f"{where}the {movement(last.signals[0])}" for where, last in latest if last.state == "alert"
    ]
    past = [each.period for _, periods in cohorts for each in periods if each.state == "alert"]
    if alerts:
        more = f"; and {len(alerts) - 3} more" if alerts[3:] else ""
        yield f"Alert for {marker}: {'; '.join(alerts[:3])}{more}."
        yield "An alert asks for a review, and proves no fault."
    elif not latest:
        yield f"No period can be judged yet for {marker}."
    else:
        until = latest[0][1].period
        if past:
            ended = next(each.period for each in reversed(result.periods) if each.period in past)
            yield f"As of {until} there is no alert for {marker}; the last was in {ended}."
        else:
            yield f"Up to {until}, {marker} shows no clear loss."
        if any(last.state == "watch" for _, last in latest):
            yield "The latest period is one to watch."
    mature = [each for each in result.periods if each.state != "provisional"]
    if latest and mature[-1].state == "insufficient":
        yield f"{mature[-1].period} has too few cases or controls to be judged."
    yield f"The baseline AUC is {words.with_interval(result.baseline.auc, options.level)}."
    if not alerts and (loss := result.plan.detectable_loss):
        yield f"A loss under {words.number(loss)} could well go unnoticed."


def _cell(rows: Performance, measure: Measure) -> str:
    estimate = rows.estimate_of(measure)
    return (words.percent_with_interval if measure in AT_CUTOFF else words.with_interval)(estimate)


def _heading(measure: Measure, options: DriftOptions) -> str:
    return f"{words.capitalised(MEASURES[measure])} ({words.percent(options.level)} CI)"


def _periods_table(title: str, cohort: Group, options: DriftOptions) -> Table:
    periods = cohort.periods
    rows = [cohort.baseline, *periods]
    excluded = {"Excluded": [f"{each.n_excluded:,}" for each in rows]}
    clusters = {"Clusters": [f"{each.n_clusters or 0:,}" for each in rows]}
    columns = {
        "Period": ["Baseline", *(each.period for each in periods)],
        "Cases": [f"{each.n_cases:,}" for each in rows],
        "Controls": [f"{each.n_controls:,}" for each in rows],
        **(clusters if cohort.baseline.n_clusters is not None else {}),
        **(excluded if any(each.n_excluded for each in rows) else {}),
        _heading("auc", options): [_cell(each, "auc") for each in rows],
        "State": [words.MISSING, *(STYLES[each.state][0] for each in periods)],
        "Why": [f"Up to {options.baseline_until}.", *(each.reason for each in periods)],
    }
    note = "An interval describes its period alone. The state weighs the earlier periods too."
    return Table.of_columns(title, columns, note)


def _measures_table(
    title: str, cohort: Group, measures: Sequence[Measure], options: DriftOptions
) -> Table | None:
    if measures[0] not in options.measures:
        return None
    rows = [cohort.baseline, *cohort.periods]
    columns = {"Period": ["Baseline", *(each.period for each in cohort.periods)]}
    columns |= {_heading(name, options): [_cell(each, name) for each in rows] for name in measures}
    return Table.of_columns(title, columns)


def _groups_table(groups: Sequence[Group], options: DriftOptions) -> Table:
    latest = [_last_judged(group.periods) for group in groups]
    columns = {
        "Group": [group.name for group in groups],
        "Baseline cases": [f"{group.baseline.n_cases:,}" for group in groups],
        f"Baseline {_heading('auc', options)}": [_cell(group.baseline, "auc") for group in groups],
        "Last judged": [each.period if each else words.MISSING for each in latest],
        "State": [STYLES[each.state][0] if each else "Not judged" for each in latest],
        "Why": [each.reason if each else "Too few cases or controls." for each in latest],
    }
    note = f"The periods of {MOST_GROUPS_IN_FULL} groups follow, first of any that had an alert."
    return Table.of_columns("Groups", columns, note if groups[MOST_GROUPS_IN_FULL:] else "")


def _charts(everybody: Group, groups: Sequence[Group], options: DriftOptions) -> list[Chart]:
    """Every measure for everybody; for a group, its AUC and whatever else had an alert."""
    if not everybody.periods:
        baselines = [(cohort.name, cohort.baseline.auc) for cohort in (everybody, *groups)]
        return [forest_chart("The baseline", baselines, "AUC")]
    of_groups: list[tuple[Group, Measure]] = [
        (group, measure)
        for group in groups
        for measure in options.measures
        if measure == "auc" or measure in _alerted(group)
    ]
    wanted = [(everybody, measure) for measure in options.measures] + of_groups[:MOST_GROUP_CHARTS]
    return [
        measure_chart(measure, cohort.name, cohort.baseline, cohort.periods, options.level)
        for cohort, measure in wanted
    ]


def _design(result: DriftResult, options: DriftOptions, spec: Spec) -> Iterator[str]:
    yield from aucs.truth_sentences(result.reference, spec)
    yield (
        f"Rows were divided into periods by {spec.columns['period']}, and those up to "
        f"{options.baseline_until} formed the baseline ({result.baseline.n_cases:,} cases and "
        f"{result.baseline.n_controls:,} controls). Rows of unknown outcome were excluded."
    )
    if options.mature_until:
        yield f"Periods after {options.mature_until} lacked complete outcomes, and were not judged."
    yield (
        f"A period with fewer than {options.min_events} cases or controls was judged together "
        "with the next."
    )
    if group := spec.columns.get("group"):
        yield f"Each {group} with as many in the baseline was also judged by itself."
    if cluster := spec.columns.get("cluster"):
        yield (
            f"Rows with the same {cluster} formed a cluster, and variances allow for correlation "
            "within clusters (Obuchowski 1997), also across periods."
        )


def _method(result: DriftResult, options: DriftOptions) -> Iterator[str]:
    yield "The area under the empirical ROC curve (AUC) was followed, with ties counting half."
    if result.rule:
        yield f"So were the sensitivity, specificity and PPV of the fixed rule {result.rule}."
    if options.risks:
        yield (
            "Calibration was followed by the ratio of observed to expected cases, and by the "
            "slope of a logistic regression on the logit of the risk."
        )
    beyond = f" by more than {options.margin:g}" if options.margin else ""
    yield (
        f"In each period, the last 1 to {LONGEST_WINDOW} periods, and all since the baseline, "
        "were compared with everything before them by a z statistic with pooled variance, "
        "corrected for skewness. "
        f"An alert was given when a measure had worsened{beyond}, at limits set by simulation "
        f"for a chance of at most {words.percent(options.false_alarm)} of any false alert in "
        f"{options.horizon} periods, over all measures and groups. The "
        f"{words.percent(options.level)} confidence intervals are not adjusted for repeated looks."
    )
    plan = result.plan
    if plan.detectable_loss:
        yield (
            f"With {plan.n_cases:,} cases and {plan.n_controls:,} controls in a period, a loss of "
            f"{words.number(plan.detectable_loss)} in AUC would be detected within {plan.within} "
            f"periods with a probability of about {words.percent(plan.power)}."
        )
