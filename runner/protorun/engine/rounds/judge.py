"""The `judge` round: a plugin decides from the latest pass of the rounds that it reads."""

from collections.abc import Sequence
from typing import Any

from protorun.engine.context import Walk
from protorun.engine.prompts.views import latest_pass
from protorun.engine.replies.repair import PluginContext
from protorun.journal import events
from protorun.journal.events import notice
from protorun.journal.record import RoundPass, Verdict
from protorun.language.model import JudgeRound
from protorun.plugin.review import Poll


async def run_judge(walk: Walk, round_: JudgeRound, opened: RoundPass) -> None:
    record = walk.state.record
    counted = latest_pass(walk, round_.sources)
    passes = [done for name in round_.sources for done in record.passes[name]]
    earlier = [done for done in passes if done.status == "closed" and done is not counted]
    if len(round_.sources) > 1:
        earlier.sort(key=lambda done: done.position)
    poll = _poll(walk, counted, _Earlier(walk, earlier))
    context = PluginContext(walk, round_.use, opened, None, None)
    result = await context.run(walk.reviewers.judges[round_.id].judge, poll, dict)
    source = counted.id if counted else None
    verdict = Verdict(opened.id, round_.id, opened.iteration, round_.use, source, result)
    warnings = result["warnings"] if isinstance(result.get("warnings"), list) else ()
    told = [notice("verdict", str(message), opened.id, warning=True) for message in warnings]
    walk.journal.write(events.RoundClosed(opened.id, verdict=verdict, notices=told))


class _Earlier(Sequence[Poll]):
    """Each Poll is made when it is read, since a long loop has thousands."""

    def __init__(self, walk: Walk, passes: list[RoundPass]) -> None:
        self._walk, self._passes = walk, passes

    def __len__(self) -> int:
        return len(self._passes)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [_poll(self._walk, done, ()) for done in self._passes[index]]
        return _poll(self._walk, self._passes[index], ())


def _poll(walk: Walk, done: RoundPass | None, earlier: Sequence[Poll]) -> Poll:
    turns, absences = (tuple(done.turns), tuple(done.absences)) if done else ((), ())
    return Poll(
        turns,
        len(turns) + len(absences),
        absences=absences,
        inputs=walk.state.record.inputs,
        earlier=earlier,
    )
