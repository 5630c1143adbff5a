"""Chromium on a real server, watched for errors and for requests to any other host."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.needs import require

# Chromium must reach nothing but the server under test.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PATIENCE = 90_000  # milliseconds
REFUSED_FORM = "the server responded with a status of 400"


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "Chromium is not installed")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, url, **options):
    """A breach of the content security policy shows as an error in the console."""
    requested, errors = [], []
    with browser.new_context(base_url=url, **options) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield page
    assert [error for error in errors if REFUSED_FORM not in error] == []
    assert all(address.startswith((url, "data:", "blob:")) for address in requested)
