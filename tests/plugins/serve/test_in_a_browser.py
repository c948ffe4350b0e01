"""People's jobs, done in Chromium against a loopback model."""

import json
import threading

import pytest
from playwright.sync_api import expect

from plugins.serve.material import (
    BRIEF,
    HOSTILE,
    MODEL,
    PAIR,
    fill_in,
    install,
    press,
    runs,
    stored,
)
from support import payroll
from support.chromium import LIGHTNESS
from support.loopback import Held, fitting_reply
from support.web import Served

pytestmark = pytest.mark.slow

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def holding(server):
    """Each reply stops half way, until the event that is returned is set."""
    release = threading.Event()
    server.respond = lambda request: Held(f"{request.model} begins and it then ends", release)
    return release


def test_start_with_files_and_a_limit_then_watch_stop_and_resume(served, cli, server, tab):
    install(cli)
    release, page = holding(server), tab(served.link)
    page.get_by_text("Choose another kind of debate").click()
    page.get_by_role("link", name="pair", exact=True).click()
    fill_in(page, model="one")
    page.locator("[name='runtime.b']").select_option("openai")
    page.locator("[name='model.b']").fill("two")
    page.evaluate(DROP, ["quote.md", "The vendor asks 8,000."])
    page.evaluate(DROP, ["mistake.md", "Not this one."])
    press(page, "Remove mistake.md")
    page.get_by_label("Limit on calls").fill("9")
    expect(page.locator("#estimate")).to_contain_text("openai:one and openai:two: usually 3 calls")
    expect(page.locator("#estimate")).to_contain_text("Files: 1.")
    page.get_by_role("button", name="Start the debate").dblclick()

    lanes = page.locator("[data-lane] [data-text]")
    expect(lanes).to_have_text(["one begins an", "two begins an"])
    left, right = (lane.bounding_box() for lane in lanes.all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    assert "The vendor asks 8,000." in server.requests[0].text
    press(page, "Stop")
    expect(page.locator("#now h2")).to_have_text("First")
    release.set()
    press(page, "Resume")
    press(page, "Go")
    expect(page.locator("#outcome")).to_contain_text("one begins and it then ends")
    assert len(runs(cli)) == 1 and [one["name"] for one in stored(cli)["attachments"]] == [
        "quote.md"
    ]


def test_at_a_limit_it_stops_and_takes_a_higher_one(served, cli, server, tab):
    install(cli)
    run = served.start("pair", {"input.brief": BRIEF, "max_calls": 2, "yes": "yes", **MODEL})
    page = tab(f"{served.link}runs/{run}")
    expect(page.locator("#now .alert")).to_contain_text("limit")
    assert len(server.requests) == 2
    page.get_by_label("Limit on calls").fill("3")
    press(page, "Resume")
    expect(page.locator("#next")).to_be_visible()


def test_dual_llm_by_hand_with_a_faulty_reply_and_both_gates(served, cli, tab):
    page = tab(served.link)
    page.locator("#input-brief").fill(payroll.BRIEF.read_text(encoding="utf-8"))
    press(page, "Start the debate")  # With no model set up, it offers to go by hand.

    def card(request):
        return page.locator(f"form.card:has([value='{request}'])")

    def paste(request, text=None):
        file = payroll.EXAMPLE / "replies" / f"{request.partition('/')[0]}.json"
        card(request).locator("[name=text]").fill(text or file.read_text(encoding="utf-8"))
        page.keyboard.press("Control+Enter")

    card("frame.a/1").get_by_role("button", name="Copy the prompt").click()
    expect(card("frame.a/1").locator("[name=text]")).to_be_focused()
    assert clipboard(page).strip() == cli("prompt", "last", "--to", "a").out.strip()
    paste("frame.a/1", clipboard(page))
    expect(card("frame.a/1")).to_contain_text("That is the prompt.")
    card("frame.b/1").locator("[name=text]").fill("Half of what B said")
    paste("frame.a/1", '{"intent": "Pay."}')
    expect(card("frame.a/2").locator(".faults")).to_contain_text("The key goal is missing")
    expect(card("frame.a/2").locator("[name=text]")).to_have_value('{"intent": "Pay."}')
    expect(card("frame.b/1").locator("[name=text]")).to_have_value("Half of what B said")
    press(page, "Copy the correction")
    expect(card("frame.a/2").locator(".copied")).to_be_visible()
    assert clipboard(page).startswith("Your reply cannot be used as it stands:")
    paste("frame.a/2")
    expect(page.locator("[data-lane=a]")).to_contain_text("accepted")
    paste("frame.b/1")

    press(page, "Send my answers")
    expect(page.locator(".choice .error:visible")).to_contain_text("Answer at least one")
    page.get_by_label("Your answer to Q2").fill("Nobody has measured it.")
    press(page, "Send my answers")
    for request in ("position.a/1", "position.b/1", "cross_read.a/1", "cross_read.b/1"):
        paste(request)
        expect(card(request)).to_have_count(0)
    expect(page.locator(".choice .entry").first).to_contain_text("quote verified")
    press(page, "Leave them to the syntheses")
    for request in ("synthesis.a/1", "synthesis.b/1", "edit.editor/1"):
        paste(request)
        expect(card(request)).to_have_count(0)

    expect(page.locator("#outcome")).to_contain_text("Choose the PostgreSQL queue")
    expect(page.locator("#unsent")).to_be_hidden()
    page.get_by_text("The points behind this answer").click()
    page.locator(".grounds").get_by_role("link", name="C1", exact=True).click()
    page.locator("article:target").get_by_text("See where it was said").first.click()
    expect(page.locator(".spot:target ~ mark").first).to_be_in_viewport()
    assert stored(cli)["gates"][0]["entries"][0]["answer"] == "Nobody has measured it."


def test_one_seat_by_hand_while_the_other_model_still_writes(served, cli, server, tab):
    install(cli)
    release = holding(server)
    run = served.start("pair", {"input.brief": BRIEF, **MODEL, "runtime.a": "manual"})
    page = tab(f"{served.link}runs/{run}")
    page.get_by_label("Paste the reply").fill("By hand.")
    expect(page.locator("[data-lane=b]")).to_contain_text("m begins")
    press(page, "Send the reply")
    release.set()
    expect(page.get_by_role("button", name="Halt")).to_be_visible()
    assert [turn["output"] for turn in stored(cli)["turns"]] == [
        "By hand.",
        "m begins and it then ends",
    ]
    assert len(server.requests) == 1


def test_steer_a_round_table_in_chinese(served, cli, server, tab):
    page = tab(f"{served.link}?protocol=round-table")
    press(page, "中文")
    expect(page.locator("h1")).to_have_text("圆桌讨论")
    fill_in(page, "八人团队今年是否应该拆分单体应用？")
    page.get_by_text("更多选项").click()
    for role in ("dhh", "alan-kay", "steve-jobs"):
        page.locator(f"[data-add={role}]").click()
    expect(page.locator("#estimate")).to_contain_text("次调用")
    press(page, "开始辩论")
    page.get_by_text("引入新角色").click()
    swap = page.locator(".choice:has([value=swap])")
    swap.get_by_label("加入者").fill("一位值夜班、讨厌告警的运维工程师")
    swap.get_by_label("离席者").select_option(label="史蒂夫·乔布斯")
    swap.get_by_role("button").click()
    expect(page.locator(".gate .prose")).to_contain_text("运维工程师")
    press(page, "开始讨论")
    steer = page.locator(".choice:has([value=steer])")
    steer.get_by_label("您的说明").fill("假设团队不会扩张。")
    steer.get_by_role("button").click()
    expect(page.locator(".gate .prose")).to_contain_text("第 2 轮")
    assert "假设团队不会扩张。" in server.requests[-2].text
    press(page, "未满最少轮数即结束")
    expect(page.locator("#next")).to_contain_text("继续提问")


def test_ask_decide_share_revise_and_search_a_run_from_the_terminal(served, cli, server, tab):
    install(cli)
    cli("run", "pair", "--brief", BRIEF, "--runtime", "openai:m", "--run-id", "v1", "--yes")
    page = tab(f"{served.link}runs")
    page.get_by_role("link", name=BRIEF).click()
    server.respond = lambda r: fitting_reply(r) if r.schema else "Then **wait** a week."
    page.get_by_label("Ask a follow-up").fill("What if the bank is late?")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator("#follow_ups strong")).to_have_text("wait")
    expect(page.get_by_label("Ask a follow-up")).to_have_value("")

    page.get_by_label("What did you decide?").fill("We rent until May.")
    press(page, "Record the decision")
    expect(page.locator("#decided")).to_contain_text("We rent until May.")
    expect(page.locator("#unsent")).to_be_hidden()
    for link, absent in (
        ("Download a summary", "Say what you think"),
        ("decision record", "<html"),
    ):
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        saved = download.value.path().read_text(encoding="utf-8")
        assert "We rent until May." in saved and absent not in saved

    page.get_by_role("link", name="Revise the plan").click()
    press(page, "Debate the new version")
    expect(page.locator(".error")).to_contain_text("Nothing has changed.")
    page.locator("#input-brief").fill("Should the library host its own, in Lyon?")
    press(page, "Debate the new version")
    press(page, "Go")
    expect(page.locator("#changes h2")).to_have_text("Since run v1")

    page.get_by_role("link", name="Debates").click()
    expect(page.locator(".runs .status")).to_have_text(["Finished", "Decided"])
    page.get_by_role("searchbox").fill("lyon")
    press(page, "Search")
    expect(page.locator(".runs a")).to_have_text(["Should the library host its own, in Lyon?"])


