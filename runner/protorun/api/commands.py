"""The commands that plugins add to the command line."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from protorun.config import configured_plugins
from protorun.plugin.registry import Registry

if TYPE_CHECKING:
    import click


class PluginCommands:
    def __init__(self, registry: Registry, reserved: Iterable[str]) -> None:
        """A plugin's command with a `reserved` name is refused, and noted among `problems`."""
        registry.withdraw("command", reserved)
        self._registry, self.problems = registry, registry.problems
        self.names = registry.names("command")

    @classmethod
    def alone(
        cls, config: str | None, plugins: Iterable[object], reserved: Iterable[str]
    ) -> PluginCommands:
        """For the help, which needs no runner."""
        return cls(Registry([*configured_plugins(config), *plugins]), reserved)

    def get(self, name: str) -> click.Command:
        command: click.Command = self._registry.get("command", name)
        return command

    def third_party(self, name: str) -> str | None:
        """The plugin behind the command, unless it is one of protorun's own."""
        plugins = (offer.plugin for offer in self._registry.offers["command"].get(name, ()))
        return next((one for one in plugins if not self._registry.is_built_in(one)), None)
