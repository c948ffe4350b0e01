"""Advancing debates in the background, for a front end that must keep answering meanwhile."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from protorun import Debate, LiveState, ProtorunError, RunBusyError, Runner

# The codes of a run that has stopped at a limit of its own.
OWN_LIMITS = ("max_calls", "max_tokens", "max_cost", "unknown_tokens", "unknown_cost")
_POLL_SECONDS = 0.25
_log = logging.getLogger("protorun")


@dataclass(frozen=True)
class Advancing:
    debate: Debate
    live: LiveState
    task: asyncio.Task[None]


class Background:
    """It keeps nothing that a restart would lose: all that matters is in the store."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.advancing: dict[str, Advancing] = {}
        # By run, what kept its last `advance` from starting, such as a runtime that has gone.
        self.faults: dict[str, ProtorunError] = {}

    def load(self, run: str) -> Debate:
        """The debate that is advancing here, or else the run as it is stored."""
        own = self.advancing.get(run)
        return own.debate if own else self.runner.load(run)

    def advance(self, debate: Debate, **options: Any) -> None:
        """Returns at once. A run that is advancing here already is left alone."""
        if debate.id not in self.advancing:
            self.faults.pop(debate.id, None)
            live = LiveState(debate.record)
            task = asyncio.create_task(self._advance(debate, live, options))
            task.add_done_callback(lambda _: self.advancing.pop(debate.id))
            self.advancing[debate.id] = Advancing(debate, live, task)

    async def begin(self, debate: Debate, **options: Any) -> None:
        """Like `advance`, but returns once the run is under way, or raises what prevented that."""
        under_way = asyncio.get_running_loop().create_future()

        def notice(event: Mapping[str, Any]) -> None:
            if event["type"] == "run.advanced":
                under_way.set_result(None)

        stop_observing = debate.observe(notice)
        self.advance(debate, **options)
        try:
            task = self.advancing[debate.id].task
            await asyncio.wait([under_way, task], return_when=asyncio.FIRST_COMPLETED)
        finally:
            stop_observing()
        if debate.id in self.faults:
            raise self.faults.pop(debate.id)

    async def _advance(self, debate: Debate, live: LiveState, options: dict[str, Any]) -> None:
        stop_observing = debate.observe(live)
        try:
            await debate.advance(**options)
        except RunBusyError:
            pass  # Another process has it, and can be watched.
        except ProtorunError as error:
            self.faults[debate.id] = error
        except Exception as error:
            _log.exception("Run %s hit a fault.", debate.id)
            message = f"protorun hit a fault of its own: {error!r}."
            self.faults[debate.id] = ProtorunError(message, "What was recorded is safe.")
        finally:
            stop_observing()

    async def wait(self, run_id: str, seconds: float) -> Debate:
        """The debate once it has stopped, whichever process advances it, or after `seconds`."""
        if own := self.advancing.get(run_id):
            await asyncio.wait([own.task], timeout=seconds)
            return own.debate
        debate, clock = self.runner.load(run_id), asyncio.get_running_loop().time
        deadline = clock() + seconds
        while debate.record.status in ("running", "queued") and clock() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
            debate.refresh()
        return debate

    async def stop(self, run_id: str) -> None:
        if own := self.advancing.get(run_id):
            own.task.cancel()
            await asyncio.wait([own.task])

    async def aclose(self) -> None:
        """Each run is left `interrupted`, and can be resumed."""
        await asyncio.gather(*map(self.stop, [*self.advancing]))
        await self.runner.aclose()
