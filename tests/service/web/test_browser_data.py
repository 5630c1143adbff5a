"""Uploads and the recipe builder in Chromium, where the files must stay chosen between replies."""

from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.importing.saving import workbook

pytestmark = pytest.mark.xdist_group("browser")

HOSTILE = "<img src=x onerror=alert(1)>"
PATIENTS = [
    ["Sepsis study"],
    [],
    ["Patient name", "status", HOSTILE, "lactate"],
    *(
        [f"N {n}", HOSTILE if n % 2 else "well", n or "<1", -999 if n == 3 else n]
        for n in range(12)
    ),
    [],
    ["Exported by the laboratory"],
]
FITS = "() => document.documentElement.scrollWidth <= innerWidth"


def choose(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Drop a file here").click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def press(page, name):
    page.get_by_role("button", name=name).click()


def redrawn(page, act):
    """Do something that draws the form again, and return the request that did."""
    with page.expect_response(lambda reply: reply.request.method == "POST") as caught:
        act()
    expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
    return caught.value.request


def test_an_untidy_workbook_is_settled_without_choosing_it_again(page):
    page.set_viewport_size({"width": 768, "height": 1024})
    notes = [["code", "meaning"], ["a", "b"], ["c", "d"]]
    choose(page, f"{HOSTILE}.xlsx", workbook(Patients=PATIENTS, Notes=notes))
    expect(page.get_by_role("alert")).to_be_focused()
    page.get_by_role("link", name="Sheet").click()
    expect(page.get_by_role("group", name="Sheet")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text('"-999" looks like a code')
    page.get_by_role("textbox", name="Missing-value codes").fill("-999")
    press(page, "Upload with these settings")

    expect(page.get_by_role("heading", level=1)).to_contain_text("12 rows, 3 columns")
    expect(page.get_by_role("main")).to_contain_text("1 missing")
    assert page.evaluate(FITS)
    page.get_by_role("link", name=HOSTILE).click()
    page.get_by_label("By outcome").select_option(label="Column status")
    expect(page.get_by_role("img", name=f"Histogram of {HOSTILE}")).to_be_visible()

    page.get_by_role("link", name="Define as the reference standard").click()
    redrawn(page, lambda: page.get_by_label("Column", exact=True).select_option("status"))
    page.get_by_role("checkbox", name=HOSTILE).check()
    press(page, "Save")
    expect(page.get_by_role("main")).to_contain_text(f"Condition: {HOSTILE}")
    expect(page.locator("main img")).to_have_count(0)


def test_settings_for_one_file_are_not_applied_to_the_next(page):
    choose(page, "first.csv", b"y,x\n0,999\n1,4\n")
    page.get_by_role("textbox", name="Missing-value codes").fill("4")
    choose(page, "second.csv", b"y,x\n0,3\n1,4\n")
    expect(page.get_by_role("heading", level=1)).to_contain_text("2 rows")
    expect(page.get_by_text("None missing")).to_have_count(2)


def test_a_fhir_export_becomes_a_table_from_menus(page):
    page.locator("#files").set_input_files(list((files("rocservice.demo") / "fhir").iterdir()))
    index = page.get_by_role("group", name="Index event")
    index.wait_for()
    request = redrawn(page, lambda: index.get_by_label("Table").select_option(label="Encounter"))
    assert b"filename" not in request.post_data_buffer
    redrawn(page, lambda: press(page, "Add a variable"))
    marker = page.get_by_role("group", name="Variable 1")
    redrawn(page, lambda: marker.get_by_label("Add a code").select_option(index=1))
    redrawn(page, lambda: marker.get_by_label("Unit", exact=True).select_option(label="ng/L"))
    marker.get_by_label("1 ng/mL is how many ng/L?").fill("1000")
    redrawn(page, lambda: press(page, "Add an outcome"))
    search = page.get_by_role("group", name="Variable 2").get_by_label("Search, or type a code")
    search.fill("I21*")
    redrawn(page, lambda: search.press("Enter"))
    expect(search).to_be_focused()
    expect(search).to_have_value("")

    press(page, "See the counts")
    counts = page.get_by_role("region", name="What the table would hold")
    expect(counts).to_contain_text("27 results converted")
    page.get_by_label("Name of this recipe").fill("Chest pain")
    press(page, "Make a version")
    expect(page.get_by_role("heading", level=1)).to_contain_text("150 rows, 5 columns")
    expect(page.get_by_role("link", name="Troponin T, high sensitivity")).to_be_visible()
