"""Small tables, and ways to read what a report says of them."""

import stats_engine
from analyses.importing import Upload, read_table
from analyses.reports.documents import CHECKLISTS
from analyses.reports.documents.answers import material_of
from analyses.reports.documents.cohorts import cohorts_of
from analyses.reports.documents.composing import compose
from analyses.reports.documents.flow import trace
from analyses.reports.documents.model import Table

# 16 rows: one has no id, one is a copy, two are children, one is from the south, one has no
# diagnosis and one an unclear one. That leaves 4 cases and 5 controls.
CLINIC = b"""mrn,age,site,ward,truth,a,b
p01,50,north,x,ill,9,8
p02,51,north,x,ill,8,7
p03,52,north,y,ill,7,
p04,53,north,y,ill,6,9
p05,54,north,x,well,1,2
p06,55,north,x,well,2,1
p07,56,north,y,well,,3
p08,57,north,y,well,3,4
p09,58,north,,well,4,5
p10,59,north,x,,5,5
p11,60,north,x,unclear,5,5
p12,12,north,x,ill,5,5
p13,13,south,x,well,5,5
p14,61,south,x,ill,5,5
p01,50,north,x,ill,9,8
,62,north,x,ill,5,5
"""
RECIPE = {
    "subject": "mrn",
    "keep": [{"column": "age", "min": 18}, {"column": "site", "in": ["north"]}],
}
REFERENCE = {"column": "truth", "positive": "ill", "negative": "well"}


def table_of(content=CLINIC, recipe=RECIPE):
    return read_table([Upload("clinic.csv", content)], recipe)


def answer_on(table, **changes):
    spec = {"method": "roc", "reference": REFERENCE, "markers": ["a"], "seed": 1} | changes
    return stats_engine.run(table.frame, table.spec(spec)).to_dict()


def flow_of(answers, table=None, recipe=None):
    [cohort] = cohorts_of(material_of(answers, table, recipe).findings)
    return trace(cohort)


def document_of(answers, table=None, recipe=None, checklist="stard"):
    return compose(material_of(answers, table, recipe), CHECKLISTS[checklist])


def all_text(document):
    return document.model_dump_json()


def rows_in(document, caption):
    [table] = [b for b in document.blocks if isinstance(b, Table) and caption in b.caption]
    return [row.cells for row in table.rows if row.role != "band"]
