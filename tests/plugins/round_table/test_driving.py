"""What the runner offers any program that drives or follows a run."""

import asyncio
import stat

import pytest

from protorun import CallError, UsageError

LOOP = """
seats:
  panel: {roles: [dhh, alan-kay]}
rounds:
  - id: loop
    optional: true
    repeat: {max: 5}
    rounds:
      - {id: talk, ask: panel, prompt: Talk.}
  - {id: nobody, when: false, cast: {group: panel, add: []}}
"""


def test_through_a_pass_can_be_repeated_without_going_further(stage):
    run = stage.start(LOOP).id
    for _ in range(2):
        assert stage.advance(run, through="talk:2").status == "waiting"
        assert len(stage.requests) == 4


def test_ending_a_loop_keeps_the_turns_of_its_unfinished_round(stage):
    stage.script({"talk:2.dhh": CallError("Down.")})
    run = stage.start(LOOP).id
    assert stage.advance(run).status == "failed"
    record = stage.advance(run, skip=["loop"])
    assert record.status == "completed" and len(stage.requests) == 4
    assert [turn.seat for turn in record.passes["talk"][1].turns] == ["alan-kay"]
    assert [(a.turn, a.reason) for a in record.absences] == [("talk:2.dhh", "actor failed: Down.")]
    assert all(done.status != "open" for done in record.rounds)


def test_a_callers_cast_is_checked_whole_and_is_on_the_record(stage):
    debate = stage.start(LOOP)
    for group, add, remove in [
        ("x", [], []),
        ("panel", ["nobody"], []),
        ("panel", ["han-fei"], ["zhuangzi"]),
    ]:
        with pytest.raises(UsageError):
            debate.cast(group, add=add, remove=remove)
    debate.cast("panel", add=["zhuangzi"], remove=["dhh"])
    record = stage.advance(debate.id, through="talk")
    assert [turn.seat for turn in record.turns] == ["alan-kay", "zhuangzi"]
    assert "seated `zhuangzi`, sent out `dhh`" in record.notices[0].message


def test_a_follower_gets_calls_in_flight_in_order_and_the_spool_goes(stage):
    async def go():
        begun, release = asyncio.Event(), asyncio.Event()

        async def respond(request):
            request.stream("early ")
            if request.id == "talk:2.dhh/1":
                begun.set()
                await release.wait()
                request.stream("late")
            return "said"

        stage.respond = respond
        debate = stage.start(LOOP)
        advancing = asyncio.create_task(debate.advance(through="talk:3"))
        await begun.wait()
        await asyncio.sleep(0.05)
        assert stat.S_IMODE((debate.folder / "live.jsonl").stat().st_mode) == 0o600
        follower, seen = stage.load(debate.id), []
        async for event in follower.follow():
            seen.append(event)
            release.set()
        await advancing
        assert not (debate.folder / "live.jsonl").exists()
        assert follower.record.to_dict() == debate.record.to_dict()
        return seen

    seen = asyncio.run(go())
    own = [(e["type"], e.get("text")) for e in seen if e.get("id") == "talk:2.dhh/1"]
    assert own == [
        ("call.started", None),
        ("call.text", "early "),
        ("call.text", "late"),
        ("call.finished", "said"),
    ]
    assert not any(event.get("id", "").startswith("talk:1") for event in seen)
    steps = [(event["type"], event.get("id")) for event in seen]
    assert steps.index(("round.opened", "talk:3")) < steps.index(("call.started", "talk:3.dhh/1"))
    assert steps[-1] == ("run.stopped", None)
