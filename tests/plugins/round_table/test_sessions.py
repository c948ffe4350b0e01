"""`protorun round-table`, where the caller moderates."""

import json
import os
import re
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

from protorun import CallError, ProtorunError, UsageError
from protorun.cli.app import App
from protorun_plugins.commands.round_table import command
from support.loopback import fitting_reply

TRIO = "steve-jobs,dhh,alan-kay"


@pytest.fixture
def table(stage, tmp_path, monkeypatch):
    """The commands in this process. Gives stdout, parsed where it is JSON."""
    (tmp_path / "default.yaml").write_text("default: actor")
    monkeypatch.setenv("PROTORUN_CONFIG", str(tmp_path / "default.yaml"))
    monkeypatch.chdir(tmp_path)

    def call(*words, stdin=None, expect=0):
        app = App()
        app.runner = stage.runner()
        options = {"obj": app, "standalone_mode": False, "catch_exceptions": False}
        result = CliRunner().invoke(command, words, input=stdin, **options)
        assert (result.return_value or 0) == expect, result.stderr
        return (
            json.loads(result.stdout)
            if re.match(r"\{|\[\s", result.stdout)
            else result.stdout.strip()
        )

    return call


def test_init_makes_no_call_and_derives_the_folder(table, stage, tmp_path):
    (tmp_path / "facts.md").write_text("八名开发者。")
    session = table(
        "session", "init", "是否需要 Agent 框架", "--roles", TRIO, "--context", "facts.md"
    )
    status = table("session", "status")
    assert status["session"] == session and not stage.requests
    assert [one["role_id"] for one in status["participants"]] == TRIO.split(",")
    folder = Path(status["folder"])
    assert json.loads((folder / "meta.json").read_text()) == status
    assert "八名开发者。" in (folder / "context.md").read_text()
    assert "- [ ] 第 3 轮" in (folder / "plan.md").read_text()
    assert "Alan Kay" in (folder / "roles/alan-kay.md").read_text()
    collected = table("round", "run")["collected"]
    summary = stage.load(session).record.turns[1].output["in_short"]
    assert collected[1] == {"role_id": "dhh", "name": "DHH", "action": "陈述", "summary": summary}
    skipped = {n.where for n in stage.load(session).record.notices if n.kind == "skipped"}
    assert {"moderate:1", "next:1"} <= skipped


def test_the_variable_selects_a_session_else_the_newest_open_one(table, monkeypatch):
    older, newer = (table("session", "init", "Split?", "--roles", TRIO) for _ in range(2))
    assert table("session", "status")["session"] == newer
    first = table("session", "end")
    assert table("session", "status")["session"] == older
    assert table("session", "end") != first
    with pytest.raises(UsageError, match="no open session"):
        table("round", "run")
    monkeypatch.setenv("ROUND_TABLE_SESSION", newer)
    with pytest.raises(UsageError, match="has ended"):
        table("round", "run")
    assert table("session", "end") == first
    Path(first).write_text("My edits.")
    assert table("session", "end") != first and Path(first).read_text() == "My edits."


def test_notes_reach_the_next_round_in_full_and_later_ones_in_summary(table, stage):
    table("session", "init", "Split?", "--roles", TRIO)
    table("round", "run")
    table("round", "run")
    # A late note about round 1 is still news to round 3.
    for text in ("First long note.", "Second long note."):
        options = ("--round", "1", "--summary", f"gist of {text[:5]}")
        note = table("session", "post-message", "moderator", "-", *options, stdin=text)
    table("round", "run")
    table("round", "run")
    third, fourth = stage.prompt("speak:3.dhh"), stage.prompt("speak:4.dhh")
    assert "First long note." in third and "Second long note." in third
    assert "gist of First" in fourth and "long note" not in fourth
    assert len(table("session", "messages")) == 14
    assert table("session", "messages", note)["text"] == "Second long note."
    speech = table("session", "messages", "speak:1.dhh")["text"]
    assert speech in table("session", "context", "detail")
    assert speech not in table("session", "context", "brief")


