"""For each cohort: the flow diagram, the numbers analysed, and who they were."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from analyses.reports.documents import characteristics
from analyses.reports.documents.cohorts import Cohort, TalliedCohort, role
from analyses.reports.documents.draft import MOST_ROWS, Draft, Picture, plain_rows
from analyses.reports.documents.evidence import Topic
from analyses.reports.documents.flow import BRANCH_REASONS, Flow, Stage, trace, trace_tallies
from analyses.reports.documents.flow_chart import MOST_BRANCHES, distinct_ends, flow_chart, in_words
from analyses.reports.documents.material import Finding, Source, Unavailable
from analyses.reports.documents.phrases import cited, counted, ranges
from analyses.reports.documents.sections.results import topics_of
from stats_engine.presentation.words import MISSING, capitalised, paragraph, series


def write(draft: Draft, cohorts: Sequence[Cohort | TalliedCohort]) -> None:
    is_of_people = any(isinstance(c, Cohort) or c.unit == "participant" for c in cohorts)
    place = draft.section("Participants" if is_of_people else "What was analysed")
    draft.evidence.found(place, Topic.EXCLUSIONS)
    for cohort in sorted(cohorts, key=lambda each: each.findings[0].number):
        if len(cohorts) > 1:
            draft.heading(f"{cited(each.name for each in cohort.findings)}: {_name(cohort)}")
        if isinstance(cohort, Cohort):
            described = _write_cases_and_controls(draft, cohort)
        else:
            described = _write_tallied(draft, cohort)
        tabulated = [f for f in cohort.findings if Topic.RESULTS_BY_REFERENCE in topics_of(f)]
        if _markers(cohort.findings) - described - _markers(tabulated):
            draft.evidence.lacks("a table of this for every marker", Topic.RESULTS_BY_REFERENCE)


def _write_cases_and_controls(draft: Draft, cohort: Cohort) -> set[str]:
    """Returns the columns that it describes in full."""
    flow = trace(cohort)
    draft.say(paragraph(*_handling(cohort, flow)))
    _write_flow(draft, cohort.source, flow, "participants", cohort.repeated_unit)
    _write_numbers(draft, cohort, flow)
    if not (truth := flow.truth):
        return set()
    whose = f"the {cohort.unit}s with a reference result"
    return _write_characteristics(draft, cohort, whose, lambda: characteristics.by_class(truth))


def _write_tallied(draft: Draft, cohort: TalliedCohort) -> set[str]:
    flow = trace_tallies(cohort)
    if cohort.repeated:
        draft.say(
            f"Several rows may share a value of {cohort.repeated}, so a count of rows is not a "
            "count of participants."
        )
    _write_flow(draft, cohort.source, flow, f"{cohort.unit}s")
    _write_tallies(draft, flow)
    if not (cohort.unit == "participant" and (reference := cohort.spec.reference)):
        return set()
    sides = partial(characteristics.by_label, cohort.source, reference)
    return _write_characteristics(draft, cohort, "all participants in the table", sides)


def _write_tallies(draft: Draft, flow: Flow) -> None:
    analyses = _alike(flow)
    reasons = list(dict.fromkeys(reason for _, stage in analyses for reason, _ in stage.losses))
    has_makeup = any(stage.makeup for _, stage in analyses)
    rows = []
    for (name, stage), numbers in analyses.items():
        counts = [*(dict(stage.losses).get(reason, 0) for reason in reasons), stage.n]
        rows.append([name, ranges(numbers), *(f"{n:,}" for n in counts)])
        rows[-1] += [stage.makeup] * has_makeup
    headings = ["For", "Analysis", *reasons, "Analysed", *["Made up of"] * has_makeup]
    _write_table_of_numbers(draft, flow, headings, rows)


def _name(cohort: Cohort | TalliedCohort) -> str:
    reference, cluster = cohort.spec.reference, role(cohort.spec, "cluster")
    truth = f"{reference.column} in " if reference else ""
    return f"{truth}{cohort.source.name.lower()}{f', clustered by {cluster}' if cluster else ''}"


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


def _write_flow(
    draft: Draft, source: Source, flow: Flow, what: str, repeated_unit: str = "subject"
) -> None:
    n_ends = len(distinct_ends(flow))
    is_late = not source.knows_every_import
    caption = paragraph(
        f"Flow of {what}. Each exclusion is counted under its first reason.",
        "It starts after import: rows excluded there, as ineligible or otherwise, are not counted."
        if is_late
        else None,
        "A missing value fails a criterion." if not is_late and source.report["keep"] else None,
        "Each branch starts from the whole box above." if 1 < n_ends <= MOST_BRANCHES else None,
        "The next table continues it for each marker." if n_ends > MOST_BRANCHES else None,
    )
    picture = Picture(flow_chart(flow, repeated_unit), caption, in_words(flow))
    draft.evidence.found(draft.diagram(picture), Topic.FLOW)
    if is_late:
        draft.evidence.lacks("the exclusions at import", Topic.FLOW)
    if flow.undivided_because:
        draft.evidence.lacks("the number excluded for each reason", Topic.FLOW, Topic.EXCLUSIONS)


def _alike(flow: Flow) -> dict[tuple[str, Stage], list[int]]:
    """The analyses in which a marker has the same counts."""
    analyses: dict[tuple[str, Stage], list[int]] = {}
    for number, marker, stage in flow.branches:
        analyses.setdefault((marker, stage), []).append(number)
    return analyses


def _write_numbers(draft: Draft, cohort: Cohort, flow: Flow) -> None:
    analyses = _alike(flow)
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
    _write_table_of_numbers(draft, flow, headings, rows)


def _write_table_of_numbers(
    draft: Draft, flow: Flow, headings: Sequence[str], rows: Sequence[Sequence[str]]
) -> None:
    start = flow.trunk[-1]
    note = f"Each line starts from the {counted(start.n, start.unit)} in the box “{start.label}”."
    table = draft.table("Numbers analysed", headings, plain_rows(rows), note)
    draft.evidence.found(table, Topic.NUMBERS_ANALYSED, Topic.EXCLUSIONS)
    if len(rows) > MOST_ROWS:
        draft.evidence.lacks("the rows that are not printed", Topic.NUMBERS_ANALYSED)


def _write_characteristics(
    draft: Draft,
    cohort: Cohort | TalliedCohort,
    whose: str,
    find_sides: Callable[[], Mapping[str, characteristics.Rows]],
) -> set[str]:
    """Returns the columns that it describes in full, by outcome."""
    try:
        sides = find_sides()
        found = characteristics.describe(cohort, sides)
    except Unavailable as why:
        draft.say(f"The participants cannot be described, because {why}.", tone="quiet")
        return set()
    if not found.by_column:
        return set()
    is_by_outcome = len(sides) > 1
    headings = ["Characteristic", *(f"{side} (n = {each.size:,})" for side, each in sides.items())]
    caption = f"Characteristics of {whose}{', by outcome' * is_by_outcome}"
    rows = [row for rows in found.by_column.values() for row in rows]
    table = draft.table(caption, headings, rows, _characteristics_note(cohort.source, found))
    markers = _markers(cohort.findings)
    if found.by_column.keys() - markers:
        draft.evidence.found(table, Topic.CHARACTERISTICS)
    in_full = found.in_full if is_by_outcome else set()
    if markers & in_full:
        draft.evidence.found(table, Topic.RESULTS_BY_REFERENCE)
    return in_full


def _characteristics_note(source: Source, found: characteristics.Characteristics) -> str:
    traits = source.traits
    limited = [name for name in found.by_column if traits and name in traits.limits]
    return paragraph(
        "Median (lower to upper quartile), or number (%).",
        "Identifiers, dates and free text are left out. Values that fewer than "
        f"{characteristics.FEWEST} subjects share are pooled, and quartiles of so few withheld.",
        f"For {series(limited)}, a quartile next to a detection limit is the nearest result."
        if limited
        else None,
        f"{counted(found.n_passed_over, 'further column is', 'further columns are')} not shown."
        if found.n_passed_over
        else None,
    )


def _markers(findings: Iterable[Finding]) -> set[str]:
    return {marker.column for each in findings for marker in each.spec.markers}
