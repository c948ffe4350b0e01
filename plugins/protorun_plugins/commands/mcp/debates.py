"""The runs that the agent sets going, all under the server's budget."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from protorun import Budget, Debate, Material, Protocol, Runner, UsageError
from protorun_plugins.commands.background import OWN_LIMITS, Background

_TAG = "mcp_request"
_REPEATED_WITHIN = timedelta(minutes=10)


class Debates(Background):
    def __init__(self, runner: Runner, budget: Budget) -> None:
        super().__init__(runner)
        self._budget = budget

    def start(
        self,
        protocol: Protocol,
        inputs: Mapping[str, Any],
        runtimes: Mapping[str, str],
        material: Material,
    ) -> tuple[Debate, bool]:
        """The run, and whether it is new. Its tag tells a repeat, even after a restart."""
        request = _digest(protocol, inputs, runtimes, material)
        for recent in reversed(self.runner.runs(since=datetime.now(UTC) - _REPEATED_WITHIN)):
            if recent.tags.get(_TAG) == request:
                return self.load(recent.run), False
        self.require_room()
        debate = self.runner.start(
            protocol, inputs, runtime=runtimes, attach=material, tags={_TAG: request}
        )
        self.go_on(debate)
        return debate, True

    def go_on(self, debate: Debate) -> None:
        self.advance(debate, budget=self._budget)

    def is_running(self, debate: Debate) -> bool:
        return debate.id in self.advancing or debate.record.status in ("running", "queued")

    def can_resume(self, debate: Debate) -> bool:
        record = debate.record
        needs_the_person = record.error_code in OWN_LIMITS or (
            record.status == "waiting" and record.pending
        )
        return not (self.is_running(debate) or record.status == "completed" or needs_the_person)

    def _used(self) -> dict[str, tuple[float | None, float]]:
        """Each amount that is limited, with its limit."""
        budget, spent = self._budget, self._budget.spent
        read, written = spent.input_tokens, spent.output_tokens
        tokens = None if read is None or written is None else read + written
        amounts = {
            "calls": (spent.calls, budget.max_calls),
            "tokens": (tokens, budget.max_tokens),
            "cost": (spent.cost, budget.max_cost),
        }
        return {name: (used, most) for name, (used, most) in amounts.items() if most is not None}

    def require_room(self) -> None:
        if any(used is None or used >= most for used, most in self._used().values()):
            hint = "You cannot lift it. Tell the person, who can restart this server."
            raise UsageError(f"No more can be spent. {self.allowance()}", hint)

    def allowance(self) -> str:
        amounts = self._used()
        used = (
            f"{name} {'unknown' if amount is None else round(amount, 4)} of {limit}"
            for name, (amount, limit) in amounts.items()
        )
        said = f"This server's budget for all debates, used so far: {', '.join(used)}."
        if any(amount is None for amount, _ in amounts.values()):
            said += " The person must first set the model's `prices`, or limit calls instead."
        return said


def _digest(
    protocol: Protocol, inputs: Mapping[str, Any], runtimes: Mapping[str, str], material: Material
) -> str:
    """Of the files' contents, since a request after an edit is a new one."""
    request = [dict(inputs), dict(runtimes), [one.to_dict() for one in material.attachments]]
    digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode())
    for file in protocol.files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
