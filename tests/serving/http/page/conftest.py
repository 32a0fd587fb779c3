import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def context(browser):
    """A user's browser, with nothing stored yet."""
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context


@pytest.fixture
def visit(context):
    """Open a server's page in a new tab. It must raise no error, break no policy and call no other server."""
    faults = []

    def go(client):
        page = context.new_page()
        page.on("pageerror", faults.append)
        # The browser logs each request that is refused or fails, and tests cause both.
        page.on("console", lambda log: log.text.startswith("Failed to load") or faults.append(log.text))
        page.on("request", lambda request: str(client.base_url) in request.url or faults.append(request.url))
        page.on("response", lambda response: response.status in (404, 500) and faults.append(response.url))
        page.goto(str(client.base_url))
        return page

    yield go
    assert faults == []
