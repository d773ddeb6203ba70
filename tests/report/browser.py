"""Headless Chromium, for the tests of the offline pages."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if found is None:
        pytest.skip("there is no chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """The test fails if the page errs, opens a dialog or asks for any other file."""
    context = browser.new_context(offline=True)
    opened, faults = context.new_page(), []
    opened.on("pageerror", faults.append)
    opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    opened.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))
    yield opened
    context.close()
    assert faults == []
