"""A disk that is full or read-only, who may read a run, and where an id may lead."""

import asyncio
import json
import os
import stat

import pytest

from protorun import StoreError, UsageError
from protorun.journal.record import RunSummary
from protorun.journal.stores.files import LineFile
from protorun.journal.stores.folder import FolderStore
from support.journals import events_of, journal_path, lines_of, store_lines, timeless
from support.stage import fitting_reply

CROWD = """
    seats: {voice: {replicas: 6}}
    rounds:
      - {id: opening, ask: voice, quorum: 1, prompt: "Speak, {{ seat }}."}
      - {id: check, gate: {choices: [go], default: go}, prompt: "Go on?"}
"""


@pytest.fixture
def one_at_a_time(cli, server, tmp_path):
    runtime = {"use": "openai", "base_url": server.url, "model": "m", "concurrency": 1}
    (tmp_path / "config.yaml").write_text(json.dumps({"default": "q", "runtimes": {"q": runtime}}))
    cli.env["PROTORUN_CONFIG"] = str(tmp_path / "config.yaml")
    server.respond = lambda request: f"An answer to: {request.text}"


def test_a_full_disk_stops_the_spending_and_leaves_a_run_to_resume(
    stage, forked, server, one_at_a_time
):
    expected = forked("run", stage.write(CROWD), "--run-id", "whole", "--yes", "--json").json
    lines = lines_of("whole")
    for index in range(2, len(lines)):
        run_id = f"full-{index}"
        store_lines(run_id, lines[:2])
        server.requests.clear()
        limit = len(b"".join(lines[:index])) + 40
        error = forked("resume", run_id, file_size=limit, expect=1).err
        assert f"Cannot write to {journal_path(run_id)}" in error and "Free some space" in error
        assert f"resume {run_id}" in error
        recorded = sum(event["type"] == "call.finished" for event in events_of(run_id))
        # The reply that did not fit, or the call that was under way.
        assert len(server.requests) <= recorded + 1
        assert stage.load(run_id).record.status == "interrupted"
        server.requests.clear()
        assert timeless(forked("resume", run_id, "--json").json) == timeless(expected)
        assert len(server.requests) == 6 - recorded


def test_a_run_that_does_not_fit_is_not_begun(stage, forked, server, one_at_a_time):
    error = forked("run", stage.write(CROWD), "--run-id", "r", file_size=300, expect=1).err
    assert "Free some space" in error
    assert not server.requests and not list(journal_path("r").parent.parent.iterdir())


def test_a_failed_write_that_a_runtime_meets_makes_no_seat_absent(stage, monkeypatch):
    append = LineFile.append

    def refuse_notices(file, line):
        if b'"type":"notice"' in line:
            raise StoreError("The disk is full.")
        append(file, line)

    def warning_once(request):
        if request.seat == "voice-1":
            request.warn("Slow today.")
        return fitting_reply(request)

    stage.respond = warning_once
    debate = stage.start(CROWD, yes=True)
    with monkeypatch.context() as patch, pytest.raises(StoreError, match="disk is full"):
        patch.setattr(LineFile, "append", refuse_notices)
        asyncio.run(debate.advance())
    assert debate.record.status == "interrupted"
    record = asyncio.run(debate.advance())
    assert len(record.turns) == 6 and [w.message for w in record.warnings] == ["Slow today."]


def test_a_read_only_home_can_be_read_and_says_why_it_cannot_go_on(
    stage, forked, cli, server, one_at_a_time
):
    protocol = stage.write(CROWD)
    forked("run", protocol, "--run-id", "done", "--yes")
    forked("run", protocol, "--run-id", "r", expect=3)
    paths = [cli.home, *cli.home.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & 0o500)
    try:
        for command in (("run", protocol), ("answer", "r", "go"), ("resume", "r")):
            error = forked(*command, unprivileged=True, expect=1).err
            assert str(cli.home) in error and "Correct its permissions" in error
        listed = forked("runs", "--json", unprivileged=True).json
        assert [run["status"] for run in listed] == ["waiting", "completed"]
        assert "An answer to" in forked("export", "r", unprivileged=True).out
        assert "An answer to" in forked("resume", "done", unprivileged=True).out
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)
    assert forked("answer", "r", "go", "--json").json["status"] == "completed"
    assert len(server.requests) == 12


def test_a_failed_export_leaves_the_old_file_and_can_be_redone(stage, forked, cli):
    stage.run(CROWD, run_id="r", yes=True)
    (folder := cli.folder / "out").mkdir()
    (page := folder / "r.html").write_text("The old page.")
    journal = lines_of("r")
    error = forked("export", "r", "-o", page, file_size=200, expect=1).err
    assert "The run is intact" in error and "export r" in error
    assert list(folder.iterdir()) == [page] and page.read_text() == "The old page."
    forked("export", "r", "-o", page)
    assert "said opening.voice-6-1" in page.read_text() and lines_of("r") == journal


