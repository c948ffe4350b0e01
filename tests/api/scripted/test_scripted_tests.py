"""`protorun test` and `run_scripted`."""

import asyncio
import textwrap

import pytest

from protorun import InvalidFileError, Reply, UsageError, hookimpl
from protorun.api.scripted.rehearsal import Rehearsal
from protorun.api.scripted.suite import Suite
from protorun.testing import run_scripted

PROTOCOL = """
inputs:
  brief: {type: string, default: Rewrite it?}
seats:
  solver: {replicas: 3}
rounds:
  - id: debate
    repeat: {max: 2}
    rounds:
      - id: solve
        ask: solver
        quorum: 2
        sees:
          theirs: {from: solve, by: others}
        prompt: "{{ inputs.brief }} {{ theirs }}"
        output:
          type: object
          required: [answer, why]
          properties:
            answer: {enum: [yes, no]}
            why: {type: string}
      - id: vote
        judge: {use: majority, from: solve, field: answer}
  - id: sign_off
    when: not verdicts.vote.unanimous
    gate: {choices: [accept, reject], default: accept}
    prompt: Well?
"""
SPLIT = "replies: {solver-1: {answer: no}}\n"
SECRET = "replies: {solver-1: {why: my secret}}\n"


@pytest.fixture
def protocol(stage):
    return stage.write(PROTOCOL)


@pytest.fixture
def problems_of(protocol):
    def run(test, shared=""):
        file = protocol.with_name("trial.test.yaml")
        file.write_text(f"{shared}\ntests:\n  - name: one\n" + textwrap.indent(test, "    "))
        try:
            return [
                p for result in asyncio.run(Suite(file, Rehearsal()).run()) for p in result.problems
            ]
        except InvalidFileError as error:
            return error.problems

    return run


# The test, the text that the fault must point at, and what it must say.
FAULTS = [
    ("expct: {calls: 6}", "expct", "Did you mean `expect`?"),
    ("expect: {report: {contain: x}}", "contain", "Did you mean `contains`?"),
    ("expect: {report: {contains: []}}", "[]", "at least 1"),
    ("expect: {report: {contains: ' '}}", "' '", "cannot be"),
    ("expect: {that: true}", "true", "must be text"),
    ("expect: {calls: 6, calls: 6}", "calls", "Duplicate key"),
    ("inputs: {breif: x}", "breif", "Did you mean `brief`?"),
    ("replies: {solv: {answer: no}}", "solv:", "Did you mean `solve`?"),
    ("replies: {'solve:3': {answer: no}}", "'solve:3'", "No call used"),
    ("replies: {solver-1: {anwser: no}}", "anwser", "Did you mean `answer`?"),
    ("replies: {solver-1: {answer: noo}}", "noo", "Did you mean `no`?"),
    ("replies: {solver-1: {$fial: x}}", "$fial", "Did you mean `$fail`?"),
    ("replies: {solve: [null, null, spare]}", "spare", "Only 2 of the 3"),
    ("replies: {solve: x, solver: null}", "solve:", "A more specific name"),
    ("gates: {sign_off: accept}", "sign_off", "No gate used"),
    (SPLIT + "gates: {sign_off: acept}", "acept", "Did you mean `accept`?"),
    (SPLIT + "expect: {status: completed}", "completed", "It waits at `sign_off`"),
    ("expect: {calls: 5}", "5", "made 6 calls, not 5"),
    ("expect: {calls: {solver-2: 1}}", "1}", "made 2 calls, not 1"),
    ("expect: {calls: {slove: 0}}", "slove", "Did you mean `solve`?"),
    ("expect: {that: not verdicts.vote.tei}", "not", "tei"),
    ("expect: {that: verdicts.vote.winnr is not none}", "verdicts", "winnr"),
    ("expect: {that: verdict is not none}", "verdict", "undefined"),
    ("expect: {that: rounds.solve.turns | map(attribute='sat') | list | length == 3}", "rounds", "sat"),
    ("expect: {that: not rounds.signoff}", "not", "signoff"),
    ("expect: {that: verdicts.vote.keys}", "verdicts", "would always hold"),
    ("expect: {that: verdicts.vote.winner == 'no'}", "verdicts", '`verdicts.vote.winner` is "yes"'),
    ("expect: {error: down}", "down", "It has none"),
    ("expect: {report: {contains: walrus}}", "walrus", "The report lacks"),
    ("expect: {report: {lacks: Rewrite it}}", "Rewrite", "The report contains"),
    ("expect: {report: {lacks: Rewirte it}}", "Rewirte", "cannot fail"),
    ("expect: {prompts: {solver-4: {lacks: Rewrite}}}", "solver-4", "No call is named"),
    (SECRET + "expect: {prompts: {solver-2: {lacks: my secret}}}", "my", "solve:2.solver-2/1 contains"),
    (SECRET + "expect: {prompts: {solver-2: {contains: my secret}}}", "my", "solve:1.solver-2/1 lacks"),
    (SECRET + "expect: {prompts: {'solve:1': {lacks: my secert}}}", "my", "cannot fail"),
]  # fmt: skip


