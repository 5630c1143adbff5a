"""The findings at a glance."""

from analyses.reports.documents.draft import Draft
from analyses.reports.documents.evidence import Topic
from analyses.reports.documents.material import Finding, Material
from analyses.reports.documents.phrases import counted
from stats_engine.presentation.words import paragraph

ALTERED = "This result does not match its recorded hash: it was changed after it was computed."


def write(draft: Draft, material: Material) -> None:
    draft.evidence.found(draft.section("Summary of findings"), Topic.SUMMARY)
    draft.say(material.description)
    for finding in material.findings:
        marks = f" ({mark})" if (mark := purpose_of(finding)) else ""
        warnings = warnings_of(finding)
        caution = f"See its {'warnings' if warnings[1:] else 'warning'}." if warnings else None
        text = paragraph(finding.presentation.headline, caution)
        draft.say(text, lead=f"{finding.name}{marks}.")
    if material.history:
        n_run = sum(count.n for count in material.history.counts)
        draft.say(
            f"This report presents {len(material.findings):,} of the "
            f"{counted(n_run, 'analysis', 'analyses')} submitted in this study. Appendix A "
            "accounts for all of them. No p-value is adjusted for the number of analyses.",
            tone="quiet",
        )


def purpose_of(finding: Finding) -> str:
    record = finding.record
    changed = ", marked after submission" if record.purpose_changed_at else ""
    return f"{record.purpose}{changed}" if record.purpose else ""


def warnings_of(finding: Finding) -> list[str]:
    messages = [warning.message for warning in finding.record.warnings]
    return messages if finding.is_intact else [ALTERED, *messages]