def test_without_conclusions_the_document_uses_the_last_note_and_says_what_is_missing(table, stage):
    session = table("session", "init", "../是否需要 Agent 框架？" + "很长" * 200, "--roles", TRIO)
    table("round", "run")
    table("session", "post-message", "moderator", "-", stdin="争议在于边界。\n\n+--+\n|甲|\n+--+")
    table("session", "post-message", "user", "-", stdin="结束")
    path = Path(table("session", "end", "--output-dir", "docs/round-table"))
    assert path.parent == Path("docs/round-table").absolute() and "是否需要-agent-框架" in path.name
    closing = path.read_text().partition("## 最终结论")[2]
    for part in (
        "未提供最终结论",
        "争议在于边界。",
        "```text\n+--+\n|甲|\n+--+\n```",
        "未提供行动建议",
    ):
        assert part in closing
    assert all(entry.text in closing for entry in stage.load(session).record.ledger)
    assert "提前结束" in path.read_text() and len(stage.requests) == 3


def test_a_round_short_of_its_quorum_is_asked_again_or_ended_with_nothing_lost(table, stage):
    table("session", "init", "Split?", "--roles", TRIO)
    stage.script({"dhh": CallError("Down."), "alan-kay": CallError("Not logged in.")})
    result = table("round", "run", expect=1)
    assert [one["error"] for one in result["failed"]] == [
        "actor failed: Down.",
        "actor failed: Not logged in.",
    ]
    assert table("round", "collect", expect=1) == result and len(stage.requests) == 3
    stage.script({"dhh": CallError("Down."), "speak:2.alan-kay": CallError("Down.")})
    result = table("round", "run")
    assert (result["round"], len(result["collected"]), len(stage.requests)) == (1, 2, 5)
    said = table("round", "run", expect=1)["collected"][0]["summary"]
    assert said in Path(table("session", "end")).read_text()


@pytest.mark.parametrize(
    "words",
    [
        ("session", "init", "Split?", "--roles", "dhh,alan-kay"),
        ("session", "init", "Split?", "--roles", "dhh,alan-kay,nobody"),
        ("session", "init", "Split?", "--roles", TRIO, "--context", "missing.md"),
        ("session", "post-message", "moderater", "default.yaml"),
        ("session", "post-message", "user", "default.yaml", "--round", "9"),
        ("session", "messages", "note-9"),
        ("session", "swap", "--add", "dhh"),
        ("session", "swap", "--add", "han-fei", "--remove", "zhuangzi"),
        ("session", "end", "--conclusions", "missing.md"),
        ("session", "end", "--output-dir", "default.yaml/below"),
        ("round", "collect"),
    ],
)
def test_a_mistake_changes_nothing(table, stage, words):
    session = table("session", "init", "Split?", "--roles", TRIO)
    before = stage.load(session).record.to_dict()
    with pytest.raises(ProtorunError) as raised:
        table(*words)
    assert raised.value.exit_code == 2
    assert stage.load(session).record.to_dict() == before and len(stage.runner().runs()) == 1


def test_a_session_that_has_no_runtime_leaves_nothing_behind(table, stage, tmp_path):
    (tmp_path / "default.yaml").write_text("default: absent")
    with pytest.raises(UsageError, match="Unknown runtime `absent`"):
        table("session", "init", "Split?", "--roles", TRIO)
    assert not stage.runner().runs()


SLOW_PLUGIN = """
import asyncio, json, os, pathlib
from protorun import Reply, hookimpl

class Slow:
    def __init__(self, settings): ...
    async def complete(self, request):
        with open("calls", "a") as calls:
            calls.write(f"{os.getpid()} {request.seat}\\n")
        text = json.dumps({"action": "state", "responds_to": "topic", "speech": "早早 then late",
                           "in_short": "Short.", "open_questions": []})
        request.stream(text[: text.index("then")])
        while request.seat != "alan-kay" and not pathlib.Path("release").exists():
            await asyncio.sleep(0.02)
        request.stream(text[text.index("then") :])
        return Reply(text)

@hookimpl
def protorun_runtimes():
    return {"slow": Slow}
"""


