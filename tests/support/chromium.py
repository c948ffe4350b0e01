"""Headless Chromium, for the tests that need a real browser."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"
LIGHTNESS = "element => getComputedStyle(element).{}.match(/\\d+/g).slice(0, 3).reduce((a, b) => +a + +b) / 3"


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=QUIET.split())
        yield launched
        launched.close()
