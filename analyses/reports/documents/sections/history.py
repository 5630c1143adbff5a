"""Every analysis of a study, so that a reader can see what the reported ones were chosen from."""

from collections import Counter
from collections.abc import Sequence

from analyses.reports.documents.draft import Draft, plain_rows
from analyses.reports.documents.material import Count, Finding, History, PastAnalysis
from analyses.reports.documents.phrases import counted, day
from stats_engine.presentation.words import MISSING, capitalised, paragraph

KINDS = ["planned", "exploratory", "reproduction"]
HEADINGS = ["Id", "Submitted", "By", "Title", "Data", "Kind", "State", "Here"]
LONGEST_TITLE = 80


def write(draft: Draft, history: History, findings: Sequence[Finding]) -> None:
    draft.appendix("Every analysis of this study")
    n_run, n_listed = sum(count.n for count in history.counts), len(history.newest)
    draft.say(
        f"The study has {counted(n_run, 'analysis', 'analyses')}, counting those that failed or "
        "were cancelled. An analysis cannot be deleted."
    )
    headings = ["State", *map(capitalised, KINDS), "All"]
    draft.table("Analyses by state and kind", headings, plain_rows(_totals(history.counts)))
    numbers = {each.record.provenance.analysis: each.number for each in findings}
    rows = [[*_cells(each), str(numbers.get(each.id, MISSING))] for each in history.newest[::-1]]
    note = paragraph(
        "Here: its number in this report. Data: the version. Id: its first eight digits.",
        "* Marked after submission." if any(e.is_remarked for e in history.newest) else None,
        f"The {n_run - n_listed:,} earlier ones are counted in the table before, and listed on "
        "the study's Analyses page."
        if n_run > n_listed
        else None,
    )
    which = "All analyses" if n_run <= n_listed else f"The latest {n_listed:,} analyses"
    draft.table(f"{which}, in order of submission", HEADINGS, plain_rows(rows), note)


def _totals(counts: Sequence[Count]) -> list[list[str]]:
    by_state: dict[str, Counter[str]] = {}
    for count in sorted(counts, key=lambda count: (count.status != "succeeded", count.status)):
        by_state.setdefault(count.status, Counter())[_kind(count)] += count.n
    by_state["all"] = sum(by_state.values(), Counter[str]())
    return [
        [capitalised(state), *(f"{found[kind]:,}" for kind in KINDS), f"{found.total():,}"]
        for state, found in by_state.items()
    ]


def _cells(analysis: PastAnalysis) -> list[str]:
    return [
        str(analysis.id)[:8],
        day(analysis.created_at).replace(" ", "\N{NO-BREAK SPACE}"),
        analysis.created_by,
        analysis.title[:LONGEST_TITLE] + "…" * (len(analysis.title) > LONGEST_TITLE),
        str(analysis.version or MISSING),
        _kind(analysis) + "*" * analysis.is_remarked,
        analysis.status,
    ]


def _kind(analyses: Count | PastAnalysis) -> str:
    return "reproduction" if analyses.is_reproduction else analyses.purpose