def test_killing_the_server_loses_no_text_and_no_call(cli, server, tab):
    install(cli)
    with Served(cli.use(server)) as first:
        run = first.start("pair", {"input.brief": BRIEF, **MODEL})
        page, form = tab(f"{first.link}runs/{run}"), tab(first.link)
        page.get_by_text("Add your own words").first.click()
        page.get_by_label("Your own words").first.fill("Mind the tax.")
        fill_in(form, "A long brief, half written")
        first.process.kill()
        expect(page.locator("#offline")).to_be_visible()
        press(form, "Start the debate")
        expect(form.locator(".error[role=alert]")).to_contain_text("does not answer")
        expect(form.locator("#input-brief")).to_have_value("A long brief, half written")
        page.close()
    with Served(cli, "--port", str(first.port), "--no-browser") as second:
        expect(tab(second.link).locator("#input-brief")).to_have_value("A long brief, half written")
        page = tab(f"{second.link}runs/{run}")
        press(page, "Go")
        expect(page.locator("#next")).to_be_visible()
    assert stored(cli)["gates"][0]["text"] == "Mind the tax." and len(server.requests) == 3


def test_a_stale_tab_starts_nothing_and_keeps_its_text(served, cli, tab):
    install(cli)
    page = tab(f"{served.link}?protocol=pair")
    fill_in(page)
    stale = tab(page.url)
    for one in (page, stale):
        press(one, "Start the debate")
        expect(one.get_by_role("button", name="Halt")).to_be_visible()
    assert stale.url == page.url and len(runs(cli)) == 1
    stale.get_by_text("Add your own words").first.click()
    stale.get_by_label("Your own words").first.fill("Too late.")
    cli("answer", "last", "halt")
    expect(stale.locator("#unsent")).to_contain_text("Too late.")
    expect(stale.locator("#next")).to_be_visible()


