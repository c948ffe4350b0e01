"""The entry point, and the one handler through which every failure leaves."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from protorun.cli import commands
from protorun.cli.advice import explained
from protorun.cli.app import App, built_in_commands, reserved_commands, setup_options
from protorun.cli.output import prepare_streams, say
from protorun.errors import ProtorunError, UsageError, describe_crash, suggest
from protorun.version import VERSION

INTERRUPTED = 130
# Python's 700 has it search modules and the record for garbage hundreds of times in a short run.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# These leave whole runs behind as garbage, which would pile up.
_SOONER_COLLECTIONS = dict.fromkeys(("batch", "eval", "worker"), 2_000)


def _with_whole_summary(command: click.Command) -> click.Command:
    """Left to itself, click cuts a summary off at the end of the line."""
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        _with_whole_summary(inner)
    command.short_help = command.short_help or command.get_short_help_str(limit=sys.maxsize)
    return command


def _has(app: App, name: str) -> bool:
    """Whether a plugin provides the command. `setup` must work with no configuration file."""
    with suppress(ProtorunError):
        app.load_plugins_alone()
        return name in app.commands.names
    return False


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names, app = set(built_in_commands()), ctx.ensure_object(App)
        # A broken plugin or configuration must not take the help down with it.
        with suppress(ProtorunError):
            for name in app.commands.names:
                with suppress(ProtorunError):
                    app.commands.get(name)
                    names.add(name)
        return sorted(names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not ctx.resilient_parsing:
            return _with_whole_summary(self._find(ctx, cmd_name))
        from protorun.cli.completion.candidates import with_completion

        with suppress(ProtorunError):
            return with_completion(self._find(ctx, cmd_name))
        return None

    def _find(self, ctx: click.Context, name: str) -> click.Command:
        app = ctx.ensure_object(App)
        if name in reserved_commands() or (name in built_in_commands() and not _has(app, name)):
            command: click.Command = import_module(f"{commands.__name__}.{name}").command
            return command
        if name in app.commands.names:
            command = app.commands.get(name)
            has_them = any(one.name == "store" for one in command.params)
            is_bare = not (has_them or app.commands.third_party(name))
            return setup_options()(command) if is_bare else command
        hint = "\n".join([suggest(name, self.list_commands(ctx)), *app.commands.problems])
        raise UsageError(f"There is no command `{name}`.", hint)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with suppress(ProtorunError):
            ctx.ensure_object(App).load_plugins_alone()
        super().format_help(ctx, formatter)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with suppress(ProtorunError):
            if ctx.ensure_object(App).commands.problems:
                formatter.write_paragraph()
                formatter.write_text("A plugin has a problem. See it with: protorun plugins")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@setup_options(hidden=False)
@click.version_option(VERSION)
@click.pass_context
def cli(context: click.Context) -> None:
    """Run structured debates between language models from a YAML file.

    \b
    Start with:  protorun run dual-llm --brief decision.md
    """
    name = context.ensure_object(App).command = context.invoked_subcommand
    if name in _SOONER_COLLECTIONS:
        gc.set_threshold(_SOONER_COLLECTIONS[name])


def _blame(app: App) -> str:
    is_plugins = app.command and app.command not in built_in_commands()
    if is_plugins and (plugin := app.commands.third_party(app.command or "")):
        return f"The command `{app.command}` of plugin {plugin} failed."
    return "protorun hit a fault of its own."


def main() -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    prepare_streams()
    if "_PROTORUN_COMPLETE" in os.environ:
        from protorun.cli.completion.shells import teach_shells

        teach_shells()
    app = App()
    try:
        code = cli.main(prog_name="protorun", standalone_mode=False, obj=app)
    except click.ClickException as error:
        error.show()
        code = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        code = INTERRUPTED
    except ProtorunError as error:
        say(f"Error: {explained(error)}")
        code = error.exit_code
    except Exception as error:
        if os.environ.get("PROTORUN_DEBUG"):
            raise
        say(f"Error: {_blame(app)} {describe_crash(error)}")
        say("Whatever was recorded is safe. PROTORUN_DEBUG=1 shows the trace for a bug report.")
        code = 1
    # What lives now lives until the exit, and need not be searched on the way out.
    gc.freeze()
    sys.exit(code if isinstance(code, int) else 0)
