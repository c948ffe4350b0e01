"""Loading plugins and looking up what they provide. A broken one fails only its own users."""

from __future__ import annotations

import importlib.util
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pluggy

from protorun.errors import UsageError, describe_crash, suggest
from protorun.plugin import hooks

KINDS = ("runtime", "judge", "validator", "exporter", "filter", "command")
_HOOK_NAMES = [name for name in vars(hooks) if name.startswith("protorun_")]


@dataclass(frozen=True)
class Offer:
    """A name's value, and the plugin that provides it."""

    plugin: str
    value: Any


class Registry:
    def __init__(self, plugins: Iterable[object] = ()) -> None:
        """`plugins` are paths of Python files, or modules and objects that have hooks."""
        self.problems: list[str] = []
        # Where each plugin came from, by its name.
        self.origins: dict[str, str] = {}
        self.offers: dict[str, dict[str, list[Offer]]] = {kind: {} for kind in KINDS}
        self._manager = pluggy.PluginManager("protorun")
        self._manager.add_hookspecs(hooks)
        for entry in entry_points(group="protorun"):
            self._register(entry.name, f"entry point {entry.value}", entry.load)
        for plugin in plugins:
            if isinstance(plugin, str | Path):
                path = Path(plugin).expanduser().absolute()
                self._register(str(path), "file", partial(_import_file, path))
            else:
                name = getattr(plugin, "__name__", f"{type(plugin).__name__}@{id(plugin):x}")
                self._register(name, "Python", partial(_itself, plugin))
        for kind in KINDS:
            for plugin_name, provided in self._results(f"protorun_{kind}s", dict):
                for name, value in provided.items():
                    self.offers[kind].setdefault(name, []).append(Offer(plugin_name, value))
        self.libraries = [
            (plugin_name, folder)
            for plugin_name, folders in self._results("protorun_libraries", _as_paths)
            for folder in folders
        ]
        self._observers = list(self._manager.hook.protorun_event.get_hookimpls())

    def _register(self, name: str, origin: str, load: Callable[[], object]) -> None:
        if self.origins.get(name) == origin:
            return
        if name in self.origins:
            name = f"{name} ({origin})"
        self.origins[name] = origin
        try:
            plugin = load()
            self._manager.register(plugin, name)
        except (Exception, SystemExit) as error:
            self.problems.append(f"The plugin {name} did not load. {describe_crash(error)}")
            return
        marked = {caller.name for caller in self._manager.get_hookcallers(plugin) or ()}
        for hook in sorted(marked - set(_HOOK_NAMES)):
            hint = suggest(hook, _HOOK_NAMES)
            self.problems.append(f"The plugin {name} has an unknown hook `{hook}`. {hint}")
        for hook in (hook for hook in _HOOK_NAMES if hasattr(plugin, hook) and hook not in marked):
            self.problems.append(f"The plugin {name} defines `{hook}` without @hookimpl.")

    def _results(self, hook: str, convert: Callable[[Any], Any]) -> Iterable[tuple[str, Any]]:
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            name = implementation.plugin_name
            try:
                yield name, convert(implementation.function() or ())
            except Exception as error:
                self.problems.append(f"`{hook}` of plugin {name} failed. {describe_crash(error)}")

    def names(self, kind: str) -> list[str]:
        return sorted(self.offers[kind])

    def get(self, kind: str, name: str) -> Any:
        offers = self.offers[kind].get(name)
        if not offers:
            hint = "\n".join([suggest(name, self.offers[kind]), *self.problems])
            raise UsageError(f"Unknown {kind} `{name}`.", hint)
        if len(offers) > 1:
            plugins = " and ".join(offer.plugin for offer in offers)
            message = f"The {kind} `{name}` is provided by both {plugins}."
            raise UsageError(message, "Remove one of the plugins, or rename what it provides.")
        offer = offers[0]
        try:
            lazy = isinstance(offer.value, str)
            return pkgutil.resolve_name(offer.value) if lazy else offer.value
        except Exception as error:
            message = f"The {kind} `{name}` of plugin {offer.plugin} did not load."
            raise UsageError(message, describe_crash(error)) from error

    def settings_schema(self, kind: str, name: str) -> Mapping[str, Any] | None:
        return getattr(self.get(kind, name), "settings_schema", None)

    def build(self, kind: str, name: str, settings: Mapping[str, Any]) -> Any:
        """An instance, once its settings are checked."""
        from protorun.language.schemas import schema_faults

        schema = self.settings_schema(kind, name)
        if faults := schema_faults(settings, schema) if schema else []:
            raise UsageError(f"Bad settings for the {kind} `{name}`.", "\n".join(map(str, faults)))
        try:
            return self.get(kind, name)(dict(settings))
        except UsageError:
            raise
        except Exception as error:
            message = f"The {kind} `{name}` could not be set up."
            raise UsageError(message, describe_crash(error)) from error

    def filters(self) -> dict[str, Callable[..., Any]]:
        def deferred(name: str) -> Callable[..., Any]:
            return lambda *arguments, **named: self.get("filter", name)(*arguments, **named)

        return {name: deferred(name) for name in self.offers["filter"]}

    def observe(self, event: Mapping[str, Any]) -> None:
        """Tell the observers. One that raises is reported and told no more."""
        for observer in tuple(self._observers):
            try:
                observer.function(*(event for _ in observer.argnames))
            except Exception as error:
                self._observers.remove(observer)
                name = observer.plugin_name
                self.problems.append(f"The observer {name} failed. {describe_crash(error)}")


def _itself(plugin: object) -> object:
    return plugin


def _as_paths(folders: Iterable[str | Path]) -> list[Path]:
    return [Path(folder) for folder in folders]


def _import_file(path: Path) -> object:
    spec = importlib.util.spec_from_file_location(f"protorun_plugin_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise ImportError("a plugin must be a .py file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
