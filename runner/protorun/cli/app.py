"""What all commands share: the set-up options, and the Runner that they describe."""

from __future__ import annotations

import pkgutil
import shlex
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from protorun.cli.output import say

if TYPE_CHECKING:
    from protorun.api.commands import PluginCommands
    from protorun.api.material.material import Omission
    from protorun.api.runner import Runner

Command = TypeVar("Command", bound=Callable[..., Any])


@cache
def built_in_commands() -> tuple[str, ...]:
    return tuple(
        module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("commands"))])
    )


def reserved_commands() -> set[str]:
    """One that came after the first release gives way to a plugin's command of its name."""
    return set(built_in_commands()) - {"ask", "decide", "diff", "revise", "setup"}


class App:
    def __init__(self) -> None:
        self.config: str | None = None
        self.store: str | None = None
        self.plugin: tuple[str, ...] = ()
        self.command: str | None = None
        # The files that this command has read, with `-` for stdin.
        self.sources: list[str | Path] = []
        # The parts of a brief's files that were left out.
        self.omissions: list[Omission] = []

    @cached_property
    def runner(self) -> Runner:
        from protorun.api.runner import Runner

        runner = Runner(config=self.config, plugins=self.plugin, store=self.store)
        self.commands = runner.commands(reserved_commands())
        return runner

    @cached_property
    def commands(self) -> PluginCommands:
        return self.runner.commands(reserved_commands())

    def load_plugins_alone(self) -> None:
        from protorun.api.commands import PluginCommands

        self.commands = PluginCommands.alone(self.config, self.plugin, reserved_commands())

    def warn_of_plugins(self) -> None:
        for problem in self.runner.problems:
            say(f"Warning: {problem}")

    def command_line(self, *words: str) -> str:
        """A command for the user to type next, with the set-up that this one had."""
        setup = ["--config", self.config] if self.config else []
        setup += [word for path in self.plugin for word in ("--plugin", path)]
        if self.store:
            # An address can hold a password.
            setup += ["--store", "ADDRESS" if "://" in self.store else self.store]
        return shlex.join(["protorun", *setup, *words])


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value:
        app, name = context.ensure_object(App), str(option.name)
        setattr(app, name, (*app.plugin, *value) if name == "plugin" else value)
        for built in ("runner", "commands"):
            vars(app).pop(built, None)


def options(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several click decorators as one, in the order of the help."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def setup_options(*, hidden: bool = True) -> Callable[[Command], Command]:
    """The options that are accepted both before and after a command's name."""
    shared: dict[str, Any] = {
        "callback": _remember,
        "expose_value": False,
        "is_eager": True,
        "hidden": hidden,
    }
    file: dict[str, Any] = {"metavar": "FILE", "type": click.Path(), **shared}
    return options(
        click.option(
            "--config", help="Read this configuration file, in place of your usual one.", **file
        ),
        click.option("--plugin", multiple=True, help="Load a Python file as a plugin.", **file),
        click.option(
            "--store",
            metavar="WHERE",
            help="Keep runs in this folder, or at this postgresql:// address.",
            **shared,
        ),
    )


pass_app = click.make_pass_decorator(App, ensure=True)
