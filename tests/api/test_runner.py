"""Whatever the command line can do, Python can, with typed results."""

import ast
import asyncio
import re
from datetime import UTC, datetime, timedelta

import pytest

import protorun
from protorun import Budget, InvalidFileError, UsageError
from support.command_line import REPOSITORY

ROWS = [{"brief": f"Question {n}?", "options": ["yes", "no"], "expected": "yes"} for n in range(4)]
YES = {"reasoning": "Because.", "answer": "yes"}


def test_every_public_name_loads():
    assert len(protorun.__all__) > 50
    assert all(getattr(protorun, name) for name in protorun.__all__)


def test_what_is_installed_and_set_up(stage):
    runner = stage.runner()
    assert ("dual-llm", "bundled", None) in [
        (p.name, p.origin, p.problem) for p in runner.protocols()
    ]
    assert runner.plugins()[-1].provides == {"runtimes": ["actor"]} and runner.problems == []
    found = {runtime.name: runtime for runtime in runner.diagnose().runtimes}
    assert (found["actor"].set_up, found["anthropic"].set_up) == (True, False)
    assert set(runner.names("runtime")) == found.keys()
    probe = asyncio.run(runner.probe("actor:big"))
    assert (probe.model, probe.usage.calls, probe.problems, probe.warnings) == ("big", 1, [], [])


def test_a_protocol_is_written_checked_explained_and_tested(stage, tmp_path):
    runner = stage.runner()
    file, _ = runner.scaffold("protocol", tmp_path / "idea")
    assert runner.validate(file) == [] and runner.explain(file).mermaid.startswith("flowchart")
    assert "Move?" in asyncio.run(runner.dry_run(file, {"brief": "Move?"})).prompts[0].text
    results = asyncio.run(runner.test(file))
    assert results and all(one.name and not one.problems for one in results)
    deaf = "inputs: {brief: {type: string}}\nseats: {a: {}}\nrounds: [{id: say, ask: a, prompt: Well?}]"
    (warning,) = runner.validate(stage.write(deaf))
    assert "No prompt uses the brief" in warning.message and warning.location.line == 3
    with pytest.raises(InvalidFileError):
        runner.validate(stage.write(deaf.replace("ask: a", "ask: b")))
    assert stage.requests == []


def test_a_validator_is_tried_on_a_list(stage):
    trial = asyncio.run(
        stage.runner().check("words", ["Short.", "A bit too long."], settings={"max": 2})
    )
    assert [item.keep for item in trial.items] == [True, False] and trial.usage.calls == 0


def test_a_batch_runs_under_a_budget_and_is_finished_later(stage):
    stage.respond = lambda request: YES
    runner, budget, ended = stage.runner(), Budget(max_calls=2), []
    first = runner.batch("single-answer", ROWS, runtime="actor", batch_id="b", budget=budget)
    totals = asyncio.run(first.advance(ended.append, jobs=1))
    assert (totals.statuses["completed"], budget.spent.calls, first.stopped_by.code) == (
        2,
        2,
        "max_calls",
    )
    assert [one.to_dict()["answer"] for one in ended] == ["yes", "yes", None, None]
    totals = asyncio.run(
        runner.batch("single-answer", ROWS, runtime="actor", batch_id="b").advance()
    )
    assert (totals.statuses, totals.reused, len(stage.requests)) == ({"completed": 4}, 2, 4)
    assert (
        len(runner.runs(status=["completed"], protocol="single-answer", search="question 1?")) == 1
    )
    assert runner.runs(before=datetime.now(UTC) - timedelta(hours=1)) == []


def test_an_evaluation_counts_each_row_once_however_often_it_advances(stage):
    stage.respond = lambda request: YES
    runner = stage.runner()
    evaluation = runner.evaluate(["self-consistency"], ROWS, runtime="actor")
    for _ in range(2):
        asyncio.run(evaluation.advance())
    assert evaluation.findings.scored == 4 and "100.0%" in evaluation.page()
    with pytest.raises(UsageError, match="column `expected`"):
        runner.evaluate(
            ["self-consistency"], [{"brief": "Well?", "options": "a,b"}], runtime="actor"
        )


GIT_MODULES = ("changes", "git", "hunks", "ignores", "revisions")


def test_no_message_outside_the_command_line_names_a_flag_or_a_command():
    commands = "|".join(p.stem for p in REPOSITORY.glob("runner/protorun/cli/commands/[a-z]*.py"))
    named = re.compile(rf"(?<![\w-])--[a-z]|protorun ({commands})\b")
    found = []
    for path in REPOSITORY.glob("runner/protorun/**/*.py"):
        nodes = (
            [] if "cli" in path.parts[-4:] else list(ast.walk(ast.parse(path.read_text("utf-8"))))
        )
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        texts = (
            node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
        )
        # These name git's flags.
        if path.parent.name != "material" or path.stem not in GIT_MODULES:
            found += [(path.name, text.value) for text in texts if named.search(str(text.value))]
    assert found == []
