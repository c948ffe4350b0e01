"""The HTML export in headless Chromium."""

import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from plugins.exporters.material import bundled
from plugins.exporters.test_html import QUOTING, VOTING
from protorun.language.schemas.samples import Sampler
from support.chromium import LIGHTNESS

pytestmark = pytest.mark.slow


@pytest.fixture
def stage(stage):
    """Playwright keeps an event loop running in this thread, so debates run in another."""
    run = stage.run
    with ThreadPoolExecutor(1) as thread:
        stage.run = lambda *arguments, **options: thread.submit(run, *arguments, **options).result()
        yield stage


@pytest.fixture
def listener():
    """A loopback server that notes the path of every request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_error(404)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def visit(browser, tmp_path):
    contexts = []

    def visit(html, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield visit
    for context in contexts:
        context.close()


def dual_llm_saying(stage, text):
    stage.respond = lambda request: Sampler(request.schema, lambda path: text, 1).sample()
    record = stage.run(bundled("dual-llm"), {"brief": text, "judge": True}, yes=True)
    assert record.status == "completed", record.error
    return stage.runner().export(record, "html")


@pytest.fixture
def quoting(stage):
    point = {"source": "a", "quote": "the queue is fast enough"}
    stage.script(
        {"position": "Well.\n" * 80 + "So the queue is fast enough.", "review": {"points": [point]}}
    )
    return stage.runner().export(stage.run(QUOTING, {"brief": "Rent or buy?"}), "html")


def test_model_text_runs_no_script_and_loads_nothing(stage, visit, listener):
    text = (
        f"\"'></title></style></pre></svg><img src={listener.url}/img onerror='window.ran=1'>"
        f"<script>window.ran=1</script><link rel=stylesheet href={listener.url}/css>"
        f"<a href='javascript:window.ran=1'>a</a> ![]({listener.url}/md) [b](javascript:window.ran=1)"
    )
    # The same text does both where nothing escapes it, so the checks below can fail.
    assert visit(text).evaluate("window.ran") == 1
    assert "/img" in listener.paths
    listener.paths.clear()

    # With the page's content security policy off, escaping alone must hold.
    page = visit(dual_llm_saying(stage, text), bypass_csp=True)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert text.partition(" ![]")[0] in page.inner_text("#outcome")
    assert page.evaluate("window.ran") is None
    assert (listener.paths, page.requested) == ([], [page.url])
    assert (
        page.locator("script, img, link, iframe, [onerror], [href]:not([href^='#'])").count() == 0
    )


def test_the_policy_would_stop_what_escaping_missed(quoting, visit, listener):
    slipped = f"<script>window.ran=1</script><img src={listener.url}/img></main>"
    assert visit(quoting.replace("</main>", slipped)).evaluate("window.ran") is None
    assert listener.paths == []


def test_seats_stand_side_by_side_and_stack_on_a_phone(stage, visit):
    page = visit(dual_llm_saying(stage, "unbroken" * 20 + "很长的句子" * 10))
    a, b = (page.locator(f"[id='turn-position.{seat}']") for seat in "ab")
    assert a.bounding_box()["y"] == b.bounding_box()["y"]
    page.set_viewport_size({"width": 340, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert a.bounding_box()["x"] == b.bounding_box()["x"]
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_pictures_fit_a_phone(stage, visit):
    stage.script({"speak": {"vote": "long" * 50, "answers": "speak:1.voter-1"}})
    html = stage.runner().export(stage.run(VOTING), "html")
    page = visit(html, viewport={"width": 340, "height": 700})
    assert page.locator("svg .arrow").count() == 5
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_the_keyboard_reaches_a_quote_and_the_prompt_behind_it(quoting, visit):
    page = visit(quoting)

    def tab_to(text):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(text):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reached {text!r}.")

    tab_to("See where it was said")
    assert 0 < page.locator("mark").bounding_box()["y"] < page.viewport_size["height"]
    reply = page.locator("[id='turn-position.a'] pre.reply")
    assert not reply.is_visible()
    tab_to("Prompt and raw reply")
    assert reply.is_visible()


def test_dark_follows_the_system_and_print_is_dark_on_light(quoting, visit):
    page = visit(quoting, color_scheme="dark")
    body = page.locator("body")
    assert (
        body.evaluate(LIGHTNESS.format("backgroundColor"))
        < 40
        < 200
        < body.evaluate(LIGHTNESS.format("color"))
    )
    page.emulate_media(media="print")
    assert body.evaluate(LIGHTNESS.format("color")) < 60
    assert not page.locator("nav").is_visible()
    assert page.locator("mark").is_visible()