def test_an_export_that_fails_at_the_end_of_a_run_costs_no_call(
    stage, forked, cli, server, one_at_a_time
):
    page = cli.folder / "r.html"
    # Room for the journal, and none for the page.
    command = ("run", stage.write(CROWD), "--run-id", "r", "--yes", "-o", page)
    assert "The run is intact" in forked(*command, file_size=12_000, expect=1).err
    forked("resume", "r", "-o", page)
    assert "An answer to" in page.read_text() and len(server.requests) == 6


def test_every_file_and_folder_is_private_whatever_the_umask(forked, cli):
    top = cli.folder / "new"
    cli.env["PROTORUN_HOME"] = str(top / "deep" / "home")
    command = ("run", "dual-llm", "--brief", "Rent or buy?", "--runtime", "openai:m", "--yes")
    # Killed while calls stream, so that the live spool is there too.
    forked(*command, "--run-id", "r", kill_at=6, expect=None)
    FolderStore(top / "deep/home/runs").post("r", b"{}")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [top, *top.rglob("*")]}
    assert {"journal.jsonl", "summary.json", "live.jsonl", "notes.jsonl"} < modes.keys()
    assert {name: mode for name, mode in modes.items() if mode & 0o077} == {}


def test_a_round_tables_own_files_are_private_too(forked, cli):
    forked("round-table", "session", "init", "Rent or buy?", "--roles", "dhh,alan-kay,han-fei")
    paths = [*cli.home.rglob("*")]
    assert {"meta.json", "roles", "dhh.md"} < {path.name for path in paths}
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_what_a_power_cut_must_not_lose_is_flushed_before_it_is_used(stage, monkeypatch):
    flushed, fsync = {}, os.fsync

    def noting(descriptor):
        fsync(descriptor)
        flushed[os.fstat(descriptor).st_ino] = os.fstat(descriptor).st_size

    def check_replies(event):
        if event["type"] == "turn.accepted":
            durable = path.read_bytes()[: flushed[path.stat().st_ino]]
            checked.append(f'"id":"{event["id"]}/1"'.encode() in durable)

    monkeypatch.setattr(os, "fsync", noting)
    debate, path, checked = stage.start(CROWD, run_id="r"), journal_path("r"), []
    assert all(place.stat().st_ino in flushed for place in (path, *path.parents[:3]))
    debate.observe(check_replies)
    asyncio.run(debate.advance())
    debate.answer("go")
    assert checked == [True] * 6 and flushed[path.stat().st_ino] == path.stat().st_size


ESCAPES = ["../outside", "..", ".", "", "a/../../outside", "..\\outside", "C:x", "r\n", "r\0", "~"]


@pytest.fixture
def outside(stage):
    """A whole run that lies beside the store."""
    stage.run(CROWD, run_id="r")
    return journal_path("r").parent.rename(journal_path("r").parents[2] / "outside")


def test_no_run_id_leaves_the_store(stage, outside):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in outside.parent.rglob("*")}

    runner, store, before = stage.runner(), FolderStore(outside.parent / "runs"), contents()
    protocol = runner.protocol(stage.write(CROWD))
    actions = [
        lambda run_id: runner.start(protocol, runtime="actor", run_id=run_id),
        lambda run_id: store.create(RunSummary(run_id, "p", "running", ""), [b"{}"]),
        lambda run_id: store.post(run_id, b"{}"),
        *(runner.load, runner.remove),
        *(store.open, store.read, store.posted, store.remove, store.is_active, store.locate),
    ]
    for run_id in [*ESCAPES, str(outside), "x" * 300]:
        assert not runner.exists(run_id)
        for action in actions:
            with pytest.raises(UsageError):
                action(run_id)
    assert contents() == before


def test_a_stored_file_cannot_redirect_a_run_and_removing_a_link_spares_its_target(stage, outside):
    summary = json.loads((outside / "summary.json").read_text())
    (outside / "summary.json").write_text(json.dumps({**summary, "run": "../outside"}))
    journal_path("linked").parent.symlink_to(outside)
    assert stage.load("last").id == stage.load("last").record.run == "linked"
    stage.runner().remove("linked")
    assert not stage.runner().runs() and (outside / "journal.jsonl").exists()


def test_a_stray_folder_with_the_id_is_named_and_left_alone(stage):
    (stray := journal_path("r").parent).mkdir(parents=True)
    (stray / "mine.txt").write_text("Mine.")
    with pytest.raises(UsageError, match="in the way"):
        stage.start(CROWD, run_id="r")
    assert [path.name for path in stray.iterdir()] == ["mine.txt"]
