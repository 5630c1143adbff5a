"""A newcomer's first visit: from the link that `serve --demo` prints to a report of their file."""

import re

import docx
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.importing.saving import workbook
from tests.service.web.browsing import watched_page

pytestmark = pytest.mark.xdist_group("browser")

LIMIT = 0.01
RANDOM = np.random.default_rng(6)
IS_CASE = np.arange(90) % 3 == 0
TROPONIN = RANDOM.lognormal(-4.2 + 1.6 * IS_CASE).round(3)
COPEPTIN = RANDOM.lognormal(2 + 0.7 * IS_CASE).round(1)
SPELLINGS = {
    True: ["Infarction", "Infarction", "infarction", "INFARCTION "],
    False: ["Ruled out", "Ruled out", "ruled out", "Ruled Out"],
}
# The browser does the counting, so that no click of the test's can be left out.
COUNT_CLICKS = "addEventListener('pointerdown', () => window.countClick(), true)"


def untidy_workbook():
    patients = [
        [f"H{7000 + n}", SPELLINGS[case][n % 4], f"<{LIMIT}" if first < LIMIT else first, second]
        for n, (case, first, second) in enumerate(zip(IS_CASE, TROPONIN, COPEPTIN, strict=True))
    ]
    return workbook(
        Patients=[
            ["Chest pain unit, spring audit"],
            ["Do not circulate"],
            [],
            ["Patient ID", "Final diagnosis", "Troponin", "Copeptin"],
            *patients[:40],
            [],
            [],
            *patients[40:],
        ],
        Assays=[["Assay", "Unit"], ["Troponin", "ng/mL"], ["Copeptin", "pmol/L"]],
    )


def auc(values):
    """The share of pairs in which the case is higher than the control. A tie counts as half."""
    return (np.sign(values[IS_CASE, None] - values[~IS_CASE]).mean() + 1) / 2


def test_a_newcomer_has_a_figure_in_under_ten_clicks_and_then_a_report(browser, site):
    site.process.wait_until(lambda: "/sign-in/link/" in site.output)
    clicks = []
    with watched_page(browser, site.url) as page:
        page.expose_function("countClick", lambda: clicks.append(page.url))
        page.add_init_script(COUNT_CLICKS)
        page.goto(re.search(r"http://\S+/sign-in/link/\S+", site.output)[0])
        page.get_by_role("button", name="Sign in").click()
        with page.expect_file_chooser() as dialog:
            page.get_by_label("Try your own file").click()
        file = {"name": "Chest pain.xlsx", "mimeType": "", "buffer": untidy_workbook()}
        dialog.value.set_files(file)
        clicks.append("the file, in the system's dialog")
        page.get_by_role("button", name="Patients 90 rows").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("90 rows, 4 columns")
        expect(page.get_by_text(f"{(TROPONIN < LIMIT).sum()} below {LIMIT}")).to_be_visible()

        page.get_by_role("link", name="Is A better than B?").click()
        page.get_by_role("radio", name="Infarction (30 rows)").click()
        for marker in ("Troponin", "Copeptin"):
            page.get_by_role("group", name="Markers to pick").get_by_text(marker).click()
            page.get_by_role("group", name=marker, exact=True).wait_for()
        page.get_by_role("button", name="Run the analysis").click()
        expect(page.locator(".drawing svg").first).to_contain_text("Troponin")
        assert len(clicks) == 9, "the promise is fewer than ten"

        with page.expect_download() as download:
            page.get_by_role("button", name="Word report").click()
        with download.value.path().open("rb") as saved:
            report = docx.Document(saved)

    rows = [[cell.text for cell in row.cells] for table in report.tables for row in table.rows]
    aucs = {"Troponin": auc(np.where(TROPONIN < LIMIT, 0, TROPONIN)), "Copeptin": auc(COPEPTIN)}
    for marker, expected in aucs.items():
        assert any(marker == name and f"{expected:.3f}" in " ".join(rest) for name, *rest in rows)
    assert any(f"{aucs['Troponin'] - aucs['Copeptin']:.3f}" in " ".join(row) for row in rows)
    assert report.inline_shapes
    assert "H70" not in report.element.xml
