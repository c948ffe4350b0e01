"""For any replies, every numbered objection appears in every export."""

import csv
import io
import json
import re

from hypothesis import HealthCheck, Phase, given, settings, strategies as st
from markdown_it import MarkdownIt

from plugins.exporters.material import bundled, hostile_text
from plugins.exporters.reading import Page
from protorun import CallError
from support.examples import example_of

NUMBERS = st.sampled_from(["C1", "C2", "C3", "B1", "B2", "C9", "c1"])
ACCOUNT = st.fixed_dictionaries(
    {
        "id": NUMBERS,
        "status": st.sampled_from(["open", "resolved", "user_decides"]),
        "reason": hostile_text.map(lambda text: f"{text}."),
        "same_as": st.lists(NUMBERS, max_size=2),
    }
)
# A synthesis may omit, repeat or invent numbers, be unreadable, or never come.
SYNTHESIS = st.lists(ACCOUNT, max_size=5) | st.sampled_from(["We all agree.", CallError("down")])
RAISED = st.lists(
    st.tuples(st.sampled_from(["contradictions", "bypasses"]), hostile_text), max_size=3
)
STATING_FIELDS = {"contradictions": ("conflict", "question"), "bypasses": ("how",)}


def by_seat(strategy):
    return st.fixed_dictionaries({"a": strategy, "b": strategy})


def shown_in(format, content):
    """Pairs of an entry's number and the text that a reader finds with it."""
    if format == "json":
        return [(entry["id"], entry["text"]) for entry in json.loads(content)["ledger"]]
    if format == "csv":
        return [(row["id"], row["text"]) for row in csv.DictReader(io.StringIO(content))]
    if format == "html":
        return [(e.id.removeprefix("entry-"), e.text) for e in Page(content).all("article")]
    assert format == "markdown", f"Teach this test to read the {format} export."
    blocks = [
        "".join(child.content for child in token.children)
        for token in MarkdownIt().enable("table").parse(content)
        if token.children
    ]
    numbered = re.split(r"(?m)^([BC]\d+)\b", "\n".join(blocks))
    return list(zip(numbered[1::2], numbered[2::2], strict=True))


@settings(
    max_examples=15,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(raised=by_seat(RAISED), syntheses=by_seat(SYNTHESIS))
def test_every_numbered_objection_is_in_every_export(stage, raised, syntheses):
    def respond(request):
        reply = example_of(request.schema, request.seat)
        if not request.id.startswith((f"cross_read.{request.seat}/", f"synthesis.{request.seat}/")):
            return reply
        if request.round == "synthesis":
            accounts = syntheses[request.seat]
            return {**reply, "objections": accounts} if isinstance(accounts, list) else accounts
        lists = {kind: [] for kind in STATING_FIELDS}
        for place, (kind, text) in enumerate(raised[request.seat]):
            stated = f"{text} objection{request.seat}{place} {text}"
            lists[kind].append({**reply[kind][0], **dict.fromkeys(STATING_FIELDS[kind], stated)})
        return {**reply, **lists}

    stage.respond = respond
    record = stage.run(bundled("dual-llm"), {"brief": "Rent or buy?"}, yes=True)
    numbered = {
        entry.id: re.search(r"objection[ab]\d", entry.text)[0]
        for entry in record.ledger
        if entry.kind in ("contradiction", "bypass")
    }
    assert len(set(numbered.values())) == len(raised["a"]) + len(raised["b"]), record.error
    runner = stage.runner()
    # The answer is not the debate. SARIF and a decision record hold only what still stands.
    for format in set(runner._workspace.registry.names("exporter")) - {"answer", "madr", "sarif"}:
        shown = shown_in(format, runner.export(record, format))
        for number, words in numbered.items():
            assert any(id == number and words in text for id, text in shown), (format, number)
