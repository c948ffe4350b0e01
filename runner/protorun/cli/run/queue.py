"""The flags that mean nothing for runs that workers advance."""

from protorun import Debate
from protorun.cli.inputs import runtime_options
from protorun.cli.run.options import Limits, RunOptions
from protorun.errors import UsageError


def refuse_flags(limits: Limits, what: str, others: dict[str, object] | None = None) -> None:
    flags = {"--max-calls": limits.max_calls, "--max-tokens": limits.max_tokens}
    for flag, value in {**flags, "--max-cost": limits.max_cost, **(others or {})}.items():
        if value is not None:
            message = f"{flag} cannot be used with {what}, which workers advance."
            raise UsageError(message, f"Leave out {flag}.")


def check_flags(debate: Debate, options: RunOptions) -> None:
    """Comes before an answer is recorded, since the workers go on from there regardless."""
    if debate.queued:
        runtime_options(options.runtime)
        flags = {"-o": options.output, "--events": options.events, "--strict": options.strict}
        flags["--save"] = bool(options.saves)
        refuse_flags(
            options, "a queued run", {flag: value or None for flag, value in flags.items()}
        )
