"""Several processes at one run."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from protorun import RunBusyError, StoreError, UsageError
from protorun.journal.stores.folder import FolderStore
from support.journals import events_of, journal_path, lines_of, store_lines

GATES = """
    seats: {a: {}}
    rounds:
      - id: loop
        repeat: {max: 3}
        rounds:
          - {id: check, gate: {choices: [left, right]}, prompt: "Which way?"}
          - {id: step, ask: a, prompt: Walk.}
"""


@pytest.fixture
def waiting(stage, cli, server):
    cli.use(server)
    stage.start(GATES, run_id="r", runtime="openai:m", check_runtimes=False)
    cli("resume", "r", expect=3)


def race(cli, server, *commands):
    """The loser's and the winner's results. The winner's call lasts until the loser has gone."""
    one_left = threading.Event()
    server.respond = lambda request: one_left.wait(120) and "Walked."

    def run(command):
        try:
            return cli(*command, expect=None)
        finally:
            one_left.set()

    with ThreadPoolExecutor() as pool:
        return sorted(pool.map(run, commands), key=lambda result: result.code)


def test_of_two_processes_that_resume_one_wins_and_the_other_is_told(stage, cli, server, waiting):
    stage.load("r").answer("left")
    loser, winner = race(cli, server, ("resume", "r"), ("resume", "r"))
    assert (loser.code, winner.code) == (1, 3)
    assert "Another process is working on run r" in loser.err
    assert len(server.requests) == 1 and not stage.load("r").record.warnings


def test_of_two_processes_that_answer_one_wins_and_the_other_is_told(stage, cli, server, waiting):
    loser, winner = race(cli, server, ("answer", "r", "left"), ("answer", "r", "right"))
    assert loser.code in (1, 2) and winner.code == 3
    assert any(told in loser.err for told in ("Another process", "not waiting", "no open question"))
    assert [gate.id for gate in stage.load("r").record.gates] == ["check:1"]
    assert len(server.requests) == 1


def test_one_answer_satisfies_one_gate_once(stage):
    stage.run(GATES, run_id="r")
    quick, slow, slower = (stage.load("r") for _ in range(3))
    quick.answer("left")
    with pytest.raises(UsageError, match="no open question"):
        slow.answer("right")
    for _ in range(2):
        assert [pending.id for pending in stage.advance("r").pending] == ["check:2"]
    # It read the first question, so its answer must not land on the second.
    with pytest.raises(UsageError, match="answered already"):
        slower.answer("right")
    assert [e["choice"] for e in events_of("r") if e["type"] == "gate.answered"] == ["left"]


def test_readers_neither_take_each_other_for_a_writer_nor_shut_one_out(stage):
    stage.run(GATES, run_id="r")
    store_lines("r", lines_of("r")[:-1])
    store, stop = FolderStore(journal_path("r").parents[1]), threading.Event()

    def probe():
        while not stop.is_set():
            store.is_active("r")

    with ThreadPoolExecutor() as pool:
        probes = [pool.submit(probe) for _ in range(3)]
        try:
            assert not any(store.is_active("r") for _ in range(300))
            assert stage.load("r").record.status == "interrupted"
            writer = store.open("r")
            assert store.is_active("r")
            writer.close()
        finally:
            stop.set()
    assert [done.result() for done in probes] == [None] * 3


def test_a_run_at_work_is_listed_as_running_and_cannot_be_removed(stage):
    seen = []

    def looking(request):
        seen.extend(run.status for run in stage.runner().runs())
        with pytest.raises(RunBusyError):
            stage.runner().remove("r")
        return "Walked."

    stage.respond = looking
    stage.run(GATES, run_id="r")
    stage.load("r").answer("left")
    assert stage.advance("r").status == "waiting" and seen == ["running"]


def test_a_run_that_was_removed_meanwhile_is_not_brought_back(stage):
    debate = stage.start(GATES, run_id="r")
    stage.runner().remove("r")
    with pytest.raises(StoreError):
        asyncio.run(debate.advance())
    assert not stage.runner().exists("r")
