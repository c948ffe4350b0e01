"""What a seat raised in a reply that was sent back reaches the reader, whatever the repair says."""

import json

import pytest

from protorun import Reply
from support.services import openai

PROTOCOL = """
seats: {a: {}, b: {}}
rounds:
  - id: review
    ask: [a, b]
    quorum: 1
    prompt: Review.
    output:
      type: object
      required: [vote, objections]
      properties:
        vote: {enum: [yes, no]}
        note: {type: string}
        objections: {type: array, items: {type: object, properties: {claim: {type: string}}}}
    ledger: {objection: {at: objections, text: claim}}
report: All is well.
"""
CLAIM = "The backup has never been restored"
RAISED = json.dumps([{"claim": CLAIM}])
SILENT = {"vote": "yes", "objections": []}


@pytest.mark.parametrize(
    "first",
    [
        f'{{"vote": "maybe", "objections": {RAISED}}}',
        f'{{"vote": "no", "objections": {RAISED}, "objections": []}}',
        f'{{"vote": "no" "objections": {RAISED}}}',
        f'{{"vote": "no", "objections": ["{CLAIM}"]}}',
        f'{{"vote": "no", "objection": {RAISED}}}',
        f'{{"reply": {{"vote": "no", "objections": {RAISED}}}}}',
        f'{{"vote": "no", "objections": {RAISED}}} or {json.dumps(SILENT)}',
        f'{{"vote": "no"}}, "objections": {RAISED}}}',
        f"```yaml\nvote: no\nobjections:\n  - claim: {CLAIM}\n```",
        Reply(f'{{"objections": [{{"claim": "{CLAIM}"}}, {{"cl', "truncated"),
    ],
    ids=range(10),
)
def test_an_objection_that_a_repair_removes_is_a_warning(stage, first):
    stage.script({"review.a/1": first, "review": SILENT})
    record = stage.run(PROTOCOL)
    assert [(one.where, CLAIM in one.message) for one in record.warnings] == [("review.a", True)]
    assert CLAIM in record.report() and CLAIM in stage.runner().export(record, "html")


def test_so_is_that_of_a_seat_that_never_gave_a_usable_reply(stage):
    stage.script({"a": f'{{"vote": "maybe", "objections": {RAISED}}}', "b": SILENT})
    assert stage.run(PROTOCOL).report().count(CLAIM) == 1


@pytest.mark.parametrize(("again", "notices"), [(CLAIM, 1), (CLAIM.replace("never", "once"), 2)])
def test_one_that_comes_again_is_told_only_if_its_words_changed(stage, again, notices):
    first = f'{{"vote": "maybe", "objections": {RAISED}}}'
    stage.script(
        {"review.a/1": first, "a": {**SILENT, "objections": [{"claim": again}]}, "b": SILENT}
    )
    record = stage.run(PROTOCOL)
    assert (record.warnings, len(record.notices), record.report().count(CLAIM)) == ([], notices, 1)


def test_the_record_keeps_the_exact_text(stage, service, configure):
    text = f'{{"vote":"no", "note":null, "objections":{RAISED}, "objections":[]}}'
    service.send(openai(text), openai(json.dumps(SILENT)))
    configure(served={"use": "openai", "base_url": service.url})
    stage.script({"b": SILENT})
    record = stage.run(PROTOCOL, runtime={"a": "served", "b": "actor"})
    assert next(call.text for call in record.calls if call.seat == "a") == text
    assert CLAIM in record.report()
