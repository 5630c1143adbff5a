"""Files through the page: new studies, refusals that are settled there, and imports on workers."""

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from analyses import storage
from analyses.importing import Upload, read_table
from analyses.models import Dataset, Recipe, ResearchGroup, Study
from analyses.services import imports
from analyses.spool import Spool
from analyses.web.data import desk as desk_module
from tests.importing.saving import workbook
from tests.service.api import work
from tests.service.examples import TABLE
from tests.service.web.desk import Desk, words

CODED = b"outcome,crp\npoor,48\npoor,-999\ngood,3\ngood,5\n"
SETTLE = "Upload with these settings"


def cells(column):
    newest = Dataset.objects.versions().first()
    values = storage.load_columns(newest, [column])[column]
    return [None if value != value else value for value in values]


def arrival(client, reply):
    assert "HX-Redirect" in reply, words(reply)
    return words(client.get(reply["HX-Redirect"]))


@pytest.fixture
def at_data(visit, study):
    return lambda content, name="table.csv": Desk(
        visit("analyst"), f"/studies/{study}/data/", {name: content}
    )


def test_a_newcomers_file_becomes_a_study_in_a_group_of_her_own(visit):
    desk = Desk(visit("outsider"), "/", {"Stroke v1.2.csv": TABLE})
    assert "Version 1: 8 rows, 5 columns" in arrival(desk.client, desk.choose())
    study = Study.objects.get()
    assert (study.name, study.group.name) == ("Stroke v1.2", "outsider's group")


def test_the_page_stores_the_same_table_as_rest(at_data, owner, group):
    other = owner.create("studies/", {"group": group, "name": "Other"})["id"]
    expected = owner.upload(other, TABLE).json()
    at_data(TABLE).choose()
    stored = Dataset.objects.exclude(study=other).get()
    assert (stored.sha256, stored.files, stored.recipe) == (
        expected["sha256"],
        expected["files"],
        None,
    )


def test_a_viewers_file_does_not_go_to_the_group_that_she_only_views(visit, group):
    Desk(visit("viewer"), "/", {"a.csv": TABLE}).choose()
    assert Study.objects.get().group.name == "viewer's group"


def test_the_group_is_asked_for_only_when_there_are_several(visit, owner, group):
    assert "group" not in Desk(visit("owner"), "/").controls.values
    owner.create("groups/", {"name": "Oncology"})
    desk = Desk(visit("owner"), "/", {"a.csv": TABLE})
    assert "Choose the group" in words(desk.press("Upload"))
    desk.press("Upload", {"group": "Oncology"})
    assert Study.objects.get().group.name == "Oncology"


@pytest.mark.parametrize("content", [b"", b"1,2\n3,4\n", CODED])
def test_a_file_that_needs_settling_leaves_nothing_behind(visit, content):
    assert 'role="alert"' in Desk(visit("outsider"), "/", {"a.csv": content}).choose().text
    assert not Study.objects.exists()
    assert not ResearchGroup.objects.exists()


TWO_SHEETS = workbook(Old=[["y", "x"], [0, 1], [1, 2]], New=[["y", "x"], [0, 3], [1, 4]])
UNCLEAR = {
    "missing": (b"y,x\n0,-999\n1,4\n", {"read-missing": "-999"}, [None, 4]),
    "words": (b"y,x\n0,1\n0,2\n1,3\n1,4\n1,clot\n", {"read-missing": "clot"}, [1, 2, 3, 4, None]),
    "real": (b"y,x\n0,999\n1,4\n", {"read-real": "999"}, [999, 4]),
    "decimal": (b"y\tx\n0\t1,250\n1\t2,500\n", {"read-decimal": "Comma"}, [1.25, 2.5]),
    "short_rows": (b"y,x\n0,1\n1\n1,2\n", {"read-short_rows": "Short"}, [1, None, 2]),
    "encoding": ("y,x\n0,да\n".encode("utf-16-le"), {"read-encoding": "UTF-16"}, ["да"]),
}


@pytest.mark.parametrize("case", UNCLEAR)
def test_a_message_leads_to_the_control_that_settles_it(at_data, case):
    content, answer, expected = UNCLEAR[case]
    (control,) = answer
    desk = at_data(content)
    asked = desk.choose()
    assert f'<a href="#id_{control}">' in asked.text
    assert f'id="id_{control}"' in asked.text.partition("<details")[0]
    assert "`" not in words(asked)
    arrival(desk.client, desk.press(SETTLE, answer))
    assert cells("x") == expected


def test_a_sheet_is_picked_with_one_button_and_stays_picked(at_data):
    desk = at_data(workbook(Old=[["y", "x"], [0, 1], [1, 2]], New=[["y", "x"], [0, -999], [1, 4]]))
    assert "Old 2 rows, 2 columns New 2 rows, 2 columns" in words(desk.choose())
    desk.press("New")
    arrival(desk.client, desk.press(SETTLE, {"read-missing": "-999"}))
    assert cells("x") == [None, 4]


def test_the_wish_to_check_a_file_outlasts_a_refusal(at_data):
    desk = at_data(TWO_SHEETS)
    desk.choose({"review": "Let me"})
    assert "What the table would hold" in words(desk.press("New"))
    assert not Dataset.objects.exists()
    arrival(desk.client, desk.press(SETTLE))


def test_results_beyond_a_limit_are_not_among_the_stray_words(at_data):
    asked = at_data(b"y,x\n0,<0.5\n0,1\n0,2\n0,3\n1,4\n1,5\n1,6\n1,7-8\n").choose()
    assert 'It holds numbers, but also "7-8".' in words(asked)


