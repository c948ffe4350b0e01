"""A protocol's declared results: checked, stored, shown, exported and saved."""

import json
import re

import pytest

PROTOCOL = """
inputs: {brief: {type: string}}
seats: {a: {}}
rounds:
  - id: advise
    ask: a
    prompt: "{{ inputs.brief }}"
    output:
      type: object
      required: [advice, costs]
      properties: {advice: {type: string}, costs: {type: array, items: {type: integer}}}
outputs:
  answer: "{{ rounds.advise.output.advice }}"
  costs: "{{ rounds.advise.output.costs }}"
"""
ADVICE = "**Rent it.**\n\n- Sign in May\n- Move in June"


@pytest.fixture
def run(cli, server, stage):
    cli.use(server)
    server.respond = lambda request: {"advice": ADVICE, "costs": [3, 4]}
    return ("run", stage.write(PROTOCOL), "--brief", "Rent?", "--runtime", "openai:m")


def test_outputs_are_stored_saved_and_exported(cli, run):
    record = cli(*run, "--json", "--save", "answer=a.md", "--save", "costs=c.json").json
    assert record["outputs"] == {"answer": ADVICE, "costs": [3, 4]}
    assert (cli.folder / "a.md").read_text() == ADVICE + "\n"
    assert json.loads((cli.folder / "c.json").read_text()) == [3, 4]
    assert cli("export", "last", "--format", "answer").out == ADVICE + "\n"
    assert cli("show", "last", "--json").json["outputs"] == record["outputs"]


def test_a_finished_run_saves_an_output_later_without_a_call(cli, server, run):
    cli(*run)
    cli("resume", "last", "--save", "answer=a.md")
    assert (cli.folder / "a.md").read_text() == ADVICE + "\n" and len(server.requests) == 1


def test_a_terminal_shows_the_answer_and_a_pipe_gets_the_whole_report(cli, run):
    shown = cli.in_terminal(*run).read()
    plain = re.sub(r"\x1b\[[\d;?]*\w", "", shown)
    assert "\x1b[1mRent it.\x1b[0m" in shown and "• Sign in May" in plain
    assert "protorun show" in plain and "# trial" not in plain
    piped = cli(*run).out
    assert piped.index(ADVICE) < piped.index("advise") and piped.startswith("# trial")


def test_an_answer_cannot_steer_the_terminal(cli, server, run):
    server.respond = lambda request: {"advice": "Go.\x1b]0;owned\x07&#27;[2J", "costs": []}
    for arguments in (run, ("export", "last", "--format", "answer")):
        shown = cli.in_terminal(*arguments).read()
        assert "Go." in shown and "\x1b]0" not in shown and "\x1b[2J" not in shown


@pytest.mark.parametrize(
    ("saves", "message"),
    [
        (["anser=a.md"], "Did you mean `answer`?"),
        (["answer"], "NAME=FILE"),
        (["answer=missing/a.md"], "Create the folder"),
        (["answer=a.md", "costs=a.md"], "twice"),
    ],
)
def test_a_wrong_save_is_refused_before_any_call(cli, server, run, saves, message):
    assert message in cli(*run, *(f"--save={one}" for one in saves), expect=2).err
    assert not server.requests and cli("runs", "--json").json == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("output.advice", "output.advise", "Did you mean `advice`?"),
        ("rounds.advise.output.costs", "rounds.advice.output.costs", "Did you mean `advise`?"),
        ("outputs:", 'report: "{{ outputs.anser }}"\noutputs:', "Did you mean `answer`?"),
        ("required: [advice, costs]", "wanted: [advise]", "`wanted` must list fields"),
        ("{a: {}}", "{a: {same_model_as: b}}", "seat `b`"),
    ],
)
def test_validate_checks_them(cli, stage, old, new, message):
    result = cli("validate", stage.write(PROTOCOL.replace(old, new)), expect=2)
    assert message in result.out + result.err


def test_an_output_that_fails_is_a_warning_and_the_run_is_kept(cli, server, stage, run):
    stage.write(PROTOCOL.replace("output.advice", "output.costs[7] + 1"))
    record = cli(*run, "--json").json
    assert record["status"] == "completed" and record["outputs"]["costs"] == [3, 4]
    assert "the output `answer`" in record["warnings"][0]["message"]
    assert "has no answer" in cli("export", "last", "--format", "answer", expect=2).err
