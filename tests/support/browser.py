"""A real browser. Playwright is imported on use, since `make test` does not install it."""

import shutil

import pytest


@pytest.fixture(scope="module")  # not longer: Playwright holds the thread's event loop while it lives
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium")
    assert path, "browser tests need `chromium` on PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


@pytest.fixture
def page(chromium):
    with chromium.new_context() as context:
        yield context.new_page()
