"""What the code for each kind of round shares during one walk."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from protorun.engine.calls.budget import Budget
from protorun.engine.seating import Seating
from protorun.journal.journal import Journal
from protorun.journal.overview import overview
from protorun.journal.record import RoundPass
from protorun.journal.state import RunState
from protorun.language.model import Protocol
from protorun.language.templates.render import Templates

if TYPE_CHECKING:
    from protorun.engine.prompts.cache_hints import Trail


class Suspended(Exception):
    """The walk stops for a person or for its caller. No process needs to stay."""


@dataclass(frozen=True)
class Steering:
    """What the caller asks of one walk. `Debate.advance` describes the fields."""

    yes: bool = False
    before: str | None = None
    through: str | None = None
    skip: Collection[str] = ()
    play: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Walk:
    protocol: Protocol
    journal: Journal
    templates: Templates
    seating: Seating
    # Validators by round id and position, and judges by round id and 0.
    plugins: Mapping[tuple[str, int], Any]
    steering: Steering
    budget: Budget
    # Each seat's system prompt and preamble, once rendered.
    openings: dict[str, tuple[str, str]] = field(default_factory=dict, init=False)
    # By round id and seat, so that a loop compares each prompt only with the one before.
    trails: dict[tuple[str, str], Trail] = field(default_factory=dict, init=False)

    @property
    def state(self) -> RunState:
        return self.journal.state

    def overview(self, iteration: int) -> dict[str, Any]:
        return overview(self.state.record, iteration)

    def close(self, opened: RoundPass, **outcome: Any) -> None:
        self.journal.write("round.closed", id=opened.id, **outcome)
