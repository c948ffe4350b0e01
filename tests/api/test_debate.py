"""What a front end that lives long, and serves several runs at once, needs of one run."""

import asyncio
import pickle
import subprocess
import sys

import pytest

from protorun import CallError, RunBusyError, Runner, UsageError, hookimpl
from support.journals import DUAL_LLM

TALK = """
seats: {a: {}, b: {}}
rounds:
  - {id: first, ask: [a, b], prompt: Begin., output: {type: object, required: [word], properties: {word: {type: string}}}}
  - id: outer
    repeat: {max: 2}
    rounds:
      - {id: say, ask: a, prompt: Well?}
      - {id: inner, repeat: {max: 1}, rounds: [{id: deep, ask: b, prompt: And?}]}
"""
GATED = "seats: {a: {}}\nrounds:\n  - {id: go, gate: {choices: [on]}, prompt: Go?}\n  - {id: say, ask: a, prompt: Well?}"


async def streaming(request):
    request.stream("so far")
    return '{"word": "kept"}'


@pytest.mark.parametrize("error", [ValueError, SystemExit, asyncio.CancelledError, UsageError])
@pytest.mark.parametrize("kind", ["run.advanced", "call.started", "call.text", "round.closed"])
def test_an_observer_that_raises_is_logged_once_and_the_run_goes_on(stage, caplog, kind, error):
    def broken(event):
        if event["type"] == kind:
            raise error("closed socket")

    stage.respond, debate, heard = streaming, stage.start(TALK), []
    debate.observe(broken)
    debate.observe(heard.append)
    record = asyncio.run(debate.advance())
    assert (record.status, record.warnings, heard[-1]["type"]) == ("completed", [], "run.stopped")
    assert ["closed socket" in line for line in caplog.messages] == [True]


def test_an_observer_cannot_change_the_run_through_an_event(stage):
    stage.respond, debate = streaming, stage.start(TALK)
    debate.observe(lambda event: [v.clear() for v in event.values() if isinstance(v, dict | list)])
    record = asyncio.run(debate.advance())
    assert record.turns[0].output == {"word": "kept"}
    assert record.to_dict() == stage.load(debate.id).record.to_dict()


def test_an_observer_can_be_removed_even_by_itself(stage):
    debate, early, once = stage.start(TALK), [], []
    stop = debate.observe(early.append)
    leave = debate.observe(lambda event: (once.append(event), leave()))
    asyncio.run(debate.advance(through="first"))
    count = len(early)
    stop(), stop()
    asyncio.run(debate.advance())
    assert (len(early), len(once)) == (count, 1)


@pytest.mark.parametrize(
    "steering",
    [
        *({"through": name} for name in ("say:x", "say:02", "say:0", "say:", "say:-1", "say: 1", "say:１")),
        *({"through": name} for name in ("say:1:1", "first:1", "deep:1", "sya:1", ":1", "say:1.a", "", 3)),
        {"before": "say:2"},
    ],
    ids=str,
)  # fmt: skip
def test_a_place_that_cannot_come_is_refused_before_any_call(stage, steering):
    with pytest.raises(UsageError):
        asyncio.run(stage.start(TALK).advance(**steering))
    assert stage.requests == []


@pytest.mark.parametrize("through", ["say:1", "say:9", "deep:2:5"])
def test_through_a_pass_never_goes_past_the_end_of_its_loop(stage, through):
    debate = stage.start(TALK + "  - {id: last, ask: a, prompt: End.}")
    asyncio.run(debate.advance(through="outer" if through == "say:1" else through))
    asyncio.run(debate.advance(through=through))
    assert (debate.record.status, stage.requests[-1].id) == ("waiting", "deep:2:1.b/1")


def test_a_note_with_text_for_its_iteration_is_refused(stage):
    debate = stage.start(TALK)
    with pytest.raises(UsageError, match="whole number"):
        debate.post("me", "Mind the cost.", iteration="1")
    assert debate.refresh().notes == []


