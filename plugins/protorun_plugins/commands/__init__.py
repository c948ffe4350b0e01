"""Further commands. Each is imported only when it is used."""

from protorun import hookimpl


@hookimpl
def protorun_commands() -> dict[str, str]:
    return {
        "round-table": f"{__name__}.round_table:command",
        "skill": f"{__name__}.skill:command",
    }
