"""From material to a document: the one place that knows a report's parts and their order."""

from analyses.reports.documents.checklists.items import Checklist
from analyses.reports.documents.cohorts import Cohort, TalliedCohort, cohorts_of, tallied_cohorts_of
from analyses.reports.documents.draft import Draft
from analyses.reports.documents.material import Material
from analyses.reports.documents.model import Document
from analyses.reports.documents.phrases import moment
from analyses.reports.documents.sections import (
    checklist,
    data,
    history,
    participants,
    results,
    summary,
)

LONGEST_RUNNING_TITLE = 80
LONGEST_TITLE = 255  # in a Word file's properties


def compose(material: Material, guideline: Checklist) -> Document:
    draft = Draft()
    summary.write(draft, material)
    if material.sources:
        data.write(draft, material)
    cohorts: list[Cohort | TalliedCohort] = [*cohorts_of(material.findings)]
    cohorts += tallied_cohorts_of(material.findings)
    if cohorts:
        participants.write(draft, cohorts)
    results.write(draft, material.findings)
    if material.history:
        history.write(draft, material.history, material.findings)
    checklist.write(draft, guideline)
    by = f" by {material.author}" if material.author else ""
    made = f"Report made{by} on {moment(material.created)}"
    return Document(
        title=_shortened(material.title, LONGEST_TITLE),
        subtitle=" · ".join(filter(None, [material.context, made])),
        running_title=_shortened(material.title, LONGEST_RUNNING_TITLE),
        author=material.author,
        created=material.created,
        blocks=draft.blocks,
    )


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
