import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from plugins.exporters.material import BUNDLED, HOSTILE, bundled, inputs_for
from plugins.exporters.reading import Page
from protorun import CallError, Reply
from support.examples import example_of

QUOTING = """
    inputs: {brief: {type: string}}
    seats: {a: {name: Ada}, b: {name: Bo}}
    rounds:
      - {id: position, ask: [a, b], prompt: Speak.}
      - id: review
        ask: b
        sees: {said: {from: position}}
        prompt: "{{ said }}"
        output: {type: object, properties: {points: {type: array, items: {type: object}}}}
        validate: [{use: quotes, at: points, on_fail: flag}]
        ledger: {objection: {at: points, prefix: C, text: quote}}
"""
VOTING = """
    seats: {voter: {replicas: 3}}
    rounds:
      - id: debate
        repeat: {max: 2}
        rounds:
          - id: speak
            ask: voter
            order: in-turn
            quorum: 2
            prompt: Vote.
            output: {type: object, properties: {vote: {type: string}, answers: {type: string}}}
          - {id: count, judge: {use: majority, from: speak, field: vote}}
"""
TALK = """
    inputs: {brief: {type: string}}
    seats: {a: {system: Be brief.}}
    rounds:
      - id: talk
        ask: a
        prompt: "{{ inputs.brief }}"
        validate: [{use: words, max: 3}]
      - {id: sign, prompt: Sign it?, gate: {choices: [sign, refuse], default: sign}}
"""
KEYS = st.sampled_from(
    [
        "winner",
        "answered",
        "asked",
        "items",
        "item",
        "tally",
        "first",
        "score",
        "seats",
        "id",
        "status",
        "reason",
    ]
)
JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "<script>", "speak:1.voter-1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@pytest.fixture
def voted(stage):
    return stage.run(VOTING)


@pytest.fixture
def page_of(stage):
    return lambda record: Page(stage.runner().export(record, "html"))


def hrefs(page, within=None):
    return [link.attributes["href"] for link in page.all("a", within)]


@pytest.mark.parametrize("protocol", BUNDLED)
def test_every_bundled_protocol_gives_a_whole_page(stage, page_of, protocol):
    record = stage.run(bundled(protocol), inputs_for(protocol, example_of), yes=True)
    page = page_of(record)
    ids = [element.id for element in page.elements if element.id]
    assert len(ids) == len(set(ids))
    assert set(hrefs(page)) <= {f"#{id}" for id in ids}
    assert {f"turn-{turn.id}" for turn in record.turns} <= set(ids)
    replies = [pre.text for pre in page.all("pre") if pre.attributes.get("class") == "reply"]
    assert sorted(replies) == sorted(call.text for call in record.calls)


def test_a_quote_links_to_its_highlight_in_the_right_mouth(stage, page_of):
    def cite(source, quote):
        return {"source": source, "quote": quote}

    points = [
        cite("a", "the QUEUE is   fast enough"),
        cite("a", "fast enough for April"),
        cite("brief", "预算不得超过900欧元"),
        cite("b", "words that nobody said"),
    ]
    same = "I hold that the queue is “fast” enough for April."
    stage.script({"position": same, "review": {"points": points}})
    page = page_of(stage.run(QUOTING, {"brief": "注意：预算不得超过９００欧元。"}))
    assert "".join(mark.text for mark in page.all("mark", "turn-position.a")) == same[12:-1]
    assert page.all("mark", "turn-position.b") == []
    assert [mark.text for mark in page.all("mark", "inputs")] == ["预算不得超过９００欧元"]
    for entry, origin in (("C1", "turn-position.a"), ("C2", "turn-position.a"), ("C3", "inputs")):
        (link,) = [href for href in hrefs(page, f"entry-{entry}") if href.startswith("#quote")]
        assert origin in page[link[1:]].within
        assert f"#entry-{entry}" in hrefs(page, origin)
    assert "quote not verified These words are not in the source." in page["entry-C4"].words


