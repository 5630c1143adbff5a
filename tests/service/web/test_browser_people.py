"""Ways in that only a browser can show to work: cookies, the security policy, and redirects."""

import pytest
from playwright.sync_api import expect

from benchmarks.processes import PATIENCE
from tests.service.servers import Embedded
from tests.service.web.browsing import watched_page
from tests.service.web.provider import running_provider
from tests.service.web.signing_in import PASSWORD, app_code

pytestmark = pytest.mark.xdist_group("browser")


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def invite_to_new_group(page, name):
    press(page, "Groups", "link")
    press(page, "New group", "link")
    page.get_by_label("Name").fill(name)
    page.keyboard.press("Enter")
    press(page, "Invite somebody", "link")
    page.get_by_label("Analyst").check()
    press(page, "Create invitation")
    return page.get_by_label("Invitation link").input_value()


def open_link(page, server, name):
    page.goto(server.run("sign-in", name, "--port", str(server.port)).stdout.strip())
    press(page, "Sign in")


def test_a_colleague_joins_adds_a_second_factor_and_comes_back(browser, site):
    with watched_page(browser, site.url) as page:
        open_link(page, site, "florence")
        link = invite_to_new_group(page, "Nursing")
        press(page, "Sign out")

        page.goto(link)
        page.get_by_label("User name").fill("mary")
        for label in ("Password", "Password again"):
            page.get_by_label(label, exact=True).fill(PASSWORD)
        press(page, "Create account and join")
        press(page, "Account", "link")
        press(page, "Turn on", "link")
        secret = page.get_by_label("Authenticator secret").input_value()
        page.get_by_label("Authenticator code").fill(app_code(secret))
        press(page, "Activate")
        recovery_code = page.get_by_label("Unused codes").input_value().split()[0]
        press(page, "Sign out")

        page.goto("/groups/")
        page.get_by_label("User name").fill("mary")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        page.get_by_label("Code").fill(recovery_code)
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name="Nursing")).to_contain_text("analyst")


@pytest.mark.long
def test_a_provider_lets_the_invited_in_beside_a_session_on_another_port(page, site, tmp_path):
    with running_provider() as provider:
        server = Embedded(tmp_path, **provider.variables)
        try:
            server.start()
            other = page.context.new_page()  # the same cookies, but it may leave the site
            other.set_default_timeout(PATIENCE * 1000)
            open_link(other, server, "ada")
            link = invite_to_new_group(other, "Computing")
            press(other, "Sign out")
            other.goto(link)
            press(other, "Continue with St Mary")
            expect(other.get_by_text("You have joined Computing as grace.")).to_be_visible()
            assert link.split("/")[-2] not in server.output
        finally:
            server.kill()
    press(page, "Account", "link")
    expect(page.get_by_text("Signed in as demo")).to_be_visible()
