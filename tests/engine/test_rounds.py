"""Loops, judges, gates, casts, quorums and the stepwise API."""

import pytest

from protorun import CallError, UsageError

VOTING = """
seats: {a: {}, b: {}, c: {}}
rounds:
  - id: loop
    repeat: {max: 3, until: verdicts.vote.unanimous}
    rounds:
      - id: say
        ask: [a, b, c]
        quorum: 2
        prompt: Vote.
        output: {type: object, properties: {answer: {enum: [yes, no]}}}
      - {id: vote, judge: {use: majority, from: say, field: answer}}
  - {id: sign_off, when: not verdicts.vote.unanimous, gate: {choices: [accept, reject]}}
"""

GATE = """
seats: {a: {}}
rounds:
  - id: choose
    prompt: FOR THE PERSON
    gate:
      choices:
        go: {aliases: 继续}
        later: {when: false}
        steer: {text: required}
        size: {fields: {count: {type: integer, maximum: 5}}}
      default: "{{ 'go' if iteration == 1 else 'steer' }}"
      share: {loud: "{{ answer.text | upper }}"}
  - {id: after, ask: a, sees: {v: {from: choose}}, prompt: "{{ v }} {{ v | tojson }}"}
"""

STEPS = """
seats: {a: {}, chair: {}}
rounds:
  - id: loop
    repeat: {max: 2}
    rounds:
      - {id: speak, ask: a, sees: {posted: {from: notes}}, prompt: "Notes: {{ posted }}"}
      - {id: sum_up, ask: chair, optional: true, prompt: Sum up.}
  - {id: close, ask: chair, optional: true, prompt: Close.}
"""


def states(record):
    return {done.id: (done.status, done.reason) for done in record.rounds}


def test_a_loop_ends_on_its_condition(stage):
    stage.script({"say:1.b": {"answer": "no"}})
    record = stage.run(VOTING)
    assert [verdict.result["unanimous"] for verdict in record.verdicts] == [False, True]
    assert states(record)["loop"] == ("closed", "until")
    assert states(record)["sign_off"] == ("skipped", "condition")


def test_a_loop_ends_at_its_max_and_a_gate_without_default_waits(stage):
    stage.script({"b": {"answer": "no"}})
    record = stage.run(VOTING, yes=True)
    assert states(record)["loop"] == ("closed", "max")
    assert (record.status, record.pending[0].id) == ("waiting", "sign_off")


def test_an_absent_seats_old_vote_does_not_count(stage):
    stage.script({"say:1.b": {"answer": "no"}, "say:2.b": CallError("down")})
    record = stage.run(VOTING)
    assert (record.verdicts[1].result["answered"], record.verdicts[1].result["asked"]) == (2, 3)
    assert [absence.turn for absence in record.absences] == ["say:2.b"]
    assert "say:2.b" in record.report()
    assert "absent" in [warning.kind for warning in record.warnings]


def test_below_the_quorum_the_others_are_recorded_and_not_asked_again(stage):
    stage.script({"a": CallError("down"), "b": CallError("down")})
    record = stage.run(VOTING)
    assert (record.status, [turn.seat for turn in record.turns]) == ("failed", ["c"])
    assert "Seat a: actor failed: down" in record.error
    stage.script({})
    resumed = stage.advance(record.run)
    assert [request.seat for request in stage.requests[3:]] == ["a", "b"]
    assert ([turn.seat for turn in resumed.turns], resumed.absences) == (["a", "b", "c"], [])


def test_a_default_is_on_the_record_and_in_the_report(stage):
    record = stage.run(GATE, yes=True)
    assert (record.gates[0].choice, record.gates[0].by_default) == ("go", True)
    assert "Default taken" in record.report()


@pytest.mark.parametrize(
    ("choice", "extra", "complaint"),
    [
        ("goo", {}, "Did you mean `go`"),
        ("later", {}, "not a choice"),
        ("steer", {}, "needs some text"),
        ("size", {}, "needs the field `count`"),
        ("size", {"fields": {"count": "9"}}, "maximum"),
        ("go", {"fields": {"count": "1"}}, "has no field"),
        ("go", {"to": "another"}, "is not waiting"),
    ],
)
def test_a_faulty_answer_is_never_stored(stage, choice, extra, complaint):
    run = stage.run(GATE).run
    with pytest.raises(UsageError, match=complaint):
        stage.load(run).answer(choice, **extra)
    assert stage.load(run).record.gates == []


