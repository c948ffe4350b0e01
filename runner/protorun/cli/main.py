"""The entry point, and the one handler through which every failure leaves."""

from __future__ import annotations

import os
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from protorun.cli import commands
from protorun.cli.app import App, setup_options
from protorun.cli.console import prepare_streams, say
from protorun.errors import ProtorunError, UsageError, describe_crash

INTERRUPTED = 130


def _built_in() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


def _from_plugins(context: click.Context, name: str) -> click.Command:
    command = context.ensure_object(App).registry.get("command", name)
    if not isinstance(command, click.Command):
        raise UsageError(f"The plugin's `{name}` is not a click command.", "Use @click.command().")
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = set(_built_in())
        # A broken plugin or configuration must not take the help down with it.
        with suppress(ProtorunError):
            for name in ctx.ensure_object(App).registry.names("command"):
                with suppress(ProtorunError):
                    _from_plugins(ctx, name)
                    names.add(name)
        return sorted(names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _built_in():
            command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
            return command
        registry = ctx.ensure_object(App).registry
        if cmd_name in registry.names("command"):
            return _from_plugins(ctx, cmd_name)
        if ctx.resilient_parsing:
            return None
        from protorun.errors import suggest

        hint = "\n".join([suggest(cmd_name, self.list_commands(ctx)), *registry.problems])
        raise UsageError(f"There is no command `{cmd_name}`.", hint)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@setup_options(hidden=False)
@click.version_option(package_name="protorun")
def cli() -> None:
    """Run structured debates between language models from a YAML file.

    \b
    Start with:  protorun run dual-llm --brief decision.md
    """


def main() -> NoReturn:
    prepare_streams()
    try:
        code = cli.main(prog_name="protorun", standalone_mode=False, obj=App())
    except click.ClickException as error:
        error.show()
        code = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        code = INTERRUPTED
    except ProtorunError as error:
        say(f"Error: {error}")
        code = error.exit_code
    except Exception as error:
        if os.environ.get("PROTORUN_DEBUG"):
            raise
        say(f"Error: protorun hit a fault of its own. {describe_crash(error)}")
        say("Whatever was recorded is safe. PROTORUN_DEBUG=1 shows the trace for a bug report.")
        code = 1
    sys.exit(code if isinstance(code, int) else 0)
