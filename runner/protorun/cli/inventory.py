"""What is installed and where it came from, as data for `protocols`, `plugins` and `doctor`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from protorun.cli.app import App
from protorun.errors import UsageError
from protorun.language.loading.library import Library, shelves_in
from protorun.language.loading.yaml import parse_yaml
from protorun.plugin.registry import KINDS, reserved_filters
from protorun.text.files import read_text


def installed_protocols(app: App) -> list[dict[str, Any]]:
    library = app.runner._library
    listed = []
    for name in library.names("protocols"):
        (path, shelf), *hidden = library.candidates("protocols", name)
        place = {"origin": shelf.origin, "path": str(path)}
        others = [{"origin": other.origin, "path": str(file)} for file, other in hidden]
        heading = _heading(path)
        heading["problem"] = library.clash(name) or heading["problem"]
        listed.append({"name": name, **heading, **place, "hides": others})
    return listed


def _heading(path: Path) -> dict[str, Any]:
    """Read without the full check, which would make the list slow."""
    document = None
    with suppress(UsageError):
        document = parse_yaml(read_text(path), str(path)).value
    problem = None
    if not isinstance(document, dict):
        document, problem = {}, f"It cannot be read. See why with: protorun validate {path}"
    words = {
        key: " ".join(str(document.get(key) or "").split()) for key in ("title", "description")
    }
    return {**words, "problem": problem}


def installed_plugins(app: App) -> list[dict[str, Any]]:
    """Everything that each plugin offers is loaded, so that what is broken shows here."""
    registry = app.registry
    registry.withdraw("filter", reserved_filters())
    provides: dict[str, dict[str, list[str]]] = {plugin: {} for plugin in registry.origins}
    for kind in KINDS:
        for name in registry.names(kind):
            offers = registry.offers[kind][name]
            for offer in offers:
                provides[offer.plugin].setdefault(f"{kind}s", []).append(name)
            try:
                if len(offers) == 1:
                    _try_out(app, kind, name)
            except UsageError as error:
                registry.report(offers[0].plugin, f"{error.message} {error.hint}")
    for plugin, folder in registry.libraries:
        own = Library(shelves_in(folder, plugin))
        for kind in ("protocols", "roles", "schemas"):
            for name in own.names(kind, nested=kind == "schemas"):
                provides[plugin].setdefault(kind, []).append(name)
        for name in own.names("protocols"):
            if clash := app.runner._library.clash(name):
                registry.report(plugin, clash)
    return [
        {
            "name": plugin,
            "origin": registry.origins[plugin],
            "package": package.name if (package := registry.packages.get(plugin)) else None,
            "version": package.version if package else None,
            "provides": provides[plugin],
            "problems": registry.problems_of[plugin],
        }
        for plugin in sorted(provides, key=lambda plugin: not registry.is_built_in(plugin))
    ]


def _try_out(app: App, kind: str, name: str) -> None:
    if kind == "command":
        app.plugin_command(name)
    else:
        app.registry.settings_schema(kind, name)
