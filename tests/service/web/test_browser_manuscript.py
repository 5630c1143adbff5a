"""Hovering over a result's curve, and taking its figure and tables away."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.reports.answers import sheets_of
from tests.service.examples import SPEC, TABLE

pytestmark = pytest.mark.xdist_group("browser")

NAME = '<b>a\\" + b'


def test_a_curve_answers_the_pointer_and_is_saved_by_keyboard(page, api):
    spec = SPEC | {"markers": [{"column": "score", "name": NAME}]}
    analysis = api.finish(api.submit(api.study_of(TABLE), spec))["id"]
    page.goto(f"/analyses/{analysis}/")

    plot = page.locator(".drawing .role-frame > g > .background").first
    plot.scroll_into_view_if_needed()
    page.evaluate("new Promise(requestAnimationFrame)")  # scrolling would hide the reading
    box = plot.bounding_box()
    # Some way off the point at which 3 of 4 cases and 1 of 4 controls score over 5.
    page.mouse.move(box["x"] + 0.19 * box["width"], box["y"] + 0.19 * box["height"], steps=5)
    readings = page.get_by_role("tooltip").locator("dd")
    expect(readings).to_have_text([f"{NAME} > 5", "0.750", "0.750"])
    expect(page.locator('.drawing [opacity="1"][stroke="black"]')).to_have_count(1)

    form = page.get_by_role("form", name="Download figure 1")
    form.get_by_text("Size and options").press("Enter")
    form.get_by_label("Width").select_option("double")
    with page.expect_download() as saved:
        form.get_by_role("button", name="TIFF").press("Enter")
    assert saved.value.suggested_filename == f"{analysis[:8]}-figure-1-roc-curve.tiff"
    with Image.open(saved.value.path()) as image:
        assert image.width == 2067  # 175 mm at 300 dpi

    form = page.get_by_role("form", name="Download table 1")
    form.get_by_label("Leave off the id").press("Space")
    with page.expect_download() as saved:
        form.get_by_role("button", name="All tables in Excel").press("Enter")
    table = sheets_of(saved.value.path().read_bytes())["Table 1"]
    assert (table[2][1:3], analysis in str(table)) == ([4, 4], False)