def test_votes_and_answers_are_drawn_by_round(stage, page_of):
    stage.script(
        {
            "speak:1.voter-1": {"vote": "rent", "answers": "speak:1.voter-3"},
            "speak:1.voter-2": {"vote": "buy", "answers": "speak:1.voter-1"},
            "speak:2.voter-3": CallError("down"),
            "speak": {"vote": "buy", "answers": "speak:1.voter-2"},
        }
    )
    page = page_of(stage.run(VOTING))
    votes, _ = page.all("figure")
    assert "Count · Pass 1 buy 2 voter-2, voter-3" in votes.words
    assert "Pass 2 buy 2 voter-1, voter-2 2 of 3 answered" in votes.words
    # The first speaker named a turn that had not been spoken, which is no answer.
    assert [title.text for title in page.all("title", "exchanges")] == [
        "voter-1",
        "voter-2 → voter-1",
        "voter-3 → voter-2",
        "voter-1 → voter-2",
        "voter-2 → voter-2",
    ]
    assert "buy 2 of 3 answered" in page["outcome"].words
    assert "voter-3 absent" in page["round-speak:2"].words


def test_a_turn_opens_to_its_prompts_replies_repairs_and_cost(stage, page_of):
    first = "\n<b>far</b> too \x1b[2J many words"
    stage.script({"talk.a/1": Reply(first, cost=0.25), "talk.a/2": Reply("Short.", cost=0.5)})
    page = page_of(stage.run(TALK, {"brief": "Rent <or> buy?"}, yes=True))
    shown = [pre.text for pre in page.all("pre", "turn-talk.a")]
    assert shown[:3] == [
        "Be brief.",
        stage.requests[0].messages[0].content,
        first.replace("\x1b", "\\u001b"),
    ]
    assert shown[-2:] == [stage.requests[1].messages[-1].content, "Short."]
    (summary,) = page.all("summary", "turn-talk.a")
    assert "Repairs 1" in summary.words
    assert "Cost 0.75" in summary.words
    assert "Not accepted" in page["turn-talk.a"].words


def test_an_unfinished_run_says_so_first_and_keeps_rejected_calls(stage, page_of):
    waiting = page_of(stage.run(TALK, {"brief": "Rent or buy?"}))
    assert "waiting Waiting for sign Sign it?" in waiting.all("section")[0].words
    stage.script({"review": "not JSON"})
    failed = page_of(stage.run(QUOTING, {"brief": "Rent or buy?"}))
    assert "not finished: failed" in failed.all("section")[0].words
    assert "not JSON" in failed["about"].text


@pytest.mark.parametrize("language", ["en", "fr", "zh"])
def test_warnings_and_decisions_come_first_in_the_language_of_the_run(stage, page_of, language):
    respond = stage.respond
    stage.respond = lambda request: (
        {**respond(request), "objections": []} if request.round == "synthesis" else respond(request)
    )
    record = stage.run(
        bundled("dual-llm"), {"brief": "Rent or buy?", "language": language}, yes=True
    )
    page = page_of(record)
    assert page.all("html")[0].attributes["lang"] == language
    assert [section.id for section in page.all("section")[:2]] == ["warnings", "outcome"]
    assert page.all("h2", "outcome")[0].text == record.labels["answer"]
    assert "#entry-C1" in hrefs(page, "outcome")
    assert record.labels["status"]["omitted"] in page["entry-C1"].words
    assert record.labels["warning_text"] in page["outcome"].text


@pytest.mark.parametrize("language", ["en", "fr", "zh"])
def test_without_a_report_the_page_leads_with_the_last_word(stage, page_of, language):
    stage.script({"talk": "Buy."})
    record = stage.run(TALK, {"brief": "Rent or buy?"}, yes=True)
    record.language = language
    page = page_of(record)
    assert "Buy." in page["outcome"].words
    assert "report" not in [section.id for section in page.all("section")]


def test_a_template_that_begins_as_the_generic_report_does_is_kept(stage, page_of):
    report = '    report: "# T\\n\\n## Inputs\\n\\nOur own words."\n'
    record = stage.run(TALK + report, {"brief": "Rent or buy?"}, yes=True)
    assert record.to_dict()["has_template"]
    assert page_of(record)["outcome"].words == "Inputs Our own words."