def test_briefs_replies_and_names_stay_text(served, cli, server, tab):
    install(cli)
    release = threading.Event()
    server.respond = lambda request: Held(HOSTILE * 2, release)
    page = tab(f"{served.link}?protocol=pair")
    fill_in(page, HOSTILE, model=HOSTILE)
    page.locator("[name='runtime.a']").select_option("manual")
    page.evaluate(DROP, ["<img src=x onerror=alert(3)>.md", HOSTILE])
    expect(page.locator("#estimate")).to_contain_text("<img src=x onerror=alert(3)>.md")
    press(page, "Start the debate")
    expect(page.locator("[data-lane=b] [data-text]")).to_have_text(HOSTILE)
    assert HOSTILE in page.locator(".copy textarea").input_value()
    assert page.locator("main img, main script, .masthead img").count() == 0
    release.set()
    page.get_by_role("link", name="Debates").click()
    expect(page.locator(".runs a")).to_contain_text("alert(2)")
    assert page.locator("main img, main script").count() == 0


def test_the_keyboard_alone_runs_a_debate(served, cli, tab):
    install(cli)
    page = tab(f"{served.link}?protocol=pair")

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        pytest.fail(f"The keyboard does not reach {selector}.")

    tab_to("#input-brief")
    page.keyboard.type(BRIEF)
    tab_to("[name='runtime.*']")
    page.keyboard.type("openai")
    tab_to("[name='model.*']")
    page.keyboard.type("m")
    page.keyboard.press("Enter")
    assert runs(cli) == []
    tab_to("button.primary")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Halt")).to_be_visible()
    expect(page.get_by_role("button", name="Halt")).to_be_enabled()
    tab_to(".choice button")
    page.keyboard.press("Enter")
    expect(page.locator("#next")).to_be_visible()
    assert stored(cli)["inputs"] == {"brief": BRIEF} and stored(cli)["seats"][0]["model"] == "m"


