import pytest
from playwright.sync_api import expect

from support.web import Served

# Two cores may be shared with other tests.
expect.set_options(timeout=60_000)


@pytest.fixture
def served(cli, server):
    with Served(cli.use(server)) as started:
        yield started


@pytest.fixture
def tab(browser):
    """Opens a link in a new tab of one browser profile. No script may fail or be blocked."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(60_000)
    faults = []
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    context.on("dialog", lambda dialog: faults.append(dialog.message))

    def open_tab(link):
        page = context.new_page()
        page.goto(link)
        return page

    yield open_tab
    context.close()
    assert faults == []
