"""Real deaths of real processes, against a server that counts its calls."""

import asyncio
import json
import os
import signal
import time
from collections import Counter

import pytest

from protorun.journal.stores.files import LineFile
from support.journals import STORIES, events_of, journal_path, lines_of, store_lines, timeless
from support.loopback import Raw

KILLED, WAITING = -signal.SIGKILL, 3


def sent(system, messages):
    return "\n".join([system, *(message["content"] for message in messages)])


class Table:
    """A story played through the command line. The server knows only the story's own prompts."""

    def __init__(self, story, stage, server, forked, monkeypatch):
        self.story, self.stage, self.server = story, stage, server
        self.forked, self.monkeypatch = forked, monkeypatch
        rehearsed = story.play(story.start(stage, "rehearsal"))
        replies = {sent(call.system, call.messages): call.text for call in rehearsed.calls}
        server.respond = lambda request: replies.get(request.text, Raw(400, "A changed prompt."))

    def step(self, run_id, **conditions):
        """The command that the run needs next."""
        arguments = ["resume", run_id]
        if pending := self.stage.load(run_id).record.pending:
            choice, fields = self.story.answers[pending[0].id]
            arguments = ["answer", run_id, choice, *(f"--field={k}={v}" for k, v in fields.items())]
        return self.forked(*arguments, "--json", expect=None, **conditions)

    def finish(self, run_id, **conditions):
        while (result := self.step(run_id, **conditions)).code == WAITING:
            pass
        return result

    def undisturbed(self):
        self.story.start(self.stage, "whole", runtime="openai:model", check_runtimes=False)
        self.fresh = lines_of("whole")
        result = self.finish("whole")
        assert result.code == 0, result.err
        self.expected = result.json
        assert len(self.server.requests) == self.expected["usage"]["calls"]
        return events_of("whole")

    def check_recovery(self, run_id):
        """The record is the undisturbed one, and exactly the unrecorded calls are made."""
        recorded = {e["id"] for e in events_of(run_id) if e["type"] == "call.finished"}
        # Its own key tells the resumed run's calls from those that the dead one had on the wire.
        key = f"dummy-key-after-{run_id}"
        self.monkeypatch.setenv("OPENAI_API_KEY", key)
        self.monkeypatch.setenv("OPENAI_BASE_URL", self.server.url)

        async def resume():
            async with self.stage.runner() as runner:
                return await self.story.aplay(runner.load(run_id))

        assert timeless(asyncio.run(resume()).to_dict()) == timeless(self.expected), run_id
        made = [r.text for r in self.server.requests if f"Bearer {key}" in r.headers.values()]
        missing = (call for call in self.expected["calls"] if call["id"] not in recorded)
        assert Counter(made) == Counter(sent(c["system"], c["messages"]) for c in missing), run_id


@pytest.fixture(params=STORIES)
def table(request, stage, server, forked, monkeypatch):
    return Table(STORIES[request.param], stage, server, forked, monkeypatch)


@pytest.mark.slow
def test_a_kill_at_every_write_changes_nothing_and_repeats_no_call(table, stage):
    events, whole = table.undisturbed(), lines_of("whole")
    kinds = {event["type"] for event in events}
    assert {"reply.rejected", "gate.answered", "decided"} <= kinds
    assert "turn.failed" in kinds or table.story.protocol == "dual-llm"
    # Each doomed process starts where the last command ended, as in the undisturbed run.
    done = len(table.fresh)
    for event in events[done:]:
        run_id = f"killed-at-{event['seq']}"
        store_lines(run_id, whole[:done])
        assert table.step(run_id, kill_at=event["seq"]).code == KILLED
        assert len(lines_of(run_id)) == event["seq"]
        assert stage.load(run_id).record.status != "running"
        table.check_recovery(run_id)
        if event["type"] == "run.stopped":
            done = event["seq"]
    assert {run.status for run in stage.runner().runs()} == {"completed"}


def test_a_death_in_the_middle_of_a_line_is_recovered(table):
    events, whole = table.undisturbed(), lines_of("whole")
    last_call = max(n for n, event in enumerate(events) if event["type"] == "call.finished")
    store_lines("torn", table.fresh)
    limit = len(b"".join(whole[:last_call])) + len(whole[last_call]) // 2
    assert table.finish("torn", file_size=limit, die_at_limit=True).code == -signal.SIGXFSZ
    assert not journal_path("torn").read_bytes().endswith(b"\n")
    table.check_recovery("torn")
    assert all(json.loads(line) for line in lines_of("torn"))


def test_a_fork_that_dies_over_its_notes_leaves_no_run_and_in_time_no_draft(stage, forked):
    protocol = """
        seats: {a: {}}
        rounds: [{id: first, ask: a, prompt: One.}, {id: second, ask: a, prompt: Two.}]
    """
    stage.start(protocol, run_id="parent").post("me", "A long note. " * 10_000)
    stage.advance("parent")
    fork = ("fork", "parent", "--from", "second", "--runtime", "openai:m", "--run-id", "child")
    forked(*fork, file_size=100_000, die_at_limit=True, expect=-signal.SIGXFSZ)
    store = journal_path("parent").parent.parent

    assert [run["run"] for run in forked("runs", "--json").json] == ["parent"]
    # So young a draft may still be in use.
    (draft,) = store.glob(".protorun-draft-*")
    (store / ".new-chapter").mkdir()
    for folder in (draft, store / ".new-chapter"):
        os.utime(folder, (time.time() - 7200,) * 2)
    forked("runs")
    assert sorted(path.name for path in store.iterdir()) == [".new-chapter", "parent"]
    assert len(forked(*fork, "--json").json["notes"]) == 1


def test_a_killed_run_is_listed_as_interrupted(forked):
    arguments = ("run", "dual-llm", "--brief", "Rent or buy?", "--runtime", "openai:m", "--yes")
    forked(*arguments, "--run-id", "cut", kill_at=7, expect=KILLED)
    assert [run["status"] for run in forked("runs", "--json").json] == ["interrupted"]
    assert forked("show", "cut", "--json").json["status"] == "interrupted"
    assert forked("resume", "last", "--json").json["status"] == "completed"
    assert not list(journal_path("cut").parent.glob("live.*"))


def test_a_run_killed_as_it_leaves_a_gate_is_not_listed_as_waiting(forked, stage):
    STORIES["round-table"].start(stage, "t", runtime="openai:m", check_runtimes=False)
    forked("resume", "t", expect=WAITING)
    forked("answer", "t", "go", kill_at=len(lines_of("t")) + 2, expect=KILLED)
    assert [run["status"] for run in forked("runs", "--json").json] == ["interrupted"]


def test_an_answer_given_just_before_a_kill_is_kept_and_not_taken_twice(forked, stage):
    STORIES["round-table"].start(stage, "t", runtime="openai:m", check_runtimes=False)
    forked("resume", "t", expect=WAITING)
    forked("answer", "t", "go", kill_at=len(lines_of("t")) + 1, expect=KILLED)
    refusal = forked("answer", "t", "go", expect=2).err
    assert "no open question" in refusal and "protorun resume t" in refusal


def test_a_second_ctrl_c_in_the_middle_of_a_write_damages_nothing(stage, monkeypatch):
    story, append = STORIES["dual-llm"], LineFile.append

    def interrupted(file, line):
        append(file, line)
        if b'"type":"round.closed"' in line:
            raise KeyboardInterrupt

    debate = story.start(stage, "r")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(LineFile, "append", interrupted)
        story.play(debate)
    record = story.play(stage.load("r"))
    assert record.status == "completed" and len(stage.requests) == len(record.calls)