@pytest.mark.parametrize("language", ["English", "Français", "中文"])
def test_every_page_fits_a_phone_in_the_dark_and_labels_its_controls(served, cli, tab, language):
    brief = {"input.brief": BRIEF}
    by_hand = served.start("dual-llm", {**brief, "runtime.*": "manual"})
    at_a_gate = served.start("dual-llm", {**brief, **MODEL})
    done = served.start("single-answer", {**brief, **MODEL})
    page = tab(served.link)
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    press(page, language)
    expect(page.get_by_role("button", name=language)).to_have_attribute("aria-pressed", "true")
    for run in (by_hand, at_a_gate, done):
        served.until_stopped(run)
    for path in (
        "",
        "runs",
        f"runs/{by_hand}",
        f"runs/{at_a_gate}",
        f"runs/{done}",
        f"runs/{done}/revise",
    ):
        page.goto(served.link + path)
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.locator("body").evaluate(LIGHTNESS.format("backgroundColor")) < 50
        unnamed = "all => all.filter(one => !one.labels.length && !one.ariaLabel).length"
        assert page.locator("input:not([type=hidden]), select, textarea").evaluate_all(unnamed) == 0


def test_a_slow_double_click_does_not_answer_the_next_gate(served, cli, tab):
    first, gate, last = PAIR["rounds"]
    install(
        cli, {**PAIR, "rounds": [first, gate, {**gate, "id": "again", "prompt": "Sure?"}, last]}
    )
    run = served.start("pair", {"input.brief": BRIEF, **MODEL})
    page = tab(f"{served.link}runs/{run}")
    expect(page.get_by_role("button", name="Halt")).to_be_enabled()
    # The second click comes the moment that the next button is there.
    page.evaluate("""() => new MutationObserver((_, observer) => {
      if (!document.querySelector("[value=again]")) return;
      observer.disconnect();
      document.querySelector(".choice button").click();
    }).observe(document.body, {childList: true, subtree: true})""")
    press(page, "Go")
    expect(page.locator(".choice:has([value=again]) button").first).to_be_enabled()
    assert [one["id"] for one in stored(cli)["gates"]] == ["check"]


def test_only_text_that_was_not_sent_is_called_so(served, cli, server, tab):
    install(cli)
    served.until_stopped(run := served.start("pair", {"input.brief": BRIEF, **MODEL}))
    release = holding(server)  # So that the page moves on while the form is still being sent.
    sender, other = (tab(f"{served.link}runs/{run}") for _ in range(2))
    for page, text in ((other, "Too late."), (sender, "In time.")):
        page.get_by_text("Add your own words").first.click()
        page.get_by_label("Your own words").first.fill(text)
    press(sender, "Go")
    expect(other.locator("#unsent pre")).to_have_text("Too late.")
    release.set()
    expect(sender.locator("#next")).to_be_visible()
    expect(sender.locator("#unsent")).to_be_hidden()
    cli("rm", run)
    expect(sender.locator("#gone")).to_be_visible()
