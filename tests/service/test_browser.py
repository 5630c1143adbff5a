"""The browsable API page, used as a newcomer would use it."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.processes import PATIENCE
from tests.needs import require
from tests.service.examples import TABLE

# Chromium must reach nothing but the server under test.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser.new_page()
        browser.close()


def open_operation(page, summary):
    operation = page.locator(".opblock", has=page.get_by_text(summary, exact=True))
    operation.get_by_text(summary, exact=True).click()
    return operation


def execute(operation):
    operation.get_by_role("button", name="Execute").click()
    reply = operation.locator(".live-responses-table pre").first
    return json.loads(reply.inner_text(timeout=PATIENCE * 1000))


def test_a_newcomer_gets_from_the_root_to_a_result_and_an_upload(page, embedded, tmp_path):
    embedded.start("--demo")
    requested, errors = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))

    page.goto(embedded.url)
    expect(page).to_have_title("rocservice REST API")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(re.search(r"enter: (Token \w+)", embedded.output)[1])
    page.locator(".modal-ux").get_by_text("Authorize", exact=True).click()
    page.locator(".modal-ux").get_by_text("Close", exact=True).click()

    (study,) = execute(open_operation(page, "List your groups' studies"))["results"]

    submit = open_operation(page, "Submit an analysis")
    submit.get_by_placeholder("study").fill(study["id"])
    submit.get_by_placeholder("wait").fill("60")
    analysis = execute(submit)
    assert analysis["result"]["pairs"][0]["first"] == "mean_radius"

    table = tmp_path / "table.csv"
    table.write_bytes(TABLE)
    upload = open_operation(page, "Upload files or rows")
    upload.get_by_placeholder("study").fill(study["id"])
    upload.locator("input[type=file]").set_input_files(table)
    assert execute(upload)["version"] == 2

    assert errors == []
    assert all(url.startswith((embedded.url, "data:", "blob:")) for url in requested)