def test_a_gates_view_has_the_answer_and_not_the_prompt(stage):
    run = stage.run(GATE).run
    stage.load(run).answer("继续", text="look at cost")
    assert stage.advance(run).gates[0].choice == "go"
    assert "LOOK AT COST" in stage.prompt("after.a")
    assert "FOR THE PERSON" not in stage.prompt("after.a")


def test_a_stale_handle_cannot_answer_again(stage):
    run = stage.run(GATE).run
    first, second = stage.load(run), stage.load(run)
    first.answer("size", fields={"count": "3"})
    with pytest.raises(UsageError):
        second.answer("go")
    assert [gate.fields for gate in stage.load(run).record.gates] == [{"count": 3}]


def test_a_cast_changes_who_speaks(stage):
    (stage.folder / "roles").mkdir()
    for name in ("owl", "fox", "hen"):
        (stage.folder / "roles" / f"{name}.md").write_text(f"You are the {name}.")
    debate = stage.start("""
    seats: {table: {roles: [owl, fox]}}
    rounds:
      - {id: one, ask: table, prompt: Speak.}
      - {id: swap, cast: {group: table, add: "{{ ['hen'] }}", remove: owl}}
      - {id: two, ask: table, prompt: Speak.}
    """)
    (stage.folder / "roles" / "hen.md").write_text("Edited after the start.")
    record = stage.advance(debate.id)
    assert [turn.id for turn in record.turns] == ["one.owl", "one.fox", "two.fox", "two.hen"]
    assert stage.requests[-1].system == "You are the hen."


def test_a_caller_steps_posts_skips_and_plays(stage):
    run = stage.start(STEPS, runtime={"a": "actor"}, check_runtimes=False).id
    bypass = {"skip": ["sum_up"], "play": {"close": "My own ending."}}
    assert stage.advance(run, through="speak", **bypass).status == "waiting"
    stage.load(run).post("moderator", "Dig into cost.")
    record = stage.advance(run, **bypass)
    assert "Dig into cost." in stage.prompt("speak:2.a")
    assert [request.seat for request in stage.requests] == ["a", "a"]
    assert (record.turns[-1].runtime, record.turns[-1].output) == ("caller", "My own ending.")
    assert [told.kind for told in record.notices] == ["skipped", "skipped", "played"]


def test_only_an_optional_round_can_be_skipped(stage):
    with pytest.raises(UsageError, match="optional: true"):
        stage.advance(stage.start(STEPS).id, skip=["speak"])
    assert not stage.requests


def test_a_seat_answers_for_only_the_entries_that_a_person_picked(stage):
    stage.script(
        {"raise": ["one", "two", "three"], "own": {"all": [{"id": "C2", "status": "fixed"}]}}
    )
    run = stage.run("""
    seats: {a: {}}
    rounds:
      - {id: raise, ask: a, prompt: List., output: {type: array}, ledger: {risk: {at: ""}}}
      - {id: pick, gate: {choices: {pursue: {about: risk}}}}
      - id: own
        ask: a
        sees: {picked: {from: ledger, answered: true}}
        prompt: "{{ picked }}"
        output: {type: object}
        accounts: [{for: picked, at: all}]
      - {id: rest, ask: a, sees: {left: {from: ledger, status: open}}, prompt: "{{ left | map(attribute='id') | join }}"}
    """).run
    stage.load(run).answer("pursue", fields={"C2": "This one."})
    record = stage.advance(run)
    assert ([entry.status for entry in record.ledger], record.warnings) == (
        ["open", "fixed", "open"],
        [],
    )
    assert stage.prompt("rest.a") == "C1C3"


def test_a_template_that_fails_late_points_to_a_fork(stage, cli):
    record = stage.run("""
    seats: {a: {}}
    rounds:
      - {id: one, ask: a, prompt: Go., output: {type: object}}
      - {id: two, ask: a, sees: {v: {from: one}}, prompt: "{{ v[0].output.missing }}"}
    """)
    said = cli("resume", record.run, "--runtime", "manual", expect=1).err
    assert f"protorun fork {record.run} --from two --protocol FILE" in said
