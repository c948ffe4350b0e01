"""What the agent can choose from."""

import json
from contextlib import suppress
from pathlib import Path

from protorun import Protocol, Runner, UsageError
from protorun_plugins.commands.mcp.fitting import ROOM, shortened, size
from protorun_plugins.commands.mcp.permissions import runtime_choices
from protorun_plugins.commands.startable import startable


def overview(runner: Runner, folder: Path, allowance: str) -> str:
    found = runner.diagnose()
    runtimes = runtime_choices(found)
    usual = [f"{choice} for the seat {seat}" for seat, choice in found.seats.items()]
    setup = [
        f"Runtimes that you may choose: {', '.join(runtimes) or 'none'}.",
        f"Without a choice: {'; '.join([*usual, found.default])}.",
        *(f"Problem: {problem}" for problem in found.problems),
        allowance,
        f"Files can be attached from below {folder}.",
    ]
    protocols = startable(runner)
    lines = [f"- {one.name}: {one.problem or one.description or one.title}" for one in protocols]
    if size("\n".join([*lines, *setup])) > ROOM:
        lines = [shortened(", ".join(one.name for one in protocols), ROOM // 2)]
    return "\n".join(["Protocols:", *lines, "", *setup])


def details(runner: Runner, protocol: Protocol) -> str:
    lines = [f"{protocol.name}: {protocol.description or protocol.title}".strip(), "", "Inputs:"]
    for name, one in protocol.inputs.items():
        schema = json.dumps(one.schema, ensure_ascii=False)
        need = (
            " (required, unless you give `attach` or `diff`)"
            if one.default_if_attached
            else " (required)"
        )
        lines.append(f"- {name}{need * one.required}: {schema}")
    if "roles" in protocol.inputs:
        lines.append(
            f"Roles: {', '.join(id for id, one in protocol.roles.items() if one.castable)}."
        )
    lines += ["", f"Seats and groups: {', '.join(protocol.seats)}."]
    with suppress(UsageError):  # It may depend on an input.
        lines.append(runner.estimate(protocol))
    return "\n".join(lines)