@pytest.mark.parametrize(("test", "pointed", "said"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_typo_or_an_unmet_expectation_is_one_located_fault(problems_of, test, pointed, said):
    (problem,) = problems_of(test)
    place = problem.location
    assert place.text[place.column - 1 :].startswith(pointed), str(problem)
    assert said in f"{problem.message} {problem.hint}"


def test_expectations_that_hold_pass(problems_of):
    assert not problems_of(
        """replies: {solver-1: {answer: no, why: "my *secret*"}, solver-3: [null, {$fail: down}]}
yes: true
expect:
  calls: {"*": 6, solver: 6, "solve:2": 3, "solve:3": 0, solve.solver-1: 2, majority: 0}
  that: [rounds.sign_off.by_default, rounds.vote.output is not defined, "record.absences[0].seat == 'solver-3'"]
  report: {contains: "my *secret*"}
  prompts:
    "solve:1": {lacks: "my *secret*"}
    "solve:2.solver-2": {contains: "my   *secret*"}
"""
    )


def test_a_shared_line_that_no_test_uses_is_a_fault(problems_of):
    (problem,) = problems_of("seed: 1", shared="replies: {solver-1: null, sovle: x}")
    assert (problem.location.line, problem.message) == (1, "No call used `sovle`.")


def test_a_typo_that_sends_the_run_astray_is_named_too(problems_of):
    problems = problems_of("replies: {slove: {$fail: down}}\nexpect: {status: failed}")
    assert [problem.message for problem in problems] == [
        "The run's status is completed, not failed.",
        "No call used `slove`.",
    ]


def test_the_most_specific_name_wins(protocol):
    names = ["solve:1.solver-1/1", "solve:1.solver-2", "solve.solver-2", "solve:1", "solver-1", "solve"]  # fmt: skip
    record = run_scripted(protocol, replies={name: {"why": name} for name in names})
    said = [turn.output["why"] for turn in record.turns]
    assert said == [names[0], names[1], names[3], names[4], names[2], names[5]]


def test_each_seat_goes_through_a_sequence_on_its_own(protocol):
    record = run_scripted(protocol, replies={"solve": [{"answer": "no"}, {"answer": "yes"}]})
    assert [turn.output["answer"] for turn in record.turns] == ["no"] * 3 + ["yes"] * 3


@pytest.mark.parametrize(
    "faulty",
    ["prose", {"$unchecked": {"answer": "maybe"}}, {"$truncated": "{"}, {"$refused": "No."}, Reply("")],
)  # fmt: skip
def test_a_faulty_reply_can_be_scripted_and_is_sent_back(protocol, faulty):
    record = run_scripted(protocol, replies={"solver-1": [faulty, None]})
    assert [turn.repairs for turn in record.turns] == [1, 0, 0, 0, 0, 0]


def test_a_quorum_does_not_hide_a_fault_in_the_script(protocol):
    with pytest.raises(ZeroDivisionError):
        run_scripted(protocol, replies={"solver-1": lambda request: 1 / 0})
    with pytest.raises(UsageError, match="No call used `solver-9`"):
        run_scripted(protocol, replies={"solver-9": "Hello."})


def test_a_validators_questions_are_scripted_by_its_name(stage):
    class Asks:
        def __init__(self, settings):
            pass

        async def validate(self, draft, context):
            await context.ask("Is it sound?")

    class Plugin:
        @hookimpl
        def protorun_validators(self):
            return {"second-look": Asks}

    body = "seats: {a: {}, b: {}}\nrounds: [{id: say, ask: [a, b], prompt: Hi, validate: [{use: second-look}]}]"  # fmt: skip
    replies = {"say": "Hello.", "say.a/second-look": "For a.", "second-look": "For the rest."}
    record = run_scripted(stage.write(body), replies=replies, plugins=[Plugin()])
    assert sorted(call.text for call in record.calls) == [
        "For a.",
        "For the rest.",
        *["Hello."] * 2,
    ]


def test_the_command_calls_no_model_keeps_no_run_and_exits_by_the_worst(cli, protocol, server):
    cli.use(server)
    (cli.folder / "config.yaml").write_text(
        "default: openai:m\nruntimes: {scripted: {use: openai}}"
    )
    cli.env["PROTORUN_CONFIG"] = "config.yaml"
    assert "no NAME.test.yaml" in cli("test", expect=2).err
    (cli.folder / "tests").mkdir()
    (cli.folder / "tests/trial.test.yaml").write_text("tests: [{name: runs}]")
    assert "--- solve:2.solver-3/1: reply" in cli("test", "trial.yaml", "--verbose").out
    (cli.folder / "b.test.yaml").write_text("protocol: trial.yaml\ntests: [{name: b, expect: {calls: 1}}]")  # fmt: skip
    assert "b.test.yaml:2:35: The run made 6 calls" in cli("test", expect=1).out
    (cli.folder / "c.test.yaml").write_text("tests: [{name: c}]")
    assert cli("test", expect=2).out.endswith("1 passed, 1 failed, 1 of 3 files could not run\n")
    assert not server.requests and not cli.home.exists()


def test_the_scripted_runtime_cannot_be_chosen_for_a_real_run(stage, protocol):
    run_scripted(protocol)
    with pytest.raises(UsageError, match="Unknown runtime"):
        stage.run(protocol, runtime="(scripted)")
