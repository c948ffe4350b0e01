"""A debate's second day, through the installed command."""

import os
import shutil
import signal
import subprocess
import threading

import pytest

from support.command_line import REPOSITORY
from support.loopback import fitting_reply

RELEASED = REPOSITORY / "tests" / "fixtures" / "runs" / "format-1"
MODELS = ("--runtime", "a=openai:one", "--runtime", "b=openai:two")


@pytest.mark.parametrize("name", ["dual-llm-finished", "round-table-finished"])
def test_a_run_of_the_first_release_has_a_second_day(cli, server, name):
    shutil.copytree(RELEASED / name, cli.home / "runs" / name)
    cli.use(server)
    record = cli("show", name, "--json").json
    last_words = [t["output"] for t in record["turns"] if t["round"] != "judgement"][-1]
    said = (last_words.get("recommendation") or last_words["conclusions"][0]).split("\n")[0]
    assert cli("runs", "--search", said, "-q").out.split() == [name]
    assert "reply1" in cli("ask", name, "What if it rains?", "--runtime", "openai:m").out
    cli("decide", name, "We wait.", "-o", "0007.md")
    assert "We wait." in (cli.folder / "0007.md").read_text()
    assert cli("runs").out.split("\n")[1].split()[:2] == [name, "decided"]
    assert "What if it rains?" in cli("show", name).out
    shared = cli("export", name, "--share").out
    assert said[:30] in shared and record["inputs"]["brief"].strip()[-40:] not in shared[120:]
    flags = ("--runtime", "openai:m", "--yes", "--run-id", "next")
    report = cli("revise", name, "--brief", "We should do it in May.", *flags).out
    top = report.partition("## Since run")[2].partition("\n# ")[0]
    assert all(entry["id"] in top for entry in record["ledger"])
    assert "+ We should do it in May." in cli("diff", name, "next").out
    assert cli("diff", name, "next", "--json").json["runs"] == [name, "next"]
    stored = (cli.home / "runs" / name / "journal.jsonl").read_bytes()
    assert stored == (RELEASED / name / "journal.jsonl").read_bytes()


def test_a_question_that_is_killed_goes_on_where_it_was(cli, server):
    cli.use(server)("run", "dual-llm", "--brief", "Move payroll?", *MODELS, "--yes")
    server.requests.clear()
    checking, killed = threading.Event(), threading.Event()

    def respond(request):
        if request.schema and not killed.is_set():
            checking.set()
            killed.wait(60)
        return {"corrections": []} if request.schema else fitting_reply(request)

    server.respond = respond
    command = [cli.program, "ask", "last", "Why?"]
    with subprocess.Popen(command, env=cli.env, stdin=subprocess.DEVNULL) as process:
        assert checking.wait(60)
        os.kill(process.pid, signal.SIGKILL)
    killed.set()
    assert "reply1" in cli("resume", "last").out
    assert "No call is made." in cli("ask", "last", "Why?").err
    assert [request.model for request in server.requests] == ["one", "two", "two"]
    assert len(cli("show", "last", "--json").json["follow_ups"]) == 1


def test_a_table_that_an_agent_moderated_can_be_asked_and_revised(cli, server):
    (config := cli.folder / "config.yaml").write_text("default: openai:m")
    cli.use(server).env["PROTORUN_CONFIG"] = str(config)
    cli("round-table", "session", "init", "Split it?", "--roles", "dhh,alan-kay,steve-jobs")
    cli("round-table", "round", "run")
    ending = ("--output-dir", cli.folder, "--conclusions", "-")
    cli("round-table", "session", "end", *ending, stdin="## Conclusions\nTime each stage first.")
    config.write_text("{}")
    cli("ask", "last", "-", stdin="Why not now?")
    assert "Time each stage first." in server.requests[-1].text
    cli("ask", "last", "And you?", "--seat", "dhh")
    assert "Time each stage first." not in server.requests[-1].text
    assert "Time each stage first." in cli("export", "last", "--share", "--format", "html").out
    assert "## Since run" in cli("revise", "last", "--brief", "Split it in May?", "--yes").out
    assert {request.model for request in server.requests} == {"m"}


def test_a_decision_that_cannot_be_written_is_not_recorded(cli, server):
    (cli.folder / "plan.md").write_text("Move payroll?")
    cli.use(server)("run", "self-check", "--brief", "plan.md", "--runtime", "openai:m")
    assert "is an input" in cli("decide", "last", "Yes.", "-o", "plan.md", expect=2).err
    assert "folder is missing" in cli("decide", "last", "Yes.", "-o", "no/0007.md", expect=2).err
    (cli.folder / "0006.md").write_text("Another decision.")
    assert "not the decision record" in cli("decide", "last", "Yes.", "-o", "0006.md", expect=2).err
    assert cli("show", "last", "--json").json["decisions"] == []
    for decision in ("No.", "Perhaps."):
        cli("decide", "last", decision, "-o", "0007.md")
    assert "status: accepted" in cli("decide", "last", "Yes.").out
