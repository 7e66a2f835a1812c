"""The machine's own Chromium. Its headless shell is the same engine, and starts a page in half the time."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import needed_program


@contextmanager
def chromium():
    """While this is open its thread has an event loop, so `asyncio.run` fails there."""
    found = needed_program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-gpu"])
