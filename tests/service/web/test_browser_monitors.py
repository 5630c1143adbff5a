"""From a table to a monitor, its alert and the acknowledgement, with no JSON and no cron."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from rocservice.demo.feed import Feed
from tests.service.web.test_monitor_pages import table

pytestmark = pytest.mark.xdist_group("browser")

FEED = Feed(first_month=pd.Period("2020-01"), seed=5, fallen={"South": (4, 0.3)})


def test_a_clinician_creates_a_monitor_and_acknowledges_its_alert(page, api):
    study = api.study_of(table(5, FEED).to_csv(index=False).encode())
    page.goto(f"/studies/{study}/")
    for link in ("Monitors", "New monitor", "Is it still as good as it was?"):
        page.get_by_role("link", name=link).click()
    page.get_by_role("radio", name="sepsis").click()
    page.get_by_role("radio", name="1 (400 rows)").wait_for()
    page.get_by_role("group", name="Markers to pick").get_by_text("risk").click()
    page.get_by_role("group", name="risk", exact=True).wait_for()
    page.get_by_label("Date or period").select_option("month")
    page.get_by_label("Last period of the baseline").select_option("2020-03")
    page.get_by_text("Groups, repeated subjects").click()
    page.get_by_label("Groups", exact=True).select_option("site")
    page.get_by_role("radio", name="Weekly").click()
    expect(page.get_by_label("Day of the month")).to_be_hidden()
    page.get_by_label("Day of the week").select_option(label="Friday")
    page.get_by_label("Name", exact=True).fill("Ward score")
    page.get_by_role("button", name="Create the monitor").click()

    state = page.get_by_role("region", name="State", exact=True)
    expect(state).to_contain_text("By 2020-05, performance had fallen")
    expect(state).to_contain_text("would probably catch a fall of")
    expect(page.get_by_role("region", name="Plan")).to_contain_text("Friday")
    page.get_by_role("navigation", name="Subgroups").get_by_text("South").click()
    expect(page.locator(".drawing svg")).to_contain_text("AUC: South")

    page.get_by_role("link", name="Acknowledge").click()
    page.get_by_label("Reason").fill("South has a new assay.")
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.get_by_role("region", name="Acknowledged alerts")).to_contain_text("a new assay")
    expect(page.get_by_role("region", name="Open alerts")).to_have_count(0)
