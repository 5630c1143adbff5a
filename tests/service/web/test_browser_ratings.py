"""A reader study in Chromium, from a workbook with a sheet for each reader to its design check."""

import pytest
from playwright.sync_api import expect

from tests.importing.saving import workbook
from tests.importing.test_readings import READERS, TRUTH, csv, of
from tests.service.web.test_browser_data import FITS, press, redrawn

pytestmark = pytest.mark.xdist_group("browser")


def test_sheets_and_a_truth_file_lead_to_the_design_check(page):
    sheets = {reader: of(reader) for reader in READERS}
    sheets["R2"].append(sheets["R2"][3])
    files = {"ratings.xlsx": workbook(**sheets), "truth.csv": csv(TRUTH)}
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Drop a file here").click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "text/plain", "buffer": files[name]} for name in files]
    )
    main = page.get_by_role("main")
    expect(main).to_contain_text("3 readers read 6 cases in 2 modalities")
    expect(main).to_contain_text('Case "3" by reader "R2" in modality "CT"')
    assert page.evaluate(FITS)
    page.get_by_role("group", name="Files and sheets to leave out").get_by_label("R3").check()
    redrawn(page, lambda: press(page, "See the design"))
    press(page, "Upload with these settings")

    expect(page.get_by_role("heading", level=1)).to_contain_text("26 rows, 6 columns")
    page.get_by_role("link", name="Who read what, and is anything amiss?").first.click()
    expect(page.get_by_label("Reader", exact=True)).to_have_value("reader")
    expect(page.get_by_role("radio", name="truth", exact=True)).to_be_checked()
    expect(page.get_by_role("radio", name="1 (")).to_be_checked()
    press(page, "Run the analysis")
    expect(main).to_contain_text("The check found 2 readings entered more than once")
