"""For each cohort: the flow diagram, the numbers analysed, and who they were."""

from collections.abc import Sequence

from analyses.reports.documents import characteristics
from analyses.reports.documents.cohorts import Cohort
from analyses.reports.documents.draft import Draft, Picture, plain_rows
from analyses.reports.documents.evidence import Topic
from analyses.reports.documents.flow import BRANCH_REASONS, Flow, Stage, trace
from analyses.reports.documents.flow_chart import MOST_BRANCHES, distinct_ends, flow_chart, in_words
from analyses.reports.documents.material import Unavailable
from analyses.reports.documents.phrases import cited, counted, ranges
from stats_engine.data.truth import Truth
from stats_engine.presentation.words import MISSING, capitalised, paragraph, series


def write(draft: Draft, cohorts: Sequence[Cohort]) -> None:
    place = draft.section("Participants")
    for cohort in cohorts:
        if len(cohorts) > 1:
            draft.heading(f"{cited(each.name for each in cohort.results)}: {_name(cohort)}")
        flow = trace(cohort)
        draft.say(paragraph(*_handling(cohort, flow)))
        draft.evidence.found(place, Topic.EXCLUSIONS)
        _write_flow(draft, cohort, flow)
        _write_numbers(draft, cohort, flow)
        if flow.truth:
            _write_characteristics(draft, cohort, flow.truth)


def _name(cohort: Cohort) -> str:
    clusters = f", clustered by {cohort.cluster}" if cohort.cluster else ""
    return f"{cohort.classes.column} in {cohort.source.name.lower()}{clusters}"


def _handling(cohort: Cohort, flow: Flow) -> list[str | None]:
    unit, treatment = cohort.unit, "as clusters" if cohort.cluster else "as independent"
    return [
        f"A {unit} whose reference result was missing, or was neither a case's nor a control's, "
        "was excluded and never counted as a control. One without a test result was excluded for "
        "that test, and for any test paired with it. No missing value was imputed.",
        cohort.repeated
        and f"Several rows may share a value of {cohort.repeated}; they were analysed {treatment}. "
        "Cases and controls are counted in rows.",
        flow.undivided_because
        and "The exclusions cannot be divided by reason, nor the participants described, because "
        f"{flow.undivided_because}.",
    ]


def _write_flow(draft: Draft, cohort: Cohort, flow: Flow) -> None:
    source, n_ends = cohort.source, len(distinct_ends(flow))
    is_late = not source.knows_import or source.is_appended
    caption = paragraph(
        "Flow of participants. Each exclusion is counted under its first reason.",
        "Exclusions at import are not shown." if is_late else None,
        "Each branch starts from the whole box above." if 1 < n_ends <= MOST_BRANCHES else None,
        "The next table continues it for each marker." if n_ends > MOST_BRANCHES else None,
    )
    picture = Picture(flow_chart(flow, cohort.repeated_unit), caption, in_words(flow))
    draft.evidence.found(draft.wide_figure(picture), Topic.FLOW)
    if is_late:
        draft.evidence.lacks("the exclusions at import", Topic.FLOW)
    if flow.undivided_because:
        draft.evidence.lacks("the number excluded for each reason", Topic.FLOW, Topic.EXCLUSIONS)


def _write_numbers(draft: Draft, cohort: Cohort, flow: Flow) -> None:
    analyses: dict[tuple[str, Stage], list[int]] = {}
    for number, marker, stage in flow.branches:
        analyses.setdefault((marker, stage), []).append(number)
    met = {reason for _, stage in analyses for reason, _ in stage.losses}
    reasons = sorted(met, key=BRANCH_REASONS.index)
    headings = ["Marker", "Analysis", *reasons, "Analysed", "Cases", "Controls"]
    headings += [capitalised(f"{cohort.repeated_unit}s")] if cohort.repeated else []
    rows = []
    for (marker, stage), numbers in analyses.items():
        counts: list[int | None] = [dict(stage.losses).get(reason, 0) for reason in reasons]
        counts += [stage.n, *(stage.classes or ()), *[stage.n_repeated] * bool(cohort.repeated)]
        rows.append(
            [marker, ranges(numbers), *(MISSING if n is None else f"{n:,}" for n in counts)]
        )
    start = flow.trunk[-1]
    note = f"Each line starts from the {counted(start.n, start.unit)} in the box “{start.label}”."
    table = draft.table("Numbers analysed", headings, plain_rows(rows), note)
    draft.evidence.found(table, Topic.NUMBERS_ANALYSED, Topic.EXCLUSIONS)


def _write_characteristics(draft: Draft, cohort: Cohort, truth: Truth) -> None:
    try:
        found = characteristics.describe(cohort, truth)
    except Unavailable as why:
        draft.say(f"The participants cannot be described, because {why}.", tone="quiet")
        return
    if not found.rows:
        return
    n_cases, n_controls = truth.case_rows.size, truth.control_rows.size
    sizes = {"All": n_cases + n_controls, "Cases": n_cases, "Controls": n_controls}
    headings = ["Characteristic", *(f"{side} (n = {n:,})" for side, n in sizes.items())]
    traits = cohort.source.traits
    limited = [name for name in found.described if traits and name in traits.limits]
    note = paragraph(
        f"Identifiers, dates and free text are left out. Values that fewer than "
        f"{characteristics.FEWEST} subjects share are pooled, and quartiles of so few withheld.",
        f"Those of {series(limited)} are not interpolated, as some results lie beyond a detection "
        "limit."
        if limited
        else None,
        f"{counted(found.n_passed_over, 'further column is', 'further columns are')} not shown."
        if found.n_passed_over
        else None,
    )
    caption = f"Characteristics of the {cohort.unit}s with a reference result, by outcome"
    table = draft.table(caption, headings, found.rows, note)
    markers = {marker.column for each in cohort.results for marker in each.spec.markers}
    if set(found.described) - markers:
        draft.evidence.found(table, Topic.CHARACTERISTICS)
    if markers & set(found.described):
        draft.evidence.found(table, Topic.RESULTS_BY_REFERENCE)
    if markers - set(found.described):
        draft.evidence.lacks("the distribution of every marker", Topic.RESULTS_BY_REFERENCE)
