"""A reader study's files through the form, with no JSON, and through REST."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from analyses.models import Answer, ColumnPiece, Dataset, Study
from tests.importing.test_readings import BY_COLUMN, LAYOUTS, READERS, TRUTH, csv, wide
from tests.service.api import work
from tests.service.web.desk import Desk, words
from tests.service.web.test_uploads import SETTLE, arrival

CROSSED = "3 readers read 6 cases in 2 modalities. The design is fully crossed"
FILES, KEYS = LAYOUTS["a column for each reader and modality"]


def test_files_named_like_ratings_show_their_design_at_once(visit):
    desk = Desk(visit("outsider"), "/", FILES)
    assert CROSSED in words(desk.choose())
    assert not Dataset.objects.exists()
    page = arrival(desk.client, desk.press(SETTLE))
    assert CROSSED in page
    assert "Who read what, and is anything amiss?" in page
    assert Study.objects.get().name == "Reader study"


def test_a_workbook_is_stacked_from_the_choice_of_sheets(visit):
    desk = Desk(visit("outsider"), "/", LAYOUTS["a sheet for each reader"][0])
    desk.choose()
    desk.press("Stack the readers' ratings")
    assert "Tick at least one under Case id" in words(
        desk.press("See the design", {"readings-case": []})
    )
    desk.change({"readings-case": ["id"], "readings-reader": "A column"})
    desk.change({"readings-reader_column": "site", "readings-reader": "Sheet names"})
    assert CROSSED in arrival(desk.client, desk.press(SETTLE))


def test_one_file_is_stacked_when_the_box_is_ticked(visit):
    rows = wide([(reader, "CT") for reader in READERS], "{}")
    content = csv([*row, truth] for row, (_, truth, _) in zip(rows, TRUTH, strict=True))
    desk = Desk(visit("outsider"), "/", {"study.csv": content})
    assert "3 readers read 6 cases." in words(desk.choose({"ratings": "It is a reader study"}))
    assert "18 rows, 4 columns" in arrival(desk.client, desk.press(SETTLE))


def test_rest_stores_the_table_that_the_page_does(visit, owner, study):
    desk = Desk(visit("outsider"), "/", FILES)
    desk.choose()
    desk.press(SETTLE)
    form = {
        "file": [SimpleUploadedFile(*file) for file in FILES.items()],
        "recipe": json.dumps({"readings": BY_COLUMN | KEYS}),
    }
    reply = owner.http.post(f"/api/v1/studies/{study}/datasets/", form)
    assert reply.status_code == 201
    assert Dataset.objects.filter(sha256=reply.json()["sha256"]).count() == 2


def test_erasing_takes_the_case_ids_out_of_the_report_and_the_results(owner, study):
    table = b"id,R1,R2,truth\nQx1,1,2,0\nQx2,3,,1\nQx3,4,5,1\n"
    dataset = owner.send(study, table, recipe=json.dumps({"readings": BY_COLUMN}))
    spec = {"method": "reader_design", "reference": "truth", "markers": ["rating"]}
    roles = {"reader": "reader", "case": "case"}
    owner.create(f"studies/{study}/analyses/", spec | {"columns": roles})
    work()

    def stored():
        return str(Dataset.objects.values().get()), bytes(Answer.objects.get().document).decode()

    assert all("Qx2" in text for text in stored())
    owner.call("POST", f"datasets/{dataset['id']}/erase/", {"results": "erase"})
    assert not any("Qx" in text for text in stored())
    assert not ColumnPiece.objects.exists()
