"""A guideline's items: where the report speaks to each, and what is left to the authors."""

from collections import Counter

from analyses.reports.documents.checklists.items import Checklist, Item
from analyses.reports.documents.draft import Draft
from analyses.reports.documents.evidence import Evidence
from analyses.reports.documents.model import Row
from analyses.reports.documents.phrases import cited

GIVEN, PARTLY, OPEN = "Given", "In part", "Open"
HEADINGS = ["Item", "What to report", "State", "Where, and what is missing"]
STATE = HEADINGS.index("State")


def write(draft: Draft, checklist: Checklist) -> None:
    draft.appendix(f"{checklist.name} checklist")
    rows = []
    for title, items in checklist.parts.items():
        rows += [Row(cells=[title], role="band"), *(_row(item, draft.evidence) for item in items)]
    states = Counter(row.cells[STATE] for row in rows if row.role != "band")
    draft.say(
        f"Of the {states.total()} items and sub-items, this report gives {states[GIVEN]} and part "
        f"of {states[PARTLY]}; {states[OPEN]} are open for the authors to write. The checklist is "
        f"an aid to writing. It does not show that a study or manuscript follows {checklist.name}."
    )
    note = f"The items are paraphrased. For their full text see {checklist.citation}."
    draft.table(f"{checklist.name} items", HEADINGS, rows, note)


def _row(item: Item, evidence: Evidence) -> Row:
    if not (item.topic and (places := evidence.places(item.topic))):
        return Row(cells=[item.number, item.asks, OPEN, ""], role="open")
    absent = [name for topic, name in item.also if not evidence.places(topic)]
    gaps = [*evidence.gaps(item.topic), *absent, *filter(None, [item.remainder])]
    missing = f" Missing: {'; '.join(gaps)}." if gaps else ""
    state = PARTLY if gaps else GIVEN
    return Row(cells=[item.number, item.asks, state, f"{cited(places)}.{missing}"])
