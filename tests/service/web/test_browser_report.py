"""The Report page's script."""

import pytest
from playwright.sync_api import expect

from tests.service.examples import SPEC, TABLE

pytestmark = pytest.mark.xdist_group("browser")


def test_ticks_are_counted_and_the_ticked_ones_download(page, api):
    study = api.study_of(TABLE)
    planned = api.finish(api.submit(study, SPEC | {"purpose": "planned"}))["id"]
    api.finish(api.submit(study, SPEC))
    page.goto(f"/analyses/{planned}/")
    page.get_by_role("navigation", name="Study").get_by_role("link", name="Report").click()
    expect(page.get_by_text("2 ticked, of at most 50")).to_be_visible()
    page.get_by_role("button", name="Only planned").press("Enter")
    expect(page.locator(f"[value='{planned}']")).to_be_checked()
    expect(page.get_by_text("1 ticked")).to_be_visible()
    page.get_by_label("PDF").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")
