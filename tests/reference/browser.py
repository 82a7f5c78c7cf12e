"""A page in headless Chromium that may fetch nothing, and must raise no error and no dialog."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def opened(file, width):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program and not os.environ.get("NETHARVEST_TEST_SERVICES"):
        pytest.skip("Chromium is not installed")
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
        page.set_default_timeout(120_000)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
        page.goto(file.as_uri())
        yield page
        browser.close()
    assert not faults
