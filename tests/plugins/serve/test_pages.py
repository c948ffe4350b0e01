"""Every bundled protocol, and every run that a release stored, has its pages."""

import re
import shutil

import pytest
import yaml
from bs4 import BeautifulSoup

from plugins.serve.material import BRIEF, MODEL, PAIR, install, stored
from protorun_plugins.commands.serve.gate_text import as_markdown
from support.command_line import REPOSITORY
from support.loopback import Raw

NEEDED = {"input.story": "A library lends books.", "input.options": "rent\nhost"}


def parsed(response):
    assert response.status_code == 200, response.text
    return BeautifulSoup(response.text, "html.parser")


def as_sent(form):
    """What a browser would send for the form as it comes."""
    sent = {box["name"]: box.text.removeprefix("\n") for box in form.select("textarea[name]")}
    sent |= {one["name"]: one.get("value", "") for one in form.select("input:not([type=file])")}
    for one in form.select("select"):
        sent[one["name"]] = (one.select_one("[selected]") or one.option)["value"]
    return sent


def test_each_protocols_form_starts_a_run_that_can_be_read(served):
    links = parsed(served.http.get("")).select(".protocols a")
    names = [link["href"].partition("=")[2] for link in links]
    bundled = {file.stem for file in (REPOSITORY / "protocols").glob("*.yaml")}
    assert names[:2] == ["dual-llm", "round-table"] and {*names} == bundled - {"ask", "revise"}
    for name in names:
        sent = as_sent(parsed(served.http.get("", params={"protocol": name})).form)
        sent |= {key: text for key, text in NEEDED.items() if key in sent}
        sent |= {**MODEL, "input.brief": BRIEF, "yes": "yes"}
        assert "Estimate for openai:m: usually" in served.post("preview", sent)["estimate"], name
        served.until_stopped(run := served.start(name, sent))
        page = parsed(served.http.get(f"runs/{run}"))
        # The loopback model cannot meet the bounds of these two, and so they show a failure.
        shown = "#now .alert" if name in ("llm-council", "pre-mortem") else "#outcome ~ #next"
        assert page.select(shown), (name, page.select("#now .alert"))
        assert not page.select("[style], style, script:not([src])")
        assert BRIEF in parsed(served.http.get(f"runs/{run}/revise")).textarea.text


def test_runs_stored_by_the_release_are_listed_and_open(served, cli):
    released = REPOSITORY / "tests/fixtures/runs/format-1"
    names = [journal.parent.name for journal in released.rglob("journal.jsonl")]
    for journal in released.rglob("journal.jsonl"):
        shutil.copytree(journal.parent, cli.home / "runs" / journal.parent.name)
    links = parsed(served.http.get("runs")).select(".runs a")
    assert names and {link["href"].rpartition("/")[2] for link in links} == {*names}
    for name in names:
        assert parsed(served.http.get(f"runs/{name}")).select("#now, #next")


def test_the_seats_and_the_estimate_follow_the_form(served):
    sent = {"protocol": "dual-llm", "input.roles": "legal", "input.judge": "true", **MODEL}
    answer = served.post("preview", sent, {"files": ("plan.md", b"Rent it.")})
    seats = re.findall(r'name="runtime\.(.*?)"', answer["seats"])
    assert seats == ["a", "b", "legal", "judge", "editor"] and "plan.md" in answer["estimate"]
    assert "legl" in served.post("preview", {**sent, "input.roles": "legl"})["estimate"]


@pytest.mark.parametrize(
    ("accepted", "said"),
    [("fr-CH, en;q=0.8", "Lancer le débat"), ("de, zh-CN", "开始辩论"), ("de", "Start the debate")],
)
def test_the_page_speaks_the_browsers_language(served, accepted, said):
    assert said in served.http.get("", headers={"Accept-Language": accepted}).text


def test_every_word_is_in_three_languages_with_the_same_blanks():
    words = REPOSITORY / "plugins/protorun_plugins/commands/serve/words.yaml"
    for key, row in yaml.safe_load(words.read_bytes()).items():
        assert len(row) == 3 and len({text.count("{}") for text in row}) == 1, key


def test_a_gates_layout_becomes_headings_and_a_drawing_is_left_alone():
    prompt = "== Round 1 ==\n\nDHH [states]\n  One.\n\n  Two.\n\nspeed\n  │ a\n  │ b"
    assert (
        as_markdown(prompt)
        == "# Round 1\n\n# DHH [states]\n\nOne.\n\nTwo.\n\nspeed\n  │ a\n  │ b\n"
    )


def test_controls_give_the_values_that_they_show(served, cli):
    inputs = {
        "brief": {"type": "string"},
        "note": {"type": "string", "default": "Be brief.", "private_to": ["a"]},
        "options": {"type": "array", "items": {"type": "string"}, "default": ["x"]},
        "sizes": {"type": "array", "items": {"type": "integer"}, "default": [1, 2]},
        "tags": {"type": "array", "items": {"enum": ["red", "blue"]}, "default": ["red"]},
        "most": {"type": ["integer", "null"], "default": None},
        "limits": {"type": "object", "properties": {"cost": {}}, "default": {"cost": 1}},
    }
    install(cli, {**PAIR, "inputs": inputs})
    form = parsed(served.http.get("", params={"protocol": "pair"})).form
    assert "only for a" in form.text and form.select("[data-add=blue]")
    sent = {**as_sent(form), **MODEL, "input.brief": BRIEF, "yes": "yes"}
    defaults = {name: schema.get("default", BRIEF) for name, schema in inputs.items()}
    assert stored(cli, served.start("pair", sent))["inputs"] == defaults
    typed = {
        "note": "",
        "options": "- Buy, then wait\r\nPay 1,000; now",
        "sizes": "3\n4",
        "tags": "",
    }
    meant = {
        "note": "",
        "options": ["Buy, then wait", "Pay 1,000; now"],
        "sizes": [3, 4],
        "tags": [],
    }
    run = served.start("pair", sent | {f"input.{name}": text for name, text in typed.items()})
    served.until_stopped(run)
    assert stored(cli, run)["inputs"] == defaults | meant
    again = as_sent(parsed(served.http.get(f"runs/{run}/revise")).form)
    assert "go" in served.post(f"runs/{run}/revise", {**again, "input.most": "7"})
    assert stored(cli)["inputs"] == defaults | meant | {"most": 7}


def test_a_seat_played_by_hand_never_runs_out_of_attempts(served):
    run = served.start("dual-llm", {"input.brief": BRIEF, "runtime.*": "manual"})
    for attempt in range(1, 5):
        served.until_stopped(run)
        sent = {"to": f"frame.a/{attempt}", "text": f"Prose {attempt}."}
        assert "go" in served.post(f"runs/{run}/reply", sent)
    served.until_stopped(run)
    card = parsed(served.http.get(f"runs/{run}")).select_one("form.card")
    assert card.select(".faults li") and as_sent(card)["text"] == "Prose 4."


def test_a_model_that_fails_beside_a_seat_played_by_hand_says_why(served, server):
    server.respond = lambda request: Raw(401, '{"error": {"message": "Wrong key."}}')
    run = served.start("dual-llm", {"input.brief": BRIEF, **MODEL, "runtime.a": "manual"})
    served.until_stopped(run)
    page = parsed(served.http.get(f"runs/{run}"))
    assert "Wrong key." in page.select_one("form[action$=resume]").text and page.select("form.card")
