"""Further commands. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_commands() -> dict[str, str]:
    return {}
