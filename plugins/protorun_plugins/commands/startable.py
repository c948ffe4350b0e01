"""The installed protocols that a front end may start by name."""

import os

from protorun import Protocol, ProtocolInfo, Runner, UsageError

# The steps of other commands, which fill in their inputs.
_NOT_STARTED_ALONE = ("ask", "revise")


def startable(runner: Runner) -> list[ProtocolInfo]:
    return [one for one in runner.protocols() if one.name not in _NOT_STARTED_ALONE]


def startable_protocol(runner: Runner, name: str) -> Protocol:
    """Never a path, whatever the name looks like."""
    names = [one for one in runner.names("protocol") if one not in _NOT_STARTED_ALONE]
    if name not in names:
        hint = f"These are installed: {', '.join(names)}."
        raise UsageError(f"There is no protocol `{name}` to start.", hint, code="no_protocol")
    if os.path.isfile(name):  # A file in the working directory would win over the name.
        return runner.protocol(next(one.path for one in startable(runner) if one.name == name))
    return runner.protocol(name)
