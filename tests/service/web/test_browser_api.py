"""The browsable API page, used as a newcomer would use it."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.service.examples import TABLE
from tests.service.web.browsing import watched_page

pytestmark = pytest.mark.xdist_group("browser")


def open_operation(page, summary):
    operation = page.locator(".opblock", has=page.get_by_text(summary, exact=True))
    operation.get_by_text(summary, exact=True).click()
    return operation


def execute(operation):
    operation.get_by_role("button", name="Execute").click()
    reply = operation.locator(".live-responses-table pre").first
    return json.loads(reply.inner_text())


@pytest.mark.long
def test_a_newcomer_gets_to_a_result_and_an_upload(browser, site, api, tmp_path):
    table = tmp_path / "table.csv"
    table.write_bytes(TABLE)
    with watched_page(browser, site.url) as page:
        page.goto("/api/v1/")
        expect(page).to_have_title("rocservice REST API")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".modal-ux input").fill(re.search(r"enter: (Token \w+)", site.output)[1])
        page.locator(".modal-ux").get_by_text("Authorize", exact=True).click()
        page.locator(".modal-ux").get_by_text("Close", exact=True).click()

        studies = execute(open_operation(page, "List your groups' studies"))["results"]

        submit = open_operation(page, "Submit an analysis")
        submit.get_by_placeholder("study").fill(studies[-1]["id"])
        submit.get_by_placeholder("wait").fill("60")
        assert execute(submit)["result"]["pairs"][0]["first"] == "mean_radius"

        upload = open_operation(page, "Upload files or rows")
        upload.get_by_placeholder("study").fill(api.new_study())
        upload.locator("input[type=file]").set_input_files(table)
        assert execute(upload)["rows"] == 8
