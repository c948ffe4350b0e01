"""From any prefix of a journal, a resume makes just the missing calls and gives the same record."""

import asyncio
import shutil
from uuid import uuid4

from hypothesis import HealthCheck, given, settings, strategies as st

from protorun import CallError, Mark, Reply, hookimpl
from support.generated import Players, play, protocols
from support.journals import events_of, journal_path, lines_of, store_lines, timeless
from support.stage import fitting_reply

# A new run's first two lines are stored together.
FIRST_LINES = 2


def check_prefix(stage, runner, whole, length, torn=0):
    lines, run_id = lines_of(whole.run), uuid4().hex
    store_lines(run_id, [*lines[:length], b"".join(lines[length : length + 1])[:torn]])
    if (notes := journal_path(whole.run).with_name("notes.jsonl")).exists():
        shutil.copy(notes, journal_path(run_id).parent)
    debate = runner.load(run_id)
    recorded = {call.id for call in debate.record.calls}
    given_up = {event["id"] for event in events_of(run_id) if event["type"] == "turn.failed"}
    stage.requests.clear()
    expected = timeless(whole.to_dict())
    assert timeless(play(debate).to_dict()) == expected, length
    assert timeless(runner.load(run_id).record.to_dict()) == expected, length
    made = [request.id for request in stage.requests]
    assert len(made) == len(set(made)) and recorded.isdisjoint(made), length
    assert given_up.isdisjoint(call_id.split("/")[0] for call_id in made), length


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(protocol=protocols(), players=st.builds(Players, st.integers(0, 999)), data=st.data())
def test_a_generated_run_resumes_from_any_prefix(stage, protocol, players, data):
    whole = play(players.start(stage, protocol, uuid4().hex))
    lengths = st.sampled_from(range(FIRST_LINES, len(lines_of(whole.run)) + 1))
    runner = stage.runner()
    for length in data.draw(st.lists(lengths, min_size=3, max_size=3, unique=True)):
        check_prefix(stage, runner, whole, length, torn=data.draw(st.integers(0, 60)))


class Asking:
    """A validator and a judge that each ask a model."""

    def __init__(self, settings):
        pass

    async def validate(self, draft, context):
        return [Mark("read", data=await context.ask("Sound?", schema={"type": "object"}))]

    async def judge(self, poll, context):
        return {"first": await context.ask("Who won?"), "done": bool(poll.earlier)}


class AskingPlugin:
    @hookimpl
    def protorun_validators(self):
        return {"asking": Asking}

    @hookimpl
    def protorun_judges(self):
        return {"asking": Asking}


# What the generator leaves out: casts, fan-out, conditions, nested loops and plugins' own calls.
THE_REST = """
    seats: {chair: {}, table: {roles: [dhh]}}
    rounds:
      - {id: opening, ask: chair, prompt: Open.}
      - {id: seat, cast: {group: table, add: [alan-kay, han-fei]}}
      - id: outer
        repeat: {max: 3, until: verdicts.weigh.done}
        rounds:
          - id: inner
            repeat: {max: 1}
            rounds:
              - id: speak
                ask: table
                quorum: 1
                repairs: 0
                sees: {heard: {from: speak, anonymous: true}}
                for_each: "['cost', 'risk'][:1 if heard else 2]"
                prompt: "{{ item }} {{ heard }}"
                validate: [{use: asking}]
          - {id: weigh, judge: {use: asking, from: speak}}
          - {id: check, when: not verdicts.weigh.done, gate: {choices: [go]}, prompt: "More?"}
          - {id: leave, when: iteration == 1, cast: {group: table, remove: dhh}}
"""


def test_every_prefix_of_a_run_with_casts_fan_out_and_plugins_that_ask(stage):
    def respond(request):
        request.notice(f"Served for {request.seat}.")
        if request.id.startswith("speak:1:1.dhh.2/"):
            return CallError("The service is down.")
        if request.id.startswith("speak:2:1.han-fei.1/asking"):
            return "No object."
        return fitting_reply(request)

    stage.respond, stage.plugins = respond, [stage, AskingPlugin()]
    whole, runner = play(stage.start(THE_REST, run_id="whole")), stage.runner()
    assert [absence.seat for absence in whole.absences] == ["dhh", "han-fei"]
    assert {call.purpose for call in whole.calls} == {"turn", "validator", "judge"}
    for length in range(FIRST_LINES, len(lines_of("whole")) + 1):
        check_prefix(stage, runner, whole, length)


PAIR = """
    seats: {a: {}, b: {}}
    rounds: [{id: opening, ask: [a, b], quorum: %d, repairs: 0, prompt: Speak.}]
"""


def killed_after_a_failure(stage, quorum):
    stage.script({"b": ""})
    stage.run(PAIR % quorum, run_id="whole")
    lines = lines_of("whole")
    failed = next(n for n, line in enumerate(lines, 1) if b'"turn.failed"' in line)
    store_lines("cut", lines[:failed])
    stage.script({})
    return stage.load("cut")


def test_a_failed_seat_that_the_round_needs_is_asked_afresh_after_a_crash(stage):
    record = asyncio.run(killed_after_a_failure(stage, quorum=2).advance())
    assert [call.id for call in record.calls] == ["opening.a/1", "opening.b/1", "opening.b/2"]
    assert record.status == "completed" and not record.absences


def test_a_failed_seat_that_is_given_another_model_is_asked_afresh_after_a_crash(stage):
    record = asyncio.run(killed_after_a_failure(stage, quorum=1).advance(runtime={"b": "actor:x"}))
    assert [(turn.seat, turn.model) for turn in record.turns] == [("a", None), ("b", "x")]


def test_the_last_iteration_of_a_loop_that_the_caller_ended_is_the_current_one(stage):
    protocol = """
        seats: {a: {}}
        rounds:
          - id: loop
            optional: true
            repeat: {max: 9}
            rounds: [{id: speak, ask: a, prompt: Speak.}]
          - {id: sum, ask: a, sees: {now: {from: speak, iterations: current}}, prompt: "{{ now }}"}
    """
    asyncio.run(stage.start(protocol, run_id="r").advance(through="speak:2"))
    stage.advance("r", skip=["loop"])
    assert "speak:2" in stage.prompt("sum.a") and "speak:1" not in stage.prompt("sum.a")


def test_the_record_does_not_depend_on_who_finishes_first(stage):
    def record_with(order):
        async def respond(request):
            for _ in range(10 * order.index(request.seat)):
                await asyncio.sleep(0)
            request.warn(f"Trouble at {request.seat}.")
            return Reply("Said.", cost={"a": 0.1, "b": 0.2, "c": 0.3}[request.seat])

        stage.respond = respond
        protocol = "seats: {a: {}, b: {}, c: {}}\nrounds: [{id: r, ask: [a, b, c], prompt: Speak.}]"
        return timeless(stage.run(protocol, seed=1).to_dict())

    assert record_with("abc") == record_with("cba")