@pytest.fixture
def slow(cli, tmp_path):
    """A spawned round in which two speakers stop mid-speech until the file `release` exists."""
    (tmp_path / "slow.py").write_text(SLOW_PLUGIN)
    (tmp_path / "slow.yaml").write_text("default: slow\nplugins: [slow.py]")

    def call(*words, **options):
        return cli("--config", "slow.yaml", "round-table", *words, **options)

    call("session", "init", "Split?", "--roles", TRIO)
    try:
        assert call("round", "spawn").json == {"round": 1, "spawned": TRIO.split(",")}
        yield call
    finally:
        (tmp_path / "release").touch()


def test_a_spawned_round_can_be_watched_and_collected_twice(slow, cli, tmp_path):
    assert "still at work" in slow("round", "run", expect=1).err
    assert "[dhh] 早早 \n" in slow("round", "watch").out
    lines = dict(line.split(None, 1) for line in slow("round", "attach").out.splitlines())
    assert list(lines) == ["steve-jobs", "dhh"]
    with subprocess.Popen(
        lines["dhh"], shell=True, cwd=tmp_path, env=cli.env, stdout=subprocess.PIPE
    ) as watcher:
        shown = b""
        while "早早".encode() not in shown:
            piece = watcher.stdout.read1()
            assert piece
            shown += piece
        assert b"late" not in shown
        (tmp_path / "release").touch()
        first = slow("round", "collect").json
        assert b"then late" in watcher.stdout.read()
    assert len(first["collected"]) == 3 and slow("round", "collect").json == first
    assert len((tmp_path / "calls").read_text().splitlines()) == 3


def test_collect_finishes_a_round_whose_worker_was_killed(slow, tmp_path):
    slow("session", "post-message", "user", "-", stdin="Posted while they speak.")
    os.kill(int((tmp_path / "calls").read_text().split()[0]), signal.SIGKILL)
    (tmp_path / "release").touch()
    assert len(slow("round", "collect").json["collected"]) == 3
    assert (tmp_path / "calls").read_text().count("alan-kay") == 1
    assert not list(tmp_path.rglob("live.jsonl"))


def test_a_note_posted_while_speakers_run_reaches_only_the_next_round(table, stage):
    table("session", "init", "Split?", "--roles", TRIO)
    answer = stage.respond

    def respond(request):
        if request.id == "speak:1.steve-jobs/1":
            stage.load("last").post("user", "Mind the night shift.")
        return answer(request)

    stage.respond = respond
    table("round", "run")
    table("round", "run")
    assert "night shift" not in stage.prompt("speak:1.alan-kay")
    assert "night shift" in stage.prompt("speak:2.alan-kay")


@pytest.mark.slow
def test_the_skill_installs_and_its_commands_run_as_written(agents, server, tmp_path):
    paths = [Path(line) for line in agents("skill", "install").out.splitlines()]
    assert paths == [
        tmp_path / f"home/{f}/skills/protorun/SKILL.md" for f in (".claude", ".agents")
    ]
    skill = paths[0].read_text()
    paths[1].write_text("Edited.")
    assert "--force" in agents("skill", "install", expect=2).err

    # The first round's speakers wait for each other, so they must have been asked together.
    together = threading.Barrier(3, timeout=60)

    def respond(request):
        if request.number <= 3:
            together.wait()
        return fitting_reply(request)

    server.respond = respond
    blocks = [found[1] for found in re.findall(r"^(`{3,})sh\n(.*?)^\1$", skill, re.S | re.M)]
    # Exit code 3 is a run that waits for its user.
    script = "trap 'code=$?; [ $code = 3 ] || exit $code' ERR\n" + "".join(blocks)
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=tmp_path,
        env=agents.env,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stderr
    (document,) = (tmp_path / "docs/round-table").iterdir()
    text = document.read_text()
    for part in (
        "### Round 3",
        "#### Linus Torvalds",
        "\n1. Time each stage",
        "\n- Will the team pass",
    ):
        assert part in text
    assert "were given" not in text and "ended early" not in text
    assert "Never running twice matters more." in (tmp_path / "payroll-report.md").read_text()


def test_a_failed_init_does_not_select_an_older_session(table, monkeypatch):
    table("session", "init", "Old topic", "--roles", TRIO)
    monkeypatch.setenv("ROUND_TABLE_SESSION", "")
    with pytest.raises(UsageError, match="set but empty"):
        table("session", "status")