def test_a_template_that_fails_is_told_and_the_page_does_without_it(stage, page_of):
    stage.script({"talk": "Buy."})
    report = '    report: "{{ 1 / rounds.talk.absences | length }}"\n'
    record = stage.run(TALK + report, {"brief": "Rent or buy?"}, yes=True)
    page = page_of(record)
    assert "Cannot work out the report template" in page["warnings"].words
    assert "Buy." in page["outcome"].words
    assert "report" not in [section.id for section in page.all("section")]
    assert "the generic report instead" in record.report()


def test_a_report_template_cannot_add_links_images_or_html(stage, page_of):
    report = '    report: "# T\\n\\n## Lead\\n\\n![a](http://x/a.png) [b](http://x) <img src=x> <http://x>"\n'
    page = page_of(stage.run(TALK + report, {"brief": HOSTILE[3]}, yes=True))
    assert "![a](http://x/a.png)" in page["outcome"].text
    assert page.all("img") == page.all("script") == page.all("a", "outcome") == []


def test_labels_choose_the_leading_sections_and_name_things(stage, page_of):
    protocol = """
        seats: {a: {}}
        rounds: [{id: talk, ask: a, prompt: Talk., output: {type: object}}]
        labels:
          en: {lead: [last], last: Last, rounds: {talk: Speech}, fields: {v: Vote}, values: {y: Aye}}
        report: "# T\\n\\nA caveat.\\n\\n## First\\n\\none\\n\\n## {{ labels.last }}\\n\\ntwo"
    """
    stage.script({"talk": {"v": "y"}})
    page = page_of(stage.run(protocol))
    assert page["outcome"].words == "A caveat. Last two"
    assert "First one" in page["report"].words
    assert page["round-talk"].words.startswith("Speech a actor Vote Aye")


def test_a_dropped_item_is_shown_with_its_reason(stage, page_of):
    protocol = """
        seats: {a: {}}
        rounds:
          - id: talk
            ask: a
            prompt: Talk.
            output: {type: object, properties: {points: {type: array, items: {type: string}}}}
            validate: [{use: words, at: points, max: 2, on_fail: drop}]
    """
    stage.script({"talk": {"points": ["short", "one two three"]}})
    record = stage.run(protocol)
    reason = record.turns[0].dropped[0].message
    assert f"dropped {reason} one two three" in page_of(record)["turn-talk.a"].words


def test_a_round_table_shows_who_answered_whom(stage, page_of):
    record = stage.run(bundled("round-table"), {"brief": "Rent or buy?"}, yes=True)
    page = page_of(record)
    later = [turn for turn in record.turns if turn.round == "speak" and turn.iteration > 1]
    arrows = [p for p in page.all("path", "exchanges") if "arrow" in p.attributes.get("class", "")]
    assert len(arrows) == len(later) > 0
    for turn in later:
        assert f"#turn-{turn.output['responds_to']}" in hrefs(page, f"turn-{turn.id}")
        assert f"#turn-{turn.id}" in hrefs(page, f"turn-{turn.output['responds_to']}")


@pytest.mark.parametrize("language", ["en", "fr", "zh"])
@pytest.mark.parametrize("finished", [True, False])
def test_a_round_table_says_once_that_its_voices_are_simulated(stage, page_of, language, finished):
    inputs = {"brief": "Rent or buy?", "language": language}
    debate = stage.start(bundled("round-table"), inputs, yes=True)
    record = stage.advance(debate.id, through=None if finished else "speak:1")
    assert (record.status == "completed") == finished
    line = record.labels["simulated"]
    assert [p.text for p in page_of(record).all("p")].count(line) == 1
    assert record.report().count(line) == 1


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(output=JSON_VALUES, result=st.dictionaries(KEYS, JSON_VALUES, max_size=6))
def test_any_output_and_any_verdict_can_be_shown(stage, page_of, voted, output, result):
    voted.turns[0].output, voted.verdicts[-1].result = output, result
    assert page_of(voted).all("script") == []
