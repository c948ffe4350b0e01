"""Which entries are settled, and where a quote was said: the record says, and pages only show it."""

import re
import shutil

import pytest

from protorun import InvalidFileError
from support.command_line import REPOSITORY
from support.journals import journal_path

OBJECTING = """
seats: {a: {}}
rounds:
  - id: object
    ask: a
    prompt: Object.
    output: {type: object, properties: {points: {type: array, items: {type: string}}}}
    ledger: {objection: {at: points, SAID}}
  - id: review
    ask: a
    sees: {due: {from: ledger}}
    prompt: "{{ due }}"
    accounts: [{for: due, at: fates}]
    output:
      type: object
      properties:
        fates:
          type: array
          items: {type: object, properties: {id: {type: string}, status: {enum: [kept, retirée, resolved]}}}
"""
QUOTING = """
inputs: {brief: {type: string}}
seats: {a: {}, b: {}}
rounds:
  - {id: say, ask: [a, b], prompt: "{{ inputs.brief }}", output: {type: object}}
  - id: cite
    ask: a
    sees: {said: {from: say, anonymous: true}}
    prompt: "{{ said }}"
    output: {type: object, properties: {quotes: {type: array}}}
    validate: [{use: quotes, at: quotes}]
"""


def not_settled(page):
    listed = page.partition("Not settled")[2].partition("</ul>")[0]
    return re.findall(r'class="id"[^>]*>(\w+)<', listed)


@pytest.mark.parametrize(
    ("said", "unsettled"),
    [
        ("settled_by: retirée", ["C1", "C3"]),
        ("settled_by: []", ["C1", "C2", "C3"]),
        ("", ["C1", "C2"]),
    ],
)
def test_the_protocol_says_which_statuses_settle_an_entry(stage, said, unsettled):
    fates = [{"id": f"C{n}", "status": s} for n, s in enumerate(["kept", "retirée", "resolved"], 1)]
    stage.script({"object": {"points": ["One.", "Two.", "Three."]}, "review": {"fates": fates}})
    record = stage.run(OBJECTING.replace("SAID", said))
    assert [entry.id for entry in record.ledger if not entry.settled] == unsettled
    assert not_settled(stage.runner().export(record, "html")) == unsettled


@pytest.mark.parametrize(
    ("said", "fault"), [("resolvd", "Did you mean `resolved`"), ("open", "runner's word")]
)
def test_a_status_that_cannot_settle_anything_is_refused(stage, said, fault):
    with pytest.raises(InvalidFileError, match=fault):
        stage.start(OBJECTING.replace("SAID", f"settled_by: {said}"))


def test_a_run_of_the_first_release_keeps_its_settled_rules_and_its_highlights(stage):
    folder = REPOSITORY / "tests/fixtures/runs/format-1/dual-llm-finished"
    shutil.copytree(folder, journal_path(folder.name).parent)
    record = stage.load(folder.name).record
    kept = [entry for entry in record.ledger if entry.status == "kept"]
    assert kept and all(entry.settled for entry in kept)
    assert "<mark>" in stage.runner().export(record, "html")


def test_a_quote_has_its_place_in_the_text_as_it_was_written(stage):
    brief = "Straße 1.\nWe can’t spend **over 9 000** euros a year, ever."
    long = "ﬁrst line\n我们 不能，在春节之前迁移数据库。以后再说"
    stage.script(
        {
            "say.b": {"parts": ["No.", long]},
            "cite": {"quotes": ["we can't spend over 9000 euros", "不能,在春节之前迁移数据库"]},
        }
    )
    record = stage.run(QUOTING, {"brief": brief})
    first, second = (note.position for note in record.turns[-1].annotations)
    assert (first.turn, first.path, second.turn, second.path) == (None, "brief", "say.b", "parts.1")
    assert brief[first.start : first.end] == "We can’t spend **over 9 000** euros"
    assert long[second.start : second.end] == "不能，在春节之前迁移数据库"
