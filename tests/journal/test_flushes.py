import asyncio
import os

from protorun import Reply, Runner, hookimpl

CROWD = """
protorun: 1
name: crowd
seats:
  voter: {replicas: 16}
rounds:
  - {id: speak, ask: voter, prompt: Speak.}
"""


class Prompt:
    def __init__(self, settings): ...

    async def complete(self, request):
        return Reply("Yes.")


class Plugin:
    @hookimpl
    def protorun_runtimes(self):
        return {"prompt": Prompt}


def test_calls_that_finish_together_share_a_flush_and_none_is_used_before_it(tmp_path, monkeypatch):
    (tmp_path / "crowd.yaml").write_text(CROWD)
    runner = Runner(plugins=[Plugin()], store=tmp_path / "runs")
    debate = runner.start(tmp_path / "crowd.yaml", runtime="prompt")
    events, fsync = [], os.fsync
    debate.observe(lambda event: events.append((event["type"], event.get("seat"))))
    monkeypatch.setattr(os, "fsync", lambda file: (fsync(file), events.append("flush")))
    assert asyncio.run(debate.advance()).status == "completed"
    for seat in debate.record.seats:
        finished, used = (
            events.index((kind, seat.id)) for kind in ("call.finished", "turn.accepted")
        )
        assert "flush" in events[finished:used]
    assert events.count("flush") <= 3
