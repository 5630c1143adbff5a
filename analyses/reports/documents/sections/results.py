"""Each analysis: what it found, how, and what it takes to find that again."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from analyses.reports.documents.draft import MOST_ROWS, Draft, Picture, plain_rows
from analyses.reports.documents.evidence import Evidence, Topic
from analyses.reports.documents.material import Finding, Record
from analyses.reports.documents.phrases import moment
from analyses.reports.documents.sections.summary import warnings_of
from stats_engine.presentation.model import Chart
from stats_engine.presentation.words import capitalised, paragraph

MOST_FIGURES = 24
LONGEST_OPTIONS = 1500

# A result covers a topic when some part of it has a value for all of these keys.
SHAPES = [
    ({"estimate", "ci"}, Topic.ESTIMATES),
    ({"tp", "fp", "fn", "tn"}, Topic.RESULTS_BY_REFERENCE),
    ({"intervals"}, Topic.RESULTS_BY_REFERENCE),
    ({"cutoff", "rule"}, Topic.CUTOFFS),
    ({"intervals"}, Topic.CUTOFFS),
    ({"youden"}, Topic.CUTOFFS),
    ({"observed_expected"}, Topic.CALIBRATION),
    ({"net_benefit"}, Topic.CLINICAL_UTILITY),
    ({"groups"}, Topic.SUBGROUPS),
    ({"n_total", "power"}, Topic.SAMPLE_SIZE),
]
# With data, `n_total` alone is those who were analysed.
SHAPES_WITHOUT_DATA = [({"n_total"}, Topic.SAMPLE_SIZE)]


def write(draft: Draft, findings: Sequence[Finding]) -> None:
    draft.section("Results")
    for finding in findings:
        shown, name = finding.presentation, finding.name
        draft.heading(f"{name}. {finding.title}")
        draft.say(_standing(finding.record), tone="quiet")
        draft.say(shown.headline, tone="finding")
        for warning in warnings_of(finding):
            draft.say(warning, lead="Warning.", tone="warning")
        for table in (each.leading for each in shown.tables):
            caption = f"{table.title} ({name.lower()})"
            draft.table(caption, table.columns, plain_rows(table.rows), table.note)
        draft.figures([_picture(chart, finding) for chart in shown.charts[:MOST_FIGURES]])
        if len(shown.charts) > MOST_FIGURES:
            cut = f"Only the first {MOST_FIGURES} of {len(shown.charts):,} figures are printed."
            draft.say(cut, tone="quiet")
        if finding.record.notes.strip():
            draft.heading("Notes", 3)
            draft.say(finding.record.notes)
        draft.heading("Methods", 3)
        draft.say(shown.methods)
        draft.heading("Provenance", 3)
        draft.facts(_provenance(finding))
        _note_topics(draft.evidence, finding)


def _standing(record: Record) -> str:
    mark = "Not marked as planned or exploratory."
    if record.purpose and record.purpose_changed_at:
        changed = moment(record.purpose_changed_at)
        mark = f"Marked {record.purpose}. The mark was changed after submission, last on {changed}."
    elif record.purpose:
        mark = f"{capitalised(record.purpose)}, as marked when it was submitted."
    if not (original := record.reproduces):
        return mark
    verdict = "is identical" if original.identical else "differs"
    return paragraph(mark, f"It repeats analysis {original.analysis}, and its result {verdict}.")


def _picture(chart: Chart, finding: Finding) -> Picture:
    description = f"{chart.title}. The analysis found: {finding.presentation.headline}"
    return Picture(chart, f"{chart.title} ({finding.name.lower()})", description)


def _provenance(finding: Finding) -> Iterator[tuple[str, str | None]]:
    provenance, spec = finding.record.provenance, finding.spec
    if provenance.analysis:
        yield "Analysis id", str(provenance.analysis)
    if provenance.created_at:
        yield "Submitted", f"{moment(provenance.created_at)}, by {provenance.created_by}"
    if dataset := provenance.dataset:
        yield "Data", f"Version {dataset.version}"
    elif finding.source:
        yield "Data", finding.source.name
    yield "Method", f"{spec.method}, version {provenance.method_version}; seed {spec.seed}"
    options = "; ".join(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in spec.options.items()
        if value is not None
    )
    yield "Options", options[:LONGEST_OPTIONS] + "…" * (len(options) > LONGEST_OPTIONS)
    yield "Software", ", ".join(map(" ".join, provenance.software.items()))
    yield "Result SHA-256", provenance.result_sha256


def topics_of(finding: Finding) -> set[Topic]:
    shapes = set(_shapes(finding.record.result))
    known = SHAPES if finding.source else SHAPES + SHAPES_WITHOUT_DATA
    return {topic for keys, topic in known if any(keys <= shape for shape in shapes)}


def _note_topics(evidence: Evidence, finding: Finding) -> None:
    topics = topics_of(finding)
    evidence.found(finding.name, Topic.SOFTWARE, *topics)
    if any(len(table.rows) > MOST_ROWS for table in finding.presentation.tables):
        evidence.lacks(f"the rows of {finding.name.lower()} that are not printed", *topics)
    if finding.source:
        evidence.found(finding.name, Topic.METHODS)
        if Topic.ESTIMATES not in topics:
            evidence.lacks(f"intervals for {finding.name.lower()}", Topic.ESTIMATES)
    if warnings_of(finding):
        evidence.found(finding.name, Topic.WARNINGS)
    if not finding.record.purpose or finding.record.purpose_changed_at:
        gap = "whether each was specified in advance"
        evidence.lacks(gap, *topics & {Topic.CUTOFFS, Topic.SUBGROUPS})


def _shapes(part: Any) -> Iterator[frozenset[str]]:
    """The keys that have a value, of every object in a result."""
    if isinstance(part, dict):
        yield frozenset(key for key, value in part.items() if value is not None and value != [])
        for value in part.values():
            yield from _shapes(value)
    elif isinstance(part, list) and part and isinstance(part[0], dict):
        for item in part:
            yield from _shapes(item)
