"""`protorun fork`, `runs` and `rm`, through the installed command."""

import pytest

GATED = """
inputs: {brief: {type: string, default: Move the library}}
seats: {a: {}}
rounds:
  - {id: opening, ask: a, prompt: "Open on {{ inputs.brief }}."}
  - {id: steer, gate: {choices: [go, turn], default: go}, prompt: Go on?}
  - {id: closing, ask: a, sees: {steering: {from: steer}}, prompt: "Close. {{ steering }}"}
"""


def stored(stage):
    return sorted(run.run for run in stage.runner().runs())


def test_a_fork_takes_another_answer_and_runtime_and_a_refused_one_leaves_nothing(
    cli, server, stage
):
    stage.run(GATED, yes=True, run_id="parent")
    fork = ("fork", "parent", "--runtime", "openai:m", "--from")
    cli.use(server)
    assert "is not a choice" in cli(*fork, "steer", "--answer", "trun", expect=2).err
    assert "is not a gate" in cli(*fork, "closing", "--answer", "go", expect=2).err
    assert "`opening.a`" in cli(*fork, "steer", "--input", "brief=Stay", expect=2).err
    assert (stored(stage), server.requests) == (["parent"], [])
    done = cli(
        *fork, "steer", "--answer", "turn", "--text", "Mind the cost.", "--max-calls", 1, "--json"
    )
    assert "forked from parent" in done.err
    assert [turn["runtime"] for turn in done.json["turns"]] == ["actor", "openai"]
    assert ["Mind the cost." in request.text for request in server.requests] == [True]


@pytest.fixture
def three_runs(stage):
    stage.run(GATED, yes=True, run_id="old")
    stage.run(GATED, {"brief": "搬迁 \x1b[2J图书馆"}, run_id="paused")
    stage.run("single-answer", {"brief": "Close the LIBRARY?"}, run_id="new")


def test_runs_are_filtered(cli, three_runs):
    def ids(*filters):
        return cli("runs", "-q", *filters).out.split()

    assert ids("--status", "completed", "--search", "library", "--since", "1h") == ["new", "old"]
    assert ids("--protocol", "trial", "--limit", 1, "--before", "2999-01-01") == ["paused"]
    assert ids("--since", "2999-01-01") == ids("--before", "1h") == []
    assert cli("runs", "--status", "waiting").out.endswith("搬迁 [2J图书馆\n")
    assert "30m, 2h" in cli("runs", "--since", "lately", expect=2).err


def test_rm_removes_what_is_named_and_nothing_after_a_slip(cli, stage, three_runs):
    assert "no run `nwe`" in cli("rm", "old", "nwe", expect=2).err
    assert len(stored(stage)) == 3
    assert cli("rm", "last", "last", "paused").err == "Removed new.\nRemoved paused.\n"
    assert [path.name for path in (cli.home / "runs").iterdir()] == ["old"]
