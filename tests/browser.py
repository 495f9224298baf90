"""Opens a page in the Chromium that is on PATH, for the tests of our HTML files."""

import shutil
from contextlib import contextmanager

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def opened(path, **options):
    """A Playwright page on this file, which must fetch nothing, and raise no error or dialog."""
    from playwright.sync_api import sync_playwright

    address, faults = path.resolve().as_uri(), []

    def only_the_file(route):
        if route.request.url == address:
            route.continue_()
        else:
            faults.append(f"request for {route.request.url}")
            route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        page = browser.new_page(**options)
        page.route("**/*", only_the_file)
        page.on("pageerror", lambda error: faults.append(f"error {error}"))
        page.on("dialog", lambda dialog: (faults.append("dialog"), dialog.dismiss()))
        page.goto(address)
        yield page
        browser.close()
    assert not faults