def test_a_plugin_hears_each_event_once_and_only_where_it_is_written(stage):
    class Audit:
        heard = []

        @hookimpl
        def protorun_event(self, event):
            self.heard.append(event.get("seq"))

    stage.plugins.append(Audit())
    writer = stage.start(GATED)
    reader, late_writer = stage.load(writer.id), stage.load(writer.id)
    asyncio.run(writer.advance())
    reader.refresh().report()
    late_writer.refresh()
    writer.answer("on")
    asyncio.run(late_writer.advance())

    async def follow():
        return [event async for event in reader.follow()]

    assert asyncio.run(follow())
    numbers = list(filter(None, Audit.heard))
    assert numbers == list(range(3, numbers[-1] + 1))


def test_a_record_survives_pickle_with_its_report_in_a_process_without_plugins(stage):
    record = DUAL_LLM.play(DUAL_LLM.start(stage, "r"))
    copy = pickle.loads(pickle.dumps(record))
    assert (copy.to_dict(), copy.passes["frame"][0].turns) == (record.to_dict(), record.turns[:2])
    code = "import pickle, sys; sys.stdout.buffer.write(pickle.load(sys.stdin.buffer).report().encode())"
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps(copy), capture_output=True
    )
    assert done.stdout.decode() == record.report(), done.stderr


def test_the_event_loop_goes_on_while_a_busy_run_is_waited_for(stage):
    debate = stage.start(TALK)
    holder = stage.runner()._workspace.store.open(debate.id)

    async def scene():
        with pytest.raises(RunBusyError) as busy:
            await debate.advance()
        assert (busy.value.code, busy.value.about) == ("run_busy", {"run": debate.id})
        # Only a loop that is free during the wait can get to this.
        asyncio.get_running_loop().call_soon(holder.close)
        return await debate.advance()

    assert asyncio.run(scene()).status == "completed"


def test_the_live_state_shows_another_runner_what_each_seat_is_doing(stage):
    async def scene():
        writing, seen = asyncio.Event(), asyncio.Event()

        async def respond(request):
            if request.seat == "b":
                return CallError("No credit.")
            request.stream('{"word": "half a sen')
            writing.set()
            await seen.wait()
            return {"word": "whole"}

        stage.respond, debate = respond, stage.start(TALK)
        task = asyncio.create_task(debate.advance())
        await writing.wait()
        while not debate.record.failures:
            await asyncio.sleep(0)
        state = await stage.load(debate.id).live_state()
        seen.set()
        await task
        return state

    state = asyncio.run(scene())
    assert (state.current.id, state.lanes["b"].failed) == ("first", True)
    assert [flight.text for flight in state.lanes["a"].flights.values()] == ["word: half a sen"]


def test_the_record_names_each_seat_that_failed_until_it_answers(stage):
    stage.script({"b": CallError("No credit.\nSeat a: not this one.")})
    record = stage.run(TALK, run_id="r")
    assert [(one.turn, one.seat, one.round) for one in record.failures] == [
        ("first.b", "b", "first")
    ]
    assert "No credit." in record.failures[0].reason and record.error_code == "call_failed"
    stage.script({})
    record = stage.advance("r")
    assert (record.status, record.failures, record.error_code) == ("completed", [], None)


def test_an_error_has_a_code_and_only_the_command_line_names_flags(stage, cli):
    path = stage.write("inputs: {topic: {type: string}}\n" + GATED)
    for attempt, words, code, advice in [
        (lambda: Runner().load("gone"), ("show", "gone"), "no_run", "protorun runs"),
        (lambda: Runner().start(path), ("run", path), "bad_input", "--input topic=VALUE"),
        (lambda: Runner().start("dual-llm", {"brief": " "}), ("run", "dual-llm", "--input", "brief= "), "bad_input", "--brief TEXT|FILE"),
        (lambda: Runner(config="gone.yaml"), ("--config", "gone.yaml", "runs"), "no_config", "--config"),
    ]:  # fmt: skip
        with pytest.raises(UsageError) as refused:
            attempt()
        assert refused.value.code == code and advice not in str(refused.value)
        assert advice in cli(*words, expect=2).err
