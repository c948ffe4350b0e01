"""What every store that processes share must do."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from journal.postgres.waiting import until
from protorun import Runner
from protorun.errors import RunBusyError, StoreError, UsageError
from protorun.journal.record import RunSummary
from protorun.journal.stores import open_store

SUMMARY = RunSummary("one", "trial", "running", "2030-01-01T00:00:00+00:00", "a\0b 争", {"k": "\0"})
ODD_LINES = [b"\0", "争 %s '); --\\".encode(), b"\xff\xfe\r", b"x" * 3_000_000]


@pytest.fixture(params=["folder", pytest.param("postgres", marks=pytest.mark.slow)])
def place(request, tmp_path):
    is_folder = request.param == "folder"
    return str(tmp_path / "runs") if is_folder else request.getfixturevalue("address")


@pytest.fixture
def store(place):
    store = open_store(place)
    store.create(SUMMARY, [b"first", b"second"])
    return store


def test_what_is_stored_comes_back_byte_for_byte(store, place):
    store.create(replace(SUMMARY, run="two"), ODD_LINES)
    writer = store.open("one")
    for line in ODD_LINES:
        writer.append(line)
        store.post("one", line)
    writer.sync()
    writer.summarize(replace(SUMMARY, status="waiting"))
    writer.close()
    other = open_store(place)
    assert other.read("one") == [b"first", b"second", *ODD_LINES]
    assert other.read("one", 2) == other.read("two") == other.posted("one") == ODD_LINES
    assert other.read("one", 6) == other.posted("two") == []
    listed = sorted(other.summaries(), key=lambda summary: summary.run)
    assert listed == [replace(SUMMARY, status="waiting"), replace(SUMMARY, run="two")]


def test_a_run_may_begin_with_notes_and_later_ones_follow_them(store):
    store.create(replace(SUMMARY, run="two"), [b"first"], [b"one", b"\0two"])
    store.post("two", b"three")
    with pytest.raises(UsageError, match="already a run"):
        store.create(replace(SUMMARY, run="two"), [b"first"], [b"stray"])
    assert store.posted("two") == [b"one", b"\0two", b"three"]


def test_an_id_is_given_once_and_must_be_well_formed(store):
    with pytest.raises(UsageError, match="already a run `one`"):
        store.create(SUMMARY, [b"first", b"second", b"third"])
    assert store.read("one") == [b"first", b"second"]
    for bad in ("../one", "o\0ne", "", "last"):
        assert not store.exists(bad)
        with pytest.raises(UsageError, match="cannot be a run id"):
            store.create(replace(SUMMARY, run=bad), [b"first"])


def test_a_run_has_one_writer_at_a_time(store, place):
    other = open_store(place)
    writer = store.open("one")
    assert store.is_active("one") and other.is_active("one")
    for attempt in (store.open, other.open, other.remove):
        with pytest.raises(RunBusyError):
            attempt("one")
    writer.append(b"third")
    writer.close()
    assert not other.is_active("one")
    writer = other.open("one")
    writer.append(b"fourth")
    writer.close()
    assert store.read("one", 2) == [b"third", b"fourth"]


def test_a_killed_writer_frees_its_run_and_keeps_its_lines(store, place):
    script = (
        "import sys; from protorun.journal.stores import open_store\n"
        "writer = open_store(sys.argv[1]).open('one'); writer.append(b'third')\n"
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, place], **pipes) as process:
        process.stdout.readline()
        assert store.is_active("one")
        process.kill()
    until(lambda: not store.is_active("one"), seconds=10)
    store.open("one").close()
    assert store.read("one", 2) == [b"third"]


def test_notes_posted_at_once_keep_their_places(store, place):
    def post(author):
        own = open_store(place)
        for number in range(10):
            own.post("one", b"%d.%d" % (author, number))
        return own.posted("one")

    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(post, range(4)))
    notes = store.posted("one")
    assert len(notes) == len(set(notes)) == 40
    assert all(notes[: len(earlier)] == earlier for earlier in seen)


def test_a_removed_run_leaves_nothing(store):
    store.post("one", b"note")
    store.remove("one")
    assert not store.exists("one") and not store.is_active("one")
    assert list(store.summaries()) == []
    for attempt in (store.read, store.open):
        with pytest.raises(StoreError):
            attempt("one")
    store.create(SUMMARY, [b"anew"])
    assert (store.read("one"), store.posted("one")) == ([b"anew"], [])


def test_a_debate_is_listed_shown_and_exported(place, stage, cli):
    protocol = stage.write("""
        inputs: {brief: {type: string}}
        seats: {a: {}}
        rounds: [{id: speak, ask: [a], prompt: "{{ inputs.brief }}"}]
    """)
    stage.respond = lambda request: "before\0after 争"
    runner = Runner(plugins=stage.plugins, store=place)
    asyncio.run(runner.start(protocol, {"brief": "Why?"}, runtime="actor", run_id="why").advance())
    listed = cli("--store", place, "runs", "--json").json
    assert [(run["run"], run["status"]) for run in listed] == [("why", "completed")]
    shown = cli("--store", place, "show", "last", "--json").json
    assert shown["turns"][0]["output"] == "before\0after 争"
    assert "after 争" in cli("--store", place, "export", "wh", "--format", "markdown").out


def test_a_long_brief_is_stored_once(stage, place):
    brief = "".join(f"Line {number} of the plan.\n" for number in range(40_000))
    runner = Runner(plugins=stage.plugins, store=place)
    debate = runner.start("dual-llm", {"brief": brief}, runtime="actor", yes=True)
    assert asyncio.run(debate.advance()).status == "completed"
    assert sum(map(len, open_store(place).read(debate.id))) < 1.5 * len(brief)
    assert brief in runner.load(debate.id).record.calls[-1].messages[0]["content"]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_the_ends_of_a_journal(store, count):
    store.create(replace(SUMMARY, run="two"), ODD_LINES[:count])
    assert store.ends("two") == (ODD_LINES[0], ODD_LINES[count - 1])


def test_a_debate_has_a_second_day(place, stage):
    async def go():
        async with Runner(store=place, plugins=stage.plugins) as runner:
            first = runner.start("self-check", {"brief": "决定\n\n换掉燃气炉吗？"}, runtime="actor")
            await first.advance()
            await runner.ask("last", "Why\0?").advance()
            runner.decide("last", "换。")
            second = await runner.revise("last", {"brief": "决定\n\n明年再换？"}).advance()
            assert runner.diff(first.id, second.run).outcomes["decision"] == ["换。", None]
            assert [(run.run, run.decision) for run in runner.runs(search="燃气")] == [
                (first.id, "换。")
            ]
            assert [one.status for one in first.refresh().follow_ups] == ["completed"]
            runner.remove(first.id)
            return [one.run for one in open_store(place).summaries()] == [second.run]

    assert asyncio.run(go())
