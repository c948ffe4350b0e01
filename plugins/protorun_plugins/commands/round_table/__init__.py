"""`protorun round-table`: the bundled protocol, with the calling agent as its moderator."""

import click

from protorun_plugins.commands.round_table.round_commands import round_group
from protorun_plugins.commands.round_table.session_commands import session_group


@click.group("round-table", commands=[session_group, round_group])
def command() -> None:
    """Moderate a round table yourself, or have your coding agent do it.

    ROUND_TABLE_SESSION selects a session; otherwise the newest open one is used. To have a
    model moderate, use: protorun run round-table
    """
