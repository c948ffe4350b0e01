"""Further commands. Each is imported only when it is used."""

from protorun import hookimpl

GIVES_WAY = {"mcp", "serve"}


@hookimpl
def protorun_commands() -> dict[str, str]:
    return {
        "mcp": f"{__name__}.mcp:command",
        "round-table": f"{__name__}.round_table:command",
        "serve": f"{__name__}.serve:command",
        "skill": f"{__name__}.skill:command",
    }