def test_a_small_file_is_read_once_and_with_its_new_studys_key(visit, monkeypatch):
    content = b"mrn,y,x\n71,0,1\n72,1,2\n"
    monkeypatch.delattr(imports, "read_table")
    Desk(visit("outsider"), "/", {"first.csv": content}).choose()
    key = bytes(Study.objects.get().pseudonym_key)
    assert cells("mrn") == list(read_table([Upload("first.csv", content)], key=key).frame["mrn"])


def test_cells_are_replaced_row_by_row(at_data):
    desk = at_data(b"y,x\n0,AA\n1,Aa\n1,aa\n")
    assert 'href="#recipe-recode"' in desk.choose().text
    half = {"recode-0-cell": "Aa", "recode-0-becomes": "het"}
    assert "Fill this in" in words(desk.press(SETTLE, half))
    desk.press("Add a replacement", {"recode-0-column": "x"})
    desk.press(SETTLE, {"recode-1-column": "x", "recode-1-cell": "aa", "recode-1-becomes": "hom"})
    assert cells("x") == ["AA", "het", "hom"]


def test_a_refused_form_keeps_what_was_typed(at_data):
    desk = at_data(CODED)
    desk.choose()
    typed = {"read-missing": "-999", "read-real": "many", "whole-name": "Mine"}
    refused = desk.press(SETTLE, typed)
    assert (refused.status_code, "Enter a number" in words(refused)) == (400, True)
    assert {name: desk.controls.values[name][0] for name in typed} == typed
    desk.press(SETTLE, {"read-real": ""})
    assert Recipe.objects.values_list("name", "meaning").get() == ("Mine", {"missing": ["-999"]})


def test_a_doubtful_column_may_be_left_unusable(at_data):
    desk = at_data(CODED)
    desk.choose()
    page = arrival(desk.client, desk.press("Go on and leave them unusable"))
    assert "Some columns cannot be analysed" in page
    assert "List -999 in “Missing-value codes”" in page


def test_a_good_file_can_be_checked_before_it_is_stored(at_data):
    desk = at_data(TABLE)
    assert "What the table would hold" in words(desk.choose({"review": "Let me"}))
    desk.press("Add a criterion", {"read-drop": ["note"]})
    tried = desk.press("See the counts", {"keep-0-column": "gcs", "keep-0-min": "9"})
    assert "Not eligible by gcs 3 5" in words(tried)
    assert not Dataset.objects.exists()
    assert "5 rows, 4 columns" in arrival(desk.client, desk.press(SETTLE))


def test_rows_are_appended_once_with_a_saved_recipe(at_data, owner, study):
    owner.upload(study, b"outcome,crp\ngood,1\n")
    owner.create(f"studies/{study}/recipes/", {"name": "monthly", "missing": [-999]})
    pages = []
    for _ in range(2):
        desk = at_data(CODED)
        sent = desk.press("Upload", {"mode": "Further rows", "recipe": "monthly"})
        pages.append(arrival(desk.client, sent))
    assert "Rows added 4 Rows in the table 5" in pages[0]
    assert "not added again" in pages[1]
    assert cells("crp") == [1, 48, None, 3, 5]


def test_a_recipe_that_was_deleted_meanwhile_is_not_passed_over(at_data, owner, study):
    owner.create(f"studies/{study}/recipes/", {"name": "discreet", "drop": ["note"]})
    desk = at_data(TABLE)
    Recipe.objects.all().delete()
    assert "is gone" in words(desk.press("Upload", {"recipe": "discreet"}))
    assert not Dataset.objects.exists()


def test_a_workers_refusal_is_settled_in_the_same_study(visit, on_worker):
    desk = Desk(visit("outsider"), "/", {"big.xlsx": TWO_SHEETS})
    desk.choose()
    assert "Waiting for its turn" in words(desk.poll())
    work()
    assert "Several sheets" in words(desk.poll())
    desk.press(SETTLE, {"read-sheet": "New"})
    work()
    assert "Version 1" in arrival(desk.client, desk.poll())
    assert (Study.objects.count(), cells("x")) == (1, [3, 4])


def test_a_large_files_doubts_are_settled_as_the_next_version(at_data, on_worker):
    desk = at_data(CODED)
    desk.choose()
    work()
    assert "Version 1 is stored" in words(desk.poll())
    desk.press(SETTLE, {"read-missing": "-999"})
    work()
    assert "Version 2" in arrival(desk.client, desk.poll())


def test_an_import_is_cancelled(at_data, on_worker):
    desk = at_data(TABLE)
    desk.choose()
    assert desk.press("Cancel the import").status_code == 204
    work()
    assert "The import was cancelled" in words(desk.poll())
    assert not Dataset.objects.versions().exists()


@pytest.mark.parametrize(
    ("who", "has_token", "status"),
    [
        ("anonymous", True, 302),
        ("outsider", True, 404),
        ("viewer", True, 403),
        ("analyst", False, 403),
    ],
)
def test_nothing_is_spooled_before_the_checks(cast, study, monkeypatch, who, has_token, status):
    written = []
    monkeypatch.setattr(Spool, "write", lambda _, chunk: written.append(chunk))
    client, token = Client(enforce_csrf_checks=True), "a" * 32
    if user := getattr(cast, who).user:
        client.force_login(user)
    client.cookies[settings.CSRF_COOKIE_NAME] = token
    form = {"file": SimpleUploadedFile("a.csv", TABLE), "csrfmiddlewaretoken": token}
    headers = {"X-CSRFToken": token} if has_token else {}
    reply = client.post(f"/studies/{study}/data/upload/", form, headers=headers)
    assert (reply.status_code, written) == (status, [])


def test_an_upload_over_the_limit_is_refused_unread(at_data, monkeypatch):
    monkeypatch.setattr(desk_module, "MAX_UPLOAD_BYTES", len(TABLE))
    assert "20 GB at most" in words(at_data(TABLE).choose())
